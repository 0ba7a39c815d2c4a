"""What the logbook says about a population's variety, and about the front."""

from collections import Counter
from collections.abc import Sequence

import moocore
import numpy as np

from evo.space import Candidate
from evo.space.genome import PACKED


def diversity(candidates: Sequence[Candidate], n_features: int) -> float:
    """Give the share of columns and setting genes in which two individuals differ, on average."""
    n, genes = len(candidates), list(zip(*(each.alleles for each in candidates), strict=True))
    if n < 2:
        return 0.0
    columns = np.frombuffer(b"".join(each.packed_columns for each in candidates), PACKED)
    holders = np.bincount(columns)
    unlike_pairs = int(holders @ (n - holders))
    for alleles in genes:
        unlike_pairs += (n**2 - sum(count**2 for count in Counter(alleles).values())) // 2
    return unlike_pairs / (n * (n - 1) / 2) / (n_features + len(genes))


class Front:
    """The points that no other beats in every objective, and the volume that they dominate.

    The volume is measured from 0, or from the worst of the first points where that is lower.
    """

    def __init__(self) -> None:
        self.hypervolume = 0.0
        self._points = self._corner = np.empty(0)

    def add(self, points: Sequence[Sequence[float]]) -> None:
        """Take in new points; higher is better."""
        if not points:
            return
        new = np.array(points)
        if not self._corner.size:
            self._corner, self._points = new.min(axis=0).clip(max=0), new
        beaten = np.all(new[:, None] <= self._points, axis=2)
        if self.hypervolume and np.all(np.any(beaten, axis=1)):
            return  # as in most generations
        self._points = moocore.filter_dominated(np.vstack([self._points, new]), maximise=True)
        self.hypervolume = moocore.hypervolume(self._points, ref=self._corner, maximise=True)
