"""How a search stands in for its winner before scikit-learn."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import ClassVar

from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, MetaEstimatorMixin
from sklearn.metrics import check_scoring
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from evo.objective.data import Table, respond
from evo.objective.scoring import call_scorer
from evo.search import inputs


def _delegate(name: str) -> Callable:
    """Make a method that calls the best estimator's, and exists only where that one does."""

    def exists(search: FittedSearch) -> bool:
        if not search.refit:
            raise AttributeError(f"{name} needs refit=True.")
        model = search._predictor() if hasattr(search, "best_estimator_") else search.estimator
        return hasattr(search.resolve([[0]], [0])[0] if model is None else model, name)

    def method(self: FittedSearch, X: Table) -> NDArray:
        X = self._model_input(X)
        return respond(self._predictor(), name, X)

    method.__name__, method.__doc__ = name, f"Call ``{name}`` of the best estimator."
    return available_if(exists)(method)


class FittedSearch(MetaEstimatorMixin, BaseEstimator, ABC):
    """Predicts and scores with the winner, and has its tags."""

    __metadata_request__fit: ClassVar = {"groups": True, "sample_weight": True}
    __metadata_request__score: ClassVar = {"sample_weight": True}

    @abstractmethod
    def resolve(self, X: Table, y: ArrayLike) -> tuple[BaseEstimator, Mapping]:
        """Give the estimator and the param_space that ``fit`` would use, defaults filled in."""

    def main_scoring(self) -> str | Callable | None:
        """Give the scoring that is searched by: of several, the one that ``refit`` names."""
        named = inputs.named_scorings(self.scoring, self.refit)
        return named[self.refit] if named else self.scoring

    def _predictor(self) -> BaseEstimator:
        return self.best_estimator_

    def _model_input(self, X: Table) -> Table:
        check_is_fitted(self, "best_index_")
        return X

    predict = _delegate("predict")
    predict_proba = _delegate("predict_proba")
    predict_log_proba = _delegate("predict_log_proba")
    decision_function = _delegate("decision_function")

    @available_if(lambda self: self.refit)
    def score(self, X: Table, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Score the best estimator on new rows, by ``scoring``."""
        X = self._model_input(X)
        scorer = check_scoring(self._predictor(), self.main_scoring())
        return float(call_scorer(scorer, self._predictor(), X, y, sample_weight))

    def get_metadata_routing(self) -> MetadataRouter:
        """Ask for groups, weights, and whatever the estimator and the scorer ask for."""
        router = MetadataRouter(type(self).__name__).add_self_request(self)
        for method, consumer in {"fit": self.estimator, "score": self.scoring}.items():
            if hasattr(consumer, "get_metadata_routing"):
                mapping = MethodMapping().add(caller="fit", callee=method)
                router.add(**{f"{method}_by": consumer}, method_mapping=mapping)
        return router

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "best_index_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        model = getattr(self, "best_estimator_", self.estimator)
        if model is not None:
            inner = deepcopy(get_tags(model))
            tags.estimator_type, tags.input_tags = inner.estimator_type, inner.input_tags
            tags.classifier_tags, tags.regressor_tags = inner.classifier_tags, inner.regressor_tags
            tags.target_tags = inner.target_tags
        if self.estimator is None:  # the default model is made to suit the data
            tags.input_tags.sparse = tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags
