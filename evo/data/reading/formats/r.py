"""R's .RData and .rds files: data frames, matrices and vectors, alone or in a list."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from evo.data.reading.formats.arrays import Array, from_arrays
from evo.data.table import ReadOptions, Table


def read_r(data: bytes, options: ReadOptions) -> Table:
    from rdata import conversion, parser

    constructors: dict[str | bytes, Any] = {
        **conversion.DEFAULT_CLASS_MAP,
        "data.frame": _data_frame,
        **dict.fromkeys(("factor", "ordered"), _factor),
        "Date": lambda days, _: pd.to_datetime(_array(days), unit="D").to_numpy(),
        "POSIXct": lambda seconds, _: pd.to_datetime(_array(seconds), unit="s").to_numpy(),
    }
    with warnings.catch_warnings(action="ignore"):  # of classes such as a tibble's, which are moot
        parsed = parser.parse_data(data)
        stored = conversion.convert(
            parsed, constructors, default_encoding=options.encoding or "utf-8"
        )
    return from_arrays(_arrays("data", stored), options)


def _arrays(name: str, value: object) -> dict[str, Array]:
    """Everything of a table's shape within an object, by its own name."""
    if not isinstance(value, Mapping):
        return {name: _array(value)} if hasattr(value, "shape") else {}
    return {k: v for key, item in value.items() for k, v in _arrays(str(key), item).items()}


def _array(value: Any) -> Array:
    if hasattr(value, "coords"):  # an array with names along its axes
        if value.ndim != 2:
            return value.to_numpy()
        rows, columns = (
            value[axis].to_numpy() if axis in value.coords else None for axis in value.dims
        )
        names = [f"x{c}" for c in range(value.shape[1])] if columns is None else columns
        return pd.DataFrame(value.to_numpy(), rows, names)
    if isinstance(value, np.ma.MaskedArray):  # whole numbers or truth values, with gaps
        return np.ma.filled(value.astype(object if value.dtype == bool else float), np.nan)
    return value


def _factor(codes: np.ndarray, attributes: Mapping[str, Any]) -> pd.Categorical:
    """As the library's, which takes the code 0, written by some programs for a gap, for a level."""
    levels = np.array([None, *attributes["levels"]], object)
    return pd.Categorical(levels[np.ma.filled(codes, 0)])


def _data_frame(columns: Mapping[str, object], attributes: Mapping[str, Any]) -> pd.DataFrame:
    """As the library's, but a column may be a matrix, as spectra usually are."""
    parts = []
    for name, column in columns.items():
        array = _array(column)
        if np.ndim(array) == 2:
            parts.append(pd.DataFrame(array).reset_index(drop=True).add_prefix(f"{name}."))
        else:
            parts.append(pd.Series(array, name=str(name)))
    frame = pd.concat(parts, axis=1)
    row_names = attributes["row.names"]
    return frame.set_axis(row_names) if row_names.dtype.kind in "UO" else frame
