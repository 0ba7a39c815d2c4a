"""The recipes by name, and the recipe of a given model."""

from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline, make_pipeline

from evo.errors import InputError
from evo.models import automatic, network, standard
from evo.models.preprocessing import preprocessing_for
from evo.models.recipe import Recipe
from evo.objective.adapters import Adapter
from evo.objective.data import Table
from evo.objective.estimators import last_step

RECIPES: dict[str, Recipe] = {
    "auto": automatic.AUTO,
    "svc": standard.RBF_SVC,
    "linear-svc": standard.LINEAR_SVC,
    "svr": standard.RBF_SVR,
    "knn": standard.NEIGHBOURS,
    "mlp": network.MLP,
    "ridge": standard.RIDGE,
    "logistic": standard.LOGISTIC,
    "pls": standard.PLS,
    "forest": standard.FOREST,
    "boost": standard.BOOST,
}
# What a search uses when it is given a space but no model, by task.
FIXED_MODELS = {"classification": "svc", "regression": "ridge"}
SELECTING_MODEL, TUNED_MODEL = "auto", "mlp"


def recipe_of(estimator: BaseEstimator) -> Recipe:
    """Give the recipe of a model, or of a pipeline's last step. An unknown one gets a blank."""
    model = last_step(estimator)[1]
    for recipe in RECIPES.values():
        if isinstance(model, recipe.kinds) and recipe.applies(model):
            return recipe
    return Recipe(label=type(model).__name__)


def make_model(
    name: str, task: str, X: Table, scoring: object = None, *, tuned: bool = False
) -> Pipeline:
    """Give a named model for "classification" or "regression", after the steps that X needs.

    ``tuned`` adds the steps that a search of settings alone chooses among.
    """
    if name == "auto" and task == "classification" and automatic.needs_probabilities(scoring):
        name = "logistic"  # neither of the automatic models gives any
    factory = RECIPES[name].factory(task) if name in RECIPES else None
    if factory is None:
        suitable = ", ".join(each for each, recipe in RECIPES.items() if recipe.factory(task))
        raise InputError(f"There is no model {name!r} for {task}. Choose from: {suitable}.")
    recipe, model = RECIPES[name], factory()
    model.set_params(**recipe.for_scoring(model, scoring))
    searched = recipe.tuned_steps(X) if tuned else []
    *steps, (step, _) = make_pipeline(*preprocessing_for(X, task), *searched, model).steps
    if isinstance(model, Adapter):
        step = model.plain.__name__.lower()
    return Pipeline([*steps, (step, model)])
