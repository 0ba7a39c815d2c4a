"""Find a search's journal in a folder, and keep it saved."""

import contextlib
import os
import tempfile
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from evo.backends import interruptible
from evo.engine.runner import Journal
from evo.errors import FreshStartWarning, InputError
from evo.objective.objective import Objective
from evo.search.entry import SUFFIX, Entry
from evo.search.identity import identity, meaning
from evo.search.plan import Plan

SAVE_INTERVAL = 1.0  # seconds; longer if saving would take over 5% of the time


Folder = str | os.PathLike[str]


class Checkpoint(contextlib.ExitStack):
    """A search's journal, which is saved however the block ends, on Ctrl-C and SIGTERM too.

    Without a folder it stays in memory.
    """

    def __init__(self, folder: Folder | None, plan: Plan) -> None:
        super().__init__()
        self.journal = Journal()
        self._folder, self._plan = folder, plan
        self._entry: Entry | None = None
        self._due = time.monotonic()

    def __enter__(self) -> Self:
        if self._folder is not None:
            with writable_folder(self._folder) as path:
                self._path, self._identity = path, identity(self._plan)
                self._found = [
                    name.removesuffix(SUFFIX) for name in os.listdir(path) if name.endswith(SUFFIX)
                ]
            self.enter_context(interruptible())
            self.callback(self._save)
        return self

    def open(self, objective: Objective) -> Journal:
        """Turn to the journal of the results that mean what this objective's do."""
        if self._folder is not None:
            self._save()
            self._entry = Entry(self._path, self._identity, meaning(self._plan, objective.meaning))
            self.journal = self._entry.journal
        return self.journal

    def _save(self) -> None:
        if self._entry:
            self._entry.save()

    def note_generation(self, generation: int) -> bool:
        """Save if that is due. Tell whether the generation is new, as opposed to replayed."""
        is_new = generation >= self.journal.n_generations
        if is_new:
            self.journal.n_generations = generation + 1
        if (start := time.monotonic()) >= self._due:
            self._save()
            self._due = start + max(SAVE_INTERVAL, 20 * (time.monotonic() - start))
        return is_new

    def warn_of_fresh_start(self) -> None:
        """Say so if the folder has work that would have been resumed but for a change in evo."""
        if self._entry is None or self._entry.path.exists():
            return
        if any(name.startswith(self._identity[:32]) for name in self._found):
            cause = "has this search with another kind of fitness or score than evo now uses"
        elif self._plan.uses_defaults and any("-" not in name for name in self._found):
            cause = "has searches of an earlier release, whose default models were different"
        else:
            return
        warnings.warn(
            f"The checkpoint {cause}. The search starts afresh, and the earlier "
            "files stay as they are.",
            FreshStartWarning,
            stacklevel=5,
        )


def remembered_seed(folder: Folder, new_seed: int) -> int:
    """Give the folder's seed for searches that have none, so that they too can resume."""
    with writable_folder(folder) as path:
        pattern = "seed-" + "[0-9]" * 10
        if not any(path.glob(pattern)):
            (path / f"seed-{new_seed:010}").touch()  # a name cannot be half written
        return int(min(path.glob(pattern)).name.removeprefix("seed-"))


@contextlib.contextmanager
def writable_folder(folder: Folder) -> Iterator[Path]:
    if not isinstance(folder, str | os.PathLike):
        raise InputError(f"checkpoint must be the path of a folder, got {folder!r}.")
    path = Path(folder).expanduser().absolute()
    try:
        path.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path).close()
        yield path
    except OSError as error:
        raise InputError(f"Cannot use {path} as a checkpoint folder: {error}") from error
