"""Keep a search's journal on disk. docs/checkpoints.md describes the format."""

import contextlib
import gzip
import json
import os
import tempfile
import time
import uuid
import warnings
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

from evo.backends import interruptible
from evo.engine.runner import Journal
from evo.errors import FreshStartWarning, InputError, RunError
from evo.fold_result import FoldResult
from evo.objective.objective import Objective
from evo.search.fingerprint import fingerprint
from evo.search.identity import identity, meaning
from evo.search.plan import Plan
from evo.space import Candidate

FORMAT, VERSION = "evo-checkpoint", 1
SUFFIX = ".jsonl.gz"
SAVE_INTERVAL = 1.0  # seconds; longer if saving would take over 5% of the time
ABANDONED_SECONDS = 600  # after which a half-written file has no writer any more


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

    def __enter__(self) -> Self:
        if self._folder is not None:
            with _writable(self._folder) as path:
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

    def save_if_due(self) -> None:
        if self._entry:
            self._entry.save_if_due()

    def warn_of_fresh_start(self) -> None:
        """Say so if the folder has work that would have been resumed but for a change in evo."""
        if self._entry is None or self._entry.path.exists():
            return
        if any(name.startswith(self._identity[:32]) for name in self._found):
            cause = "has this search with another kind of fitness or score than evo now uses"
        elif self._plan.has_default_space and any("-" not in name for name in self._found):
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
    with _writable(folder) as path:
        pattern = "seed-" + "[0-9]" * 10
        if not any(path.glob(pattern)):
            (path / f"seed-{new_seed:010}").touch()  # a name cannot be half written
        return int(min(path.glob(pattern)).name.removeprefix("seed-"))


@contextlib.contextmanager
def _writable(folder: Folder) -> Iterator[Path]:
    if not isinstance(folder, str | os.PathLike):
        raise InputError(f"checkpoint must be the path of a folder, got {folder!r}.")
    path = Path(folder).expanduser().absolute()
    try:
        path.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path).close()
        yield path
    except OSError as error:
        raise InputError(f"Cannot use {path} as a checkpoint folder: {error}") from error


class Entry:
    """The file that holds one search's journal."""

    def __init__(self, folder: Path, digest: str, meaning: str) -> None:
        self._identity, self._meaning = digest, meaning
        self.path = folder / f"{digest[:32]}{SUFFIX}"  # as the first release named it
        if meaning or not self.path.exists():
            self.path = folder / f"{digest[:32]}-{fingerprint(meaning)[:8]}{SUFFIX}"
        self.journal = self._read() if self.path.exists() else Journal()
        # Gzip files can be joined end to end, so each result is encoded only once.
        self._chunks: list[tuple[int, bytes]] = []  # a number of lines, and those lines
        self._encoded: dict[Candidate, int] = {}  # how many of a candidate's folds they hold
        self._saved = self._progress()
        self._due = time.monotonic()
        for leftover in folder.glob(f"{self.path.name}.*.tmp"):
            with contextlib.suppress(FileNotFoundError):
                if time.time() - leftover.stat().st_mtime > ABANDONED_SECONDS:
                    leftover.unlink()

    def save_if_due(self) -> None:
        if (start := time.monotonic()) >= self._due:
            self.save()
            self._due = start + max(SAVE_INTERVAL, 20 * (time.monotonic() - start))

    def save(self) -> None:
        """Replace the file in one step, so that it is always whole."""
        if (progress := self._progress()) == self._saved:
            return
        self._encode_news()
        header = {
            "format": FORMAT,
            "version": VERSION,
            "fingerprint": self._identity,
            "meaning": self._meaning,
            "n_generations": self.journal.n_generations,
            "n_records": sum(n_lines for n_lines, _ in self._chunks),
        }
        draft = self.path.with_name(f"{self.path.name}.{uuid.uuid4().hex}.tmp")
        try:
            try:
                with draft.open("wb") as file:
                    file.writelines([_compress([header]), *(chunk for _, chunk in self._chunks)])
                    file.flush()
                    os.fsync(file.fileno())
                draft.replace(self.path)
            finally:
                draft.unlink(missing_ok=True)
        except OSError as error:
            raise RunError(
                f"Cannot save the checkpoint {self.path}: {error.strerror}. "
                "What was saved before is intact."
            ) from error
        self._saved = progress

    def _progress(self) -> tuple[int, int]:
        return self.journal.n_generations, sum(map(len, self.journal.results.values()))

    def _encode_news(self) -> None:
        news = {
            candidate: results
            for candidate, results in self.journal.results.items()
            if len(results) > self._encoded.get(candidate, 0)
        }
        records = [
            {
                "columns": None if candidate.columns is None else candidate.columns.tolist(),
                "alleles": candidate.alleles,
                # A failure may have been the machine's, such as lack of memory: try it again.
                "folds": {
                    fold: [*result[:4], *result.others]
                    for fold, result in results.items()
                    if not result.error
                },
            }
            for candidate, results in news.items()
        ]
        self._chunks.append((len(records), _compress(records)))
        self._encoded.update((candidate, len(results)) for candidate, results in news.items())

    def _read(self) -> Journal:
        try:
            with gzip.open(self.path) as lines:
                header = json.loads(lines.readline())
                if header["format"] == FORMAT and header["version"] > VERSION:
                    raise InputError(f"The checkpoint {self.path} needs a later release of evo.")
                if (header["fingerprint"], header.get("meaning", "")) != (
                    self._identity,
                    self._meaning,
                ):
                    raise InputError(f"The checkpoint {self.path} is of other data or settings.")
                journal, n_records = Journal(n_generations=int(header["n_generations"])), 0
                for record in map(json.loads, lines):
                    n_records += 1
                    candidate = Candidate.of(record["columns"] or [], tuple(record["alleles"]))
                    journal.results.setdefault(candidate, {}).update(
                        (int(fold), _result(*values)) for fold, values in record["folds"].items()
                    )
            if n_records != header["n_records"]:
                raise EOFError("records are missing")
        except InputError:
            raise
        except (
            gzip.BadGzipFile,
            zlib.error,
            EOFError,
            ValueError,
            LookupError,
            TypeError,
        ) as error:
            raise InputError(
                f"The checkpoint {self.path} is damaged ({error}). Delete it to start afresh."
            ) from error
        return journal


def _result(
    score: float, fitness: float, fit_time: float, score_time: float, *others: float
) -> FoldResult:
    return FoldResult(score, fitness, fit_time, score_time, others=others)


def _compress(records: list[dict[str, Any]]) -> bytes:
    encode = json.JSONEncoder(separators=(",", ":"), default=lambda number: number.item()).encode
    return gzip.compress("".join(encode(record) + "\n" for record in records).encode(), 1)
