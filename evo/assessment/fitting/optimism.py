"""How much better a subset looks on folds that took part in choosing it.

Running the search again inside each fold would cost five times as much. The feature ranking
that is most like the subset stands in for it: once made on all the rows, and once in each fold.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import softmax

from evo.assessment.association import Mask, explained_shares, make_ranker, top_features
from evo.assessment.parts import part
from evo.assessment.splits import Split
from evo.method.constants import DEFAULT
from evo.objective.data import Data, Indices
from evo.space import MaskSpace

QUICK = replace(DEFAULT, most_trees=DEFAULT.fewest_trees)
LEAST_PROBABILITY = 1e-3  # so that a few certain rows do not decide a mean of logarithms


class Rankings:
    """The features' rankings on all the rows of some folds, and on each one's training rows."""

    def __init__(self, data: Data, folds: Sequence[Split], seed: int) -> None:
        self._data, self._folds, self._seed = data, folds, seed
        self._overall = self._rank(np.unique(np.concatenate([np.r_[a, b] for a, b in folds])))
        self._by_fold: dict[int, list[np.ndarray]] = {}

    def most_like(self, support: Mask, masks: MaskSpace) -> int:
        """The ranking whose top has most in common with a subset."""
        tops = [top_features(masks, merits, int(support.sum())) for merits in self._overall]
        return int(np.argmax([(top & support).sum() for top in tops]))

    def merits(self, ranking: int, fold: int | None = None) -> np.ndarray:
        if fold is None:
            return self._overall[ranking]
        if fold not in self._by_fold:
            self._by_fold[fold] = self._rank(self._folds[fold][0])
        return self._by_fold[fold][ranking]

    def _rank(self, rows: Indices) -> list[np.ndarray]:
        ranker = make_ranker(part(self._data, rows), self._seed, QUICK)
        return [*ranker.rankings(), explained_shares(ranker)]


def without_optimism(
    own: np.ndarray, seen: np.ndarray, unseen: np.ndarray, codes: Indices, as_shares: bool
) -> np.ndarray:
    """Take from each class's `own` evidence what the stand-in gained by having `seen` the rows.

    All three are like `Responses.evidence`; `as_shares` if they are probabilities.
    """
    if as_shares:
        seen, unseen = (np.log(each.clip(LEAST_PROBABILITY)) for each in (seen, unseen))
    gains = np.empty(own.shape)
    for code in np.unique(codes):
        gains[codes == code] = (seen - unseen)[codes == code].mean(axis=0)
    if not as_shares:
        return own - gains
    with np.errstate(divide="ignore"):
        return softmax(np.log(own) - gains, axis=1)
