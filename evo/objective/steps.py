"""What preprocessing steps do to columns, and how to run them quickly on a wide table."""

from functools import partial

import numpy as np
from sklearn import preprocessing
from sklearn.base import BaseEstimator, clone
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline

from evo.objective.adapters import InputScaler
from evo.objective.data import Indices, Table, plain_frame

SCALERS = (
    preprocessing.StandardScaler,
    preprocessing.MinMaxScaler,
    preprocessing.MaxAbsScaler,
    preprocessing.RobustScaler,
    InputScaler,
)
type Step = BaseEstimator | str | None  # of a pipeline


def steps_before_model(estimator: BaseEstimator) -> list[Step]:
    """List a pipeline's preprocessing steps."""
    if type(estimator) is not Pipeline:
        return []
    return [step for _, step in estimator.steps[:-1]] + steps_before_model(estimator.steps[-1][1])


def is_columnwise(step: Step) -> bool:
    """Tell whether each output column depends on one input column alone."""
    if step is None or isinstance(step, str):
        return True
    if type(step) is Pipeline:
        return all(is_columnwise(inner) for _, inner in step.steps)
    if type(step) is ColumnTransformer:
        return step.remainder == "drop" and all(
            isinstance(columns, make_column_selector) and is_columnwise(inner)
            for _, inner, columns in step.transformers
        )
    if type(step) is preprocessing.FunctionTransformer:
        return step.func is plain_frame
    if type(step) is preprocessing.TargetEncoder:
        return step.categories == "auto"
    if type(step) is SimpleImputer:
        return not step.add_indicator
    if type(step) is preprocessing.OneHotEncoder:
        return step.categories == "auto" and step.drop is None and not step.sparse_output
    return type(step) in SCALERS


def origins_of(step: Step, n_inputs: int) -> Indices:
    """Give the input column of each output column of a fitted column-wise step."""
    origins = np.arange(n_inputs)
    if isinstance(step, Pipeline):
        for _, inner in step.steps:
            origins = origins[origins_of(inner, len(origins))]
    elif isinstance(step, ColumnTransformer):
        place = {name: at for at, name in enumerate(step.feature_names_in_)}  # unless by position
        origins = np.concatenate([
            np.array([place.get(each, each) for each in columns])[origins_of(inner, len(columns))]
            for _, inner, columns in step.transformers_
            if len(columns) and inner != "drop"
        ])  # fmt: skip
    elif isinstance(step, InputScaler):
        origins = step.origins_
    elif isinstance(step, SimpleImputer) and not step.keep_empty_features:
        origins = origins[step.statistics_ == step.statistics_]  # empty columns are dropped
    elif isinstance(step, preprocessing.TargetEncoder):
        origins = origins.repeat(len(step.encodings_) // n_inputs)  # one for each of many classes
    elif isinstance(step, preprocessing.OneHotEncoder):
        rare = getattr(step, "infrequent_categories_", [None] * n_inputs)
        merged = [0 if categories is None else len(categories) - 1 for categories in rare]
        origins = origins.repeat(np.subtract([len(each) for each in step.categories_], merged))
    return origins


def for_wide_frames(step: Step) -> Step:
    """Make a ``ColumnTransformer`` pick by position, and hand its branches arrays where it can.

    It looks each name up in a list, which takes the square of the width.
    """
    if not isinstance(step, ColumnTransformer):
        return step
    to_array, branches = preprocessing.FunctionTransformer(as_array), []
    for name, inner, selector in step.transformers:
        quick = make_pipeline(to_array, inner) if takes_arrays(inner) else inner
        branches.append((name, quick, partial(_positions, selector)))
    return clone(step).set_params(transformers=branches)


def _positions(selector: make_column_selector, frame: Table) -> list[int]:
    return frame.columns.get_indexer_for(selector(frame)).tolist()


def takes_arrays(step: Step) -> bool:
    if not isinstance(step, BaseEstimator):
        return False
    parts = step, *step.get_params().values()
    return not any(isinstance(part, ColumnTransformer) for part in parts)


def as_array(X: Table) -> Table:
    """Give a frame of plain numbers as an array, as scikit-learn checks one column by column."""
    dtypes = set(X.dtypes) if hasattr(X, "iloc") and X.ndim == 2 else ()
    if dtypes and all(isinstance(each, np.dtype) and each.kind in "biuf" for each in dtypes):
        return X.to_numpy(np.result_type(*dtypes))
    return X


def is_standardising(step: BaseEstimator) -> bool:
    return type(step) is preprocessing.StandardScaler and step.with_mean and step.with_std
