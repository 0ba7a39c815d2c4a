"""Find a search's journal in a folder, and keep it saved."""

import contextlib
import fnmatch
import math
import os
import tempfile
import time
import warnings
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Self

import sklearn

from evo.backends import interruptible
from evo.engine.runner import Journal
from evo.errors import FreshStartWarning, InputError
from evo.objective.objective import Objective
from evo.search.entry import SUFFIX, Entry, Header, first_release_name, name_start, read_entry
from evo.search.identity import identity, meaning
from evo.search.plan import Plan
from evo.space import Candidate

SAVE_INTERVAL = 1.0  # seconds; longer if saving would take over 5% of the time
FIRST_RELEASE_NAMES = "?" * 32 + SUFFIX
RECORDS_CHECKED = 3
SAME_SCORE = 1e-3  # as near as a solver comes

type Folder = str | os.PathLike[str]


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
                self._found = [name for name in os.listdir(path) if name.endswith(SUFFIX)]
            self.enter_context(interruptible())
            self.callback(self._save)
        return self

    def open(self, objective: Objective) -> Journal:
        """Turn to the journal of the results that mean what this objective's do."""
        if self._folder is not None:
            self._save()
            self._objective = objective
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
        """Say so if the folder has work that would have been resumed but for an upgrade."""
        if self._entry is None or self._entry.path.exists():
            return
        if cause := self._same_search() or self._first_releases_search():
            warnings.warn(
                f"The checkpoint has {cause}. The search starts afresh, and the earlier files "
                "stay as they are.",
                FreshStartWarning,
                stacklevel=5,
            )

    def _same_search(self) -> str | None:
        """Tell why a file that is named after this search cannot be used, if there is one."""
        own, in_use = self._identity, self._identity.versions
        for header, _ in self._glimpses(name_start(own) + "*", first_release_name(own)):
            if header.fingerprint == own.exact:
                return "this search with another kind of fitness or score than evo now uses"
            changes = [
                f"{name} {version} (now {in_use[name]})"
                for name, version in header.versions.items()
                if in_use.get(name, version) != version
            ]
            if changes:
                return f"this search's scores under {', '.join(changes)}"
        return None

    def _first_releases_search(self) -> str | None:
        """That release's files name no versions, so only their scores tell whose they are."""
        for _, journal in self._glimpses(FIRST_RELEASE_NAMES):
            if self._plan.uses_defaults:
                return "searches of an earlier release, whose default models were different"
            trials = [
                (candidate, fold, result.score)
                for candidate, results in journal.results.items()
                for fold, result in results.items()
            ]
            if not trials or not all(self._can_run(each, fold) for each, fold, _ in trials):
                continue
            if changed := meaning(self._plan, ""):
                return f"searches of an earlier release, which was without this: {changed}"
            if all(
                math.isclose(self._objective(candidate, fold).score, score, rel_tol=SAME_SCORE)
                for candidate, fold, score in trials
            ):
                return (
                    "an earlier release's scores for this data and model, but under other "
                    f"settings or library versions (scikit-learn is now {sklearn.__version__})"
                )
        return None

    def _can_run(self, candidate: Candidate, fold: int) -> bool:
        """Whether another search's trial fits this one. Compiled code checks no bounds."""
        masks, params = self._plan.space.masks, self._plan.space.params
        columns, alleles = candidate.columns, list(candidate.alleles)
        return bool(
            fold < len(self._objective.folds)
            and (columns is None or (masks is not None and columns.max() < masks.n_features))
            and len(alleles) == len(params.genes)
            and params.repair(alleles) == alleles
        )

    def _glimpses(self, *patterns: str) -> Iterator[tuple[Header, Journal]]:
        """The start of each file with such a name. Damage to another search's is no concern."""
        for name in chain.from_iterable(fnmatch.filter(self._found, each) for each in patterns):
            with contextlib.suppress(InputError, OSError):
                yield read_entry(self._path / name, RECORDS_CHECKED)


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
