"""Features that are named alike but for a number, as the wavelengths of a spectrum are."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

POSITION = r"\d+(?:[.,]\d+)?"


def name_forms(names: Iterable[object]) -> pd.Series:
    """Each name without its place on a scale: '900 nm' and '902.5 nm' are both '0 nm'."""
    texts = pd.Series([str(name) for name in names], dtype=object)
    return texts.str.replace(POSITION, "0", n=1, regex=True)


def on_scale(names: Iterable[object]) -> np.ndarray:
    """Which names have the form that over half of them share. Covariates do not."""
    forms = name_forms(names)
    return (forms.map(forms.value_counts()) > len(forms) / 2).to_numpy(bool)
