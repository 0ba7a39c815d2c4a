"""A run's folder: claiming it, telling whose it is, and writing into it."""

import itertools
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from evo.errors import InputError, RunError
from evo.report.summary import Summary
from evo.runs.earlier import upgraded
from evo.runs.swap import recover, swap
from evo.search.entry import SUFFIX

FORMAT, FORMAT_VERSION = "evo-run", 1
SUMMARY, MODEL, REPORT, CHECKPOINT = "summary.json", "model.skops", "report.html", "checkpoint"
SCRIPT = "by_script"  # the setting that marks a folder of `write_report`
# A run may be taken further by raising these. None is no limit.
BUDGETS = ("max_evaluations", "n_generations", "max_time", "patience")


def read_summary(folder: Path) -> Summary:
    """The summary of the run in `folder`, finished or not, whichever release wrote it."""
    try:
        recover(folder)
        summary = json.loads((folder / SUMMARY).read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"{folder} is not a run folder: cannot read its {SUMMARY}.") from error
    if not isinstance(summary, dict) or summary.get("format") != FORMAT:
        raise InputError(f"{folder} is not a run folder: evo did not write its {SUMMARY}.")
    if summary["format_version"] > FORMAT_VERSION:
        raise InputError(f"{folder} was written by a later release of evo. Upgrade to open it.")
    return upgraded(summary)


def stored_summary(folder: Path | None) -> Summary | None:
    """The same, or None where there is no run."""
    with suppress(InputError):
        return read_summary(folder) if folder else None
    return None


class RunFolder:
    """The folder of the run that `identity` describes by its "data_hash" and "settings"."""

    def __init__(self, path: Path, identity: Summary) -> None:
        self.path, self.checkpoint, self.report = path, path / CHECKPOINT, path / REPORT
        self.is_new = False
        self.head: Summary = {"format": FORMAT, "format_version": FORMAT_VERSION}
        self.head |= {"status": "started"} | json.loads(json.dumps(identity))

    def summary(self) -> Summary:
        return read_summary(self.path)

    def is_finished(self) -> bool:
        """Whether this very run has ended, and all its files are there."""
        stored = self.summary()
        if stored["status"] != "finished" or _changes(stored, self.head):
            return False
        return all((self.path / name).exists() for name in stored["files"])

    def stale_scores(self) -> list[str]:
        """Say so if the run began under a version of scikit-learn whose scores are not reused."""
        was, now = (each["versions"]["scikit-learn"] for each in (self.summary(), self.head))
        if was == now or not any(self.checkpoint.glob(f"*{SUFFIX}")):
            return []
        return [
            f"The scores that this run stored under scikit-learn {was} are not reused under {now}, "
            "so its search starts afresh. The earlier files stay as they are."
        ]

    def finish(self, results: Summary, files: dict[str, bytes]) -> None:
        """Put in the files and the summary that vouches for them. Earlier ones are shelved."""
        summary = self.head | results | {"status": "finished", "files": list(files)}
        names = [*self.summary().get("files", []), *files]
        present = {entry.name for entry in self.path.iterdir()}
        outdated = sorted({Path(name).parts[0] for name in names} & present)
        shelf = next(_free_names(self.path / "earlier")) if outdated else None
        try:
            swap(self.path, files | {SUMMARY: _encode(summary)}, [SUMMARY, *outdated], shelf)
        except OSError as error:
            raise RunError(f"Cannot write the results to {self.path}: {error}") from error

    def _claim(self) -> None:
        """Mark a free folder as this run's, or check that it is this run's already."""
        self.path.mkdir(parents=True, exist_ok=True)
        recover(self.path)
        entries = [entry for entry in self.path.iterdir() if not entry.name.startswith(".")]
        if self.head["settings"].get(SCRIPT):
            entries = [entry for entry in entries if entry.name != CHECKPOINT]
        # A full disk could leave the first release's folder with just an empty summary.
        if all(entry.name == SUMMARY and not entry.stat().st_size for entry in entries):
            self.is_new = True
            swap(self.path, {SUMMARY: _encode(self.head)}, [entry.name for entry in entries], None)
        elif not (self.path / SUMMARY).exists():
            raise InputError(f"{self.path} holds other files. Give a new or empty folder.")
        elif cause := _difference(self.summary(), self.head):
            raise InputError(f"{self.path} holds another run: {cause}. Choose another folder.")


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


def _free_names(path: Path) -> Iterator[Path]:
    numbered = (path.with_name(f"{path.name}-{number}") for number in itertools.count(2))
    return (each for each in itertools.chain([path], numbered) if not each.exists())


def _new_folder(path: Path) -> Path:
    for folder in _free_names(path):
        with suppress(FileExistsError):  # another run was quicker
            folder.mkdir(parents=True)
            break
    return folder


def _changes(old: Summary, new: Summary) -> dict[str, tuple[Any, Any]]:
    """The settings that differ, as name -> (old value, new value)."""
    pairs = {name: (old["settings"].get(name), value) for name, value in new["settings"].items()}
    return {name: (was, value) for name, (was, value) in pairs.items() if was != value}


def _difference(old: Summary, new: Summary) -> str | None:
    """Why the run `new` cannot go on from `old`, if it cannot."""
    if old["settings"].get(SCRIPT) or new["settings"].get(SCRIPT):  # a script replaces its own
        both = old["settings"].get(SCRIPT) and new["settings"].get(SCRIPT)
        return None if both else "one is a script's, and the other a command's"
    if old["data_hash"] != new["data_hash"]:
        return "its data, or the way to read and split it, differs"
    for name, (was, value) in _changes(old, new).items():
        is_raised = name in BUDGETS and was is not None and (value is None or value > was)
        if not is_raised:
            return f"its {name} is {_in_words(was)}, not {_in_words(value)}"
    return None


def _in_words(setting: object) -> str:
    return "unset" if setting is None else json.dumps(setting)


def _encode(summary: Summary) -> bytes:
    return json.dumps(summary, indent=2, allow_nan=False).encode() + b"\n"
