"""Work out once for each fold what all its candidates need."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

from evo.objective.data import Fold

T = TypeVar("T")


def per_fold(function: Callable[[Fold], T]) -> Callable[[Fold], T]:
    """Keep a function's result for as long as its fold lives. It must not refer to the fold."""
    results: WeakKeyDictionary[Fold, T] = WeakKeyDictionary()

    @wraps(function)
    def remembered(fold: Fold) -> T:
        try:
            return results[fold]
        except KeyError:
            return results.setdefault(fold, function(fold))

    return remembered
