"""The model that a feature search chooses for itself."""

import re

from sklearn.base import BaseEstimator, is_classifier
from sklearn.metrics import get_scorer, get_scorer_names

from evo.models.recipe import Dimensions, Recipe, Settings
from evo.objective.adapters import KERNEL, LINEAR, AutoClassifier, AutoModel, AutoRegressor
from evo.space import Categorical, Real

SHRINKAGES = 0.1, 1.0, 1e-4
SVC_CORNERS = (1.0, 0.25), (10.0, 0.25), (3.0, 1.0), (10.0, 3.0)  # C and width
KERNEL_RIDGE_CORNERS = (1000.0, 0.02), (30.0, 0.1), (30.0, 0.4), (3.0, 1.5)
LAPLACIAN_CORNERS = (100.0, 0.15), (30.0, 1.0)
KERNEL_RIDGE_ROWS = 700  # its time grows with their cube


def _space(model: BaseEstimator, n_rows: int) -> Dimensions:
    kernel, classifies = {"family": [KERNEL]}, is_classifier(model)
    space: Dimensions = {
        "family": Categorical([LINEAR, KERNEL]),
        "squash": Categorical([False, True]),
        "shrinkage": Real(1e-5, 10, log=True, only_if={"family": [LINEAR]}),
        "C": Real(0.3, 100 if classifies else 1000, log=True, only_if=kernel),
        "width": Real(0.01, 10, log=True, only_if=kernel),
    }
    if not classifies:
        space["kernel"] = Categorical(["rbf", "laplacian"], only_if=kernel)
    return space


def _first_settings(model: BaseEstimator) -> list[Settings]:
    corners = SVC_CORNERS if is_classifier(model) else KERNEL_RIDGE_CORNERS
    models: list[dict] = [{"family": LINEAR, "shrinkage": value} for value in SHRINKAGES]
    models += [{"family": KERNEL, "C": C, "width": width} for C, width in corners]
    if not is_classifier(model):
        laplacian = {"family": KERNEL, "kernel": "laplacian"}
        models += [laplacian | {"C": C, "width": width} for C, width in LAPLACIAN_CORNERS]
    return [settings | {"squash": squash} for squash in (False, True) for settings in models]


def _describe(scoring: object) -> str:
    """A scorer's repr names its function, its options and the response that it asks for."""
    is_name = isinstance(scoring, str) and scoring in get_scorer_names()
    return repr(get_scorer(scoring) if is_name else scoring)


def needs_probabilities(scoring: object) -> bool:
    """Tell whether decision values will not do for a scoring."""
    return "response_method='predict_proba'" in _describe(scoring)


def class_weight_for(scoring: object) -> str | None:
    """Give "balanced" for a scoring in which a rare class counts as much as a common one."""
    text = _describe(scoring)
    by_class = "balanced_acc|f1_|fbeta|recall|jaccard|matthews|roc_auc|average_precision"
    is_balanced = re.search(by_class, text) and not re.search("micro|weighted", text)
    return "balanced" if is_balanced else None


AUTO = Recipe(
    label="a kernel machine or a linear model, whichever suits the data",
    classifier=AutoClassifier,
    regressor=AutoRegressor,
    kinds=(AutoModel,),
    space=_space,
    first_settings=_first_settings,
    always_tuned=True,
    sample_rows=lambda model: None if is_classifier(model) else KERNEL_RIDGE_ROWS,
    for_scoring=lambda model, scoring: (
        {"class_weight": class_weight_for(scoring)} if is_classifier(model) else {}
    ),
)
