"""What is kept of the training data, so that new rows can be read alike and held against it."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict, cast

import numpy as np
import pandas as pd

from evo.data.columns.cells import Cells
from evo.data.table import ReadOptions, text_columns

NUMBER, TARGET, IGNORED = "number", "target", "ignored"
CONVENTIONS: Literal[""] = ""  # a key that is no column's name
UNIT_NOTE = re.compile(r"'(.*)' is read as numbers in the unit '(.*)'\.")


class Conventions(TypedDict, total=False):
    """How the training file was written. Each key is there only if it has something to say."""

    decimal: str
    separator: str  # only a file with this one shares the decimal mark, if that was detected
    units: dict[str, str]
    ranges: dict[str, list[float]]  # of the columns that have a unit
    mostly_blank: list[str]
    classes: list[str]  # to tell the target from an identifier in a file without a header


# Column -> a text feature's categories, or NUMBER, TARGET or IGNORED, in the order of the file.
type Role = list[str] | str
type Schema = dict[str, Role | Conventions]


def split_schema(schema: Schema) -> tuple[dict[str, Role], Conventions]:
    roles = {name: cast(Role, role) for name, role in schema.items() if name != CONVENTIONS}
    return roles, cast(Conventions, schema.get(CONVENTIONS, {}))


def stored_schema(summary: Mapping[str, Any]) -> Schema:
    """A run's schema. The first release kept its conventions in other parts of the summary."""
    roles, conventions = split_schema(summary["schema"])
    units = {found[1]: found[2] for found in map(UNIT_NOTE.fullmatch, summary["notes"]) if found}
    earlier = Conventions(units=units, classes=list(summary["classes"] or ()))
    if "decimal" in summary["reading"]:
        earlier["decimal"] = summary["reading"]["decimal"]
    return {**roles, CONVENTIONS: earlier | conventions}


def make_schema(
    columns: Sequence[str], X: pd.DataFrame, target: str, conventions: Conventions
) -> Schema:
    schema: Schema = {name: TARGET if name == target else IGNORED for name in columns}
    schema |= dict.fromkeys(X.columns.tolist(), NUMBER)
    for name, values in text_columns(X).items():
        schema[name] = sorted(set(values[pd.notna(values)]))
    if conventions:
        schema[CONVENTIONS] = conventions
    return schema


def find_conventions(
    cells: Cells, options: ReadOptions, X: pd.DataFrame, target: str, y: np.ndarray
) -> Conventions:
    table, found = cells.table, Conventions()
    if options.decimal:
        found["decimal"] = options.decimal
    elif table.decimal and table.separator and (table.decimal == "," or cells.doubt_points):
        found["decimal"], found["separator"] = table.decimal, table.separator

    has_classes = y.dtype != float
    units = table.units | cells.units
    numbers = {name: X[name].to_numpy() for name in units if name in X and X[name].dtype == float}
    numbers |= {target: y} if target in units and not has_classes else {}
    if numbers := {name: values[~np.isnan(values)] for name, values in numbers.items()}:
        found["units"] = {name: units[name] for name in numbers}
        found["ranges"] = {
            n: [float(v.min()), float(v.max())] for n, v in numbers.items() if len(v)
        }
    share_blank = X.iloc[:: 1 + len(X) // 2000].isna().to_numpy().mean(axis=0)
    if blank := X.columns[share_blank >= 0.5].tolist():
        found["mostly_blank"] = blank
    if has_classes and table.frame.shape[1] > X.shape[1] + 1:
        found["classes"] = sorted(map(str, pd.unique(y)))
    return found
