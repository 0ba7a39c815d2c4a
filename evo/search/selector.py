"""Choose features, alone or together with a model's settings."""

from collections.abc import Callable, Collection, Iterable, Mapping
from copy import copy
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.model_selection import BaseCrossValidator
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, TransformerTags, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from evo.engine.own_fitness import FitnessFunction
from evo.errors import InputError
from evo.models import (
    FIXED_MODELS,
    SELECTING_MODEL,
    default_space,
    for_last_step,
    least_features,
    make_model,
)
from evo.objective.data import Data, Indices, Table, columns_with_gaps, take
from evo.search import inputs
from evo.search.base import GeneticSearchBase
from evo.search.checkpoint import Folder
from evo.search.constraints import make_masks
from evo.search.results import pareto_front
from evo.space import MaskSpace
from evo.task import guess_task


class GeneticSelectorCV(SelectorMixin, GeneticSearchBase):
    """Choose a subset of features with a genetic algorithm.

    The parameters and attributes of `GeneticSearchCV` apply too.

    Parameters
    ----------
    estimator : classifier or regressor, optional
        Scores the subsets. With neither this nor ``param_space``, the search chooses a kernel
        machine or a linear model, and its settings. With a ``param_space``, even an empty one, the
        default is a standardised RBF SVC, or Ridge for a quantity.
    param_space : dict, optional
        Settings of the estimator to evolve together with the subset.
    min_features, max_features : int
        Bounds on the number of chosen columns.
    keep : list of names or indices, optional
        Columns that every subset has.
    feature_groups : list or dict, optional
        Columns that are switched together: a label for each column, or lists of columns.
    fitness : callable, optional
        From the mean score and the mask, gives what to maximise: a number, or a tuple with
        ``toolbox="nsga2"``. The top fitness wins.
    start : list, optional
        Members of the first population: masks, lists of names or indices, dicts of settings, or
        (columns, settings) pairs.

    Attributes
    ----------
    support_ : array of shape (n_features,)
        True for the chosen columns. ``best_estimator_`` is fitted on these alone.
    pareto_front_ : dict of arrays
        ``n_features``, ``score``, ``index`` and ``support`` of each subset that scores above
        all smaller ones. See `at_size`.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> selector = GeneticSelectorCV(min_features=3, max_features=3, random_state=0).fit(X, y)
    >>> selector.transform(X).shape
    (178, 3)
    """

    default_population, default_evaluations = 30, 1000

    def __init__(
        self,
        estimator: BaseEstimator | None = None,
        param_space: Mapping | None = None,
        *,
        min_features: int = 1,
        max_features: int | None = None,
        keep: Iterable[str | int] | None = None,
        feature_groups: Iterable | None = None,
        fitness: FitnessFunction | None = None,
        start: Iterable | None = None,
        cv: int | BaseCrossValidator | Iterable = 5,
        scoring: str | Callable | Collection | None = None,
        population_size: int | None = None,
        n_generations: int | None = None,
        max_evaluations: int | None = None,
        max_time: float | None = None,
        patience: int | None = None,
        toolbox: str | Callable = "informed",
        winner: str = "auto",
        fast: bool = True,
        racing: bool = True,
        n_jobs: int | None = None,
        checkpoint: Folder | None = None,
        refit: bool | str = True,
        random_state: int | np.random.RandomState | None = None,
        verbose: int = 0,
        callbacks: Callable | Iterable[Callable] | None = None,
    ) -> None:
        self._store(locals())

    def resolve(self, X: Table, y: ArrayLike) -> tuple[BaseEstimator, Mapping]:
        """Give the estimator and the param_space that ``fit`` would use, defaults filled in."""
        space = {} if self.param_space is None else self.param_space
        if self.estimator is not None:
            return self.estimator, space
        if np.asarray(y).dtype.names:
            raise InputError("A structured target, as in survival analysis, needs an estimator.")
        task = guess_task(y)
        if self.param_space is None:
            model = make_model(SELECTING_MODEL, task, X, self.main_scoring())
            return model, default_space(model, np.shape(y)[0])
        model = make_model(FIXED_MODELS[task], task, X)
        return model, for_last_step(space, model)

    def at_size(
        self,
        n_features: int,
        X: Table,
        y: ArrayLike,
        *,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        **fit_params: object,
    ) -> Self:
        """Give a copy whose result is the front's best subset of at most ``n_features``.

        Nothing is searched again. Pass the data that ``fit`` had, to fit the model on.
        """
        check_is_fitted(self)
        sizes = self.pareto_front_["n_features"]
        if n_features < sizes[0]:
            raise InputError(f"The smallest subset on the front has {sizes[0]} features.")
        X, y = (
            validate_data(self, self._check_X(X), reset=False, skip_check_array=True),
            inputs.as_target(y),
        )
        estimator, other = self.resolve(X, y)[0], copy(self)
        fitting = self.pareto_front_["index"][sizes <= n_features]
        index = int(fitting[self.cv_results_["mean_test_score"][fitting].argmax()])
        other._adopt(
            index, estimator, self._data(estimator, X, y, groups, sample_weight, fit_params)
        )
        return other

    def transform(self, X: Table) -> Table:
        """Give the chosen columns of X, whatever they hold."""
        chosen = self._model_input(X)
        # Like scikit-learn's selectors, give an array unless set_output asks for more.
        as_frame = hasattr(chosen, "iloc") and any(d.kind not in "biuf" for d in chosen.dtypes)
        return np.asarray(chosen) if hasattr(chosen, "iloc") and not as_frame else chosen

    def _check_X(self, X: Table) -> Table:
        return inputs.as_table(X)

    def mask_space(self, X: Table) -> MaskSpace:
        """Give the subsets of X that the constraints allow."""
        if self.estimator is not None and get_tags(self.estimator).input_tags.pairwise:
            raise InputError("The columns of a precomputed kernel are not features to choose from.")
        inputs.check_count("min_features", self.min_features, 1, optional=False)
        inputs.check_count("max_features", self.max_features, 1)
        needed = least_features(self.estimator, self.param_space or ())
        fewest = max(self.min_features, min(needed, self.max_features or needed, X.shape[1]))
        return make_masks(X, fewest, self.max_features, self.keep, self.feature_groups)

    def _adopt(self, index: int, estimator: BaseEstimator, data: Data) -> None:
        self.support_ = self.cv_results_["support"][index].copy()
        self.pareto_front_ = pareto_front(self.cv_results_)
        # A pipeline's tags do not tell, and neither do those of a model that just took gaps.
        strict = not (isinstance(estimator, Pipeline) or get_tags(estimator).input_tags.allow_nan)
        self._refuses_gaps = strict and not columns_with_gaps(data.X).any()
        super()._adopt(index, estimator, data)

    def _columns(self) -> Indices:
        return np.flatnonzero(self.support_)

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return self.support_

    def _model_input(self, X: Table) -> Table:
        check_is_fitted(self)
        X = validate_data(self, self._check_X(X), reset=False, skip_check_array=True)
        if self._refuses_gaps and columns_with_gaps(X).any():
            raise InputError("X has NaN or infinity, which the estimator does not accept.")
        names = getattr(self, "feature_names_in_", None)
        if names is not None and isinstance(X, np.ndarray):  # the model may pick columns by name
            X = pd.DataFrame(X, columns=names).infer_objects()
        return take(X, None, self._columns())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags = TransformerTags(preserves_dtype=["float64", "float32"])
        return tags
