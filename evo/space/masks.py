"""Feature masks, and the constraints on them."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from evo.errors import InputError

type Bits = NDArray[np.bool_]


class MaskSpace:
    """The masks with ``min_features`` to ``max_features`` columns that include ``keep``.

    Parameters
    ----------
    bit_of : array of shape (n_features,)
        The bit that switches each column. Columns that share a bit form a group.
    keep : sequence of int
        Columns that are always on, and so are their groups.
    """

    def __init__(
        self,
        bit_of: NDArray[np.intp],
        min_features: int = 1,
        max_features: int | None = None,
        keep: Sequence[int] = (),
    ) -> None:
        self.bit_of = bit_of
        self.widths = np.bincount(bit_of)
        self.n_bits, self.n_features = len(self.widths), len(bit_of)
        self.min_features = min_features
        self.max_features = min(max_features or self.n_features, self.n_features)
        self.kept = np.zeros(self.n_bits, bool)
        self.kept[bit_of[list(keep)]] = True
        self._keeps_any = bool(self.kept.any())
        self._grouped = not np.array_equal(bit_of, np.arange(self.n_features))
        self.first_valid = self._find_valid()

    def size(self, bits: Bits) -> int:
        """Count the columns that are on."""
        return int(self.widths[bits].sum() if self._grouped else np.count_nonzero(bits))

    def columns(self, bits: Bits) -> NDArray[np.intp]:
        """List the columns that are on."""
        return (bits[self.bit_of] if self._grouped else bits).nonzero()[0]

    def sample(self, rng: Generator) -> Bits:
        """Draw each bit by a fair coin; the result may need repair."""
        return rng.random(self.n_bits) < 0.5

    def repair(self, bits: Bits, rng: Generator) -> None:
        """Switch random bits, in place, until the constraints hold."""
        if self._keeps_any:
            bits |= self.kept
        size = self.size(bits)
        if size > self.max_features:
            optional = rng.permutation(np.flatnonzero(bits & ~self.kept))
            enough = np.searchsorted(self.widths[optional].cumsum(), size - self.max_features)
            bits[optional[: enough + 1]] = False
            size = self.size(bits)
        if size < self.min_features:
            self._fill(bits, rng.permutation(self.n_bits), self.min_features)

    def top(self, order: NDArray[np.intp], size: int) -> Bits:
        """Give the valid mask of about ``size`` columns that takes bits in the given order."""
        bits = self.kept.copy()
        self._fill(bits, order, min(max(size, self.min_features), self.max_features))
        return bits

    def _fill(self, bits: Bits, order: NDArray[np.intp], size: int) -> None:
        order, have = order[~bits[order]], self.size(bits)
        if self._grouped:
            for bit in order:
                if have < size and have + self.widths[bit] <= self.max_features:
                    bits[bit] = True
                    have += self.widths[bit]
            if have < self.min_features:  # no group fits the gap that is left
                bits[:] = self.first_valid
        else:
            bits[order[: max(size - have, 0)]] = True

    def members(self) -> Iterator[Bits]:
        """Walk through the valid masks, lazily."""
        room = self.max_features - self.size(self.kept)
        need = self.min_features - self.size(self.kept)
        free = np.flatnonzero(~self.kept & (self.widths <= room))
        widths = np.sort(self.widths[free])
        for count in range(len(free) + 1):
            if widths[:count].sum() > room:
                return
            if widths[len(free) - count :].sum() < need:
                continue
            for chosen in map(list, combinations(free, count)):
                if need <= self.widths[chosen].sum() <= room:
                    bits = self.kept.copy()
                    bits[chosen] = True
                    yield bits

    def _find_valid(self) -> Bits:
        """Find one valid mask (a subset sum), or say why there is none."""
        low, high, n_kept = self.min_features, self.max_features, self.size(self.kept)
        if low > self.n_features:
            raise InputError(f"min_features={low}, but X has only {self.n_features} feature(s).")
        if low > high:
            raise InputError(f"min_features={low} is above max_features={high}.")
        if n_kept > high:
            raise InputError(f"keep holds {n_kept} features, more than max_features={high}.")
        last_bit = np.full(high + 1, -1)  # the bit whose addition first reached each size
        reached = np.arange(high + 1) == n_kept
        for bit in np.flatnonzero(~self.kept):
            if reached[low:].any():
                break
            sizes = np.flatnonzero(reached) + self.widths[bit]
            sizes = sizes[sizes <= high]
            last_bit[sizes[~reached[sizes]]] = bit
            reached[sizes] = True
        if not reached[low:].any():
            raise InputError(
                f"No choice of whole feature_groups has min_features={low} to "
                f"max_features={high} columns."
            )
        bits, size = self.kept.copy(), low + int(reached[low:].argmax())
        while size > n_kept:
            bits[last_bit[size]] = True
            size -= self.widths[last_bit[size]]
        return bits
