"""Features that lie along a scale, as wavelengths and a histogram's bins do."""

import re

import numpy as np
import pandas as pd
from scipy import sparse

from evo.assessment import Assessment
from evo.data import on_scale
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


def long_scale(names: np.ndarray) -> np.ndarray:
    """Which features lie along a scale that is too long to list. Covariates beside it do not."""
    scale = on_scale(names)
    return scale & (scale.sum() > LONGEST_LIST and feature_axis(names[scale])[1] is not None)


def spectrum_positions(names: np.ndarray) -> np.ndarray:
    """The features on a scale, or else all."""
    scale = on_scale(names)
    return np.flatnonzero(scale) if scale.any() else np.arange(len(names))


def chosen_runs(names: np.ndarray, support: np.ndarray) -> list[tuple[str, np.ndarray]]:
    """The chosen features as (text, positions). Neighbours on a scale become "first to last"."""
    in_runs = [run for run in neighbours(support & long_scale(names)) if len(run) >= SHORTEST_RUN]
    runs = [(f"{names[run[0]]} to {names[run[-1]]}", run) for run in in_runs]
    alone = support.copy()
    for run in in_runs:
        alone[run] = False
    runs += [(str(names[one[0]]), one) for one in np.argwhere(alone)]
    return sorted(runs, key=lambda run: run[1][0])


def neighbours(support: np.ndarray) -> list[np.ndarray]:
    """The chosen positions, in unbroken runs."""
    chosen = np.flatnonzero(support)
    return np.split(chosen, np.flatnonzero(np.diff(chosen) > 1) + 1) if len(chosen) else []


def spectra(result: Assessment, preprocessed: bool = False) -> pd.DataFrame | None:
    """Evenly spaced rows of the spectrum's columns; as given, unless steps changed the width."""
    given, seen = result.data.X, result.seen.X
    X = seen if preprocessed or getattr(given, "shape", None) != seen.shape else given
    X = take(X, np.unique(np.linspace(0, X.shape[0] - 1, MOST_ROWS).astype(int)))
    names = np.asarray(result.feature_names)
    positions = spectrum_positions(names)
    if isinstance(X, pd.DataFrame) and set(names) <= set(X.columns):  # steps may move covariates
        X = X[names]
    try:
        values = X.toarray() if sparse.issparse(X) else np.asarray(X)
        return pd.DataFrame(values[:, positions].astype(float))
    except TypeError, ValueError:
        return None


def is_spectrum(result: Assessment) -> bool:
    """Whether the features lie along a scale and change smoothly, unlike numbered genes."""
    names = result.feature_names
    if names is None or not long_scale(names).any():
        return False
    if (values := spectra(result)) is None:
        return False
    with np.errstate(all="ignore"):
        standard = ((values - values.mean()) / values.std(ddof=0)).fillna(0).to_numpy()
    return bool(np.median((standard[:, 1:] * standard[:, :-1]).mean(axis=0)) >= SMOOTH)
