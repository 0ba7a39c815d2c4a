"""The size limits. Each reader checks them on what a file claims, before it takes the memory."""

from collections.abc import Sequence
from math import prod

from evo.errors import InputError

MAX_BYTES = 2_000_000_000
MAX_ROWS = 10_000_000
MAX_COLUMNS = 1_000_000
MAX_CELLS = 250_000_000
MAX_EMPTY_CELLS = 10_000_000  # in a sheet that is mostly empty, where each still takes memory
MAX_PIXELS = 64_000_000


def check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"the data has {count:,} {what}, over the limit of {limit:,}")


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"the data is over the limit of {MAX_BYTES:,} bytes, unpacked")


def check_shape(n_rows: int, n_columns: int) -> None:
    check_count(n_rows, MAX_ROWS, "rows")
    check_count(n_columns, MAX_COLUMNS, "columns")
    check_count(n_rows * n_columns, MAX_CELLS, "cells")


def check_array(shape: Sequence[int]) -> None:
    """Check an array of which it is not yet known which way up it stands."""
    *others, longest = sorted(map(int, shape)) or [1]
    check_shape(longest, prod(others))


def check_pixels(n_pixels: int) -> None:
    check_count(n_pixels, MAX_PIXELS, "pixels")
