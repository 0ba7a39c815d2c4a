"""``--preprocess`` and ``--bands``: steps on a whole spectrum, and the runs chosen from it."""

from importlib.util import find_spec

import numpy as np
import pandas as pd
from sklearn.base import TransformerMixin
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

from evo.data import name_forms, on_scale
from evo.errors import InputError

STEPS = ("snv", "msc", "d1", "d2")
WINDOW = 11  # points of the parabola that a Savitzky-Golay derivative fits
SHORTEST_SPECTRUM = 10


def parse_steps(text: str) -> list[str]:
    """'SNV, d1' -> ['snv', 'd1']."""
    names = [name.strip().lower() for name in text.split(",")]
    if unknown := [name for name in names if name not in STEPS]:
        raise InputError(f"--preprocess has no step '{unknown[0]}'. It takes {', '.join(STEPS)}.")
    return names


def spectrum_columns(X: pd.DataFrame, kept: set[str]) -> list[str]:
    """The numeric features that are named along one scale, or else all that are not kept."""
    numeric = X.select_dtypes("number").columns
    scale = on_scale(numeric)
    return numeric[scale if scale.any() else ~numeric.isin(kept)].tolist()


def band_labels(columns: list[str], spectrum: list[str], kept: set[str], width: int) -> np.ndarray:
    """Each column's band. Beside the spectrum, only unkept columns of one form share a band."""
    names = pd.Series(columns)
    series = name_forms(columns).mask(names.isin(kept), names)
    series[names.isin(spectrum)] = ""
    bands = series.groupby(series).cumcount() // width
    return names.groupby([series, bands], sort=False).ngroup().to_numpy()


def spectrum_step(names: list[str], spectrum: list[str]) -> ColumnTransformer:
    """Apply the named steps to the spectrum. Other features follow it unchanged."""
    if len(spectrum) < SHORTEST_SPECTRUM:
        raise InputError(
            f"--preprocess needs a spectrum of {SHORTEST_SPECTRUM} or more numeric features, "
            f"but there are {len(spectrum)}."
        )
    if not find_spec("chemotools"):
        raise InputError("--preprocess needs chemotools: pip install 'evo-search[spectra]'")
    steps = [_step(name, len(spectrum)) for name in names]
    whole = make_pipeline(SimpleImputer(keep_empty_features=True), *steps)
    step = ColumnTransformer(
        [("spectrum", whole, spectrum)], remainder="passthrough", verbose_feature_names_out=False
    )
    return step.set_output(transform="pandas")


def _step(name: str, n_points: int) -> TransformerMixin:
    from chemotools.derivative import SavitzkyGolay
    from chemotools.scatter import MultiplicativeScatterCorrection, StandardNormalVariate

    if name == "snv":
        return StandardNormalVariate()
    if name == "msc":
        return MultiplicativeScatterCorrection()
    window = min(WINDOW, n_points // 4 * 2 + 1)  # odd, and about half a short spectrum
    return SavitzkyGolay(window_length=window, polyorder=2, deriv=int(name[1]), mode="interp")
