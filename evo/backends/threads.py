"""One BLAS and OpenMP thread an item: sums then round alike on every backend."""

import functools
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

ONE_THREAD_ENVIRONMENT = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)

_lock = threading.Lock()
_open_blocks = 0
_process_limits: dict[Any, int] = {}  # to put back when the last block ends


@contextmanager
def single_threaded() -> Iterator[None]:
    """Cap the native thread pools, in a way that lets blocks overlap in several threads.

    Some libraries keep one limit for the process, and others one for each thread. The first
    kind is put back by the last block to end, the second by each block for itself.
    """
    global _open_blocks
    with _lock:
        _open_blocks += 1
        libraries = _libraries(len(sys.modules))
        before = _above_one(libraries)
        _set_from_another_thread(dict.fromkeys(before, 1))
        thread_limits = _above_one(libraries)
        _set(dict.fromkeys(thread_limits, 1))
        _process_limits.update(item for item in before.items() if item[0] not in thread_limits)
    try:
        yield
    finally:
        with _lock:
            _set(thread_limits)
            _open_blocks -= 1
            if not _open_blocks:
                _set_from_another_thread(_process_limits)
                _process_limits.clear()


@functools.lru_cache(maxsize=1)
def _libraries(n_modules: int) -> list[Any]:
    """List the loaded libraries. The scan takes 3 ms, so only an import prompts a new one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().lib_controllers


def _above_one(libraries: list[Any]) -> dict[Any, int]:
    return {library: n for library in libraries if (n := library.num_threads or 1) > 1}


def _set(limits: dict[Any, int]) -> None:
    for library, limit in limits.items():
        library.set_num_threads(limit)


def _set_from_another_thread(limits: dict[Any, int]) -> None:
    """Change the process-wide limits alone.

    A passing thread also leaves no owner: threadpoolctl 3.8 ignores changes to OpenBLAS for
    as long as another thread that made one is alive.
    """
    if limits:
        thread = threading.Thread(target=_set, args=[limits])
        thread.start()
        thread.join()
