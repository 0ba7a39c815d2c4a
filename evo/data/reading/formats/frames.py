"""Formats in which each column has a type: Parquet, SPSS, Stata and SAS."""

import io
from collections.abc import Mapping

import numpy as np
import pandas as pd

from evo.data.limits import check_bytes, check_shape
from evo.data.reading.formats.grid import read_grid
from evo.data.spelling import tidy
from evo.data.table import ROW_NAMES, SAMPLE_NAMES, ReadOptions, Table, unique_names

NOT_VALUES = "lists or records, not one value a cell. Give each part a column of its own"
MOST_NOMINAL = 24  # SPSS itself calls a variable nominal up to here; beyond, it is a slip


def from_frame(frame: pd.DataFrame, options: ReadOptions) -> Table:
    """A table of typed columns. An index other than row numbers becomes a column."""
    check_shape(*frame.shape)
    has_index = not isinstance(frame.index, pd.RangeIndex) or frame.index.name is not None
    all_numbers = all(dtype.kind in "iuf" for dtype in frame.dtypes)
    if options.transpose and has_index and all_numbers and frame.index.nlevels == 1:
        frame = frame.astype(float).T
    elif options.transpose:
        cells = frame.reset_index(drop=not has_index).astype(object)
        rows = cells.where(cells.notna(), "").to_numpy()
        return read_grid(np.vstack([cells.columns.to_numpy(object), rows]), options)
    n_levels = frame.index.nlevels if has_index else 0
    if has_index:
        levels = [str(name or ROW_NAMES) for name in frame.index.names]
        frame = frame.reset_index(names=levels, allow_duplicates=True)
    frame = frame.set_axis(unique_names(map(tidy, frame.columns)), axis=1)
    frame.index = pd.RangeIndex(1, len(frame) + 1)

    table = Table(frame, ignored=dict.fromkeys(frame.columns[:n_levels], SAMPLE_NAMES))
    table.transposed = options.transpose
    table.categorical = set(frame.select_dtypes("category"))
    plain = {
        name: _plain(frame[name])
        for name, dtype in frame.dtypes.items()
        if not (isinstance(dtype, np.dtype) and dtype.kind in "iuf")
    }
    table.literal = {name for name, column in plain.items() if column.dtype == object}
    if plain:
        parts = [frame.drop(columns=list(plain)), pd.DataFrame(plain)]
        table.frame = pd.concat(parts, axis=1)[frame.columns]
    return table


def _plain(column: pd.Series) -> pd.Series:
    """A column as floats or as text. Durations and times of day are seconds."""
    held = pd.api.types.infer_dtype(column, skipna=True)
    if held == "time":
        column = column.map(str, na_action="ignore")
    if held in ("time", "timedelta", "timedelta64"):
        return pd.to_timedelta(column).dt.total_seconds()
    too_long = held == "integer" and (column.dropna().abs() > 2**53).any()  # for a float
    if held in ("integer", "floating", "mixed-integer-float", "decimal") and not too_long:
        return column.astype(object).where(column.notna(), np.nan).astype(float)
    if held == "bytes":
        column = column.str.decode("utf-8", "backslashreplace")
    codes, values = pd.factorize(column)
    texts = np.array([*map(tidy, values), np.nan], object)
    return pd.Series(texts[codes], column.index, object)


def read_parquet(data: bytes, options: ReadOptions) -> Table:
    from pyarrow import types
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(io.BytesIO(data))
    check_shape(file.metadata.num_rows, file.metadata.num_columns)
    nested = [field.name for field in file.schema_arrow if types.is_nested(field.type)]
    flat = [field for field in file.schema_arrow if field.name not in nested]
    # Repeated text is stored once, so only reading it through tells its size.
    text = [field.name for field in flat if not types.is_primitive(field.type)]
    n_bytes = 0
    for batch in file.iter_batches(256, columns=text) if text else ():
        n_bytes += sum(c.nbytes for c in batch.columns if not types.is_dictionary(c.type))
        check_bytes(n_bytes)
    columns = file.read([field.name for field in flat] if nested else None)
    table = from_frame(columns.to_pandas(integer_object_nulls=True), options)
    table.unreadable = dict.fromkeys(map(tidy, nested), NOT_VALUES)
    table.frame[list(table.unreadable)] = np.nan
    return table


def read_statistics(kind: str, data: bytes, options: ReadOptions) -> Table:
    """A file of SPSS, Stata or SAS. `kind` is pyreadstat's name for the format."""
    import pyreadstat

    read = getattr(pyreadstat, f"read_{kind}")
    encoding = {"encoding": options.encoding} if options.encoding else {}
    _, claimed = read(io.BytesIO(data), metadataonly=True, **encoding)
    n_rows = claimed.number_rows or 0
    check_shape(n_rows, claimed.number_columns)
    check_bytes(n_rows * sum(claimed.variable_storage_width.values()))
    frame, about = read(io.BytesIO(data), **encoding)
    for name in frame:
        labels = about.variable_value_labels.get(name, {})
        nominal = about.variable_measure.get(name) == "nominal"
        if labels or nominal:
            frame[name] = _as_categories(frame[name], labels, nominal)
    return from_frame(frame, options)


def _as_categories(column: pd.Series, labels: Mapping[object, str], nominal: bool) -> pd.Series:
    """Codes become their labels. A scale on which only some values have one stays numbers."""
    codes = set(column.dropna()) - {""}
    names = {code: labels.get(code) or tidy(code) for code in codes}
    if not (codes <= set(labels) or (nominal and len(codes) <= MOST_NOMINAL)):
        return column
    if len(set(names.values())) < len(names):  # two codes share a label
        names = {code: f"{name} ({tidy(code)})" for code, name in names.items()}
    return column.map(names).astype("category")
