"""Features that lie along a scale, as wavelengths and a histogram's bins do."""

import re

import numpy as np
import pandas as pd
from scipy import sparse

from evo.assessment import Assessment
from evo.objective.data import take

_NUMBERED = re.compile(r"(\D*?)(\d+(?:\.\d+)?)(\D*(?:-1)?)")  # hue_12, 900 nm, 1650.5cm-1
SHORTEST_RUN = 3
LONGEST_LIST = 30  # a scale of so few features is listed in full
MOST_ROWS = 500
SMOOTH = 0.8  # the usual correlation of neighbours, from which numbered features are a spectrum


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
    on_scale = len(names) > LONGEST_LIST and feature_axis(names)[1] is not None
    runs: list[tuple[str, np.ndarray]] = []
    for run in neighbours(support):
        if on_scale and len(run) >= SHORTEST_RUN:
            runs.append((f"{names[run[0]]} to {names[run[-1]]}", run))
        else:
            runs += [(str(names[one[0]]), one) for one in run[:, None]]
    return runs


def neighbours(support: np.ndarray) -> list[np.ndarray]:
    """The chosen positions, in unbroken runs."""
    chosen = np.flatnonzero(support)
    return np.split(chosen, np.flatnonzero(np.diff(chosen) > 1) + 1) if len(chosen) else []


def spectra(result: Assessment, preprocessed: bool = False) -> pd.DataFrame | None:
    """Evenly spaced rows of a table of numbers; as given, unless steps changed its width."""
    given, seen = result.data.X, result.seen.X
    X = seen if preprocessed or getattr(given, "shape", None) != seen.shape else given
    X = take(X, np.unique(np.linspace(0, X.shape[0] - 1, MOST_ROWS).astype(int)))
    try:
        return pd.DataFrame(X.toarray() if sparse.issparse(X) else np.asarray(X, float))
    except (TypeError, ValueError):
        return None


def is_spectrum(result: Assessment) -> bool:
    """Whether the features lie along a scale and change smoothly, unlike numbered genes."""
    names = result.feature_names
    if names is None or len(names) <= LONGEST_LIST or feature_axis(names)[1] is None:
        return False
    if (values := spectra(result)) is None:
        return False
    with np.errstate(all="ignore"):
        standard = ((values - values.mean()) / values.std(ddof=0)).fillna(0).to_numpy()
    return bool(np.median((standard[:, 1:] * standard[:, :-1]).mean(axis=0)) >= SMOOTH)
