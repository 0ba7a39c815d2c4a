"""The quick metrics against scikit-learn's scorers, and their smooth forms against brute force."""

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import laplace
from sklearn import metrics
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import get_scorer, make_scorer
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC

from evo.objective.data import Data, Fold
from evo.objective.metrics.order import BLUR
from evo.objective.objective import Objective
from evo.objective.predictions import Computed, from_decision
from evo.objective.scoring import Scoring, call_scorer
from evo.space import Candidate, ParamSpace

pytestmark = pytest.mark.filterwarnings("ignore")

RATIOS = ["f1", "precision", "recall", "jaccard"]
OF_HITS = [
    *["accuracy", "balanced_accuracy", "matthews_corrcoef"],
    *[f"{name}_{average}" for name in RATIOS for average in ("micro", "macro", "weighted")],
    make_scorer(metrics.fbeta_score, beta=2, average="macro", zero_division=0),
]
OF_ORDER = ["average_precision", "roc_auc_ovr", "roc_auc_ovr_weighted", "roc_auc_ovo"]
OF_TWO = [
    *[*RATIOS, "roc_auc"],
    make_scorer(metrics.f1_score, pos_label=0),
    make_scorer(metrics.recall_score, pos_label=0),
    make_scorer(metrics.average_precision_score, response_method="predict_proba", pos_label=0),
    make_scorer(
        metrics.average_precision_score,
        response_method=["decision_function", "predict_proba"],
        pos_label=0,
    ),
]
LOSSES = ["neg_log_loss", "neg_brier_score"]
ERRORS = [
    *["r2", "explained_variance", "neg_max_error", "neg_median_absolute_error"],
    *[f"neg_{root}mean_squared_{log}error" for root in ("", "root_") for log in ("", "log_")],
    *["neg_mean_absolute_error", "neg_mean_absolute_percentage_error"],
]


def fold_of(y, weighted, classify=True):
    weights = np.random.default_rng(1).uniform(0.2, 3, len(y)) if weighted else None
    data = Data(np.zeros((len(y), 1)), y, None, weights, np.unique(y) if classify else None)
    return Fold(data, np.arange(60), np.arange(60, len(y)))


def guesses(fold, signal=1.0, digits=1):
    """Give noisy predictions, with ties among their decision values."""
    n_classes = len(fold.present)
    noise = np.random.default_rng(2).normal(size=(len(fold.test), n_classes))
    values = (noise + signal * (fold.test_targets[:, None] == range(n_classes))).round(digits)
    predictions = from_decision(fold, values[:, 1] - values[:, 0] if n_classes == 2 else values)
    predictions.proba = lambda: softmax(values, axis=1)
    return predictions


def labels(n_classes):
    shares = softmax(-0.4 * np.arange(n_classes))
    return np.random.default_rng(0).choice(n_classes, 160, p=shares)


def assert_as_scikit_learn(scoring, predictions, fold):
    """Require the same value, or a failure of both."""
    model = Ridge() if fold.data.classes is None else LogisticRegression()
    ours, y = Scoring(model, scoring, fold.data, smooth=True), fold.data.y[fold.test]
    try:
        expected = call_scorer(ours.scorer, *predictions.for_scorer(), y, fold.test_weights)
    except ValueError, IndexError:
        expected = np.nan
    if np.isnan(expected):
        with pytest.raises((ValueError, IndexError)):
            ours(predictions, fold)
    else:
        assert ours(predictions, fold)[0] == pytest.approx(expected, abs=1e-12), scoring
    return ours


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("n_classes", [2, 4])
def test_class_scores_are_scikit_learns(n_classes, weighted):
    fold = fold_of(labels(n_classes), weighted)
    for scoring in [*OF_HITS, *OF_ORDER, *LOSSES, *(OF_TWO if n_classes == 2 else [])]:
        ours = assert_as_scikit_learn(scoring, guesses(fold), fold)
        if not (weighted and scoring == "roc_auc_ovo"):
            ours.scorer = None  # so that only the quick metric can answer
            ours(guesses(fold), fold)


@pytest.mark.parametrize("weighted", [False, True])
def test_errors_are_scikit_learns(weighted):
    rng = np.random.default_rng(0)
    for y in (rng.uniform(0, 9, 160), rng.normal(size=161), np.ones(160)):
        fold = fold_of(y, weighted, classify=False)
        predictions = Computed(fold, fold.test_targets + rng.uniform(-0.5, 2, len(fold.test)))
        for scoring in ERRORS:
            assert assert_as_scikit_learn(scoring, predictions, fold).metric


AWKWARD = {
    "texts": np.array(["ill", "well"])[labels(2)],
    "1 is the lesser": labels(2) + 1,
    "a class that is not trained": np.append(labels(3), 1.5),
    "a class that is not tested": np.append(9, labels(3)),
    "one class is tested": np.append(labels(2)[:60], [0] * 20),
}


@pytest.mark.parametrize("y", AWKWARD.values(), ids=AWKWARD)
def test_awkward_folds_score_or_fail_as_in_scikit_learn(y):
    fold = fold_of((2 * y).astype(int) if y.dtype.kind == "f" else y, weighted=False)
    constant = guesses(fold, signal=0, digits=-3)
    named = make_scorer(metrics.f1_score, pos_label=fold.labels[0])
    for scoring in [*OF_HITS[:9], *OF_ORDER[:2], *OF_TWO[:5], *LOSSES, named]:
        for predictions in (guesses(fold), constant):
            assert_as_scikit_learn(scoring, predictions, fold)


def f1_score(y, predicted):
    return 0.25


@pytest.mark.parametrize(
    "scoring",
    [
        make_scorer(f1_score),
        make_scorer(metrics.f1_score, greater_is_better=False),
        make_scorer(metrics.f1_score, labels=np.array([0]), average="macro"),
        make_scorer(metrics.accuracy_score, normalize=False),
        make_scorer(metrics.roc_auc_score),
        make_scorer(metrics.roc_auc_score, response_method="predict_proba", max_fpr=0.2),
    ],
    ids=repr,
)
def test_a_scorer_that_only_looks_common_keeps_its_own_value(scoring):
    fold = fold_of(labels(2), weighted=False)
    assert not assert_as_scikit_learn(scoring, guesses(fold), fold).smooth


def scored(scoring, predictions):
    fold = predictions.fold
    return Scoring(SVC(), scoring, fold.data, smooth=True)(predictions, fold)


def test_smooth_areas_are_sums_over_all_pairs():
    fold = fold_of(labels(2), weighted=True)
    predictions, positive, weights = guesses(fold), fold.test_targets == 1, fold.test_weights
    values = predictions.decision()
    above = laplace.cdf(values - values[:, None], scale=BLUR * abs(values - values.mean()).mean())
    np.fill_diagonal(above, 1)
    hits, misses = above @ (weights * positive), above @ (weights * ~positive)
    for scoring, by_row in [
        ("roc_auc", 1 - misses / weights[~positive].sum()),
        ("average_precision", hits / (hits + misses)),
    ]:
        expected = np.average(by_row, weights=weights * positive)
        assert scored(scoring, predictions)[1] == pytest.approx(expected)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_a_smooth_fitness_follows_the_score_at_any_scale(n_classes):
    fold = fold_of(labels(n_classes), weighted=True)
    predictions, better = (guesses(fold, signal, digits=9) for signal in (1.5, 1.501))
    shrunk = from_decision(fold, predictions.decision() * 1e-6)
    for scoring in [*OF_HITS[2:], "average_precision", *(OF_TWO[:6] if n_classes == 2 else [])]:
        score, fitness = scored(scoring, predictions)
        assert fitness == pytest.approx(score, abs=0.05)
        assert scored(scoring, shrunk) == pytest.approx((score, fitness))
        assert scored(scoring, better)[1] > fitness


def objective(model, scoring=None, space=None):
    X, y = make_classification(90, 6, random_state=0)
    data, params = Data(X, y, classes=np.unique(y)), ParamSpace(space or {})
    score = Scoring(model, scoring, data, smooth=True, tuning=bool(space))
    return Objective(model, params, data, list(KFold(3).split(X)), score, 0)


def test_unlike_models_are_all_scored_and_on_one_scale():
    network = MLPClassifier(5, solver="lbfgs", alpha=1e9)  # learns nothing
    target = objective(Pipeline([("m", network)]), space={"m": [network, SVC()]})
    ignorant, able = (target.score(Candidate.of([], (at,)), 0) for at in range(2))
    assert ignorant.fitness == pytest.approx(ignorant.score, abs=0.01)  # by Brier, about 0.75
    assert able.fitness > ignorant.fitness


@pytest.mark.parametrize(
    ("model", "scoring", "space", "changed"),
    [
        (SVC(), None, None, False),
        (SVC(), "balanced_accuracy", {"C": [1, 2]}, False),
        (MLPClassifier(), "accuracy", {"alpha": [1, 2]}, False),
        (MLPClassifier(), "neg_log_loss", None, False),
        (SVC(), "roc_auc", None, True),
        (SVC(), "f1", None, True),
        (SVC(), get_scorer("accuracy"), None, True),
        (KNeighborsClassifier(), None, None, True),
        (Pipeline([("m", MLPClassifier())]), None, {"m": [MLPClassifier(), SVC()]}, True),
    ],
    ids=repr,
)
def test_a_changed_meaning_is_named(model, scoring, space, changed):
    assert bool(objective(model, scoring, space).meaning) == changed
