"""Intervals that are never narrower than the tested rows and groups can support.

The spread between splits gives a margin, but splits can agree by luck, as when all score 1.
docs/assessment.md gives the rules and their measured coverage.
"""

from dataclasses import dataclass
from math import exp, hypot, isnan, sqrt

import numpy as np
from scipy import stats

from evo.assessment.parts import class_codes, part, unit_codes
from evo.assessment.scores.measure import OF_ONE_CLASS
from evo.assessment.scores.statistics import CONFIDENCE
from evo.objective.data import Data

type Interval = tuple[float, float]
Z = float(stats.norm.ppf((1 + CONFIDENCE) / 2))
_SHARES = ("accuracy", "balanced_accuracy", "top_k_accuracy", "roc_auc", *OF_ONE_CLASS)
_BY_ROW = ("accuracy", "top_k_accuracy")
_AVERAGED_BY_ROW = ("_micro", "_weighted", "_samples")


@dataclass(frozen=True)
class Footing:
    """How much was tested.

    Attributes
    ----------
    n_rows : float
        The number of independent rows of equal weight that would be as informative.
    unmet : float
        The share of the score that may belong to kinds of row or group that were never met.
    """

    n_rows: float
    unmet: float


def footing(tested: Data, by_class: bool = False) -> Footing:
    """The footing of a mean over these rows or, `by_class`, of a mean over their classes."""
    tested = part(tested, np.unique(tested.X, return_index=True)[1])  # repeats add no rows
    weights = np.ones(len(tested.y)) if tested.weights is None else tested.weights
    units, classes = unit_codes(tested), class_codes(tested) * by_class
    members = [classes == code for code in np.unique(classes[weights > 0])]
    if not members:
        return Footing(1, 1)
    rows = [_effective_count(weights[member]) for member in members]
    groups = [_effective_count(np.bincount(units[member], weights[member])) for member in members]
    n_classes = len(members)
    n_groups = min(n_classes * stats.hmean(groups), len(np.unique(units)))
    unmet = max(unmet_share(n_groups), unmet_share(min(groups)) / n_classes)
    return Footing(n_classes * stats.hmean(rows), unmet)


def footing_of(scoring: str, tested: Data, positive: object) -> Footing:
    """What a scoring rests on: the positive rows, all the rows, or each class alike."""
    if scoring in OF_ONE_CLASS and positive is not None:
        return footing(part(tested, np.flatnonzero(tested.y == positive)))
    by_row = scoring in _BY_ROW or scoring.endswith(_AVERAGED_BY_ROW)
    return footing(tested, by_class=not by_row)


@dataclass(frozen=True)
class Share:
    """A score from `worst` to 1, such as an accuracy, an AUC or an F1."""

    footing: Footing
    worst: float = 0.0
    best: float = 1.0

    def interval(self, score: float, margin: float) -> Interval:
        """Wilson's interval, with the margin in place of the binomial one where it is wider."""
        if isnan(margin):  # one block shows no spread
            return self.worst, self.best
        width, unmet = self.best - self.worst, self.footing.unmet
        share = min(max((score - self.worst) / width, 0), 1)
        binomial = Z * sqrt(share * (1 - share) / self.footing.n_rows)
        half = hypot((1 - unmet) * max(margin / width, binomial), unmet / 2)
        centre = share + unmet * (0.5 - share)
        low, high = max(centre - half, 0), min(centre + half, 1)
        return min(self.worst + width * low, score), max(self.worst + width * high, score)

    def least_margin(self, score: float) -> float:
        """The doubt in a difference, even between methods that agreed on every tested row."""
        return self.footing.unmet * (self.best - self.worst)


@dataclass(frozen=True)
class Loss:
    """A score that falls short of `best` by an error, such as R² or a negated RMSE.

    `spread` is the relative standard deviation of one row's error. `reach` is how far a row
    that is unlike the tested ones can be off, though these had no error to speak of.
    """

    footing: Footing
    best: float
    spread: float
    reach: float

    def interval(self, score: float, margin: float) -> Interval:
        """An error is uncertain by a factor, so the interval reaches further toward large ones."""
        if isnan(margin):
            return np.nan, np.nan
        error = max(self.best - score, 0)
        least = max(Z * self.spread / sqrt(self.footing.n_rows), self.footing.unmet)
        log_factor = max(least, margin / error if error else 0)
        # Beyond a factor of e, the margin is too rough to be raised to a power.
        largest = error * exp(min(log_factor, 1))
        largest = max(largest, error + margin, error + self.footing.unmet * self.reach)
        return self.best - largest, self.best - error * exp(-log_factor)

    def least_margin(self, score: float) -> float:
        return self.footing.unmet * max(self.best - score, self.reach)


@dataclass(frozen=True)
class Unbounded:
    """A score of which nothing is known, except that rows can differ by about `reach`."""

    footing: Footing
    reach: float
    best: float | None = None

    def interval(self, score: float, margin: float) -> Interval:
        margin = max(margin, self.least_margin(score))
        return score - margin, score + margin

    def least_margin(self, score: float) -> float:
        return self.footing.unmet * self.reach


type Scale = Share | Loss | Unbounded


def scale_of(scoring: str, rests_on: Footing, score: float, lead: float, classify: bool) -> Scale:
    """The kind of interval that suits a scoring. `lead` is how far the score is from chance."""
    if scoring in _SHARES or scoring.startswith(tuple(f"{name}_" for name in _SHARES)):
        return Share(rests_on)
    if scoring == "matthews_corrcoef":
        return Share(rests_on, worst=-1)
    if not scoring.startswith(("neg_", "r2", "d2", "explained_variance")):
        return Unbounded(rests_on, lead or abs(score) or 1)
    best = 0 if scoring.startswith("neg_") else 1
    # With normal errors, a square varies by √2 of its mean, and its root by half of that.
    spread = sqrt(0.5) if "root" in scoring or "absolute" in scoring else sqrt(2)
    flawless = best - score <= 1e-9 * lead
    return Loss(rests_on, best, spread, (lead or 1) if classify or flawless else 0)


def _effective_count(weights: np.ndarray) -> float:
    """Kish's effective sample size."""
    return weights.sum() ** 2 / (weights**2).sum()


def unmet_share(n_tested: float) -> float:
    """The upper end of Wilson's interval for something that happened in none of n cases."""
    return Z**2 / (n_tested + Z**2)
