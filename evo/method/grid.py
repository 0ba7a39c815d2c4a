"""Read a ranking, a size and settings from the start's table of cross-validated merits.

On few rows the best cell alone is mostly luck, so every cell within noise of it has a say.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evo.method.constants import Method

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]


class Choice(NamedTuple):
    """Positions among the rankings and the settings, and a number of features."""

    ranking: int
    settings: int
    size: int


class Grid:
    """Merits of shape (n_folds, n_rankings, n_sizes, n_settings).

    A cell has NaN on the folds that it was not tried on, and -inf where it failed. ``kinds`` has
    a row for each of the settings: its categorical genes, whose first choice is the plainest.
    """

    def __init__(
        self, merits: Floats, sizes: Integers, kinds: Floats, method: Method, least_noise: float = 0
    ) -> None:
        self.sizes, self.method = sizes, method
        self.means = cell_means(merits)
        noise, paired_noise = _noises(merits)
        self.noise, self.paired_noise = max(noise, least_noise), max(paired_noise, least_noise / 3)
        self._kind_of = np.unique(kinds, axis=0, return_inverse=True)[1].ravel()
        # Each free choice is one more way to overfit, so it has to show a lead.
        departures = (kinds != 0).sum(axis=1)
        self._merits = self.means - method.choice_price * self.noise * departures
        self._merits[~np.isfinite(self._merits)] = -np.inf

    def choose(self, n_rows: int, wants_room: bool = True) -> Choice:
        """Give the ranking and the kind of model with most say, and a size and settings for it."""
        method, sizes = self.method, self.sizes
        if not np.isfinite(self.means).any():
            return Choice(0, 0, int(sizes[len(sizes) // 2]))
        # Many rows show reliably where the curve levels off, so the size can lean toward that
        # point. Where even the largest subset is small, there is little to gain by that.
        lean = min((n_rows / method.lean_rows) ** 2, method.most_lean)
        if wants_room:
            lean -= min(method.small_subset / sizes[-1], method.most_room_lean)
        # Tuned settings hide what useless features cost, and fixed ones flatter small subsets.
        lean += method.tuned_lean if len(self._kind_of) > 1 else method.fixed_lean
        ranking, say = self._best_kind(self._say(self._merits) * sizes[:, None] ** -lean)
        curve = np.where(say.any(axis=0), self.means[ranking], -np.inf).max(axis=1)
        hill = _best_hill(curve, say.sum(axis=1), method.valley * self.noise)
        log_sizes = np.log(sizes)
        size = round(np.exp(np.average(log_sizes, weights=say.sum(axis=1) * hill)))

        # Features are dropped only where that costs nothing measurable.
        larger = hill & (sizes > size)
        enough = curve[larger].max(initial=-np.inf) - method.tolerance * self.paired_noise
        if np.interp(np.log(size), log_sizes[hill], curve[hill].clip(min=-1e300)) < enough:
            size = int(sizes[larger & (curve >= enough)][0])
        nearest = int(abs(log_sizes - np.log(size)).argmin())
        settings = say[max(nearest - 1, 0) : nearest + 2].sum(axis=0).argmax()
        return Choice(ranking, int(settings), size)

    def enlarged(self, choice: Choice, size: int) -> Choice | None:
        """Give the same ranking and kind of model at a larger size, unless clearly worse."""
        is_alike = self._kind_of == self._kind_of[choice.settings]
        curves = np.where(is_alike, self.means[choice.ranking], -np.inf).clip(min=-1e300)
        places = np.log([choice.size, size])
        own, larger = np.transpose([np.interp(places, np.log(self.sizes), c) for c in curves.T])
        if larger.max() < own.max() - self.method.clear_loss * self.paired_noise:
            return None
        return Choice(choice.ranking, int(larger.argmax()), size)

    def at_size(self, size: int) -> Choice:
        """Give the ranking and the settings that do best at about this size."""
        nearness = np.exp(-(np.log2(self.sizes / size) ** 2))
        # Each size is judged on its own, or a better size nearby would decide.
        say = np.stack([self._say(cells) for cells in self._merits.swapaxes(0, 1)], axis=1)
        ranking, say = self._best_kind(say * nearness[:, None])
        return Choice(ranking, int(say.sum(axis=0).argmax()), size)

    def best_of_each_kind(self) -> list[int]:
        """Give the settings that reach the highest merit, for each kind of model."""
        peaks = self.means.max(axis=(0, 1))
        kinds = np.unique(self._kind_of)
        return [int(np.where(self._kind_of == kind, peaks, -np.inf).argmax()) for kind in kinds]

    def _say(self, merits: Floats) -> Floats:
        if not np.isfinite(merits).any():
            return np.zeros_like(merits)
        return np.exp((merits - merits.max()) / (self.method.temperature * self.noise + 1e-12))

    def _best_kind(self, say: Floats) -> tuple[int, Floats]:
        """Give a ranking, and its say by size and settings, left only to the best kind of model."""
        members = self._kind_of[:, None] == np.unique(self._kind_of)
        totals = say.sum(axis=1) @ (members / members.sum(axis=0))
        ranking, kind = np.unravel_index(totals.argmax(), totals.shape)
        return int(ranking), say[ranking] * members[:, kind]


def cell_means(merits: Floats) -> Floats:
    """Give each cell's mean, allowing for how hard the folds are that it was tried on."""
    finished = np.isfinite(merits).all(axis=0)
    if not (len(merits) and finished.any()):
        return np.full(merits.shape[1:], -np.inf)
    by_fold = merits[:, finished].mean(axis=1)
    levelled = merits - (by_fold - by_fold.mean())[:, None, None, None]
    n_tried = (~np.isnan(merits)).sum(axis=0)
    return np.where(n_tried, np.nansum(levelled, axis=0) / n_tried.clip(min=1), -np.inf)


def _noises(merits: Floats) -> tuple[float, float]:
    """Give the standard error of a leading cell's mean, and that of its lead over the others."""
    cells = merits[:, np.isfinite(merits).all(axis=0)]
    if not cells.size:
        return 0.0, 0.0
    leaders = cells[:, np.argsort(-cells.mean(axis=0))[: max(5, merits[0].size // 10)]]
    if len(merits) == 1:  # all that a single split can show
        return float(leaders.std()), float(leaders.std())
    leads = leaders - leaders.mean(axis=1, keepdims=True)
    own, paired = (each.var(axis=0, ddof=1).mean() / len(merits) for each in (leaders, leads))
    return float(own**0.5), float(paired**0.5)


def _best_hill(curve: Floats, say: Floats, depth: float) -> NDArray[np.bool_]:
    """Mark the stretch with most say, between valleys deeper than ``depth``.

    A linear model is at its worst with as many features as rows, so the mean of a good small
    size and a good large one can be the worst of all.
    """
    rims = np.minimum(np.maximum.accumulate(curve), np.maximum.accumulate(curve[::-1])[::-1])
    hills = np.cumsum(curve < rims - depth)
    return hills == np.bincount(hills, say).argmax()
