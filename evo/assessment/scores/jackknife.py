"""How a score varies from one block of test rows to the next."""

from collections.abc import Callable

import numpy as np

from evo.assessment.parts import class_codes, unit_codes
from evo.objective.data import Data, Indices

N_BLOCKS = 10
AMPLE_ROWS = 30  # a block with so many rows of each class can be scored by itself


def deal_blocks(test: Data) -> Indices:
    """Deal the groups or rows out to blocks, class by class, so that each class is spread."""
    units = unit_codes(test)
    first_rows = np.unique(units, return_index=True)[1]
    place = np.argsort(class_codes(test)[first_rows], kind="stable").argsort()
    return place[units] % N_BLOCKS


def block_scores(
    score: Callable[[Indices], float], whole: float, blocks: Indices, classes: Indices
) -> np.ndarray:
    """A score for each block, from a function that scores the rows at given positions.

    Blocks that are too small to score get Tukey's pseudo-values: what the `whole` score gains
    from the block, on the scale of a score. For a mean over rows the two are the same.
    """
    numbers = np.unique(blocks)
    if len(numbers) < 2:
        return np.full(1, np.nan)
    present = np.unique(classes)
    counts = [np.bincount(classes[blocks == b], minlength=present[-1] + 1) for b in numbers]
    if np.min(counts, axis=0)[present].min() >= AMPLE_ROWS:
        return np.array([score(np.flatnonzero(blocks == b)) for b in numbers])
    without = np.array([score(np.flatnonzero(blocks != b)) for b in numbers])
    return whole + (len(numbers) - 1) * (whole - without)
