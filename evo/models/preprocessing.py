"""The imputing, encoding and scaling that come before a named model."""

import numpy as np
from numpy.typing import ArrayLike
from pandas import DataFrame
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from evo.objective.data import columns_with_gaps

MAX_CATEGORIES = 50  # of one text column; rarer ones share a code


def preprocessing_for(X: ArrayLike) -> list[BaseEstimator]:
    """Give the steps that turn X into standardised numbers without gaps."""
    if sparse.issparse(X):
        return [StandardScaler(with_mean=False)]
    imputer, scaler = SimpleImputer(keep_empty_features=True), StandardScaler()
    if not isinstance(X, DataFrame):
        has_gaps = np.ndim(X) == 2 and columns_with_gaps(X).any()
        return [imputer, scaler] if has_gaps else [scaler]
    if all(dtype.kind in "biuf" for dtype in X.dtypes):
        return [imputer, scaler]  # rows to predict may have gaps even if these have none
    encoder = OneHotEncoder(
        handle_unknown="ignore", sparse_output=False, max_categories=MAX_CATEGORIES
    )
    parts = [
        ("numbers", make_pipeline(imputer, scaler), make_column_selector(dtype_include="number")),
        ("text", encoder, make_column_selector(dtype_exclude="number")),
    ]
    return [ColumnTransformer(parts)]
