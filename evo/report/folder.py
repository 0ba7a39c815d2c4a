"""A run's folder: claiming it, telling whose it is, and writing into it."""

import itertools
import json
import math
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from evo.errors import InputError, RunError

FORMAT, FORMAT_VERSION = "evo-run", 1
SUMMARY, MODEL, REPORT, CHECKPOINT = "summary.json", "model.skops", "report.html", "checkpoint"
# A run may be taken further by raising these. None is no limit.
BUDGETS = ("max_evaluations", "n_generations", "max_time", "patience")

Summary = dict[str, Any]


def read_summary(folder: Path) -> Summary:
    try:
        summary = json.loads((folder / SUMMARY).read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"{folder} is not a run folder: cannot read its {SUMMARY}.") from error
    if not isinstance(summary, dict) or summary.get("format") != FORMAT:
        raise InputError(f"{folder} is not a run folder: evo did not write its {SUMMARY}.")
    if summary["format_version"] > FORMAT_VERSION:
        raise InputError(f"{folder} was written by a later release of evo. Upgrade to open it.")
    return summary


class RunFolder:
    """The folder of the run that `identity` describes by its "data_hash" and "settings"."""

    def __init__(self, path: Path, identity: Summary) -> None:
        self.path = path
        self.is_new = False
        self._head = {"format": FORMAT, "format_version": FORMAT_VERSION, "status": "started"}
        self._head |= json.loads(json.dumps(identity))

    def finished(self) -> Summary | None:
        """The summary, if this very run has ended and all its files are there."""
        summary = read_summary(self.path)
        done = summary["status"] == "finished" and summary["settings"] == self._head["settings"]
        return summary if done and all((self.path / f).exists() for f in summary["files"]) else None

    def finish(self, results: Summary, files: dict[str, bytes]) -> None:
        """Write the files, then the summary that vouches for them."""
        summary = self._head | results | {"status": "finished", "files": list(files)}
        try:
            self._shelve_earlier_results()
            for name, content in (files | {SUMMARY: _encode(summary)}).items():
                path = self.path / name
                path.parent.mkdir(exist_ok=True)
                draft = path.with_name(f".{path.name}.part")
                draft.write_bytes(content)
                draft.replace(path)
        except OSError as error:
            raise RunError(f"Cannot write the results to {self.path}: {error}") from error

    def _shelve_earlier_results(self) -> None:
        earlier = read_summary(self.path)
        if earlier["status"] == "finished" and earlier["settings"] != self._head["settings"]:
            shelf = _new_folder(self.path / "earlier")
            shutil.copy(self.path / SUMMARY, shelf)
            for name in {Path(file).parts[0] for file in earlier["files"]}:
                if name in {entry.name for entry in self.path.iterdir()}:
                    (self.path / name).rename(shelf / name)

    def _claim(self) -> None:
        """Mark a free folder as this run's, or check that it is this run's already."""
        self.path.mkdir(parents=True, exist_ok=True)
        if not any(not entry.name.startswith(".") for entry in self.path.iterdir()):
            with suppress(FileExistsError), (self.path / SUMMARY).open("xb") as file:
                file.write(_encode(self._head))
                self.is_new = True
                return
        if not (self.path / SUMMARY).exists():
            raise InputError(f"{self.path} holds other files. Give --out a new or empty folder.")
        if cause := _difference(read_summary(self.path), self._head):
            raise InputError(f"{self.path} holds another run: {cause}. Choose another --out.")


@contextmanager
def open_run(out: Path | None, name: str, identity: Summary) -> Iterator[RunFolder]:
    """Claim `out`, or a new folder under results/. A run refused as bad input leaves no trace."""
    stem = re.sub(r"[^\w.]+", "-", name).strip("-.")[-60:]
    path = out or Path("results", f"{stem}-{datetime.now():%Y%m%d-%H%M%S}")
    try:
        made = [parent for parent in path.parents if not parent.exists()]
        existed = out is not None and out.exists()
        run = RunFolder(out or _new_folder(path), identity)
        run._claim()
    except OSError as error:
        raise InputError(f"Cannot use {path} as the run's folder: {error}") from error
    try:
        yield run
    except InputError:
        if run.is_new:
            with suppress(OSError):
                if (run.path / CHECKPOINT).exists():
                    (run.path / CHECKPOINT).rmdir()  # fails, to keep everything, if work is saved
                (run.path / SUMMARY).unlink()
                for folder in [] if existed else [run.path, *made]:
                    folder.rmdir()
        raise


def _new_folder(path: Path) -> Path:
    for number in itertools.count(1):
        folder = path if number == 1 else path.with_name(f"{path.name}-{number}")
        with suppress(FileExistsError):
            folder.mkdir(parents=True)
            break
    return folder


def _difference(old: Summary, new: Summary) -> str | None:
    if old["data_hash"] != new["data_hash"]:
        return "its data differs"
    for name, value in new["settings"].items():
        was = old["settings"].get(name)
        if was != value and not (name in BUDGETS and (value or math.inf) > (was or math.inf)):
            return f"its {name} is {json.dumps(was)}, not {json.dumps(value)}"
    return None


def _encode(summary: Summary) -> bytes:
    return json.dumps(summary, indent=2, allow_nan=False).encode() + b"\n"
