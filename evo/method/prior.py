"""What the start hands to the generations."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from evo.method.grid import Integers
from evo.space.masks import Bits

type Alleles = tuple[float, ...]


class Subset(NamedTuple):
    """The top of a ranking, with the settings that suit it."""

    order: Integers  # the bits, most promising first
    size: int  # in columns
    alleles: Alleles  # empty unless the start chose among settings


@dataclass(frozen=True, kw_only=True)
class Prior:
    """What is known about a mask's bits before the search."""

    order: Integers  # the bits, most promising first
    size: int  # how many columns of that order cross-validate well
    alleles: Alleles  # with these settings
    n_rows: int  # that the folds train on
    noise: float  # the standard error of a mean score
    constant: Bits  # whose columns never vary
    sheltered: Bits  # that a child must gain by dropping
    smaller: Sequence[Subset] = ()  # the best at each of a range of smaller sizes
    other_kinds: Sequence[Alleles] = ()  # the best settings of each kind of model
    long_order: Integers | None = None  # of a long table, by rank on the contenders' rows
