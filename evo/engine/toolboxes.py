"""The plain toolboxes. Each is a function from a `Problem` to a ``deap.base.Toolbox``."""

from collections.abc import Callable

from deap.base import Toolbox
from numpy.random import Generator

from evo.engine import operators
from evo.engine.problem import Problem
from evo.engine.strategy import Genes
from evo.errors import InputError


def classic_toolbox(
    problem: Problem,
    *,
    n_children: int | None = None,
    n_parents: int | None = None,
    n_flips: int = 3,
    mutation_probability: float = 1.0,
    max_step: int | None = None,
) -> Toolbox:
    """A uniform random start and plain operators. The top score wins.

    Parameters
    ----------
    problem : Problem
    n_children : int, optional
        Children a generation; by default the population's size.
    n_parents : int, optional
        How many of the best individuals breed, paired at random; by default all.
    n_flips : int
        Bits that a mutation flips; at most a quarter of a short mask.
    mutation_probability : float
        The chance that a child is mutated.
    max_step : int, optional
        Make a mutation of settings move one integer gene by 1 to ``max_step``. By default any
        gene may move, by a share of its range.

    Examples
    --------
    >>> from functools import partial
    >>> from sklearn.datasets import load_wine
    >>> from evo import GeneticSelectorCV
    >>> toolbox = partial(classic_toolbox, n_children=4, n_parents=4)
    >>> selector = GeneticSelectorCV(toolbox=toolbox, population_size=8, n_generations=3)
    >>> selector.fit(*load_wine(return_X_y=True)).n_evaluations_
    20
    """
    counts = {"n_children": n_children, "n_parents": n_parents, "max_step": max_step}
    for name, value in {**counts, "n_flips": n_flips}.items():
        if value is not None and value < 1:
            raise InputError(f"{name} must be at least 1, got {value!r}.")
    if not 0 <= mutation_probability <= 1:
        raise InputError(f"mutation_probability must be 0 to 1, got {mutation_probability!r}.")
    space, rng, toolbox = problem.space, problem.rng, Toolbox()
    toolbox.n_children = n_children or problem.population_size
    toolbox.register("population", lambda n: [space.sample(rng) for _ in range(n)])
    toolbox.register("select", operators.random_pairs, rng=rng, n_parents=n_parents)
    toolbox.register("mate", operators.one_point, rng=rng)
    toolbox.register("survive", operators.best)

    def register(name: str, mutate: Callable[..., tuple[Genes]], **settings: object) -> None:
        toolbox.register(name, sometimes, mutate, mutation_probability, rng=rng, **settings)

    name = "mutate_params" if space.masks else "mutate"
    if max_step:
        register(name, operators.step_integer, params=space.params, max_step=max_step)
    else:
        register(name, operators.mutate_genes, params=space.params)
    if space.masks:
        register("mutate", operators.flip_bits, n_flips=min(n_flips, space.masks.n_bits // 4 or 1))
    return toolbox


def random_toolbox(problem: Problem) -> Toolbox:
    """Random search: every candidate is a fresh draw. A baseline for the others.

    Parameters
    ----------
    problem : Problem

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from evo import GeneticSelectorCV
    >>> selector = GeneticSelectorCV(toolbox=random_toolbox, max_evaluations=40)
    >>> selector.fit(*load_wine(return_X_y=True)).n_evaluations_
    40
    """
    toolbox = classic_toolbox(problem)
    toolbox.register("select", lambda population, k: toolbox.population(k))
    toolbox.register("mate", lambda first, second: (first, second))
    for name in ("mutate", "mutate_params"):
        toolbox.register(name, lambda genes: (genes,))
    return toolbox


def sometimes(
    mutate: Callable[..., tuple[Genes]],
    probability: float,
    genes: Genes,
    rng: Generator,
    **settings: object,
) -> tuple[Genes]:
    """Apply a mutation with some probability."""
    if probability == 1 or rng.random() < probability:
        return mutate(genes, rng, **settings)
    return (genes,)
