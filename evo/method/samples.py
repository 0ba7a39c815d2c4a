"""Samples of a long table's rows, on which candidates are compared."""

import numpy as np
from numpy.random import Generator

from evo.method.constants import DEFAULT, Method
from evo.objective.data import Data, Indices

Split = tuple[Indices, Indices]


def is_long(splits: list[Split], method: Method = DEFAULT) -> bool:
    """Tell whether some split trains on so many rows that a sample must do."""
    return any(method.sample_share * len(train) > method.sample_rows for train, _ in splits)


def sample_splits(
    splits: list[Split], data: Data, seed: int, method: Method = DEFAULT
) -> tuple[list[Split], Split]:
    """Give the splits for the generations, and a longer one for close contenders."""
    longest = max(splits, key=lambda split: len(split[0]))
    rng = np.random.default_rng(seed)

    def sample(split: Split, n_train: int, n_test: int) -> Split:
        train, test = split
        return _sample(train, n_train, data, rng, method), _sample(test, n_test, data, rng, method)

    short = [sample(split, method.sample_rows, method.sample_rows // 2) for split in splits]
    return short, sample(longest, method.contender_rows, method.contender_rows)


def _sample(rows: Indices, size: int, data: Data, rng: Generator, method: Method) -> Indices:
    """Draw about ``size`` rows, in order. Classes keep their shares, but a rare one gets more."""
    if data.weights is not None and data.weights[rows].any():
        rows = rows[data.weights[rows] > 0]
    if len(rows) <= size:
        return rows
    if data.classes is None or data.targets is None:
        return np.sort(rng.choice(rows, size, replace=False))
    rows = rng.permutation(rows)
    rows = rows[data.targets[rows].argsort(kind="stable")]
    counts = np.bincount(data.targets[rows])
    fewest = max(min(method.fewest_of_a_class, size // len(counts)), 1)
    quotas = np.maximum(np.rint(counts * size / len(rows)), fewest)
    place_in_class = np.arange(len(rows)) - (counts.cumsum() - counts).repeat(counts)
    return np.sort(rows[place_in_class < quotas.repeat(counts)])
