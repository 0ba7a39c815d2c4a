"""One search's journal as a file. docs/checkpoints.md describes the format."""

import contextlib
import gzip
import json
import os
import time
import uuid
import zlib
from pathlib import Path
from typing import Any

from evo.engine.runner import Journal
from evo.errors import InputError, RunError
from evo.fold_result import FoldResult
from evo.search.fingerprint import fingerprint
from evo.space import Candidate

FORMAT, VERSION = "evo-checkpoint", 1
SUFFIX = ".jsonl.gz"
ABANDONED_SECONDS = 600  # after which a half-written file has no writer any more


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
            "fingerprint": self._identity,
            "meaning": self._meaning,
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
