"""How far rows that share a column's value resemble one another, as a subject's rows do."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

MOST_ROWS, MOST_GROUPS, MOST_FEATURES = 4000, 400, 60  # that are looked at
ROWS_GLIMPSED = 15_000
CERTAIN = 5.0  # standard errors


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


class Profiles:
    """Some of a table's numeric features, to judge groups by."""

    def __init__(self, X: pd.DataFrame, y: np.ndarray, classes: np.ndarray | None) -> None:
        numeric = np.flatnonzero([dtype.kind == "f" for dtype in X.dtypes])
        self._X = X.iloc[:, numeric[:: -(-len(numeric) // MOST_FEATURES) or 1]]
        self._y, self._classes = y, classes

    def may_be_alike(self, column: pd.Series) -> bool:
        """A quick look at pairs of rows with one value, which spares most counts a closer one."""
        rows, features = self._glimpse
        values = column.to_numpy()[rows]
        order = np.argsort(values)
        pairs = np.flatnonzero(values[order[1:]] == values[order[:-1]])
        pairs = pairs[:: max(1, len(pairs) // 500)]
        others = self._X.columns != column.name
        left, right = features[order[pairs]][:, others], features[order[pairs + 1]][:, others]
        return bool(2 * (left * right).sum() > 0.08 * (left**2 + right**2).sum())

    @cached_property
    def _glimpse(self) -> tuple[np.ndarray, np.ndarray]:
        """Some of the rows, and their features."""
        rows = np.sort(np.random.default_rng(0).permutation(len(self._X))[:ROWS_GLIMPSED])
        return rows, _centred(self._features(rows))

    def likeness(self, codes: np.ndarray, rows: np.ndarray, besides: str) -> Likeness:
        """Judge the groups `codes`, numbered in the order of their values, among these rows."""
        rows = rows[codes[rows] % -(-(codes.max() + 1) // MOST_GROUPS) == 0]
        if len(rows) > MOST_ROWS:
            rows = np.random.default_rng(0).choice(rows, MOST_ROWS, replace=False)
        rows = rows[np.bincount(codes[rows])[codes[rows]] > 1]  # a row alone resembles nothing
        values, codes = np.unique(codes[rows], return_inverse=True)
        if (n_groups := len(values)) < 2:
            return Likeness(np.zeros(0), 0.0, 0.0, False)
        target = self._target(rows)
        raw = _centred(self._features(rows)[:, self._X.columns != besides])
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

    def _features(self, rows: np.ndarray) -> np.ndarray:
        """The features on one scale, with outliers drawn in and gaps in the middle."""
        low, middle, high = self._percentiles
        values = np.clip(self._X.iloc[rows].to_numpy(), low, high)
        return np.nan_to_num((values - middle) / np.where(high > low, high - low, 1))

    @cached_property
    def _percentiles(self) -> np.ndarray:
        sample = self._X.iloc[:: max(1, len(self._X) // MOST_ROWS)]
        return sample.quantile([0.05, 0.5, 0.95]).to_numpy()

    def _target(self, rows: np.ndarray) -> np.ndarray:
        """The target as centred columns: its ranks, or one column for each class."""
        if self._classes is None:
            return _centred(pd.Series(self._y[rows]).rank().to_numpy()[:, None])
        return _centred(pd.get_dummies(self._classes[rows]).to_numpy(float))


def _centred(columns: np.ndarray) -> np.ndarray:
    return columns - columns.mean(axis=0)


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
