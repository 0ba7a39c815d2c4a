"""How often the 95% interval holds the final model's score on fresh rows."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.metrics import get_scorer

from evo.assessment.fitting.trial import Trial
from evo.assessment.outer import outer_splits
from evo.assessment.scores.design import Design
from evo.assessment.scores.judge import Judge
from evo.assessment.scores.measure import make_measure
from evo.assessment.scores.statistics import corrected_margin
from evo.search.inputs import make_data

pytestmark = pytest.mark.slow
N_SETS, N_FRESH = 200, 20_000


def classes(rng, n_rows, share=0.5, distance=1.5):
    y = (np.arange(n_rows) < share * n_rows).astype(int)
    return rng.normal(size=(n_rows, 5)) + np.outer(y, [distance, 0, 0, 0, 0]), y, None


def quantity(rng, n_rows, noise=1.0):
    X = rng.normal(size=(n_rows, 5))
    return X, X[:, 0] + X[:, 1] + noise * rng.standard_t(5, n_rows), None


def subjects(make):
    """Each row of `make` becomes a subject, whose ten rows differ little."""

    def repeated(rng, n_subjects):
        X, y, _ = make(rng, n_subjects if n_subjects else rng.integers(12, 17))
        groups = np.arange(len(y)).repeat(10)
        return X[groups] + 0.3 * rng.normal(size=(len(groups), 5)), y[groups], groups

    return repeated


CASES = {
    "10 positives in 200": (lambda r, n: classes(r, n, 0.05, 2), 200, "balanced_accuracy"),
    "10 clear positives": (lambda r, n: classes(r, n, 0.05, 4), 200, "balanced_accuracy"),
    "10 positives, AUC": (lambda r, n: classes(r, n, 0.05, 2), 200, "roc_auc"),
    "10 positives, F1": (lambda r, n: classes(r, n, 0.05, 3), 200, "f1"),
    "12 to 16 groups": (subjects(lambda r, n: classes(r, n, distance=2)), 0, "balanced_accuracy"),
    "12 to 16 groups, R2": (subjects(quantity), 0, "r2"),
    "near a perfect score": (lambda r, n: classes(r, n, distance=4.5), 100, "accuracy"),
    "AUC": (classes, 100, "roc_auc"),
    "R2": (quantity, 100, "r2"),
}


def simulate(make, n_rows, scoring, cv):
    """Yield each data set's interval, its splits' scores and its final model.

    This is what `assess` does for a search of one candidate, less all that takes the time.
    """
    model = Ridge() if scoring == "r2" else RidgeClassifier(class_weight="balanced")
    for seed in range(N_SETS):
        X, y, groups = make(np.random.default_rng(seed), n_rows)
        data = make_data(model, X, y, groups, None)
        design = Design(data, outer_splits(cv, data, seed), make_measure(model, scoring, data))
        trials = [Trial(data, split, design.measure, design.in_blocks) for split in design.splits]
        scores = design.scores([trial.fit(model) for trial in trials])
        final = trials[0].train if design.in_blocks else data
        interval = Judge(design, scores, None).interval(scores)
        yield interval, scores.by_split, clone(model).fit(final.X, final.y)


@pytest.mark.parametrize("cv", [5, 0.3])
@pytest.mark.parametrize("case", CASES)
def test_the_interval_covers_the_truth(case, cv):
    make, n_rows, scoring = CASES[case]
    X, y, _ = make(np.random.default_rng(N_SETS), N_FRESH if n_rows else N_FRESH // 10)
    covered = [
        low <= get_scorer(scoring)(model, X, y) <= high
        for (low, high), _, model in simulate(make, n_rows, scoring, cv)
    ]
    print(f"{case}, cv={cv}: {np.mean(covered):.1%}")
    assert np.mean(covered) >= 0.92


def test_on_many_rows_the_interval_is_little_wider_than_the_folds_alone_make_it():
    widths = [
        (np.ptp(interval), 2 * corrected_margin(scores, 1 / 4))
        for interval, scores, _ in simulate(classes, 500, "balanced_accuracy", 5)
    ]
    ratio = np.divide(*np.mean(widths, axis=0))
    print(f"width: {ratio:.3f} times")
    assert ratio <= 1.2
