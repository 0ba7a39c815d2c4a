"""How kernels are compiled, and the arithmetic that they share."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numba import njit
from numba.core import event
from numpy.typing import NDArray

# Casts. To numba their results are plain numbers, whatever a type checker makes of them.
F: Any = np.float32
I: Any = np.int32  # noqa: E741
U: Any = np.uint64  # an unsigned index cannot count from the end, so a loop over it vectorises
LANES = 16  # a loop whose length is a multiple of this has no slow, scalar end
type Array = NDArray[Any]
# Reordering lets loops vectorise. NaN and infinity keep their meaning, unlike in full fast-math.
OPTIONS: dict[str, Any] = {
    "fastmath": {"contract", "reassoc", "nsz"},
    "error_model": "numpy",
    "nogil": True,
    # Otherwise a caller exports its own copy of a kernel, optimised again to round differently,
    # and the order of compiling and of loading from the cache decides which copy runs.
    "forceinline": True,
    "no_cfunc_wrapper": True,
}
NO_COUNTING = {"_nrt": False}  # of references to arrays, which is slow to compile and to call


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile on first use, and keep the result on disk where some folder can be written."""
    try:
        return njit(cache=True, **OPTIONS, **options)(function)
    except RuntimeError:  # a read-only install and home folder
        return njit(**OPTIONS, **options)(function)


def light_kernel(function: Callable[..., Any]) -> Any:
    """The same for a kernel that makes no array."""
    return kernel(function, **NO_COUNTING)


def helper(function: Callable[..., Any], **options: Any) -> Any:
    """Compile as a part of the kernels that call it. It makes no array; Python cannot call it."""
    options = OPTIONS | NO_COUNTING | {"no_cpython_wrapper": True} | options
    return njit(**options)(function)


class CompileNotice(event.Listener):
    """Calls ``notify`` once if a kernel has to be compiled while it is installed."""

    def __init__(self, notify: Callable[[], None]) -> None:
        self._pending = [notify]

    def on_start(self, started: Any) -> None:
        if self._pending and started.data["dispatcher"].__module__.startswith(__package__):
            self._pending.pop()()

    def on_end(self, ended: Any) -> None:
        pass

    def installed(self) -> Any:
        """Listen for the length of a ``with`` block."""
        return event.install_listener("numba:compile", self)


@partial(helper, fastmath={"contract"})
def exp_negative(x: Any) -> Any:
    """Give exp(x) for a float32 x <= 0, within 2e-7. Unlike libm's, it vectorises."""
    halvings = x * F(-1.442695041)
    halvings = F(115) if halvings > F(115) else halvings
    whole = np.int32(halvings)
    r = halvings - F(whole)
    tail = F(-0.0552973578) + r * (F(0.00920579765) + r * F(-0.000944903426))
    power = F(1) + r * (F(-0.693143721) + r * (F(0.240180143) + r * tail))  # minimax for 2^-r
    return power * np.int32((127 - whole) << 23).view(np.float32)
