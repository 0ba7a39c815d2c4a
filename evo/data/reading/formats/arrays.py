"""Files of named arrays: one matrix of features, and vectors with a value for each row."""

import io
import re
import zipfile
from collections.abc import Mapping
from math import prod
from typing import IO

import numpy as np
import pandas as pd
from numpy.lib import format as npy

from evo.data.limits import check_array, check_bytes, check_shape
from evo.data.reading.formats.frames import from_frame
from evo.data.spelling import tidy
from evo.data.table import ReadOptions, Table, listing, unique_names
from evo.errors import InputError

MATRIX_NAMES = ("x", "data", "features", "fea")
LABEL_NAMES = ("y", "target", "targets", "label", "labels", "class", "gnd")
COLUMN_NAMES = ("feature_names", "features", "columns")
LAST_INDEX = re.compile(rb"(?m)^[^#\n]*[ \t](\d+):")  # on a line of libsvm, where they must rise

type Array = np.ndarray | pd.DataFrame | pd.Categorical


def read_numpy(data: bytes, options: ReadOptions) -> Table:
    if data.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        names = [name for name in archive.namelist() if name.endswith(".npy")]
        return from_arrays({name[:-4]: _read_npy(archive.open(name)) for name in names}, options)
    return from_arrays({"X": _read_npy(io.BytesIO(data))}, options)


def _read_npy(file: IO[bytes]) -> np.ndarray:
    is_first_version = npy.read_magic(file) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    check_array(shape)
    check_bytes(prod(shape) * dtype.itemsize)
    if dtype.hasobject:
        raise InputError(
            "it holds pickled Python objects, and loading a pickle can run any code. "
            "Save the arrays again as array.astype(float) or array.astype(str)"
        )
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)


def read_libsvm(data: bytes, options: ReadOptions) -> Table:
    """Each feature is named after its number in the file: x1, x2, ..."""
    check_shape(data.count(b"\n"), max(map(int, LAST_INDEX.findall(data)), default=0))

    from sklearn.datasets import load_svmlight_file

    X, y = load_svmlight_file(io.BytesIO(data), zero_based=True)
    first = 0 if (X.indices == 0).any() else 1
    frame = pd.DataFrame(X[:, first:].toarray(), columns=range(first, X.shape[1]))
    frame = frame.add_prefix("x").assign(target=y)
    frame.index += 1
    return Table(frame, target="target", sparse=True)


def from_arrays(arrays: Mapping[str, Array], options: ReadOptions) -> Table:
    lower = {name.lower(): name for name in arrays}
    key = _matrix_name(arrays, lower, options.sheet)
    table = _read_matrix(key, arrays[key], options)
    n_rows, n_columns = table.frame.shape
    vectors = {name: _squeezed(array) for name, array in arrays.items() if name != key}
    for name in [lower[n] for n in COLUMN_NAMES if lower.get(n) in vectors]:
        if vectors[name].shape == (n_columns,) and not table.has_header:
            table.rename(unique_names(map(tidy, vectors.pop(name))))

    target = next((lower[n] for n in LABEL_NAMES if lower.get(n) in vectors), None)
    if target and vectors[target].shape != (n_rows,):
        fits_columns = vectors[target].shape == (n_columns - len(table.ignored),)
        raise InputError(
            f"'{key}' has {n_rows:,} rows but '{target}' has the shape {vectors[target].shape}"
            + (". Pass --transpose if the features are in rows" if fits_columns else "")
        )
    table.sheets = [name for name, array in vectors.items() if array.ndim > 1]
    vectors = {name: vector for name, vector in vectors.items() if vector.shape == (n_rows,)}
    if target is None and len(vectors) == 1:
        target = next(iter(vectors))

    placed = dict(zip(vectors, unique_names([*table.frame, *vectors])[n_columns:], strict=True))
    beside = from_frame(pd.DataFrame({placed[n]: vectors[n] for n in vectors}), ReadOptions())
    if placed:
        table.frame = pd.concat([table.frame, beside.frame], axis=1)
    table.categorical |= beside.categorical
    table.literal |= beside.literal
    table.target = placed.get(target or "")
    table.ignored |= dict.fromkeys(placed.values(), f"not part of the matrix '{key}'")
    return table


def _matrix_name(arrays: Mapping[str, Array], lower: dict[str, str], wanted: str | None) -> str:
    matrices = [name for name, array in arrays.items() if _squeezed(array).ndim > 1]
    if wanted is not None:
        found = [lower[wanted.lower()]] if wanted.lower() in lower else []
    elif "x" in lower:
        found = [lower["x"]]
    elif len(arrays) == 1:
        found = list(arrays)
    else:
        usual = [lower[name] for name in MATRIX_NAMES if lower.get(name) in matrices]
        of_numbers = [
            name for name in matrices if np.asarray(arrays[name][:1]).dtype.kind not in "US"
        ]
        found = usual[:1] or of_numbers
    if len(found) != 1:
        contents = listing(f"{name} {array.shape}" for name, array in arrays.items()) or "nothing"
        raise InputError(f"name the matrix of features with --sheet. It holds {contents}")
    return found[0]


def _read_matrix(name: str, matrix: Array, options: ReadOptions) -> Table:
    if isinstance(matrix, pd.DataFrame):
        return from_frame(matrix, options)
    matrix = np.asarray(matrix).T if options.transpose else np.asarray(matrix)
    if matrix.ndim not in (1, 2) or matrix.dtype.kind not in "biufUSOV":
        raise InputError(
            f"'{name}' must be rows by columns of real numbers, not {matrix.dtype} {matrix.shape}"
        )
    check_shape(len(matrix), prod(matrix.shape[1:]))
    frame = pd.DataFrame(_native(matrix), copy=False)
    frame.columns = unique_names(matrix.dtype.names or [""] * frame.shape[1])
    frame.index += 1
    # An array has one type, so one of text may hold columns of numbers. They are typed later.
    return Table(frame, has_header=bool(matrix.dtype.names))


def _squeezed(array: Array) -> Array:
    return _native(np.squeeze(array)) if isinstance(array, np.ndarray) else array


def _native(array: np.ndarray) -> np.ndarray:
    """The array in a type that pandas takes."""
    if array.dtype.kind in "bS":
        return array.astype(int if array.dtype.kind == "b" else str)
    if array.dtype.kind in "iuf":
        return array.astype(array.dtype.name)  # in this machine's byte order
    return array.astype(array.dtype.newbyteorder("="), copy=False)
