import numpy as np
import pytest
from scipy import sparse
from sklearn.neural_network import MLPClassifier

from evo import GeneticSearchCV, mlp_space
from evo.models import default_space


@pytest.mark.parametrize(
    ("X", "is_searched"),
    [
        (np.ones((30, 5)), True),
        (np.ones((30, 300)), False),
        (np.ones((30_000, 100), np.float32), False),
        (sparse.eye(30, format="csr"), False),
    ],
    ids=["small", "wide", "large", "sparse"],
)
def test_the_scaling_is_searched_where_bumps_are_affordable(X, is_searched):
    _, space = GeneticSearchCV().resolve(X, np.arange(X.shape[0]) % 2)
    assert ("inputscaler__scaling" in space) == is_searched


def test_training_settings_that_the_user_gave_are_not_searched():
    space = default_space(MLPClassifier(max_iter=2000, early_stopping=True))
    assert space.keys() - mlp_space().keys() == {"batch_size", "beta_2"}


def test_longer_tables_get_fewer_epochs():
    most = [default_space(MLPClassifier(), n)["max_iter"].high for n in (5000, 50_000, 500_000)]
    assert most == [300, 80, 12]
