"""A search's winning model, as it is saved and as it is reported."""

from sklearn.base import BaseEstimator
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge
from sklearn.pipeline import Pipeline, make_pipeline

from evo.models.catalogue import recipe_of
from evo.models.recipe import Settings
from evo.objective.adapters import Adapter, AutoModel, InputScaler
from evo.objective.estimators import last_step


def settled_model(fitted: BaseEstimator) -> BaseEstimator:
    """Put in the automatic model's place the steps that it chose. Any other stays as it is."""
    if not (isinstance(fitted, Pipeline) and isinstance(fitted[-1], AutoModel)):
        return fitted
    return make_pipeline(*fitted[:-1], *fitted[-1].model_)


def plain_model(fitted: BaseEstimator) -> BaseEstimator:
    """Give a fitted model of `make_model` as scikit-learn's own classes alone."""
    if type(fitted) is Pipeline:
        return Pipeline([(name, plain_model(step)) for name, step in settled_model(fitted).steps])
    return fitted.model_ if isinstance(fitted, Adapter | InputScaler) else fitted


def reported_settings(fitted: BaseEstimator, chosen: Settings) -> Settings:
    """Give a search's ``best_params_`` with the values that its fitted model really ran with."""
    prefix, model = last_step(fitted)
    real = {prefix + name: value for name, value in recipe_of(model).reported(model).items()}
    return {name: real.get(name, value) for name, value in chosen.items()}


def describe_model(estimator: BaseEstimator) -> str:
    """Name a model in words, such as "a random forest"."""
    model = last_step(estimator)[1]
    steps = estimator[:-1] if isinstance(estimator, Pipeline) else []
    if any(isinstance(step, Nystroem) for step in steps):
        return "kernel ridge on a sample of landmark rows"
    if isinstance(getattr(model, "regressor", model), KernelRidge):
        return "kernel ridge regression"
    return recipe_of(model).label
