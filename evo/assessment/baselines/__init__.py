"""The simpler methods that a search has to beat. A new one is one entry of `BASELINES`."""

from collections.abc import Callable
from typing import Any, NamedTuple

from scipy.sparse import issparse

from evo.assessment.baselines import filters, same_model, trees
from evo.assessment.baselines.elastic_net import elastic_net
from evo.assessment.fitting.trial import Trial
from evo.assessment.scores.responses import Tested
from evo.objective.data import Data
from evo.search.base import GeneticSearchBase
from evo.search.inputs import as_list
from evo.search.selector import GeneticSelectorCV


class Rival(NamedTuple):
    """How to run one baseline.

    Attributes
    ----------
    label, description : str
        Its name in a verdict, and what a methods paragraph says of it.
    applies : callable
        From the search and its data, tells whether to run it.
    run : callable
        Learns from a trial's training rows, and gives one test, or several to average.
    cost : float
        A guess at its time, in searches.
    follows_search : bool
        Whether it needs the trial's search fitted.
    same_model : bool
        Whether it uses the search's own model, so that on all features the two can be one.
    """

    label: str
    description: str
    applies: Callable[[Any, Data], bool]
    run: Callable[[Trial], Tested | list[Tested]]
    cost: float = 0.1
    follows_search: bool = False
    same_model: bool = False


def _selects(search: GeneticSearchBase, data: Data) -> bool:
    return isinstance(search, GeneticSelectorCV)


def _tunes(search: GeneticSearchBase, data: Data) -> bool:
    return not _selects(search, data)


def _is_joint(search: GeneticSearchBase, data: Data) -> bool:
    tunes_too = _selects(search, data) and bool(search.param_space)
    return tunes_too and not same_model.chooses_model(search)


def _keeps_columns(search: GeneticSearchBase, data: Data) -> bool:
    return _selects(search, data) and bool(as_list(search.keep))


def _is_plain_table(data: Data) -> bool:
    return len(getattr(data.X, "shape", ())) == 2 and data.targets is not None


def _selects_in_table(search: GeneticSearchBase, data: Data) -> bool:
    return _selects(search, data) and _is_plain_table(data)


def _tunes_on_dense_table(search: GeneticSearchBase, data: Data) -> bool:
    return _tunes(search, data) and _is_plain_table(data) and not issparse(data.X)


BASELINES = {
    "all_features": Rival(
        "all features",
        "the model on all features",
        _selects,
        same_model.all_features,
        same_model=True,
    ),
    "tuning_alone": Rival(
        "tuning alone",
        "the model on all features after a short search of its settings",
        _is_joint,
        same_model.tuned,
        same_model=True,
    ),
    "kept_alone": Rival(
        "the kept columns alone",
        "the model on the kept columns alone",
        _keeps_columns,
        same_model.kept_alone,
    ),
    "elastic_net": Rival(
        "the elastic net",
        "an elastic net (half lasso, with its penalty chosen by cross-validation)",
        _selects_in_table,
        elastic_net,
    ),
    "trees": Rival(
        "trees",
        f"{trees.N_TREES} extremely randomised trees on all features",
        _selects_in_table,
        trees.extra_trees,
    ),
    "tree_filter": Rival(
        "the tree filter",
        "the model on the features that trees rank highest, their number chosen by "
        "cross-validation",
        _selects,
        filters.tree_filter,
        follows_search=True,
        same_model=True,
    ),
    "same_size_filter": Rival(
        "a filter of the same size",
        "the model on as many features, ranked by the F-test",
        _selects,
        filters.same_size_filter,
        follows_search=True,
        same_model=True,
    ),
    "random_subsets": Rival(
        "random subsets",
        "the mean over random subsets of the same size",
        _selects,
        same_model.random_subsets,
        follows_search=True,
        same_model=True,
    ),
    "untuned": Rival("the untuned model", "the untuned model", _tunes, same_model.untuned, 0.02),
    "boosting": Rival(
        "gradient boosting",
        "histogram gradient boosting with its default settings",
        _tunes_on_dense_table,
        trees.boosting,
    ),
    "random_search": Rival(
        "random search",
        "the winner of a random search with the same budget",
        _tunes,
        same_model.random_search,
        cost=1,
    ),
}
