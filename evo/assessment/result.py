"""What `assess` returns."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from evo.assessment.statistics import stability_index


@dataclass(frozen=True, eq=False)
class Baseline:
    """A simpler method on the same folds.

    Attributes
    ----------
    score : float
    scores : ndarray of shape (n_splits,)
    difference : float
        The search's score less this one.
    interval : (float, float)
        The 95% interval of the paired difference.
    n_features : float or None
        The mean size of its subsets, if it chooses features.
    """

    score: float
    scores: np.ndarray = field(repr=False)
    difference: float
    interval: tuple[float, float]
    n_features: float | None = None

    @property
    def verdict(self) -> str:
        """How the search compares with it: "better", "worse" or "unclear"."""
        low, high = self.interval
        # Equal scores can differ by rounding, and then have next to no spread.
        rounding = 1e-12 * abs(self.score)
        return "better" if low > rounding else "worse" if high < -rounding else "unclear"


@dataclass(frozen=True, eq=False)
class Assessment:
    """A search, scored on rows that it never saw. Higher scores are better.

    Attributes
    ----------
    score : float
        The mean over the outer splits: the score to expect, and to report.
    interval : (float, float)
        Its 95% interval, which allows for the overlap of the training parts.
    scoring : str
    search_score : float
        The mean of the searches' own ``best_score_``, which is optimistic.
    baselines : dict of Baseline
        "chance"; for a selector "all_features", "tree_filter" and "random_subsets", and
        "tuning_alone" if it is joint; for a search of settings "untuned" and "random_search".
    scores : ndarray of shape (n_splits,)
        NaN where the scoring is not defined on a split's test rows.
    splits : list of (train, test)
        The positions of the rows, repeat after repeat.
    predictions : DataFrame
        ``row``, ``repeat``, ``fold``, ``actual`` and ``predicted``, for each tested row.
    recall : dict or None
        Class -> the share of its tested rows that were predicted right.
    params : list of dict
        Each split's ``best_params_``.
    supports : ndarray of shape (n_splits, n_features), or None
        Each split's chosen features.
    feature_names : ndarray of shape (n_features,), or None
    p_value : float or None
        How often shuffled labels score as high as the first repeat did.
    permutation_scores : ndarray of shape (n_permutations,)
    search : fitted search, or None
        The final one, with ``refit=True``.
    """

    score: float
    interval: tuple[float, float]
    scoring: str
    search_score: float
    baselines: dict[str, Baseline]
    p_value: float | None
    scores: np.ndarray = field(repr=False)
    splits: list[tuple[np.ndarray, np.ndarray]] = field(repr=False)
    predictions: pd.DataFrame = field(repr=False)
    recall: dict[Any, float] | None = field(repr=False)
    params: list[dict[str, Any]] = field(repr=False)
    supports: np.ndarray | None = field(repr=False)
    feature_names: np.ndarray | None = field(repr=False)
    permutation_scores: np.ndarray = field(repr=False)
    search: Any = field(repr=False)

    def __str__(self) -> str:
        low, high = self.interval
        head = f"{self.scoring} on unseen rows: {self.score:.4g} ({low:.4g} to {high:.4g})"
        rows = {
            name: (baseline.score, baseline.difference, *baseline.interval, baseline.verdict)
            for name, baseline in self.baselines.items()
        }
        columns = ["score", "difference", "low", "high", "verdict"]
        table = pd.DataFrame.from_dict(rows, orient="index", columns=columns)
        return f"{head}\n{table.to_string(float_format='{:.4g}'.format)}"

    @property
    def gap(self) -> float:
        """By how much the searches flatter themselves."""
        return self.search_score - self.score

    @property
    def frequency(self) -> np.ndarray | None:
        """The share of the outer splits in which each feature was chosen."""
        return None if self.supports is None else self.supports.mean(axis=0)

    @property
    def stability(self) -> float | None:
        """Nogueira's index of the chosen subsets; see `stability_index`."""
        return None if self.supports is None else stability_index(self.supports)
