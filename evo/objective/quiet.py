"""Keep thousands of trial fits from repeating the same warnings."""

import threading
import warnings
from contextlib import ExitStack

from sklearn.exceptions import ConvergenceWarning, UndefinedMetricWarning


class _Quiet:
    """Warning filters are global, so overlapping threads share one ``catch_warnings`` block."""

    def __init__(self) -> None:
        self._lock, self._depth, self._stack = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._depth:
                self._stack.enter_context(warnings.catch_warnings())
                warnings.simplefilter("ignore", ConvergenceWarning)
                warnings.simplefilter("ignore", UndefinedMetricWarning)
                warnings.filterwarnings("ignore", category=UserWarning, module=r"sklearn\.")
            self._depth += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._depth -= 1
            if not self._depth:
                self._stack.close()


quiet = _Quiet()
