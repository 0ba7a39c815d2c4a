"""Where work runs: ship a function once, and map it over items in order."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager

from evo.backends.cores import usable_cores
from evo.backends.helped import HelpedMap, cpu_time, current_helpers
from evo.backends.serial import Map, inside_item
from evo.backends.signals import interruptible
from evo.backends.threads import single_threaded

__all__ = ["Map", "cpu_time", "interruptible", "open_map", "under_scoop"]


@contextmanager
def open_map(n_jobs: int | None) -> Iterator[Map]:
    """Yield a ``map(function, items)`` whose results come lazily, in the order of the items.

    Each function reaches each worker once, and stays there until the block ends. An item may
    run twice, so it must be safe to repeat. ``map.workers`` is how many items can run at once.

    Parameters
    ----------
    n_jobs : int or None
        The number of local workers. A negative number counts back from all cores, and starts
        workers only when the work is long enough to pay for them. SCOOP, or a joblib backend
        that the caller has set, takes precedence. Inside an item, the map starts no
        workers, but those of the outer map that have no item help it.

    Examples
    --------
    >>> with open_map(None) as map_:
    ...     list(map_(abs, [-1, 2]))
    [1, 2]
    """
    with interruptible(), single_threaded(), closing(_choose(n_jobs)) as map_:
        yield map_


def under_scoop() -> bool:
    """Tell whether ``evo launch`` or ``python -m scoop`` started this process."""
    return getattr(sys.modules.get("scoop"), "IS_RUNNING", False)


def _choose(n_jobs: int | None) -> Map:
    if inside_item.get():
        helpers = current_helpers.get()
        return HelpedMap(helpers) if helpers else Map()
    if under_scoop():
        from evo.backends.cluster.scoop_map import open_scoop_map

        return open_scoop_map()

    import multiprocessing

    import joblib

    backend, configured_jobs = joblib.parallel.get_active_backend()
    if backend.nesting_level or multiprocessing.current_process().daemon:
        return Map()  # this is someone else's worker, and the cores are taken
    n_jobs = configured_jobs if n_jobs is None else n_jobs
    is_local = isinstance(backend, joblib.parallel.LokyBackend)
    if is_local and n_jobs and n_jobs < 0:
        workers = max(1, usable_cores() + 1 + n_jobs)
    else:
        workers = joblib.effective_n_jobs(n_jobs)
    if workers == 1:
        return Map()
    if type(backend).__name__ == "DaskDistributedBackend":
        from evo.backends.dask_map import DaskMap

        return DaskMap(backend, workers)
    if not is_local:
        from evo.backends.joblib_map import JoblibMap

        return JoblibMap(backend, workers)

    from evo.backends.adaptive import AdaptiveMap
    from evo.backends.local import LocalMap

    return LocalMap(workers) if n_jobs > 0 else AdaptiveMap(workers)
