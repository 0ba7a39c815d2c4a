"""Find the shortcuts that a search can take, or say why it cannot."""

from collections.abc import Mapping

from scipy import sparse
from sklearn.base import BaseEstimator, is_classifier
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from evo.objective.data import Data, Fold
from evo.objective.estimators import last_step, why_whole
from evo.objective.evaluators import COMPILED, Compiled
from evo.objective.evaluators.compiled import Settings
from evo.objective.steps import steps_before_model
from evo.objective.variants import Variants
from evo.space import Dimension, ParamSpace

# These make an array of whatever they get, which takes longer than a small fit. Any other bare
# model gets the user's own table, as it may read the columns' names.
ARRAY_MODELS = tuple(
    f"sklearn.{family}"
    for family in (
        "cross_decomposition",
        "discriminant_analysis",
        "linear_model",
        "naive_bayes",
        "neighbors",
        "neural_network",
        "svm",
        "tree",
    )
)


class NoShortcut(Exception):
    """Its message is the reason."""


def shared_tables(estimator: BaseEstimator, params: ParamSpace, first: Fold, seed: int) -> Variants:
    """Give the preprocessing that all candidates can share, having tried it on the first fold."""
    model = last_step(estimator)[1]
    if why := why_whole(estimator, params, first.data):
        raise NoShortcut(why)
    if isinstance(estimator, Pipeline) and type(estimator) is not Pipeline:
        raise NoShortcut(f"{type(estimator).__name__} is not a plain Pipeline")
    if get_tags(estimator).input_tags.pairwise:
        raise NoShortcut("X is a precomputed kernel")
    is_sparse = sparse.issparse(first.data.X)
    if is_sparse and not get_tags(model).input_tags.sparse:
        raise NoShortcut(f"{type(model).__name__} needs dense data")
    takes_arrays = steps_before_model(estimator) or type(model).__module__.startswith(ARRAY_MODELS)
    if is_sparse or not takes_arrays:
        _evaluator_of(model)  # without one, there is nothing to gain
    tables = Variants(estimator, params, first.data.X, seed)
    if why := tables.obstacle(first):
        raise NoShortcut(why)
    return tables


def compiled_evaluator(
    model: BaseEstimator, settings: Settings, searched: Mapping[str, Dimension], data: Data
) -> Compiled:
    """Give the evaluator that reproduces the fixed settings, and both ends of each searched one."""
    compiled = _evaluator_of(model)
    if data.targets is None or is_classifier(model) != (data.classes is not None):
        raise NoShortcut("the target is not a single column")
    fixed = {name: value for name, value in settings.items() if name not in searched}
    ends = [
        {name: dimension.decode([gene.alleles()[end] for gene in dimension.genes])}
        for name, dimension in searched.items()
        for end in (0, -1)
    ]
    for each in [fixed, *ends]:
        if why := compiled.obstacle(type(model), each):
            raise NoShortcut(why)
    return compiled


def _evaluator_of(model: BaseEstimator) -> Compiled:
    for compiled in COMPILED:
        if type(model) in compiled.models:
            return compiled
    raise NoShortcut(f"there is no compiled {type(model).__name__}")
