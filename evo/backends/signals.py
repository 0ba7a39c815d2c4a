"""Stopping: on Ctrl-C, on SIGTERM, and when the parent process dies."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from evo.errors import RunError

_DEFAULT_HANDLERS: dict[int, Any] = {
    signal.SIGINT: signal.default_int_handler,
    signal.SIGTERM: signal.SIG_DFL,
}
_received: list[int] = []


class Interrupted(BaseException):
    """A signal on its way out of a fit.

    It is no KeyboardInterrupt because an MLP catches that one and returns a half-trained
    model, whose score would be recorded as true.
    """


@contextmanager
def interruptible() -> Iterator[None]:
    """Make Ctrl-C and SIGTERM unwind the block, so that its ``finally`` clauses run.

    They leave it as KeyboardInterrupt and SystemExit(143). A handler that the program has
    set stays in charge, as does that of an enclosing block.
    """
    taken = [
        number
        for number, default in _DEFAULT_HANDLERS.items()
        if _in_main_thread() and signal.getsignal(number) == default
    ]
    try:
        for number in taken:
            signal.signal(number, _interrupt)
        yield
    except RunError:  # such as a save that failed, which matters more than the signal
        if taken:
            _received.clear()
        raise
    finally:
        for number in taken:
            signal.signal(number, _DEFAULT_HANDLERS[number])
        if taken and _received:
            first = _received[0]
            _received.clear()
            raise (
                KeyboardInterrupt() if first == signal.SIGINT else SystemExit(128 + first)
            ) from None


@contextmanager
def sigterm_postponed() -> Iterator[None]:
    """Inside ``interruptible``, let a block finish before a SIGTERM takes effect."""
    if not (_in_main_thread() and signal.getsignal(signal.SIGTERM) is _interrupt):
        yield
        return
    signal.signal(signal.SIGTERM, lambda number, frame: _received.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, _interrupt)
    raise_if_interrupted()


def raise_if_interrupted() -> None:
    """Raise again a signal that was swallowed, as by a destructor or a bare ``except``."""
    if _received and _in_main_thread():
        raise Interrupted


def exit_with_parent(parent: int) -> None:
    """End this process once ``parent`` has gone, even if it was killed outright."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def describe_exit(status: int | None) -> str:
    """Put a process's exit status into words."""
    if status is not None and status < 0:
        hint = ", perhaps for lack of memory" if -status == 9 else ""
        return f"was killed by signal {-status}{hint}"
    return f"exited with status {status}"


def _interrupt(number: int, frame: object) -> None:
    # Schedulers and launchers each send their own SIGTERM: a repeat must not cut the save short.
    repeat = bool(_received) and number == signal.SIGTERM
    _received.append(number)
    if not repeat:
        raise Interrupted


def _in_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()
