"""Preprocess each fold once, for all candidates.

A step that treats each column on its own gives the same values whichever columns are chosen. So
it is fitted on all the columns of a fold's training rows, and candidates pick from the result.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn import get_config, preprocessing
from sklearn.base import BaseEstimator, clone
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline

from evo.objective.adapters import InputScaler
from evo.objective.data import Fold, Indices, plain_frame, take

SPARE_BYTES = 150e6  # prepared folds may take this much, plus twice the data
SCALERS = (
    preprocessing.StandardScaler,
    preprocessing.MinMaxScaler,
    preprocessing.MaxAbsScaler,
    preprocessing.RobustScaler,
    InputScaler,
)
Prepared = NDArray[np.floating[Any]]  # a fold's preprocessed columns, (n_columns, n_train + n_test)
type Step = BaseEstimator | str | None  # of a pipeline
Finish = Callable[[Prepared, int], Prepared]  # a last column-wise step, given the table and n_train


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
        place = {name: at for at, name in enumerate(step.feature_names_in_)}
        origins = np.concatenate([
            np.array([place[name] for name in columns])[origins_of(inner, len(columns))]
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


class Tables:
    """Gives a fold's preprocessed columns, shaped (n_columns, n_train + n_test)."""

    def __init__(self, steps: list[Step], X: Any) -> None:
        self.pipeline = make_pipeline(*steps, "passthrough")
        self.X = self._given = X
        # scikit-learn checks a DataFrame column by column, which is slow for a wide one.
        if hasattr(X, "iloc") and X.ndim == 2 and set(X.dtypes) == {np.dtype(float)}:
            parts = self.pipeline.get_params().values()
            if not any(isinstance(part, ColumnTransformer) for part in parts):
                self.X = X.to_numpy()
        self._prepared: dict[Fold, tuple[Prepared, Indices | None] | None] = {}
        self._finished: dict[tuple[Fold, Finish], Prepared] = {}
        self._room = SPARE_BYTES + 2 * 8 * np.prod(np.shape(X))

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave the prepared folds behind: they are larger than the data."""
        return Tables, ([step for _, step in self.pipeline.steps[:-1]], self._given)

    def obstacle(self, first: Fold) -> str:
        """Say why the folds cannot be prepared; an empty text if they can."""
        if sparse.issparse(self.X) or len(getattr(self.X, "shape", ())) != 2:
            return "X is not a dense table"
        if get_config()["transform_output"] != "default":
            return "transformers are set to give DataFrames"
        for _, step in self.pipeline.steps:
            if not is_columnwise(step):
                return f"{type(step).__name__} is not known to treat each column on its own"
        if self.get(first, None) is None:
            return "the model's input is not an array of finite numbers"
        return ""

    def get(
        self, fold: Fold, columns: Indices | None, finish: Finish | None = None
    ) -> Prepared | None:
        """Give the table, or None where only the whole pipeline can say what happens."""
        if fold not in self._prepared and self._room > 0:
            found = self._prepared[fold] = self._prepare(fold, None)
            self._room -= found[0].nbytes if found else 0
        if not (found := self._prepared.get(fold)):
            if not (found := self._prepare(fold, columns)):
                return None
            return finish(found[0], len(fold.train)) if finish else found[0]
        table, origins = found
        if finish and (fold, finish) not in self._finished and self._room > 0:
            self._finished[fold, finish] = finish(table, len(fold.train))
            self._room -= table.nbytes
        if finish and (fold, finish) in self._finished:
            table, finish = self._finished[fold, finish], None
        if columns is not None:
            if origins is not None:
                chosen = np.zeros(self.X.shape[1], bool)
                chosen[columns] = True
                columns = chosen[origins].nonzero()[0]
            if not len(columns):
                return None
            table = table.take(columns, axis=0)
        return finish(table, len(fold.train)) if finish else table

    def _prepare(
        self, fold: Fold, columns: Indices | None
    ) -> tuple[Prepared, Indices | None] | None:
        X, pipeline = take(self.X, None, columns), clone(self.pipeline)
        try:
            parts = [pipeline.fit_transform(take(X, fold.train), take(fold.data.y, fold.train))]
            parts.append(pipeline.transform(take(X, fold.test)))
            origins = origins_of(pipeline, X.shape[1])
            if len(pipeline) > 1 and not isinstance(parts[0], np.ndarray):
                return None
            parts = [np.asarray(part) for part in parts]
            if parts[0].dtype.kind not in "biuf":
                return None
            dtype = np.float32 if parts[0].dtype == np.float32 else np.float64
            table = np.empty((len(origins), len(fold.train) + len(fold.test)), dtype)
            np.concatenate([part.T for part in parts], axis=1, out=table)
        except ValueError, TypeError, AttributeError:  # the pipeline will name the cause
            return None
        if not (table.size and np.isfinite(table).all()):
            return None
        return table, None if np.array_equal(origins, np.arange(X.shape[1])) else origins
