"""New values that a model would misread. Each check refuses them, or gives notes on a few."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from evo.data.columns.cells import FEW
from evo.data.new_rows.schema import Conventions
from evo.data.table import listing
from evo.errors import InputError


def check_blanks(source: str | Path, X: pd.DataFrame, trained: Conventions) -> list[str]:
    """One row may well lack a value. A column that is blank in several was not measured."""
    if X.empty:
        return []
    blank = X.isna()
    empty = blank.columns[blank.all()].difference(trained.get("mostly_blank", []))
    if len(empty) and (len(X) > 1 or len(empty) == X.shape[1]):
        raise InputError(f"{source} has no values in {listing(map(repr, empty))}")
    n_blank = blank.all(axis=1).sum()
    return [f"Rows with no value that the model uses: {n_blank:,}."] if n_blank else []


def check_unit(
    source: str | Path, values: pd.Series, unit: str | None, trained: Conventions
) -> None:
    """The unit must be that of training. Numbers without it must be of the usual size."""
    name = str(values.name)
    due = trained.get("units", {}).get(name)
    low, high = trained.get("ranges", {}).get(name, (-np.inf, np.inf))
    if unit and unit != due:
        before = f"was in '{due}'" if due else "had no unit"
        raise InputError(
            f"{source}: '{name}' is in '{unit}', but the training data {before}. Convert it"
        )
    if not unit and values.count() and not low <= values.median() <= high:
        raise InputError(
            f"{source}: '{name}' has no unit, and is outside the training data's "
            f"{low:g} to {high:g} {due}. Write the unit in its cells"
        )


def check_categories(source: str | Path, values: pd.Series, known: Collection[str]) -> list[str]:
    """A few new categories are to be expected. Many are another coding of the old ones."""
    unknown = values[~values.isin(known)].value_counts()
    n_unknown = unknown.sum()
    if not n_unknown:
        return []
    named = listing(f"'{text}' ({count:,})" for text, count in unknown.items())
    most_allowed = 1 / 4 if len(known) <= FEW <= n_unknown else 1 / 2
    if n_unknown > most_allowed * len(values):
        raise InputError(
            f"{source}: '{values.name}' has {named}, but the training data had "
            f"{listing(map(repr, known))}. Recode them, or make them missing with --na"
        )
    return [
        f"In '{values.name}', {n_unknown:,} of {len(values):,} rows have a category that the "
        f"training data lacks: {named}."
    ]
