"""MATLAB files. The fields of a struct count as variables."""

import io
import struct
import warnings
import zlib
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from evo.data.limits import check_array, check_bytes
from evo.data.reading.formats.arrays import from_arrays
from evo.data.table import ReadOptions, Table

HEADER_SIZE = 128
COMPRESSED = 15  # the type of a data element


def read_matlab(data: bytes, options: ReadOptions) -> Table:
    from scipy.sparse import issparse

    stored = _read_hdf5(data) if data.startswith(b"MATLAB 7.3") else _read_classic(data)
    arrays = {}
    for name, variable in stored.items():
        if name.startswith(("__", "#")):  # the file's own bookkeeping
            continue
        for field, value in (variable if isinstance(variable, dict) else {name: variable}).items():
            if issparse(value):
                check_array(value.shape)
                value = value.toarray()
            arrays[field] = np.asarray(value, object if isinstance(value, list) else None)
    return from_arrays(arrays, options)


def _read_classic(data: bytes) -> Mapping[str, Any]:
    from scipy.io import loadmat, whosmat

    for _, shape, _ in whosmat(io.BytesIO(data)):
        check_array(shape)
    check_bytes(_unpacked_size(data))
    return loadmat(io.BytesIO(data), simplify_cells=True, spmatrix=False)


def _unpacked_size(data: bytes) -> int:
    """A struct's shape says nothing of what it holds, but each variable starts with its size."""
    byte_order = {b"IM": "<", b"MI": ">"}.get(data[HEADER_SIZE - 2 : HEADER_SIZE])
    total, position = 0, HEADER_SIZE
    while byte_order and position + 8 <= len(data):
        kind, size = struct.unpack_from(f"{byte_order}II", data, position)
        position += 8
        if kind == COMPRESSED:
            tag = zlib.decompressobj().decompress(data[position : position + 1024], 8)
            total += struct.unpack(f"{byte_order}II", tag)[1]
        position += size
    return total


def _read_hdf5(data: bytes) -> Mapping[str, Any]:
    import h5py
    from pymatreader import read_mat

    sizes = []

    def measure(_: str, item: object) -> None:
        if isinstance(item, h5py.Dataset):
            check_array(item.shape)
            sizes.append(item.nbytes)

    with h5py.File(io.BytesIO(data)) as file:
        file.visititems(measure)
    check_bytes(sum(sizes))
    # The library takes only a path, and warns of objects that a table does not need.
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        path = Path(folder, "data.mat")
        path.write_bytes(data)
        return read_mat(path)
