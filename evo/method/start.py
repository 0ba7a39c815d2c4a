"""Choose a ranking and a subset size by cross-validation, ranking anew inside each fold."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evo.engine.problem import Problem
from evo.engine.runner import Runner
from evo.method.constants import DEFAULT, Method
from evo.method.encoding import encode, varying_columns
from evo.method.rankings import Ranker
from evo.objective.data import Fold, Indices
from evo.space import Candidate, MaskSpace


class Prior(NamedTuple):
    """What is known about a mask's bits before the search."""

    order: NDArray[np.intp]  # the bits, most promising first
    size: int  # how many columns of that order cross-validate well
    n_rows: int  # that the folds train on
    constant: NDArray[np.bool_]  # the bits whose columns never vary
    noise: float  # the standard error of a mean score


@dataclass(kw_only=True)
class FeatureProblem(Problem):
    """A problem with a mask, and with the folds on which its features can be ranked."""

    folds: Sequence[Fold] = field(repr=False)
    runner: Runner = field(repr=False)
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
            alleles = self.space.params.nearest(self.first_settings[0])
            seed = int(self.rng.integers(2**32))
            self._prior = find_prior(self.masks, alleles, self.folds, self.runner, seed, method)
        return self._prior


def find_prior(
    masks: MaskSpace,
    alleles: tuple[float, ...],
    folds: Sequence[Fold],
    runner: Runner,
    seed: int,
    method: Method,
) -> Prior:
    """Give the ranking and the size that a feature search starts from."""
    data = folds[0].data
    encoded = encode(data.X)

    def orders(rows: Indices) -> list[NDArray[np.intp]]:
        rankings = Ranker(data, encoded, rows, seed, method).rankings()
        by_bit = (np.bincount(masks.bit_of, merits) / masks.widths**0.5 for merits in rankings)
        return [np.argsort(-merits, kind="stable") for merits in by_bit]

    rows = np.unique(np.concatenate([fold.train for fold in folds]))
    final, sizes = orders(rows), _sizes(masks, method)
    n_tested = np.cumsum([len(fold.test) for fold in folds])
    n_folds = int(n_tested.searchsorted(method.start_test_rows)) + 1
    trials = []
    for number, fold in enumerate(folds[: min(max(n_folds, 2), method.start_folds)]):
        if runner.too_late():
            break
        for order in final if len(fold.train) == len(rows) else orders(fold.train):
            subsets = (masks.columns(masks.top(order, size)) for size in sizes)
            trials += [(Candidate.of(columns, alleles), number) for columns in subsets]
    merits = [(r.score + r.fitness) / 2 if r else np.nan for r in runner.probe(trials)]
    cells = np.reshape(merits, (-1, len(final), len(sizes)))
    ranking, size, noise = _choose(cells, sizes, len(rows), method)
    constant = np.bincount(masks.bit_of, varying_columns(*encoded)) == 0
    return Prior(final[ranking], size, len(rows), constant, noise)


def _sizes(masks: MaskSpace, method: Method) -> NDArray[np.intp]:
    """Give sizes that about double, within the constraints."""
    low = min(max(masks.min_features, masks.size(masks.kept), 2), masks.max_features)
    high = min(masks.max_features, max(method.start_max_size, low))
    n_steps = max(round(np.log2(high / low)) + 1, 7)
    return np.unique(np.geomspace(low, high, n_steps).round().astype(np.intp))


def _choose(
    merits: NDArray[np.float64], sizes: NDArray[np.intp], n_rows: int, method: Method = DEFAULT
) -> tuple[int, int, float]:
    """Give a ranking, a size and the noise, from merits of shape (n_folds, n_rankings, n_sizes).

    The best cell alone is mostly luck on few rows, so every cell within noise of it has a say.
    """
    if not len(merits) or np.isnan(merits.sum(axis=0)).all():
        return 0, int(sizes[len(sizes) // 2]), 0.0
    means = np.nan_to_num(merits.mean(axis=0), nan=-np.inf)
    leaders = merits[:, means >= np.sort(means[np.isfinite(means)])[-5:][0]]
    noise = float(leaders.std())  # all that a single split can show
    if len(merits) > 1:
        noise = float(np.sqrt(leaders.var(axis=0, ddof=1).mean() / len(merits)))
    # Many rows show reliably where the curve levels off, so the size can lean toward that point.
    lean = min((n_rows / method.lean_rows) ** 2, method.most_lean)
    say = np.exp((means - means.max()) / (method.temperature * noise + 1e-12)) * sizes**-lean
    ranking = int(say.sum(axis=1).argmax())
    weights = say[ranking] * _best_hill(means[ranking], say[ranking], method.valley * noise)
    return ranking, round(np.exp(np.average(np.log(sizes), weights=weights))), noise


def _best_hill(
    curve: NDArray[np.float64], say: NDArray[np.float64], depth: float
) -> NDArray[np.bool_]:
    """Mark the stretch with most say, between valleys deeper than ``depth``.

    A linear model is at its worst with as many features as rows, so the mean of a good small
    size and a good large one can be the worst of all.
    """
    rims = np.minimum(np.maximum.accumulate(curve), np.maximum.accumulate(curve[::-1])[::-1])
    hills = np.cumsum(curve < rims - depth)
    return hills == np.bincount(hills, say).argmax()
