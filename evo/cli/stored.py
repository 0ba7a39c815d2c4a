"""A command on a folder that holds a run: the run's settings fill in what is left unsaid."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields, replace
from typing import Any

from evo.cli.configure import Settings
from evo.cli.flags import DataFlags
from evo.data import Dataset
from evo.errors import InputError
from evo.runs import Summary

OUTER_SPLITS = {"outer_cv", "holdout", "test"}  # to say one of them is to say all


def settings_as_stored(stored: Summary, settings: Settings, said: set[str]) -> Settings:
    """The settings of the command line, over those of the run."""
    if said & OUTER_SPLITS:
        said = said | {"holdout", "test"}
    unsaid = {name: value for name, value in stored["settings"].items() if name not in said}
    return settings | unsaid


def read_as_stored(
    stored: Summary, flags: DataFlags, said: set[str], load: Callable[[DataFlags], Dataset]
) -> tuple[DataFlags, Dataset]:
    """Read the data as the run did, even where today's rules give a column another role."""
    unsaid = {field.name for field in fields(flags)} - said
    filled = replace(flags, **{k: v for k, v in stored["data_flags"].items() if k in unsaid})
    try:
        dataset = load(filled)
    except InputError:  # other data, which the folder refuses in better words
        return flags, load(flags)
    roles = {k: v for k, v in _roles(stored, dataset).items() if k in unsaid and v}
    if roles:
        with suppress(InputError):
            more: dict[str, Any] = {
                flag: [*(getattr(filled, flag) or []), *names] for flag, names in roles.items()
            }
            pinned = replace(filled, **more)
            return pinned, load(pinned)
    return filled, dataset


def _roles(stored: Summary, dataset: Dataset) -> dict[str, list[str]]:
    """The columns to pass to --drop, --use and --text, so that they have their stored roles."""
    was_ignored, was_text = set(stored["ignored_columns"]), set(stored["text_features"])
    is_text = set(dataset.summary()["text_features"])
    return {
        "drop": [name for name in dataset.X if name in was_ignored],
        "use": [
            name
            for name in dataset.ignored_columns
            if name in stored["schema"] and name not in was_ignored and name != stored["target"]
        ],
        "text": [name for name in dataset.columns if name in was_text - is_text],
    }
