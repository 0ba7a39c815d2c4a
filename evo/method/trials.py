"""The start's trials: the top of each ranking at many sizes, ranking anew inside each fold."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from evo.engine.runner import Runner
from evo.fold_result import FoldResult
from evo.method.constants import Method
from evo.method.encoding import encode, varying_columns
from evo.method.grid import Floats, Integers, cell_means
from evo.method.prior import Alleles
from evo.method.rankings import Ranker
from evo.objective.data import Fold, Indices
from evo.space import Candidate, MaskSpace
from evo.space.masks import Bits


class Trials:
    """Ranks a mask's bits, and cross-validates the rankings.

    Attributes
    ----------
    rows : array
        All that the folds train on.
    orders : list of arrays
        The bits by each ranking on those rows, the most promising first.
    sizes : array
        The numbers of columns to try, which about double.
    """

    def __init__(
        self, masks: MaskSpace, folds: Sequence[Fold], runner: Runner, seed: int, method: Method
    ) -> None:
        self.masks, self.folds, self.runner = masks, folds, runner
        self.seed, self.method, self.data = seed, method, folds[0].data
        self._encoded = encode(self.data.X)
        self.rows = np.unique(np.concatenate([fold.train for fold in folds]))
        self.orders = self.rank(self.rows)
        low = min(max(masks.min_features, masks.size(masks.kept), 2), masks.max_features)
        high = min(masks.max_features, max(method.start_max_size, low))
        n_sizes = max(round(np.log2(high / low)) + 1, 7)
        self.sizes = np.unique(np.geomspace(low, high, n_sizes).round().astype(np.intp))

    def rank(self, rows: Indices, sampled: bool = True) -> list[Integers]:
        """Order the bits by each ranking, on these rows or on a sample of them."""
        method = self.method if sampled else replace(self.method, ranking_rows=len(rows))
        rankings = Ranker(self.data, self._encoded, rows, self.seed, method).rankings()
        by_bit = (self._by_bit(merits) / self.masks.widths**0.5 for merits in rankings)
        return [np.argsort(-merits, kind="stable") for merits in by_bit]

    def related(self) -> Bits:
        """Mark the bits with a column whose correlation with the target is no chance."""
        ranker = Ranker(self.data, self._encoded, self.rows, self.seed, self.method)
        return self._by_bit(ranker.related()) > 0

    def constant(self) -> Bits:
        """Mark the bits whose columns never vary."""
        return self._by_bit(varying_columns(*self._encoded)) == 0

    def _by_bit(self, by_column: NDArray) -> NDArray:
        return np.bincount(self.masks.bit_of, by_column)

    def merits(self, settings: Sequence[Alleles]) -> Floats:
        """Fill the table of `Grid` fold by fold, dropping the poorest cells after each."""
        masks, method = self.masks, self.method
        n_tested = np.cumsum([len(fold.test) for fold in self.folds])
        n_folds = int(n_tested.searchsorted(method.start_test_rows)) + 1
        folds = self.folds[: min(max(n_folds, 2), method.start_folds)]
        merits = np.full((len(folds), len(self.orders), len(self.sizes), len(settings)), np.nan)
        alive = np.ones(merits.shape[1:], bool)
        for number, fold in enumerate(folds):
            if self.runner.too_late():
                return merits[:number]
            orders = self.orders if len(fold.train) == len(self.rows) else self.rank(fold.train)
            subsets = [[masks.columns(masks.top(o, size)) for size in self.sizes] for o in orders]
            trials = [
                (Candidate.of(subsets[ranking][size], settings[setting]), number)
                for ranking, size, setting in np.argwhere(alive).tolist()
            ]
            merits[number][alive] = [
                _merit(each, len(settings) > 1) for each in self.runner.probe(trials)
            ]
            if n_tested[number] >= method.start_racing_rows:
                means = np.where(alive, cell_means(merits[: number + 1]), -np.inf)
                alive = _survivors(means, method)
        return merits


def _merit(result: FoldResult | None, is_tuned: bool) -> float:
    if result is None:  # time ran out
        return np.nan
    if result.error:
        return -np.inf
    # Unless settings are searched, the fitness rewards the wide margins of small subsets.
    return result.fitness if is_tuned else (result.score + result.fitness) / 2


def _survivors(means: Floats, method: Method) -> NDArray[np.bool_]:
    """Keep a share of the cells, and the best few of every size, which the front needs."""
    standing = np.sort(means[np.isfinite(means)])[::-1]
    n_kept = max(round(method.start_survival * len(standing)), method.start_fewest_cells)
    by_size = -np.sort(-means.swapaxes(0, 1).reshape(means.shape[1], -1), axis=1)
    bars = np.minimum(by_size[:, :2].min(axis=1), standing[:n_kept].min(initial=np.inf))
    return np.isfinite(means) & (means >= bars[:, None])
