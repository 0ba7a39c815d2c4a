"""The ranked features, as people read them."""

import numpy as np
import pandas as pd

from evo.assessment import Assessment


def ranked_features(result: Assessment) -> pd.DataFrame:
    """`Assessment.importances`, with one row for a group of columns and a mark on ``kept`` ones."""
    table, masks = result.importances, result.masks
    assert table is not None and masks is not None
    bits = masks.bit_of[table["position"]]
    table = table.assign(kept=masks.kept[bits])
    if masks.n_bits == masks.n_features:
        return table
    return pd.DataFrame([_as_one(group) for _, group in table.groupby(bits, sort=False)])


def _as_one(group: pd.DataFrame) -> pd.Series:
    """A group's columns share their importance. The rest holds only if they agree on it."""
    group = group.sort_values("position")
    row, names = group.iloc[0].copy(), list(map(str, group["feature"]))
    if len(group) > 1:
        is_band = (np.diff(group["position"]) == 1).all()
        row["feature"] = f"{names[0]} to {names[-1]}" if is_band else ", ".join(names)
        row["substitutes"] = []
    if group["direction"].nunique(dropna=False) > 1:
        row["direction"] = 0
    if "highest_in" in group and group["highest_in"].nunique(dropna=False) > 1:
        row["highest_in"] = None
    return row
