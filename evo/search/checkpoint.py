"""Keep a search's journal on disk."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from evo.engine.ledger import Journal


@contextmanager
def open_journal(folder: Any, identity: Any) -> Iterator[tuple[Journal, Callable[[], None]]]:
    """Yield the journal for these data and settings, and a call for each generation's end."""
    if folder is not None:
        raise NotImplementedError("checkpoint")
    yield Journal(), lambda: None
