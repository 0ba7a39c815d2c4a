"""One search's journal as a file. docs/checkpoints.md describes the format."""

import contextlib
import gzip
import json
import os
import time
import uuid
import zlib
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from evo.engine.runner import Journal
from evo.errors import InputError, RunError
from evo.fold_result import FoldResult
from evo.search.fingerprint import fingerprint
from evo.search.identity import Identity
from evo.space import Candidate

FORMAT, VERSION = "evo-checkpoint", 1
SUFFIX = ".jsonl.gz"
ABANDONED_SECONDS = 600  # after which a half-written file has no writer any more


class Header(NamedTuple):
    """Whose results a file holds."""

    fingerprint: str
    meaning: str
    versions: dict[str, str]


class Entry:
    """The file that holds one search's journal."""

    def __init__(self, folder: Path, identity: Identity, meaning: str) -> None:
        self._identity, self._meaning = identity, meaning
        self.path = folder / first_release_name(identity)
        if meaning or not self.path.exists():
            rest = fingerprint((identity.exact, meaning))[:24]
            self.path = folder / f"{name_start(identity)}{rest}{SUFFIX}"
        self.journal = self._read() if self.path.exists() else Journal()
        # Gzip files can be joined end to end, so each result is encoded only once.
        self._chunks: list[tuple[int, bytes]] = []  # a number of lines, and those lines
        self._encoded: dict[Candidate, int] = {}  # how many of a candidate's folds they hold
        self._saved = self._progress()
        for leftover in folder.glob(f"{self.path.name}.*.tmp"):
            with contextlib.suppress(FileNotFoundError):
                if time.time() - leftover.stat().st_mtime > ABANDONED_SECONDS:
                    leftover.unlink()

    def save(self) -> None:
        """Replace the file in one step, so that it is always whole."""
        if (progress := self._progress()) == self._saved:
            return
        self._encode_news()
        header = {
            "format": FORMAT,
            "version": VERSION,
            **Header(self._identity.exact, self._meaning, self._identity.versions)._asdict(),
            "n_generations": self.journal.n_generations,
            "n_records": sum(n_lines for n_lines, _ in self._chunks),
        }
        write_whole(self.path, [_compress([header]), *(chunk for _, chunk in self._chunks)])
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
        header, journal = read_entry(self.path)
        if (header.fingerprint, header.meaning) != (self._identity.exact, self._meaning):
            raise InputError(f"The checkpoint {self.path} is of other data or settings.")
        return journal


def first_release_name(identity: Identity) -> str:
    return f"{identity.exact[:32]}{SUFFIX}"


def name_start(identity: Identity) -> str:
    """What the names of one search's files share, under any versions and meanings."""
    return f"{identity.outline[:16]}-"


def read_entry(path: Path, most_records: int | None = None) -> tuple[Header, Journal]:
    """Read a file, or only its first records."""
    try:
        with gzip.open(path) as lines:
            head = json.loads(lines.readline())
            if head["format"] == FORMAT and head["version"] > VERSION:
                raise InputError(f"The checkpoint {path} needs a later release of evo.")
            header = Header(head["fingerprint"], head.get("meaning", ""), head.get("versions", {}))
            journal, n_records = Journal(n_generations=int(head["n_generations"])), 0
            for record in map(json.loads, islice(lines, most_records)):
                n_records += 1
                candidate = Candidate.of(record["columns"] or [], tuple(record["alleles"]))
                journal.results.setdefault(candidate, {}).update(
                    (int(fold), _result(*values)) for fold, values in record["folds"].items()
                )
        if most_records is None and n_records != head["n_records"]:
            raise EOFError("records are missing")
    except InputError:
        raise
    except (gzip.BadGzipFile, zlib.error, EOFError, ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"The checkpoint {path} is damaged ({error}). Delete it to start afresh."
        ) from error
    return header, journal


def _result(
    score: float, fitness: float, fit_time: float, score_time: float, *others: float
) -> FoldResult:
    return FoldResult(score, fitness, fit_time, score_time, others=others)


def write_whole(path: Path, chunks: list[bytes]) -> None:
    """Replace a checkpoint's file in one step, so that it is never half written."""
    draft = path.with_name(f"{path.name}.{uuid.uuid4().hex}.tmp")
    try:
        try:
            with draft.open("wb") as file:
                file.writelines(chunks)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise RunError(
            f"Cannot save the checkpoint {path}: {error.strerror}. What was saved before is intact."
        ) from error


def _compress(records: list[dict[str, Any]]) -> bytes:
    encode = json.JSONEncoder(separators=(",", ":"), default=lambda number: number.item()).encode
    return gzip.compress("".join(encode(record) + "\n" for record in records).encode(), 1)
