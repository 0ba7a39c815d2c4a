"""A comparison's checkpoint: a file for each finished cell. docs/comparing.md has the format."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from evo import __version__
from evo.assessment.procedure import Procedure
from evo.comparison.arena import Arena, Method
from evo.errors import InputError
from evo.search.checkpoint import writable_folder
from evo.search.entry import write_whole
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
    with writable_folder(checkpoint) as folder:
        (folder / "cells").mkdir(exist_ok=True)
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
    text = json.dumps(HEAD | record._asdict(), default=lambda array: array.tolist())
    write_whole(path, [text.encode()])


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
