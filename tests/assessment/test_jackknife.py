import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_diabetes, load_iris
from sklearn.linear_model import Ridge
from sklearn.metrics import get_scorer
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

from evo.assessment.jackknife import jackknife_scores
from evo.objective.data import Data


@pytest.mark.parametrize(
    ("load", "model", "scoring"),
    [
        (load_breast_cancer, SVC(), "roc_auc"),
        (load_breast_cancer, GaussianNB(), "roc_auc"),
        (load_breast_cancer, GaussianNB(), "neg_brier_score"),
        (load_iris, GaussianNB(), "neg_log_loss"),
        (load_iris, SVC(), "f1_macro"),
        (load_diabetes, Ridge(), "r2"),
    ],
)
def test_scores_equal_those_of_predicting_each_part(load, model, scoring):
    X, y = load(return_X_y=True)
    model, scorer = model.fit(X, y), get_scorer(scoring)
    parts = [np.arange(len(y)) % 10 != block for block in range(-1, 10)]
    expected = [scorer(model, X[rows], y[rows]) for rows in parts]
    assert jackknife_scores(model, scorer, Data(X, y)) == pytest.approx(expected)


def test_the_model_predicts_once():
    calls = []

    class Counting(Ridge):
        def predict(self, X):
            calls.append(len(X))
            return super().predict(X)

    X, y = load_diabetes(return_X_y=True)
    jackknife_scores(Counting().fit(X, y), get_scorer("r2"), Data(X, y))
    assert calls == [len(y)]
