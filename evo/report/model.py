"""The fitted model of a run: a plain scikit-learn pipeline, stored without pickle."""

from pathlib import Path
from typing import Any

import pandas as pd
import skops.io
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline

from evo.errors import InputError
from evo.models import plain_model

# What evo's models hold beyond the types that skops trusts by itself.
TRUSTED = [
    "numpy.dtype",
    "sklearn.compose._column_transformer.make_column_selector",
    "sklearn.metrics._dist_metrics.EuclideanDistance64",
    "sklearn.neighbors._kd_tree.KDTree",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.tree._tree.Tree",
]


def dump_model(search: Any, X: pd.DataFrame) -> bytes:
    """The search's best estimator, behind a step that takes its columns by name."""
    names = list(search.get_feature_names_out() if hasattr(search, "support_") else X.columns)
    columns = ColumnTransformer([("chosen", "passthrough", names)], verbose_feature_names_out=False)
    columns.set_output(transform="pandas").fit(X[names])
    model = plain_model(search.best_estimator_)
    return skops.io.dumps(Pipeline([("columns", columns), ("model", model)]))


def load_model(path: Path) -> Pipeline:
    """Load a model, unless it holds a type that evo would not have written."""
    try:
        return skops.io.load(path, trusted=TRUSTED)
    except Exception as error:  # a missing file, a broken archive or an unknown type
        raise InputError(f"{path} cannot be loaded: {error}") from error
