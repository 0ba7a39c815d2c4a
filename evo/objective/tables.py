"""Preprocess each fold once, for all candidates.

A step that treats each column on its own gives the same values whichever columns are chosen. So
it is fitted on all the columns of a fold's training rows, and candidates pick from the result.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn import get_config, preprocessing
from sklearn.base import BaseEstimator, clone
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline

from evo.objective.adapters import InputScaler
from evo.objective.data import Fold, Indices, Table, plain_frame, take
from evo.objective.prepared import Columns, FoldTable, Prepared, Room, standardise

SPARE_BYTES = 150e6  # prepared folds may take this much, plus twice the data; and finished ones too
MOST_DENSE = 4e6  # cells of a sparse table that are made dense at once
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


class Preprocessed(NamedTuple):
    """What the steps make of a fold."""

    table: FoldTable
    origins: Indices | None  # the column of X behind each of the table's, unless they are the same


class Tables:
    """Gives a candidate's preprocessed columns on any fold."""

    def __init__(self, steps: list[Step], X: Table) -> None:
        self.steps, self.X, self.is_sparse = steps, _quickest(X, steps), sparse.issparse(X)
        self._given = X  # which the folds hold too, so that a pickle has it once
        is_numeric = isinstance(self.X, np.ndarray) and self.X.dtype.kind in "biuf"
        self._standardises = is_numeric and any(map(_is_standardising, steps[-1:]))
        self._pipeline = make_pipeline(*steps[: -1 if self._standardises else None], "passthrough")
        self._kept: dict[Fold, Preprocessed | None] = {}
        self._room = Room(SPARE_BYTES + 2 * 8 * (X.nnz if self.is_sparse else np.prod(np.shape(X))))
        self._room_to_finish = Room(SPARE_BYTES)  # apart, so that it never crowds out a fold

    def __reduce__(self) -> tuple[type, tuple[list[Step], Table]]:
        """Leave the prepared folds behind: they are larger than the data."""
        return Tables, (self.steps, self._given)

    def obstacle(self, first: Fold) -> str:
        """Say why the folds cannot be prepared; an empty text if they can."""
        if len(getattr(self.X, "shape", ())) != 2:
            return "X is not a table"
        if get_config()["transform_output"] != "default":
            return "transformers are set to give DataFrames"
        for step in self.steps:
            if not is_columnwise(step):
                return f"{type(step).__name__} is not known to treat each column on its own"
        if not (self._whole(first) or self._preprocess(first, None)):
            return "the model's input is not an array of finite numbers"
        return ""

    def get(self, fold: Fold, chosen: Indices | None) -> Columns | None:
        """Give these columns of X, or None where the whole pipeline has to be fitted."""
        if self.is_sparse:
            n_columns = self.X.shape[1] if chosen is None else len(chosen)
            if n_columns * (len(fold.train) + len(fold.test)) > MOST_DENSE:
                return None
        if not (whole := self._whole(fold)):
            own = self._preprocess(fold, chosen)
            return Columns(own.table) if own else None
        if chosen is not None and whole.origins is not None:
            is_chosen = np.zeros(self.X.shape[1], bool)
            is_chosen[chosen] = True
            chosen = is_chosen[whole.origins].nonzero()[0]
            if not len(chosen):
                return None
        return Columns(whole.table, chosen)

    def _whole(self, fold: Fold) -> Preprocessed | None:
        """Give all of a fold's columns, if there is room to keep them."""
        if fold not in self._kept and self._room.n_bytes > 0:
            self._kept[fold] = whole = self._preprocess(fold, None)
            if whole:
                self._room.n_bytes -= whole.table.values.data.nbytes
                whole.table.room = self._room_to_finish
        return self._kept.get(fold)

    def _preprocess(self, fold: Fold, columns: Indices | None) -> Preprocessed | None:
        X, pipeline = take(self.X, None, columns), clone(self._pipeline)
        try:
            train = pipeline.fit_transform(take(X, fold.train), take(fold.data.y, fold.train))
            test = pipeline.transform(take(X, fold.test))
            origins = origins_of(pipeline, X.shape[1])
            if not (self.is_sparse or len(pipeline) == 1 or isinstance(train, np.ndarray)):
                return None
            values = _sparse_columns(train, test) if self.is_sparse else _columns(train, test)
        except ValueError, TypeError, AttributeError:  # the pipeline will name the cause
            return None
        if self._standardises:
            standardise(values, len(fold.train))
        if not (len(origins) and np.isfinite(values.data).all()):  # dense or sparse
            return None
        are_same = np.array_equal(origins, np.arange(X.shape[1]))
        return Preprocessed(FoldTable(values, len(fold.train)), None if are_same else origins)


def _quickest(X: Table, steps: list[Step]) -> Table:
    """Give a frame of numbers as an array, as scikit-learn checks a frame column by column."""
    if not (hasattr(X, "iloc") and X.ndim == 2 and set(X.dtypes) == {np.dtype(float)}):
        return X
    parts = make_pipeline(*steps, "passthrough").get_params().values()
    return X if any(isinstance(part, ColumnTransformer) for part in parts) else X.to_numpy()


def _is_standardising(step: BaseEstimator) -> bool:
    return type(step) is preprocessing.StandardScaler and step.with_mean and step.with_std


def _columns(train: Table, test: Table) -> Prepared:
    train, test = np.asarray(train), np.asarray(test)
    values = np.empty((train.shape[1], len(train) + len(test)), _float_type(train))
    return np.concatenate([train.T, test.T], axis=1, out=values)  # text raises a TypeError


def _sparse_columns(train: Table, test: Table) -> Prepared | sparse.csr_array:
    values = sparse.csr_array(sparse.vstack([train, test]).T, dtype=_float_type(train))
    return values if np.prod(values.shape) > MOST_DENSE else values.toarray()


def _float_type(table: Table) -> type:
    return np.float32 if table.dtype == np.float32 else np.float64
