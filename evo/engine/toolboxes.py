"""The built-in toolboxes. Each is a function from a `Problem` to a ``deap.base.Toolbox``."""

from collections.abc import Callable
from typing import Any

from deap.base import Toolbox
from numpy.random import Generator

from evo.engine import operators
from evo.engine.informed import Informed
from evo.engine.problem import Problem
from evo.errors import InputError

REQUIRED = ("population", "select", "mate", "mutate", "survive")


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

    def register(name: str, mutate: Callable[..., Any], **settings: Any) -> None:
        toolbox.register(name, _sometimes, mutate, mutation_probability, rng=rng, **settings)

    name = "mutate_params" if space.masks else "mutate"
    if max_step:
        register(name, operators.step_integer, params=space.params, max_step=max_step)
    else:
        register(name, operators.mutate_genes, params=space.params)
    if space.masks:
        register("mutate", operators.flip_bits, n_flips=min(n_flips, space.masks.n_bits // 4 or 1))
    return toolbox


def informed_toolbox(
    problem: Problem, *, n_children: int | None = None, mutation_probability: float = 1.0
) -> Toolbox:
    """Start from ranked features and the estimator's own settings, and resist overfitting.

    The parameters are those of `classic_toolbox`.
    """
    toolbox = classic_toolbox(
        problem, n_children=n_children, mutation_probability=mutation_probability
    )
    informed, rng = Informed(problem), problem.rng
    toolbox.smooth = True
    toolbox.register("population", informed.population)
    if not problem.space.masks:
        toolbox.register("select", informed.select_lean)
        toolbox.register("mutate", _sometimes, informed.mutate_lean, mutation_probability, rng=rng)
        toolbox.n_contenders = max(problem.population_size // 3, 2)  # only the winner counts
        toolbox.n_finalists = 5
    else:
        toolbox.register("select", informed.select)
        toolbox.register("survive", informed.survive)
        toolbox.register("mutate", _sometimes, informed.mutate, mutation_probability, rng=rng)
        # Half of the children keep their settings, so that a better subset can show.
        params, chance = problem.space.params, mutation_probability / 2
        toolbox.register(
            "mutate_params", _sometimes, operators.mutate_genes, chance, rng=rng, params=params
        )
        toolbox.register("propose", informed.propose)
    return toolbox


def nsga2_toolbox(problem: Problem, **settings: Any) -> Toolbox:
    """Search the whole front of score against subset size, with NSGA-II's survival.

    The settings are those of `informed_toolbox`. The top fitness wins.
    """
    toolbox = informed_toolbox(problem, **settings)
    toolbox.n_finalists = 0
    toolbox.register("survive", operators.nondominated)
    toolbox.register("select", operators.tournament, rng=problem.rng, ranked=True)
    if problem.space.masks:
        toolbox.register("population", Informed(problem).all_sizes)
        toolbox.unregister("propose")
    return toolbox


def random_toolbox(problem: Problem) -> Toolbox:
    """Random search: every candidate is a fresh draw. A baseline for the others."""
    toolbox = classic_toolbox(problem)
    toolbox.register("select", lambda population, k: toolbox.population(k))
    toolbox.register("mate", lambda first, second: (first, second))
    for name in ("mutate", "mutate_params"):
        toolbox.register(name, lambda genes: (genes,))
    return toolbox


TOOLBOXES: dict[str, Callable[[Problem], Toolbox]] = {
    "informed": informed_toolbox,
    "classic": classic_toolbox,
    "nsga2": nsga2_toolbox,
}


def completed(toolbox: Any, problem: Problem) -> Toolbox:
    """Check what a toolbox function returned, and fill in the optional entries."""
    if not isinstance(toolbox, Toolbox):
        raise InputError(f"The toolbox function must return a deap.base.Toolbox, got {toolbox!r}.")
    if missing := [name for name in REQUIRED if not callable(getattr(toolbox, name, None))]:
        raise InputError(f"The toolbox lacks {', '.join(missing)}; it needs {', '.join(REQUIRED)}.")
    own = Toolbox()  # a copy, as the user's may be shared between searches
    own.n_children, own.smooth, own.propose = problem.population_size, False, None
    own.n_contenders, own.n_finalists = problem.population_size, 0
    params = problem.space.params
    own.register("mutate_params", operators.mutate_genes, rng=problem.rng, params=params)
    vars(own).update(vars(toolbox))
    return own


def _sometimes(
    mutate: Callable[..., Any], probability: float, genes: Any, rng: Generator, **settings: Any
) -> Any:
    if probability == 1 or rng.random() < probability:
        return mutate(genes, rng, **settings)
    return (genes,)
