"""The default method's parts, put together as DEAP toolboxes."""

import math
from collections.abc import Sequence
from dataclasses import replace

from deap.base import Toolbox

from evo.engine import operators
from evo.engine.problem import Problem
from evo.engine.toolboxes import classic_toolbox, sometimes
from evo.method.blend import blend
from evo.method.constants import DEFAULT, Method
from evo.method.contenders import refined
from evo.method.masks import MaskOperators
from evo.method.settings import SettingOperators
from evo.method.start import FeatureProblem
from evo.space import Individual


def informed_toolbox(
    problem: Problem,
    *,
    n_children: int | None = None,
    mutation_probability: float = 1.0,
    method: Method = DEFAULT,
) -> Toolbox:
    """Start from ranked features and good settings, and resist overfitting.

    Parameters
    ----------
    problem, n_children, mutation_probability
        As for `classic_toolbox`.
    method : evo.method.constants.Method
        The constants, for ablations.

    Examples
    --------
    >>> from functools import partial
    >>> from sklearn.datasets import load_wine
    >>> from evo import GeneticSelectorCV
    >>> selector = GeneticSelectorCV(toolbox=partial(informed_toolbox, n_children=5))
    >>> selector.set_params(n_generations=2).fit(*load_wine(return_X_y=True)).history_[1]["nevals"]
    5
    """
    toolbox = classic_toolbox(
        problem, n_children=n_children, mutation_probability=mutation_probability
    )
    toolbox.smooth, rng = True, problem.rng
    if isinstance(problem, FeatureProblem):
        if problem.has_own_fitness:  # it alone says what a feature costs
            method = replace(method, luck=0, front_share=0)
        masks = MaskOperators(problem, problem.find_prior(method), method)
        toolbox.register(
            "population", masks.spread if problem.has_own_fitness else masks.population
        )
        toolbox.register("select", masks.select)
        toolbox.register("survive", masks.survive)
        toolbox.register("mutate", sometimes, masks.mutate, mutation_probability, rng=rng)
        # Most children keep their settings, so that a better subset can show.
        params, chance = problem.space.params, method.retune_share * mutation_probability
        toolbox.register(
            "mutate_params", sometimes, operators.mutate_genes, chance, rng=rng, params=params
        )
        toolbox.register("propose", _propose, problem, masks)
    else:
        settings = SettingOperators(problem, method)
        toolbox.register("population", settings.population)
        toolbox.register("select", settings.select)
        toolbox.register("mutate", sometimes, settings.mutate, mutation_probability, rng=rng)
        toolbox.n_contenders = max(problem.population_size // 3, 2)  # only the winner counts
        toolbox.n_finalists = method.n_finalists
    return toolbox


def nsga2_toolbox(
    problem: Problem,
    *,
    n_children: int | None = None,
    mutation_probability: float = 1.0,
    method: Method = DEFAULT,
) -> Toolbox:
    """Search the whole front of score against subset size, with NSGA-II's survival.

    The top fitness wins.

    Parameters
    ----------
    problem, n_children, mutation_probability, method
        As for `informed_toolbox`.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from evo import GeneticSelectorCV
    >>> selector = GeneticSelectorCV(toolbox=nsga2_toolbox, max_evaluations=60, random_state=0)
    >>> int(selector.fit(*load_wine(return_X_y=True)).pareto_front_["n_features"][0])
    1
    """
    toolbox = informed_toolbox(
        problem, n_children=n_children, mutation_probability=mutation_probability, method=method
    )
    toolbox.n_finalists = 0
    toolbox.register("survive", operators.nondominated)
    toolbox.register("select", operators.tournament, rng=problem.rng, ranked=True)
    if isinstance(problem, FeatureProblem):
        masks = MaskOperators(problem, problem.find_prior(method), method)
        toolbox.register("population", masks.all_sizes)
        toolbox.unregister("propose")
    return toolbox


def _propose(
    problem: FeatureProblem, masks: MaskOperators, population: Sequence[Individual]
) -> tuple[Individual, float]:
    individual, floor = blend(masks, population)
    if problem.long_fold is None:
        return individual, floor
    # What wins on more rows need not win on the samples.
    return refined(problem, masks.prior, masks.method, individual), -math.inf
