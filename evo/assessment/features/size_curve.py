"""The score on unseen rows for each number of features."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from evo.assessment.association import Mask, top_features
from evo.assessment.fitting.trial import Trial
from evo.assessment.scores.design import Design, Scores
from evo.assessment.scores.intervals import Interval
from evo.assessment.scores.responses import Tested
from evo.space import MaskSpace

SIZES = (1, 2, 3, *(step * 10**power for power in range(6) for step in (5, 10, 20)))
ALWAYS_UP_TO = 20  # features, so that a curve that levels off early is seen to


class Point(NamedTuple):
    """One split's best subset within a size, and the filter's of that size."""

    search: Tested
    filter: Tested | None


def score_sizes(trial: Trial, with_filter: bool) -> dict[int, Point]:
    """Test the fitted selector's winner at each size that it fits in, and else its front."""
    search, front = trial.search, trial.search.pareto_front_
    tests: dict[int, Tested] = {}
    points = {}
    for size in _sizes(trial.masks):
        if not len(within := front["index"][front["n_features"] <= size]):
            continue
        # The front can end early, at a small subset that happened to score perfectly.
        row = search.best_index_ if search.support_.sum() <= size else within[-1]
        params = search.cv_results_["params"][row]
        if row not in tests:
            tests[row] = trial.variant(search.cv_results_["support"][row], params)
        rival = None
        if with_filter:
            with suppress(ValueError):  # the model may refuse columns that the search avoided
                rival = trial.variant(_filtered(trial, size), params)
        points[size] = Point(tests[row], rival)
    return points


def _sizes(masks: MaskSpace) -> list[int]:
    """The kept columns alone, then the sizes that have room for a usual group beside them."""
    n_kept, most = masks.size(masks.kept), masks.max_features
    fewest = min(max(n_kept + int(np.median(masks.widths)), masks.min_features), most)
    return sorted({n_kept, fewest, most, *(size for size in SIZES if fewest < size < most)})


def _filtered(trial: Trial, limit: int) -> Mask:
    """The F-test's subset, had the limit been the search's own."""
    masks = trial.masks
    within = MaskSpace(masks.bit_of, masks.min_features, limit, masks.columns(masks.kept).tolist())
    return top_features(within, trial.f_test, limit)


def size_curve(
    splits: Sequence[dict[int, Point]], design: Design, interval: Callable[[Scores], Interval]
) -> list[dict[str, Any]]:
    """The list of `Assessment.size_curve`. It ends once a larger limit changes no subset."""
    largest = max(point.search.n_features or 0 for split in splits for point in split.values())
    curve = []
    for size in sorted(set.intersection(*map(set, splits))):
        searches, filters = zip(*(split[size] for split in splits), strict=True)
        scores = design.scores(searches)
        point = {"n_features": size, "score": scores.value, "interval": interval(scores)}
        point["mean_size"] = float(np.mean([test.n_features for test in searches]))
        if all(filters):
            scores = design.scores(filters)
            point |= {"filter_score": scores.value, "filter_interval": interval(scores)}
        curve.append(point)
        if size >= max(largest, ALWAYS_UP_TO):
            break
    return curve
