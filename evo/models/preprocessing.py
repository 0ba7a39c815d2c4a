"""The imputing, encoding and scaling that come before a named model."""

import re

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler, TargetEncoder

from evo.objective.data import Table, columns_with_gaps, plain_frame

MAX_CATEGORIES = 50  # of one text column, that get an indicator each
MOST_LUMPED = 0.05  # the share of rows that may lose their category to that limit


def preprocessing_for(X: Table, task: str) -> list[BaseEstimator]:
    """Give the steps that turn X into standardised numbers without gaps."""
    if sparse.issparse(X):
        return [StandardScaler(with_mean=False)]
    imputer, scaler = SimpleImputer(keep_empty_features=True), StandardScaler()
    if not _has_text(X):
        # A frame's rows to predict may have gaps even if these have none.
        has_gaps = hasattr(X, "columns") or (np.ndim(X) == 2 and _array_has_gaps(X))
        return [imputer, scaler] if has_gaps else [scaler]

    first = [] if _is_plain(X) else [FunctionTransformer(plain_frame)]
    one_hot = OneHotEncoder(
        handle_unknown="ignore", sparse_output=False, max_categories=MAX_CATEGORIES
    )
    parts = [
        ("numbers", make_pipeline(imputer, scaler), make_column_selector(dtype_include="number"))
    ]
    if crowded := crowded_columns(plain_frame(X)):
        names = rf"(?:{'|'.join(map(re.escape, crowded))})\Z"
        parts += [
            ("text", one_hot, make_column_selector(f"^(?!{names})", dtype_exclude="number")),
            (
                "crowded",
                make_pipeline(_target_encoder(task), scaler),
                make_column_selector(f"^{names}"),
            ),
        ]
    else:
        parts.append(("text", one_hot, make_column_selector(dtype_exclude="number")))
    return [*first, ColumnTransformer(parts)]


def crowded_columns(frame: pd.DataFrame) -> list[str]:
    """Name the text columns with too many recurring categories for an indicator each."""
    names = []
    for name, column in frame.select_dtypes(exclude="number").items():
        lumped = column.value_counts(dropna=False).iloc[MAX_CATEGORIES:]
        if lumped[lumped > 1].sum() > MOST_LUMPED * len(frame):
            names.append(name)
    return names


def _target_encoder(task: str) -> TargetEncoder:
    """Give each category its mean target. A training row's own target is left out of it."""
    kind = "continuous" if task == "regression" else "auto"
    return TargetEncoder(target_type=kind, cv=KFold(shuffle=True, random_state=0))


def _array_has_gaps(X: Table) -> bool:
    """An object that is neither text nor a number is refused here, before any search."""
    cells = np.asarray(X)
    return bool(columns_with_gaps(cells.astype(float) if cells.dtype == object else cells).any())


def _has_text(X: Table) -> bool:
    if isinstance(X, pd.DataFrame):
        return any(dtype.kind not in "biuf" for dtype in X.dtypes)
    cells = np.asarray(X)
    return (
        cells.ndim == 2
        and cells.dtype.kind in "OU"
        and any(isinstance(cell, str) for cell in cells.flat)
    )


def _is_plain(X: Table) -> bool:
    """Tell whether scikit-learn's column selectors and encoders take X as it is."""
    if not (isinstance(X, pd.DataFrame) and all(isinstance(name, str) for name in X.columns)):
        return False
    text = X.select_dtypes(exclude="number")
    may_get_na = any(getattr(dtype, "na_value", None) is pd.NA for dtype in text.dtypes)
    return not (may_get_na or any(cell is pd.NA for cell in text.to_numpy(object).flat))
