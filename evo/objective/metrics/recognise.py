"""Find the quick metric that gives the same value as a scikit-learn scorer."""

import math
from collections.abc import Hashable
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from sklearn import metrics
from sklearn.metrics import get_scorer, make_scorer

from evo.objective.metrics import errors, hits
from evo.objective.metrics.metric import Metric
from evo.objective.metrics.order import PRECISION, ROC, Area
from evo.objective.metrics.probabilities import Brier, LogLoss
from evo.objective.predictions import Values

PREDICT, PROBA, DECISION = ("predict",), ("predict_proba",), ("decision_function",)
EITHER = (DECISION + PROBA, PROBA + DECISION)
SPELLINGS = (*PREDICT, *PROBA, *DECISION, *EITHER, *map(list, EITHER))  # of response_method
ERRORS = {
    metrics.r2_score: errors.r2_score,
    metrics.explained_variance_score: errors.explained_variance_score,
    metrics.mean_squared_error: errors.mean_squared_error,
    metrics.root_mean_squared_error: errors.root_mean_squared_error,
    metrics.mean_absolute_error: errors.mean_absolute_error,
    metrics.mean_absolute_percentage_error: errors.mean_absolute_percentage_error,
    metrics.median_absolute_error: errors.median_absolute_error,
    metrics.max_error: errors.max_error,
    metrics.mean_squared_log_error: errors.mean_squared_log_error,
    metrics.root_mean_squared_log_error: errors.root_mean_squared_log_error,
}
WITHOUT_OPTIONS = {
    metrics.accuracy_score: hits.Accuracy(balanced=False),
    metrics.balanced_accuracy_score: hits.Accuracy(balanced=True),
    metrics.matthews_corrcoef: hits.Matthews(),
}
RATIOS: dict[object, hits.Ratio] = {
    metrics.precision_score: hits.precision,
    metrics.recall_score: hits.recall,
    metrics.jaccard_score: hits.jaccard,
    metrics.f1_score: hits.f_beta,
}


class Arguments(NamedTuple):
    """What ``make_scorer`` was given."""

    function: object
    methods: tuple[str, ...]
    sign: int
    options: dict[str, Any]


def recognise(scorer: object, classes: Values | None) -> Metric | None:
    """Give the scorer's quick metric, if it has one. ``classes`` is None for a quantity."""
    if (made := _arguments(scorer)) is None:
        return None
    if classes is None:
        is_usual = made.function in ERRORS and made.methods == PREDICT and not made.options
        return errors.Error(ERRORS[made.function], made.sign) if is_usual else None
    if made.sign < 0:
        return _loss(made, classes.tolist()) if made.methods == PROBA else None
    if made.methods == PREDICT:
        return _of_hits(made, classes.tolist())
    return _area(made, classes.tolist())


def _arguments(scorer: object) -> Arguments | None:
    """Take a scorer apart. Its attributes are private, so a guess must rebuild it to count."""
    if type(scorer) is not type(get_scorer("accuracy")):
        return None
    parts = vars(scorer).values()
    function = next(filter(callable, parts), None)
    options = next((part for part in parts if isinstance(part, dict)), {})
    if not getattr(function, "__module__", "").startswith("sklearn.metrics"):
        return None
    if not all(isinstance(value, Hashable) for value in options.values()):  # such as an array
        return None
    for spelling, sign in product(SPELLINGS, (1, -1)):
        twin = make_scorer(
            function, response_method=spelling, greater_is_better=sign > 0, **options
        )
        if vars(twin) == vars(scorer):
            methods = (spelling,) if isinstance(spelling, str) else tuple(spelling)
            return Arguments(function, methods, sign, options)
    return None


def _positive(made: Arguments, labels: list[object]) -> int | None:
    """Give the number of the positive one of two classes."""
    label = made.options.get("pos_label", 1)
    return labels.index(label) if len(labels) == 2 and label in labels else None


def _of_hits(made: Arguments, labels: list[object]) -> Metric | None:
    if not made.options and made.function in WITHOUT_OPTIONS:
        return WITHOUT_OPTIONS[made.function]
    options, ratio = dict(made.options), RATIOS.get(made.function)
    if made.function is metrics.fbeta_score and 0 < options.get("beta", 0) < math.inf:
        ratio = partial(hits.f_beta, beta=options.pop("beta"))
    average = options.pop("average", "binary")
    is_usual = options.pop("zero_division", 0) in ("warn", 0) and options.keys() <= {"pos_label"}
    if ratio is None or not is_usual:
        return None
    if average == "binary" and (place := _positive(made, labels)) is not None:
        return hits.Averaged(ratio, average, place)
    if average in ("micro", "macro", "weighted") and options.get("pos_label") is None:
        return hits.Averaged(ratio, average)
    return None


def _area(made: Arguments, labels: list[object]) -> Metric | None:
    average, names = made.options.get("average", "macro"), made.options.keys()
    if average not in ("macro", "weighted"):
        return None
    if made.function is metrics.average_precision_score and names <= {"average", "pos_label"}:
        if (place := _positive(made, labels)) is not None:
            return Area(PRECISION, made.methods, positive=place)
        if len(labels) > 2 and "pos_label" not in names:
            return Area(PRECISION, made.methods, average)
    if made.function is metrics.roc_auc_score and names <= {"average", "multi_class"}:
        if len(labels) == 2:
            return Area(ROC, made.methods)
        scheme = made.options.get("multi_class") if made.methods == PROBA else None
        if scheme == "ovr":
            return Area(ROC, PROBA, average)
        if scheme == "ovo" and average == "macro":
            return Area(ROC, PROBA, "pairs")
    return None


def _loss(made: Arguments, labels: list[object]) -> Metric | None:
    if made.function is metrics.log_loss and not made.options:
        return LogLoss()
    if made.function is not metrics.brier_score_loss:
        return None
    if made.options:
        is_usual = made.options.keys() == {"pos_label"} and _positive(made, labels) is not None
    else:  # scikit-learn wants the positive one of two texts named
        is_usual = len(labels) > 2 or not isinstance(labels[0], str)
    return Brier() if is_usual else None
