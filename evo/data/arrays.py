"""NumPy and MATLAB files: one matrix of features, and vectors with a value for each row."""

import io
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from evo.data.spelling import tidy
from evo.data.table import ReadOptions, Table, check_shape, listing, unique_names
from evo.errors import InputError

MATRIX_NAMES = ("x", "data", "features", "fea")
LABEL_NAMES = ("y", "target", "targets", "label", "labels", "class", "gnd")
COLUMN_NAMES = ("feature_names", "features", "columns")


def read_numpy(data: bytes, options: ReadOptions) -> Table:
    try:
        stored = np.load(io.BytesIO(data), allow_pickle=False)
        arrays = {"X": stored} if isinstance(stored, np.ndarray) else dict(stored)
    except ValueError as error:
        if "pickle" not in str(error) or not data.startswith((b"PK", b"\x93NUMPY")):
            raise ValueError("it is cut off or not a NumPy file") from error
        raise InputError(
            "it holds pickled Python objects, and loading a pickle can run any code. "
            "Save the arrays again as array.astype(float) or array.astype(str)"
        ) from error
    return _table(arrays, options)


def read_matlab(data: bytes, options: ReadOptions) -> Table:
    from scipy.io import loadmat, whosmat
    from scipy.sparse import issparse

    if data.startswith(b"MATLAB 7.3"):
        raise InputError("MATLAB's -v7.3 format is not supported. Save it again with -v7")
    variables = whosmat(io.BytesIO(data))
    for _, shape, _ in variables:
        check_shape(max(shape, default=0), prod(sorted(shape)[:-1]))
    stored = loadmat(io.BytesIO(data), simplify_cells=True, spmatrix=False)
    arrays = {}
    for name, _, _ in variables:
        fields = stored[name] if isinstance(stored[name], dict) else {name: stored[name]}
        for field, value in fields.items():
            arrays[field] = value.toarray() if issparse(value) else np.asarray(value)
    return _table(arrays, options)


def _table(arrays: dict[str, Any], options: ReadOptions) -> Table:
    contents = listing(f"{name} {array.shape}" for name, array in arrays.items()) or "nothing"
    lower = {name.lower(): name for name in arrays}
    matrices = [name for name, array in arrays.items() if np.squeeze(array).ndim > 1]
    named = [lower[n] for n in MATRIX_NAMES if n in lower and (lower[n] in matrices or n == "x")]
    if not named and len(matrices) != 1 and len(arrays) != 1:
        raise InputError(f"name the matrix of features X and the target y. It holds {contents}")
    key = (named or matrices or list(arrays))[0]
    matrix = arrays[key].T if options.transpose else arrays[key]
    if matrix.ndim not in (1, 2) or matrix.dtype.kind not in "biufUSOV":
        raise InputError(f"'{key}' must be rows by columns of real numbers. It holds {contents}")
    check_shape(len(matrix), prod(matrix.shape[1:]))

    frame = pd.DataFrame(_native(matrix))
    vectors = {name: _native(np.squeeze(a)) for name, a in arrays.items() if name != key}
    names = list(matrix.dtype.names or [""] * frame.shape[1])
    for name in [lower[n] for n in COLUMN_NAMES if lower.get(n) in vectors]:
        if vectors[name].shape == (len(names),):
            names = list(map(tidy, vectors.pop(name)))
    target = next((lower[n] for n in LABEL_NAMES if lower.get(n) in vectors), None)
    if target and vectors[target].shape != (len(frame),):
        fits_columns = vectors[target].shape == (len(names),)
        raise InputError(
            f"'{key}' has {len(frame):,} rows but '{target}' has the shape {vectors[target].shape}"
            + (". Pass --transpose if the features are in rows" if fits_columns else "")
        )
    vectors = {name: vector for name, vector in vectors.items() if vector.shape == (len(frame),)}
    if target is None and len(vectors) == 1:
        target = next(iter(vectors))

    frame = pd.concat([frame, pd.DataFrame(vectors)], axis=1)
    frame.columns = unique_names([*names, *vectors])
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    placed = dict(zip(vectors, frame.columns[len(names) :], strict=True))
    ignored = dict.fromkeys(placed.values(), f"not part of the matrix '{key}'")
    return Table(frame, target=placed.get(target or ""), ignored=ignored, has_header=any(names))


def _native(array: np.ndarray) -> np.ndarray:
    """The array in a type that pandas takes."""
    if array.dtype.kind in "bS":
        return array.astype(int if array.dtype.kind == "b" else str)
    return array.astype(array.dtype.newbyteorder("="), copy=False)
