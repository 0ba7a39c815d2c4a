"""How far rows that share a column's value resemble one another, as a subject's rows do."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from evo.data.columns.target import Target
from evo.data.structure.copies import originals

MOST_ROWS, MOST_GROUPS, MOST_FEATURES = 4000, 400, 60  # that are looked at
GLIMPSES = 1000, 4000, 15_000  # rows, until they have enough pairs with one value
PAIRS_GLIMPSED = 300
CERTAIN, LIKELY = 5.0, 3.0  # standard errors
FEWEST_SUBJECTS, MANY_SUBJECTS = 8, 20


@dataclass(frozen=True)
class Likeness:
    """Shares of variance that lie between the groups: intraclass correlations."""

    features: np.ndarray  # of each feature, once the target's part in it is taken out
    target: float
    certainty: float  # of the features' mean, in standard errors
    # Whether the groups show no trend with their values, and neighbours differ as any two do.
    nominal: bool

    @property
    def mean(self) -> float:
        return float(self.features.mean()) if len(self.features) else 0.0

    @property
    def is_evident(self) -> bool:
        return self.certainty >= CERTAIN and self.mean >= 0.05

    def exceeds(self, others: Iterable[Likeness]) -> bool:
        """Whether the rows are likely more alike than the others together account for."""
        own = self.mean - sum(max(each.mean, 0) for each in others)
        return own >= 0.05 and self.certainty * own / self.mean >= LIKELY

    def shows_subjects(self, n_groups: int) -> bool:
        """Whether the rows alone show groups to be subjects, and no wards, towns or doses."""
        n_alike = (self.features >= 0.2).sum()
        broadly_alike = self.mean >= 0.15 and n_alike >= max(3, len(self.features) / 5)
        if not (self.is_evident and self.nominal and broadly_alike):
            return False
        return self.target >= 0.3 or (n_groups >= MANY_SUBJECTS and self.mean >= 0.5)


class Profiles:
    """Some of a table's numeric features, to judge groups by. `exact` marks copies of a row."""

    def __init__(self, X: pd.DataFrame, target: Target, exact: np.ndarray) -> None:
        numeric = np.flatnonzero([dtype.kind == "f" for dtype in X.dtypes])
        self._X = X.iloc[:, numeric[:: -(-len(numeric) // MOST_FEATURES) or 1]]
        self._target, self._originals = target, originals(exact)
        n_glimpsed = min(len(X), GLIMPSES[-1])
        self._glimpsed = np.random.default_rng(0).choice(len(X), n_glimpsed, replace=False)
        self._glimpse = np.zeros(0)  # the features of as many of those rows as have been needed

    def may_be_alike(self, *columns: pd.Series) -> bool:
        """A quick look at pairs of rows with the same values, which spares most a closer one."""
        for n_rows in GLIMPSES:
            rows = self._glimpsed[:n_rows]
            codes = [pd.factorize(column.array.take(rows))[0] + 1 for column in columns]
            values = np.ravel_multi_index(codes, [n_rows + 1] * len(columns))
            order = np.argsort(values)
            pairs = np.flatnonzero(np.diff(values[order]) == 0)
            if len(pairs) >= PAIRS_GLIMPSED or n_rows >= len(self._X):
                break
        if not len(pairs):
            return False
        if len(self._glimpse) < len(rows):
            self._glimpse = self._features(rows)
        pairs = pairs[:: max(1, len(pairs) // PAIRS_GLIMPSED)]
        left, right = self._glimpse[order[pairs]], self._glimpse[order[pairs + 1]]
        excess = (2 * left * right - 0.08 * (left**2 + right**2)).sum(axis=0)
        return bool(excess[self._besides([column.name for column in columns])].sum() > 0)

    def has_small_groups(self, codes: np.ndarray) -> bool:
        """Whether the values repeat about evenly. A count has a few common ones and many rare."""
        sizes = np.unique(codes[self._originals], return_counts=True)[1]
        even = sizes.std() <= 1.1 * sizes.mean() and sizes.max() <= sizes.sum() / 5
        return bool(even and FEWEST_SUBJECTS <= len(sizes) <= 0.7 * sizes.sum())

    def likeness(self, codes: np.ndarray, besides: Collection[str]) -> Likeness:
        """Judge the groups `codes`, numbered in the order of their values."""
        rows = self._originals
        rows = rows[codes[rows] % -(-(codes.max() + 1) // MOST_GROUPS) == 0]
        if len(rows) > MOST_ROWS:
            rows = np.random.default_rng(0).choice(rows, MOST_ROWS, replace=False)
        rows = rows[np.bincount(codes[rows])[codes[rows]] > 1]  # a row alone resembles nothing
        values, codes = np.unique(codes[rows], return_inverse=True)
        if (n_groups := len(values)) < 2:
            return Likeness(np.zeros(0), 0.0, 0.0, False)
        target = self._target.columns(rows)
        raw = self._features(rows)[:, self._besides(besides)]
        features = raw - target @ np.linalg.lstsq(target, raw)[0]
        varies = features.var(axis=0) > 1e-9
        raw, features = raw[:, varies], features[:, varies]
        of_target = _between(target, codes)[0]
        if not features.size:
            return Likeness(np.zeros(0), float(of_target.mean()), 0.0, False)
        shares = _between(features, codes)[0]
        # By chance, a share is about one over the root of the repeats. Features may be correlated,
        # so their mean counts as that of fewer.
        overlap = np.mean(np.atleast_2d(np.corrcoef(features.T)) ** 2)
        certainty = shares.mean() * np.sqrt((len(rows) - n_groups) / overlap)
        return Likeness(shares, float(of_target.mean()), float(certainty), _is_nominal(raw, codes))

    def _besides(self, names: Collection[object]) -> list[bool]:
        return [name not in names for name in self._X.columns.tolist()]

    def _features(self, rows: np.ndarray) -> np.ndarray:
        """The features centred and on one scale, with outliers drawn in and gaps in the middle."""
        low, middle, high = self._percentiles
        values = np.clip(self._X.iloc[rows].to_numpy(), low, high) - middle
        values /= np.where(high > low, high - low, 1)
        values[np.isnan(values)] = 0
        return values - values.mean(axis=0)

    @cached_property
    def _percentiles(self) -> np.ndarray:
        sample = self._X.iloc[:: max(1, len(self._X) // GLIMPSES[0])]
        return pd.DataFrame(sample.to_numpy()).quantile([0.05, 0.5, 0.95]).to_numpy()


def _is_nominal(features: np.ndarray, codes: np.ndarray) -> bool:
    between_any, between_neighbours = _between(features, codes)
    trend = np.corrcoef(codes, features.T)[0, 1:] ** 2
    return bool(between_neighbours.mean() >= 0.5 * between_any.mean() >= trend.mean())


def _between(columns: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's share of variance between the groups, and between neighbouring groups."""
    sizes, means = np.bincount(codes), pd.DataFrame(columns).groupby(codes).mean().to_numpy()
    total = np.maximum(columns.var(axis=0, ddof=1), 1e-12)
    within = ((columns - means[codes]) ** 2).sum(axis=0) / (len(codes) - len(sizes))
    # The means of small groups differ by chance too; so large groups weigh more.
    noise = 1 / sizes[1:] + 1 / sizes[:-1]
    steps = np.diff(means, axis=0) ** 2 - noise[:, None] * within
    return 1 - within / total, np.average(steps, axis=0, weights=1 / noise) / 2 / total
