"""Chance: the best way to predict without features."""

import warnings
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.exceptions import UndefinedMetricWarning

from evo.assessment.fitting.trial import Trial
from evo.assessment.parts import labels_only, part
from evo.assessment.scores.design import Design, Scores
from evo.assessment.scores.measure import UNNAMED
from evo.assessment.scores.responses import Tested
from evo.errors import InputError
from evo.objective.data import Data

GUESSED_ROWS, MOST_GUESSERS = 20_000, 20  # random guesses are repeated up to these
RECENT_SHARE = 0.1
# By these, no guess does better than always giving the commonest class.
_COMMONEST_IS_BEST = ("accuracy", "balanced_accuracy", "roc_auc", "average_precision", "neg_")
type Way = Callable[[Data], list[Any]]  # from training rows to fitted models, which are averaged


def chance(data: Data, design: Design, in_time_order: bool) -> Scores | None:
    """The best way's scores, or None if a user's scorer needs more than a guess can give.

    It costs nothing, and shows before any search whether the scoring can work.
    """
    name = design.measure.name
    trials = [Trial(data, split, design.measure, design.in_blocks) for split in design.splits]
    ways = list(_ways(design, in_time_order))
    try:
        if name != UNNAMED:  # in a trial, its error would pass for a fold that is too small
            design.measure(ways[0](design.tested)[0], design.tested)
        results = [design.mean_scores([_test(way, trial) for trial in trials]) for way in ways]
    except Exception as error:
        if name == UNNAMED:
            return None
        raise InputError(f"The scoring '{name}' cannot be used here: {error}") from error
    values = np.array([scores.value for scores in results])
    if not np.isfinite(values).any():
        raise InputError(
            f"The scoring '{name}' is not defined on the test rows: they have too few rows or "
            "classes."
        )
    best = results[np.nanargmax(values.round(12))]
    if not design.pooled and (undefined := np.isnan(best.by_split).sum()):
        message = f"The scoring is not defined on the test rows of {undefined} of the outer splits"
        warnings.warn(f"{message}, which do not count.", UndefinedMetricWarning, stacklevel=3)
    return best


def _test(way: Way, trial: Trial) -> list[Tested]:
    X = trial.split.test if trial.measure.needs_only_responses else trial.test_X()
    return [trial.test(model, X) for model in way(part(labels_only(trial.data), trial.split.train))]


def _ways(design: Design, in_time_order: bool) -> Iterator[Way]:
    tested, name = design.tested, design.measure.name
    if not design.measure.classifies:
        usual = DummyRegressor(strategy="median" if "absolute" in name else "mean")
        yield lambda train: [_fitted(usual, train)]
        if in_time_order:  # a model that only tracks a drifting level has found nothing
            yield lambda train: [_fitted(usual, _latest(train, 0))]
            yield lambda train: [_fitted(usual, _latest(train, RECENT_SHARE))]
        return
    yield lambda train: [_fitted(DummyClassifier(), train)]
    if tested.classes is None:
        return
    # Leaving rows out tips the training rows' classes against them, which one answer is not.
    labels, counts = np.unique(tested.y, return_counts=True)
    yield lambda train: [_always(labels[counts.argmax()], train)]
    if in_time_order:
        yield lambda train: [_always(train.y[-1], train)]
    if not name.startswith(_COMMONEST_IS_BEST):
        # F1 and its relatives give a rare class nothing unless it is predicted.
        yield lambda train: [_always(labels[len(labels) - 1 - counts[::-1].argmin()], train)]
        seeds = range(np.clip(GUESSED_ROWS // len(tested.y), 1, MOST_GUESSERS))
        guessers = [DummyClassifier(strategy="stratified", random_state=seed) for seed in seeds]
        yield lambda train: [_fitted(guesser, train) for guesser in guessers]


def _fitted(model: Any, train: Data) -> Any:
    return copy(model).fit(train.X, train.y, train.weights)


def _always(label: Any, train: Data) -> DummyClassifier:
    return DummyClassifier(strategy="constant", constant=[label]).fit(train.classes, train.classes)


def _latest(train: Data, share: float) -> Data:
    """The last rows, and at least one. They are unweighted, as their weights may be 0."""
    rows = np.arange(len(train.y))[-max(round(share * len(train.y)), 1) :]
    return replace(part(train, rows), weights=None)
