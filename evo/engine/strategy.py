"""The contract between a toolbox and the loop."""

import warnings
from collections.abc import Callable, MutableSequence, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, fields
from functools import partial

from deap.base import Toolbox

from evo.engine import operators
from evo.engine.problem import Problem
from evo.engine.stock import Choose, with_needs_met
from evo.errors import InputError
from evo.space import Individual

REQUIRED = ("population", "select", "mate", "mutate", "survive")

type Genes = MutableSequence  # a mask, or a list of settings
type Mutate = Callable[[Genes], tuple[Genes]]
type Turn = Callable[[], AbstractContextManager[object]]


@dataclass(frozen=True, kw_only=True)
class Strategy:
    """A toolbox's entries, checked and with the optional ones filled in.

    docs/api.md gives the meaning of each. Operators are called inside ``turn()``.
    """

    population: Callable[[int], Sequence[Individual]]
    select: Choose
    mate: Callable[[Genes, Genes], tuple[Genes, Genes]]
    mutate: Mutate
    survive: Choose
    mutate_params: Mutate
    n_children: int
    n_contenders: int
    smooth: bool = False
    n_finalists: int = 0
    propose: Callable[[Sequence[Individual]], tuple[Individual, float]] | None = None
    turn: Turn = nullcontext

    @classmethod
    def of(cls, toolbox: object, problem: Problem, turn: Turn = nullcontext) -> Strategy:
        """Read what a toolbox function returned."""
        if not isinstance(toolbox, Toolbox):
            raise InputError(
                f"The toolbox function must return a deap.base.Toolbox, got {toolbox!r}."
            )
        if missing := [name for name in REQUIRED if not callable(getattr(toolbox, name, None))]:
            raise InputError(
                f"The toolbox lacks {', '.join(missing)}; it needs {', '.join(REQUIRED)}."
            )
        if hasattr(toolbox, "evaluate"):
            raise InputError(
                "The toolbox registers evaluate, but evo scores candidates itself. Pass scoring= "
                "or fitness= to the search."
            )
        if getattr(toolbox.map, "func", toolbox.map) is not map:
            warnings.warn(
                "The toolbox's map is not used. Pass n_jobs, or run under SCOOP.", stacklevel=6
            )
        params, size = problem.space.params, problem.population_size
        entries: dict = {
            "mutate_params": partial(operators.mutate_genes, rng=problem.rng, params=params),
            "n_children": size,
            "n_contenders": size,
        }
        names = [field.name for field in fields(cls) if hasattr(toolbox, field.name)]
        entries |= {name: getattr(toolbox, name) for name in names}
        entries["turn"] = turn
        if problem.has_own_fitness:  # it is of the real score, and the top fitness wins
            entries |= {"smooth": False, "propose": None, "n_finalists": 0}
        for name in ("select", "survive"):
            entries[name] = with_needs_met(entries[name])
        return cls(**entries)
