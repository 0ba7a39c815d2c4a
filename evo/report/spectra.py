"""Features that lie along a scale, as wavelengths and a histogram's bins do."""

import re

import numpy as np

_NUMBERED = re.compile(r"(\D*?)(\d+(?:\.\d+)?)(\D*(?:-1)?)")  # hue_12, 900 nm, 1650.5cm-1
SHORTEST_RUN = 3
LONGEST_LIST = 30  # a scale of so few features is listed in full


def feature_axis(names: np.ndarray) -> tuple[np.ndarray, str | None]:
    """The numbers in names that form a scale, and its title; or else positions and None."""
    matches = [match for name in names if (match := _NUMBERED.fullmatch(str(name)))]
    if len(matches) == len(names) and len({(m[1], m[3]) for m in matches}) == 1:
        places = np.array([float(match[2]) for match in matches])
        if (np.diff(places) > 0).all() or (np.diff(places) < 0).all():
            stem, unit = (matches[0][part].strip(" _.-") for part in (1, 3))
            return places, (stem if len(stem) > 1 else "Feature") + f" ({unit})" * bool(unit)
    return np.arange(len(names)), None


def chosen_runs(names: np.ndarray, support: np.ndarray) -> list[tuple[str, np.ndarray]]:
    """The chosen features as (text, positions). Neighbours on a scale become "first to last"."""
    chosen = np.flatnonzero(support)
    on_scale = len(names) > LONGEST_LIST and feature_axis(names)[1] is not None
    runs: list[tuple[str, np.ndarray]] = []
    for run in np.split(chosen, np.flatnonzero(np.diff(chosen) > 1) + 1):
        if on_scale and len(run) >= SHORTEST_RUN:
            runs.append((f"{names[run[0]]} to {names[run[-1]]}", run))
        else:
            runs += [(str(names[one[0]]), one) for one in run[:, None]]
    return runs
