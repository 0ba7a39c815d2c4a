"""Where the outer score comes from: folds, one held-out part, or a test file."""

import numpy as np
import pandas as pd

from evo.assessment import OrderedFolds
from evo.cli.configure import Settings
from evo.data import Dataset, listing
from evo.errors import InputError

HELD_OUT = 0.2  # of a long table
# So many independent rows give an accuracy to within 0.02 at worst, and 0.013 near 90%.
ENOUGH_TESTED = 2000

OuterCV = int | float | OrderedFolds | list[list[np.ndarray]]


def one_part_is_enough(data: Dataset) -> bool:
    """Whether a held-out part has so many rows, of each class, that folds would add only time."""
    if data.structure.times is not None:  # one stretch of time is one case, however long
        return False
    units = pd.Series(np.arange(len(data.y)) if data.groups is None else data.groups)
    counts = units.groupby(data.y).nunique() if data.classes else np.array([units.nunique()])
    # The mean of the classes' recalls is as precise as an accuracy on this many rows.
    effective = min(len(counts) ** 2 / (1 / counts).sum(), units.nunique())
    return bool(HELD_OUT * effective >= ENOUGH_TESTED)


def outer_splits(
    settings: Settings, data: Dataset, n_train: int, inner: object
) -> tuple[OuterCV, list[str]]:
    """The `cv` of the assessment, and what the user must know of it. `inner` is the search's."""
    if settings["test"]:
        return [np.split(np.arange(len(data.y)), [n_train])], []
    if not isinstance(inner, OrderedFolds):
        return settings["holdout"] or settings["outer_cv"], []
    cv = OrderedFolds(settings["outer_cv"], settings["holdout"], inner.has_classes, inner)
    return cv, _check_classes_in_time(cv, data) if cv.has_classes else []


def _check_classes_in_time(cv: OrderedFolds, data: Dataset) -> list[str]:
    """Refuse an order that leaves a main class untested, and name any that it leaves untrained."""
    try:
        splits = list(cv.split(data.X, data.y, data.groups))
    except InputError:
        splits = []
    parts = [(set(data.y[train].tolist()), set(data.y[test].tolist())) for train, test in splits]
    learnt_and_tested = set().union(*(trained & tested for trained, tested in parts))
    counts = pd.Series(data.y).value_counts()
    main = counts.index[counts >= counts.mean() / 2].tolist()
    untested = [label for label in counts.index.tolist() if label not in learnt_and_tested]
    if len(learnt_and_tested) < 2 or set(main) & set(untested):
        raise InputError(
            "Time and class are confounded: the rows are all but sorted by class in time "
            f"({data.structure.why_time}). No split trains on earlier rows and tests on later "
            f"ones of: {listing(untested)}. So whatever changed with time would pass for a class. "
            "If you know that nothing did, pass --independent-rows, and no flag on time."
        )
    untrained = set().union(*(tested - trained for trained, tested in parts))
    notes = []
    if untrained:
        notes.append(f"a split tests classes that it could not learn: {listing(sorted(untrained))}")
    if n_skipped := cv.get_n_splits() - len(splits):
        notes.append(f"splits with too little of a second class are left out ({n_skipped})")
    return [f"Time and class are partly confounded: {'; '.join(notes)}."] if notes else []
