"""Change several files of a folder all at once, or not at all.

The new files are written to a hidden folder, and then only renamed. The renames are listed there
first, so whoever finds that list, after any failure, can take them back.
"""

import json
import os
import shutil
import uuid
from contextlib import suppress
from pathlib import Path

STAGE = ".unfinished-"
MOVES = "moves.json"


def swap(folder: Path, files: dict[str, bytes], outdated: list[str], shelf: Path | None) -> None:
    """Move the entries `outdated` to `shelf`, or discard them, and then put `files` in, in order.

    Between the first and the last move, the folder shows only old files or only new ones.
    """
    stage = folder / f"{STAGE}{uuid.uuid4().hex[:12]}"
    away = (shelf or stage / "old").relative_to(folder)
    arriving = dict.fromkeys(Path(name).parts[0] for name in files)
    moves = [(name, str(away / name)) for name in outdated]
    moves += [(f"{stage.name}/new/{name}", name) for name in arriving]
    try:
        for name, content in files.items():
            _write(stage / "new" / name, content)
        _write(stage / MOVES, json.dumps(moves).encode())
        (folder / away).mkdir()
        for source, target in moves:
            (folder / source).rename(folder / target)
        (stage / MOVES).unlink()  # from here on, the change stands
    finally:
        with suppress(OSError):  # the next to open the folder tries again
            _take_back(stage)
            shutil.rmtree(stage)
        with suppress(OSError):
            (folder / away).rmdir()  # only if nothing is shelved


def recover(folder: Path) -> None:
    """Take back a change that a killed process left half made."""
    for listed in folder.glob(f"{STAGE}*/{MOVES}"):
        _take_back(listed.parent)
        shutil.rmtree(listed.parent)


def _take_back(stage: Path) -> None:
    try:
        moves = json.loads((stage / MOVES).read_bytes())
    except FileNotFoundError, ValueError:  # no move was made yet, or all were
        return
    folder = stage.parent.resolve()
    for move in reversed(moves):
        source, target = (folder / name for name in move)
        inside = all(path.parent.resolve().is_relative_to(folder) for path in (source, target))
        if inside and target.exists() and not source.exists():
            target.rename(source)
    (stage / MOVES).unlink()


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())  # a full disk may show only now
