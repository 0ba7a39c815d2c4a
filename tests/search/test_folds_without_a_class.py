import numpy as np
import pytest
from sklearn.exceptions import FitFailedWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, LeaveOneOut, cross_val_score

from evo import GeneticSelectorCV, InputError

y = np.array([0, 1] * 20 + [0] * 20)
X = np.random.default_rng(0).normal(size=(60, 3)) + y[:, None]


@pytest.mark.parametrize("scoring", ["roc_auc", "neg_log_loss"])
def test_a_fold_without_a_score_is_left_out(scoring):
    model, folds = LogisticRegression(), list(KFold(3).split(X))
    with pytest.warns(FitFailedWarning, match="1 of 3 folds"):
        search = GeneticSelectorCV(model, scoring=scoring, cv=folds).fit(X, y)
    expected = cross_val_score(model, search.transform(X), y, cv=folds[:2], scoring=scoring)
    assert search.best_score_ == pytest.approx(expected.mean())


def test_no_fold_with_a_score_is_refused():
    with pytest.raises(InputError, match="Every fold lacks a class"):
        GeneticSelectorCV(scoring="roc_auc", cv=LeaveOneOut()).fit(X, y)
