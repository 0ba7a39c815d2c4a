"""Choose a ranking and a subset size by cross-validation, ranking anew inside each fold."""

import time
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from evo.engine.ledger import Ledger
from evo.engine.problem import Prior, Problem
from evo.objective.data import Fold, Indices
from evo.search.ranking import Ranker, encode, varying_columns
from evo.space import Candidate, MaskSpace

MIN_TEST_ROWS = 1000  # once the folds tried hold this many test rows, the rest add little
MAX_FOLDS = 20
VALLEY = 1.25  # standard errors by which a dip in the scores parts two ranges of sizes
MAX_SIZE = 1024  # of a first subset; the search may grow it


def find_prior(problem: Problem, folds: Sequence[Fold], ledger: Ledger) -> Prior:
    """Give the ranking and the size that a feature search starts from."""
    space, data, masks = problem.space, folds[0].data, problem.space.masks
    assert masks is not None
    encoded, seed = encode(data.X), int(problem.rng.integers(2**32))
    alleles = space.params.nearest(problem.first_settings[0])

    def orders(rows: Indices) -> list[NDArray[np.intp]]:
        rankings = Ranker(data, encoded, rows, seed).rankings()
        by_bit = (np.bincount(masks.bit_of, merits) / masks.widths**0.5 for merits in rankings)
        return [np.argsort(-merits, kind="stable") for merits in by_bit]

    rows = np.unique(np.concatenate([fold.train for fold in folds]))
    final, sizes = orders(rows), _sizes(masks)
    n_folds = int(np.cumsum([len(fold.test) for fold in folds]).searchsorted(MIN_TEST_ROWS)) + 1
    trials = []
    for number, fold in enumerate(folds[: min(max(n_folds, 2), MAX_FOLDS)]):
        if time.time() > ledger.deadline and not ledger.journal.n_generations:
            break
        for order in final if len(fold.train) == len(rows) else orders(fold.train):
            subsets = (masks.columns(masks.top(order, size)) for size in sizes)
            trials += [(Candidate.of(columns, alleles), number) for columns in subsets]
    merits = [(r.score + r.fitness) / 2 if r else np.nan for r in ledger.probe(trials)]
    ranking, size, noise = _choose(
        np.reshape(merits, (-1, len(final), len(sizes))), sizes, len(rows)
    )
    constant = np.bincount(masks.bit_of, varying_columns(*encoded)) == 0
    return Prior(final[ranking], size, len(rows), constant, noise)


def _sizes(masks: MaskSpace) -> NDArray[np.intp]:
    """Give sizes that about double, within the constraints."""
    low = min(max(masks.min_features, masks.size(masks.kept), 2), masks.max_features)
    high = min(masks.max_features, max(MAX_SIZE, low))
    n_steps = max(round(np.log2(high / low)) + 1, 7)
    return np.unique(np.geomspace(low, high, n_steps).round().astype(np.intp))


def _choose(
    merits: NDArray[np.float64], sizes: NDArray[np.intp], n_rows: int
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
    lean = min((n_rows / 500) ** 2, 2.0)
    say = np.exp((means - means.max()) / (0.7 * noise + 1e-12)) * sizes**-lean
    ranking = int(say.sum(axis=1).argmax())
    weights = say[ranking] * _best_hill(means[ranking], say[ranking], VALLEY * noise)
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
