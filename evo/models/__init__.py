"""Ready-made pipelines by name, and the settings worth searching for each."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import pairwise
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC, SVR

from evo.errors import InputError
from evo.objective.adapters import Adapter, CappedPLS, ScaledMLP, ScaledSVR
from evo.objective.data import columns_with_gaps
from evo.objective.estimators import last_step
from evo.space import Categorical, Dimension, Integer, Real, mlp_space

MAX_CATEGORIES = 50  # of one text column; rarer ones share a code
LBFGS_COST = 4  # of a weight, against Adam and SGD; SciPy's own steps take most of the time
Factory = Callable[[], Any] | None

# name: (classifier, regressor)
MODELS: dict[str, tuple[Factory, Factory]] = {
    "svc": (SVC, None),
    "linear-svc": (lambda: SVC(kernel="linear"), None),
    "svr": (None, ScaledSVR),
    "knn": (KNeighborsClassifier, KNeighborsRegressor),
    "mlp": (MLPClassifier, ScaledMLP),
    "ridge": (RidgeClassifier, Ridge),
    "logistic": (lambda: LogisticRegression(max_iter=1000), None),
    "pls": (None, CappedPLS),
    "forest": (RandomForestClassifier, RandomForestRegressor),
}

# Unlike networks, of which one is often near the best: (activation, solver, widths, alpha, rate)
NETWORKS = [
    ("relu", "lbfgs", (32, 16), 1.0, 1e-3),
    ("relu", "adam", (64,), 1.0, 0.02),
    ("identity", "lbfgs", (8,), 1.0, 1e-3),
    ("logistic", "lbfgs", (16,), 0.03, 1e-3),
    ("relu", "adam", (32,), 0.03, 0.01),
]


def make_model(name: str | None, task: str, X: Any) -> Pipeline:
    """Give a named model, after the imputing, encoding and scaling that X needs.

    Without a name it is an SVC for ``task="classification"`` and Ridge for ``"regression"``.
    """
    regression = task == "regression"
    name = name or ("ridge" if regression else "svc")
    if name not in MODELS or (factory := MODELS[name][regression]) is None:
        suitable = ", ".join(each for each, pair in MODELS.items() if pair[regression])
        raise InputError(f"There is no model {name!r} for {task}. Choose from: {suitable}.")
    *steps, (step, model) = make_pipeline(*_preprocessing(X), factory()).steps
    if isinstance(model, Adapter):
        step = model.plain.__name__.lower()
    return Pipeline([*steps, (step, model)])


def plain_model(fitted: Pipeline) -> Pipeline:
    """Give a fitted pipeline of `make_model` as scikit-learn's own classes alone."""
    *steps, (step, model) = fitted.steps
    return Pipeline([*steps, (step, model.model_ if isinstance(model, Adapter) else model)])


def _preprocessing(X: Any) -> list[Any]:
    if sparse.issparse(X):
        return [StandardScaler(with_mean=False)]
    numbers = [SimpleImputer(keep_empty_features=True), StandardScaler()]
    if not hasattr(X, "iloc"):
        return numbers if np.ndim(X) == 2 and columns_with_gaps(X).any() else numbers[1:]
    if all(dtype.kind in "biuf" for dtype in X.dtypes):
        return numbers  # rows to predict may have gaps even if these have none
    encoder = OneHotEncoder(
        handle_unknown="ignore", sparse_output=False, max_categories=MAX_CATEGORIES
    )
    parts = [
        ("numbers", make_pipeline(*numbers), make_column_selector(dtype_include="number")),
        ("text", encoder, make_column_selector(dtype_exclude="number")),
    ]
    return [ColumnTransformer(parts)]


def default_space(estimator: Any, n_rows: int | None = None) -> dict[str, Dimension]:
    """Give the settings worth searching for a model of `MODELS`, or a pipeline that ends in one."""
    model = last_step(estimator)[1]
    space: dict[str, Dimension]
    if is_network(model):
        space = mlp_space()
    elif isinstance(model, SVC | SVR) and model.kernel != "linear":
        space = {"C": Real(0.1, 100, log=True), "gamma": Real(1e-4, 3, log=True)}
    elif isinstance(model, LogisticRegression) and model.get_params().get("C") in (
        None,
        "deprecated",
    ):
        space = {"alpha": Real(0.1, 1e3, log=True)}  # 1 / C, from scikit-learn 1.10
    elif isinstance(model, SVC | SVR | LogisticRegression):
        space = {"C": Real(1e-3, 10, log=True)}
    elif isinstance(model, KNeighborsClassifier | KNeighborsRegressor):
        weights = Categorical(["uniform", "distance"])
        # Even two folds inside two folds train on a quarter of the rows.
        most = 25 if n_rows is None else min(25, max(n_rows // 4, 2))
        space = {"n_neighbors": Integer(1, most, log=True), "weights": weights}
    elif isinstance(model, Ridge | RidgeClassifier):
        space = {"alpha": Real(1e-3, 1e3, log=True)}
    elif isinstance(model, PLSRegression | CappedPLS):
        space = {"n_components": Integer(1, 10)}
    elif isinstance(model, RandomForestClassifier | RandomForestRegressor):
        space = {"max_features": Real(0.05, 1), "min_samples_leaf": Integer(1, 20, log=True)}
    else:
        raise InputError(f"Give a param_space: there is no default for {type(model).__name__}.")
    return for_last_step(space, estimator)


def is_network(estimator: Any) -> bool:
    """Tell whether an estimator is an MLP, or a pipeline that ends in one."""
    return isinstance(last_step(estimator)[1], MLPClassifier | MLPRegressor)


def first_settings(estimator: Any) -> list[dict[str, Any]]:
    """Give the settings to try first: the estimator's own, then any that often do well."""
    own, prefix = estimator.get_params(), last_step(estimator)[0]
    names = "activation", "solver", "hidden_layer_sizes", "alpha", "learning_rate_init"
    usual = NETWORKS if is_network(estimator) else []
    paths = [prefix + name for name in names]
    return [own, *(own | dict(zip(paths, values, strict=True)) for values in usual)]


def fit_cost(estimator: Any, X: Any) -> Callable[[Mapping[str, Any]], float] | None:
    """Give a rough measure of a fit's time from its settings, for a network."""
    prefix, model = last_step(estimator)
    if not is_network(model):
        return None
    n_inputs = X.shape[1] if getattr(X, "ndim", 0) == 2 else 1

    def cost(settings: Mapping[str, Any]) -> float:
        widths = settings.get(prefix + "hidden_layer_sizes", model.hidden_layer_sizes)
        if not all(isinstance(width, Integral) for width in np.ravel(widths)):
            return math.inf  # the fit will name the fault
        n_weights = sum(a * b for a, b in pairwise([n_inputs, *np.ravel(widths), 1]))
        lbfgs = settings.get(prefix + "solver", model.solver) == "lbfgs"
        return n_weights * (LBFGS_COST if lbfgs else 1)

    return cost


def for_last_step(space: Any, estimator: Any) -> Any:
    """Address a space's bare names, such as ``C``, to the model at the end of a pipeline."""
    if not isinstance(space, Mapping):
        return space
    prefix, model = last_step(estimator)
    full = {name: prefix + name for name in model.get_params()}

    def addressed(dimension: Any) -> Any:
        if not isinstance(dimension, Dimension):
            return dimension
        needs = {full.get(name, name): values for name, values in dimension.only_if.items()}
        return replace(dimension, only_if=needs)

    return {full.get(name, name): addressed(dimension) for name, dimension in space.items()}
