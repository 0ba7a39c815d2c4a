"""Work out once for each fold what all its candidates need."""

from collections.abc import Callable
from functools import wraps
from weakref import WeakKeyDictionary

from evo.objective.data import Fold


def per_fold[T, *Settings](
    function: Callable[[Fold, *Settings], T],
) -> Callable[[Fold, *Settings], T]:
    """Keep a function's results for as long as their fold lives. They must not refer to the fold.

    Further arguments are told apart by their ``repr``, as one may be a dict.
    """
    results: WeakKeyDictionary[Fold, dict[str, T]] = WeakKeyDictionary()

    @wraps(function)
    def remembered(fold: Fold, *settings: *Settings) -> T:
        key = repr(settings)
        try:
            return results[fold][key]
        except KeyError:
            return results.setdefault(fold, {}).setdefault(key, function(fold, *settings))

    return remembered
