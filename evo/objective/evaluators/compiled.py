"""What every compiled evaluator has in common."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cache
from numbers import Integral, Real
from typing import Any, ClassVar

from evo.objective.data import Fold
from evo.objective.predictions import Computed
from evo.objective.prepared import Columns

type Settings = dict[str, Any]
type Rule = Callable[[Any], bool]
type Rules = dict[str, Rule]
NUMBERS = float, Real  # the abstract class is slow to check


class Unsupported(Exception):
    """This fit is one for scikit-learn."""


class Compiled(ABC):
    """A quick stand-in for some scikit-learn models, with some of their settings.

    Attributes
    ----------
    models : tuple of types
        The exact classes that it stands in for. A subclass may behave differently.
    rules : dict
        For each setting, a test of the values that it reproduces. A setting without a rule
        must be at its default, so one that scikit-learn adds later is safe.
    meaning : str
        Its part of `Objective.meaning`.
    """

    name: str
    models: tuple[type, ...]
    rules: ClassVar[Rules]
    meaning = ""

    def obstacle(self, model: type, settings: Settings) -> str:
        """Name the first of ``settings`` that is not reproduced; an empty text if none."""
        for name, value in settings.items():
            if not (self.rules.get(name) or one_of(_defaults(model).get(name)))(value):
                return f"{name}={value!r} is not compiled"
        return ""

    @abstractmethod
    def predict(self, columns: Columns, fold: Fold, settings: Settings) -> Computed:
        """Fit and predict, or raise `Unsupported`."""


@cache
def _defaults(model: type) -> Settings:
    return model().get_params()


def one_of(*values: object) -> Rule:
    """Accept these values, with their own types."""
    typed = [(type(each), each) for each in values]
    return lambda value: (type(value), value) in typed


def positive(value: object) -> bool:
    """Accept a finite number above 0."""
    return isinstance(value, NUMBERS) and 0 < float(value) < math.inf


def non_negative(value: object) -> bool:
    """Accept a finite number from 0."""
    return isinstance(value, NUMBERS) and 0 <= float(value) < math.inf


def whole(value: object) -> bool:
    """Accept a whole number from 1."""
    return isinstance(value, Integral) and positive(value)


def seed(value: object) -> bool:
    """Accept a whole number that can seed NumPy."""
    return isinstance(value, Integral) and 0 <= int(value) < 2**32


boolean = one_of(True, False)
