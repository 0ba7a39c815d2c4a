"""How many of its input's features a fitted model needs."""

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from evo.search.selector import GeneticSelectorCV


def count_features(model: BaseEstimator, n_columns: int) -> int:
    """Follow the columns through selectors and scalers, to a model's non-zero coefficients.

    A step that makes new columns, as PCA does, is taken to need all that reach it.
    """
    for step in _steps(model):
        if isinstance(step, GeneticSelectorCV):
            return int(step.support_.sum())
        if (n_passed := _passed_on(step)) is None:
            return min(n_columns, _weighted(step) if hasattr(step, "coef_") else n_columns)
        n_columns = n_passed
    return n_columns


def _steps(model: BaseEstimator) -> list[BaseEstimator]:
    """Unwrap pipelines, and wrappers such as a grid search."""
    if isinstance(model, Pipeline):
        steps = [step for _, step in model.steps if step not in (None, "passthrough")]
        return [inner for step in steps for inner in _steps(step)]
    for wrapped in ("best_estimator_", "regressor_"):
        if hasattr(model, wrapped) and not isinstance(model, GeneticSelectorCV):
            return _steps(getattr(model, wrapped))
    return [model]


def _passed_on(step: BaseEstimator) -> int | None:
    """How many columns a step passes on under their own names; None if it makes others."""
    if not (hasattr(step, "get_feature_names_out") and hasattr(step, "n_features_in_")):
        return None
    unnamed = [f"x{column}" for column in range(step.n_features_in_)]
    names = getattr(step, "feature_names_in_", unnamed)
    passed = step.get_feature_names_out(names)
    return len(passed) if set(passed) <= set(names) else None


def _weighted(model: BaseEstimator) -> int:
    weights = model.coef_.toarray() if sparse.issparse(model.coef_) else model.coef_
    return int(np.count_nonzero(np.atleast_2d(weights).any(axis=0)))
