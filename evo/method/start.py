"""Choose a ranking, a size and settings by cross-validation, ranking anew inside each fold."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evo.engine.problem import Problem
from evo.engine.runner import Runner
from evo.fold_result import FoldResult
from evo.method.constants import DEFAULT, Method
from evo.method.encoding import encode, varying_columns
from evo.method.grid import Choice, Floats, Grid, Integers, cell_means
from evo.method.rankings import Ranker
from evo.objective.data import Fold, Indices
from evo.space import Candidate, Categorical, MaskSpace, ParamSpace

Alleles = tuple[float, ...]


class Subset(NamedTuple):
    """The top of a ranking, with the settings that suit it."""

    order: Integers  # the bits, most promising first
    size: int  # in columns
    alleles: Alleles  # empty unless the start chose among settings


@dataclass(frozen=True)
class Prior:
    """What is known about a mask's bits before the search."""

    order: Integers  # the bits, most promising first
    size: int  # how many columns of that order cross-validate well
    alleles: Alleles  # with these settings
    smaller: Sequence[Subset]  # the same for each of a range of smaller sizes
    n_rows: int  # that the folds train on
    constant: NDArray[np.bool_]  # the bits whose columns never vary
    noise: float  # the standard error of a mean score
    other_kinds: Sequence[Alleles]  # the best settings of each kind of model
    long_order: Integers  # on a long table, the bits by their better rank on the contenders' rows


@dataclass(kw_only=True)
class FeatureProblem(Problem):
    """A problem with a mask, and with the folds on which its features can be ranked."""

    folds: Sequence[Fold] = field(repr=False)
    runner: Runner = field(repr=False)
    long_fold: Fold | None = field(default=None, repr=False)  # numbered after the folds
    _prior: Prior | None = field(default=None, init=False, repr=False)

    @property
    def masks(self) -> MaskSpace:
        assert self.space.masks is not None
        return self.space.masks

    @property
    def prior(self) -> Prior:
        """The feature ranking. It costs fits, so it is made only when asked for."""
        return self.find_prior(DEFAULT)

    def find_prior(self, method: Method) -> Prior:
        """Give the prior, making it by these constants if there is none yet."""
        if self._prior is None:
            # A model with a cost is too slow to try in several settings at every size.
            tried = self.first_settings[:1] if self.cost else self.first_settings
            params, seed = self.space.params, int(self.rng.integers(2**32))
            # Settings outside a narrowed space have no genes, and leave the model as it is given.
            settings = list(dict.fromkeys(filter(None, map(params.nearest, tried)))) or [()]
            start = Start(self.masks, self.folds, self.runner, seed, method)
            self._prior = start.prior(settings, _kinds(params, settings), self.long_fold)
        return self._prior


class Start:
    """Tries the top of each ranking at many sizes, with each of some settings."""

    def __init__(
        self, masks: MaskSpace, folds: Sequence[Fold], runner: Runner, seed: int, method: Method
    ) -> None:
        self.masks, self.folds, self.runner = masks, folds, runner
        self.seed, self.method = seed, method
        self.encoded = encode(folds[0].data.X)
        self.rows = np.unique(np.concatenate([fold.train for fold in folds]))
        self.orders = self._rank(self.rows, method)
        low = min(max(masks.min_features, masks.size(masks.kept), 2), masks.max_features)
        high = min(masks.max_features, max(method.start_max_size, low))
        n_sizes = max(round(np.log2(high / low)) + 1, 7)
        self.sizes = np.unique(np.geomspace(low, high, n_sizes).round().astype(np.intp))

    def prior(self, settings: Sequence[Alleles], kinds: Floats, long_fold: Fold | None) -> Prior:
        """Give what a search starts from. ``kinds`` is as for `Grid`."""
        # Near a perfect score the folds agree, but a few rows' worth still means nothing.
        one_row = 0 if self.folds[0].data.classes is None else 1 / len(self.rows)
        least_noise = min(self.method.noise_rows * one_row, self.method.most_noise_floor)
        grid = Grid(self._merits(settings), self.sizes, kinds, self.method, least_noise)

        def subset(choice: Choice) -> Subset:
            alleles = settings[choice.settings] if len(settings) > 1 else ()
            return Subset(self.orders[choice.ranking], choice.size, alleles)

        best, limit = subset(grid.choose(len(self.rows))), self.masks.max_features
        if self.method.near_limit * limit <= best.size and limit < self.masks.n_features:
            best = best._replace(size=limit)  # a mean of sizes under a limit never reaches it
        smaller = [
            subset(grid.at_size(size)) for size in self.method.front_sizes if size < best.size
        ]
        constant = np.bincount(self.masks.bit_of, varying_columns(*self.encoded)) == 0
        other_kinds = [settings[at] for at in grid.best_of_each_kind()] if best.alleles else []
        long_order = best.order if long_fold is None else self._long_order(long_fold.train)
        return Prior(*best, smaller, len(self.rows), constant, grid.noise, other_kinds, long_order)

    def _long_order(self, rows: Indices) -> Integers:
        orders = self._rank(rows, replace(self.method, ranking_rows=len(rows)))
        return np.min([order.argsort() for order in orders], axis=0).argsort(kind="stable")

    def _rank(self, rows: Indices, method: Method) -> list[Integers]:
        masks = self.masks
        rankings = Ranker(self.folds[0].data, self.encoded, rows, self.seed, method).rankings()
        by_bit = (np.bincount(masks.bit_of, merits) / masks.widths**0.5 for merits in rankings)
        return [np.argsort(-merits, kind="stable") for merits in by_bit]

    def _merits(self, settings: Sequence[Alleles]) -> Floats:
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
            orders = (
                self.orders if len(fold.train) == len(self.rows) else self._rank(fold.train, method)
            )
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


def _kinds(params: ParamSpace, settings: Sequence[Alleles]) -> Floats:
    if len(settings) == 1:
        return np.zeros((1, 1))
    return np.array(settings)[:, [isinstance(gene, Categorical) for gene in params.genes]]
