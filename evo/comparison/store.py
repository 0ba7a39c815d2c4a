"""A comparison's checkpoint: a file for each finished cell. docs/comparing.md has the format."""

import json
import os
import tempfile
import uuid
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from evo import __version__
from evo.assessment.procedure import Procedure
from evo.comparison.arena import Arena, Method
from evo.errors import InputError, RunError
from evo.search.fingerprint import fingerprint

HEAD = {"format": "evo-comparison-cell", "version": 1}
WITHOUT_EFFECT = ("n_jobs", "verbose", "checkpoint")  # on what a search finds


class Record(NamedTuple):
    """What is kept of a cell. It has responses only where folds are scored together."""

    scores: np.ndarray  # as in `Tested`
    n_features: int | None
    cpu_seconds: float
    responses: dict[str, np.ndarray]


def open_folder(checkpoint: str | os.PathLike[str]) -> Path:
    if not isinstance(checkpoint, str | os.PathLike):
        raise InputError(f"checkpoint must be the path of a folder, got {checkpoint!r}.")
    folder = Path(checkpoint).expanduser().absolute()
    try:
        (folder / "cells").mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder / "cells").close()
    except OSError as error:
        raise InputError(f"Cannot use {folder} as a checkpoint folder: {error}") from error
    return folder


def record_paths(folder: Path, arena: Arena) -> dict[tuple[str, int], Path]:
    """Name the file of each method and split by all that decides its score, and by nothing else."""
    data, design = arena.data, arena.design
    scored_by = design.measure.scoring, design.in_blocks, design.pooled
    setting = fingerprint([__version__, data.X, data.y, data.groups, scored_by])
    paths = {}
    for name, method in arena.methods.items():
        ours = fingerprint(_identity(method))
        for number in range(len(design.splits)):
            split = arena.split_for(name, number)
            digest = fingerprint([setting, ours, split.train, split.test, split.seed])
            paths[name, number] = folder / "cells" / f"{digest[:32]}.json"
    return paths


def search_folder(folder: Path, method: str) -> Path:
    """One for each method: two that differ only in budget would else share their CPU time."""
    return folder / "searches" / fingerprint(method)[:16]


def save(record: Record, path: Path) -> None:
    """Write the file in one step, so that it is whole or absent."""
    draft = path.with_suffix(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("w") as file:
            json.dump(HEAD | record._asdict(), file, default=lambda array: array.tolist())
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise RunError(f"Cannot save the checkpoint {path}: {error.strerror}.") from error
    finally:
        draft.unlink(missing_ok=True)


def load(path: Path) -> Record:
    try:
        fields = json.loads(path.read_bytes())
        responses = {kind: np.array(values) for kind, values in fields["responses"].items()}
        scores = np.array(fields["scores"], float)
        return Record(scores, fields["n_features"], fields["cpu_seconds"], responses)
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"The checkpoint {path} is damaged ({error}). Delete it to run its cell again."
        ) from error


def _identity(method: Method) -> Any:
    if not isinstance(method, Procedure):
        return method
    settings = method.search.get_params(deep=False)
    settings = {name: value for name, value in settings.items() if name not in WITHOUT_EFFECT}
    return [type(method.search), settings, method.steps, method.listed_inner]
