"""Work out once for each fold what all its candidates need."""

from collections.abc import Callable
from functools import wraps
from weakref import WeakKeyDictionary

from evo.objective.data import Fold


def per_fold[T](function: Callable[[Fold], T]) -> Callable[[Fold], T]:
    """Keep a function's result for as long as its fold lives. It must not refer to the fold."""
    results: WeakKeyDictionary[Fold, T] = WeakKeyDictionary()

    @wraps(function)
    def remembered(fold: Fold) -> T:
        try:
            return results[fold]
        except KeyError:
            return results.setdefault(fold, function(fold))

    return remembered
