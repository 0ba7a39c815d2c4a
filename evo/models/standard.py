"""The recipes that take only a few lines each."""

from functools import partial

from sklearn.base import BaseEstimator
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC, SVR

from evo.models.recipe import Dimensions, Recipe, Settings
from evo.objective.adapters import CappedPLS, PLSClassifier, ScaledSVR
from evo.space import Categorical, Integer, Real


def _svm_space(model: BaseEstimator, n_rows: int) -> Dimensions:
    if model.kernel == "linear":
        return {"C": Real(1e-3, 10, log=True)}
    return {"C": Real(0.1, 100, log=True), "gamma": Real(1e-4, 3, log=True)}


def _logistic_space(model: BaseEstimator, n_rows: int) -> Dimensions:
    if model.get_params().get("C") in (None, "deprecated"):
        return {"alpha": Real(0.1, 1e3, log=True)}  # 1 / C, from scikit-learn 1.10
    return {"C": Real(1e-3, 10, log=True)}


def _neighbours_space(model: BaseEstimator, n_rows: int) -> Dimensions:
    most = min(25, max(n_rows // 4, 2))  # two folds inside two folds train on a quarter
    weights = Categorical(["uniform", "distance"])
    return {"n_neighbors": Integer(1, most, log=True), "weights": weights}


def _pls_least_features(model: BaseEstimator, searched: set[str]) -> int:
    """scikit-learn's own PLS refuses fewer features than components."""
    refuses = isinstance(model, PLSRegression) and "n_components" not in searched
    return model.n_components if refuses else 1


def _pls_settings(model: BaseEstimator) -> Settings:
    """A small subset may have left room for fewer components than were asked for."""
    fitted = getattr(model, "model_", model)
    return (fitted[0] if isinstance(fitted, Pipeline) else fitted).get_params()


RBF_SVC = Recipe(
    label="a support vector classifier",
    classifier=SVC,
    kinds=(SVC,),
    applies=lambda model: model.kernel != "linear",
    space=_svm_space,
)
LINEAR_SVC = Recipe(
    label="a linear support vector classifier",
    classifier=partial(SVC, kernel="linear"),
    kinds=(SVC,),
    space=_svm_space,
)
RBF_SVR = Recipe(
    label="support vector regression",
    regressor=ScaledSVR,
    kinds=(SVR,),
    space=_svm_space,
)
NEIGHBOURS = Recipe(
    label="nearest neighbours",
    classifier=KNeighborsClassifier,
    regressor=KNeighborsRegressor,
    kinds=(KNeighborsClassifier, KNeighborsRegressor),
    space=_neighbours_space,
)
RIDGE = Recipe(
    label="a linear ridge model",
    classifier=RidgeClassifier,
    regressor=Ridge,
    kinds=(RidgeClassifier, Ridge),
    space=lambda model, n_rows: {"alpha": Real(1e-3, 1e3, log=True)},
)
LOGISTIC = Recipe(
    label="logistic regression",
    classifier=partial(LogisticRegression, max_iter=1000),
    kinds=(LogisticRegression,),
    space=_logistic_space,
)
PLS = Recipe(
    label="partial least squares",
    classifier=PLSClassifier,
    regressor=CappedPLS,
    kinds=(PLSRegression, CappedPLS, PLSClassifier),
    space=lambda model, n_rows: {"n_components": Integer(1, 10)},
    least_features=_pls_least_features,
    reported=_pls_settings,
)
FOREST = Recipe(
    label="a random forest",
    classifier=RandomForestClassifier,
    regressor=RandomForestRegressor,
    kinds=(RandomForestClassifier, RandomForestRegressor),
    space=lambda model, n_rows: {
        "max_features": Real(0.05, 1),
        "min_samples_leaf": Integer(1, 20, log=True),
    },
)
BOOST = Recipe(
    label="histogram gradient boosting",
    classifier=HistGradientBoostingClassifier,
    regressor=HistGradientBoostingRegressor,
    kinds=(HistGradientBoostingClassifier, HistGradientBoostingRegressor),
    space=lambda model, n_rows: {
        "learning_rate": Real(0.02, 0.3, log=True),
        "max_leaf_nodes": Integer(3, 63, log=True),
        "min_samples_leaf": Integer(2, 50, log=True),
        "max_features": Real(0.2, 1),
    },
)
