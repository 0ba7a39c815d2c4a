"""What `compare` returns."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy import stats

from evo.assessment.scores.design import Design, Scores
from evo.assessment.splits import Split
from evo.comparison import significance, tables
from evo.errors import InputError


@dataclass(frozen=True, eq=False)
class Comparison:
    """Methods scored on the same splits of some data sets. Higher scores are better.

    Attributes
    ----------
    scores : DataFrame
        A row for each data set, method and split: ``data``, ``method``, ``repeat``, ``fold``,
        ``score``, ``n_features``, ``cpu_seconds``, and the ``error`` of a cell that failed.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.dummy import DummyClassifier
    >>> from sklearn.svm import SVC
    >>> from evo import compare
    >>> methods = {"guess": DummyClassifier(), "svc": SVC()}
    >>> result = compare(methods, {"iris": load_iris(return_X_y=True)})
    >>> result.ranks.to_dict()
    {'svc': 1.0, 'guess': 2.0}
    """

    scores: pd.DataFrame = field(repr=False)
    _designs: dict[str, Design] = field(repr=False)
    _totals: dict[tuple[str, str], Scores] = field(repr=False)  # by data set and method

    def __str__(self) -> str:
        return self.table()

    @property
    def scorings(self) -> dict[str, str]:
        """The name of each data set's scoring."""
        return {data: design.measure.name for data, design in self._designs.items()}

    @property
    def splits(self) -> dict[str, list[Split]]:
        """Each data set's (train, test) positions, repeat after repeat."""
        return {
            data: [(split.train, split.test) for split in design.splits]
            for data, design in self._designs.items()
        }

    @property
    def means(self) -> pd.DataFrame:
        """The mean score, with a row for each data set and a column for each method."""
        return self._summary("score", "mean")

    @property
    def places(self) -> pd.DataFrame:
        """Each method's rank on each data set, from 1. One with a failed cell comes last."""
        means = self.means.round(significance.DECIMALS).mask(self._summary("error", "count") > 0)
        return means.rank(axis=1, ascending=False, na_option="bottom")

    @property
    def ranks(self) -> pd.Series:
        """Each method's mean rank over the data sets, the best first."""
        return self.places.mean().sort_values(kind="stable").rename("rank")

    @property
    def friedman_p(self) -> float:
        """Friedman's p-value for any difference in ranks; NaN under 3 methods or 2 data sets."""
        places = self.places.to_numpy()
        if places.shape[0] < 2 or places.shape[1] < 3:
            return np.nan
        if not np.ptp(places, axis=1).any():
            return 1.0
        return float(stats.friedmanchisquare(*places.T).pvalue)

    def tests(
        self, data: str | None = None, against: str | None = None, correction: str = "holm"
    ) -> pd.DataFrame:
        """Test pairs of methods, on the splits where both have a score.

        Parameters
        ----------
        data : str, optional
            Test over this data set's splits, by the corrected t-test, as is done where there is
            only one. The default is Wilcoxon's signed-rank test over the data sets.
        against : str, optional
            Test each other method against this one, and not all pairs.
        correction : "holm" or "fdr"
            Holm's method, or Benjamini and Hochberg's false discovery rate.

        Returns
        -------
        DataFrame
            ``method`` and ``other``; the mean ``difference`` of their scores; the ``wins``,
            ``ties`` and ``losses`` of ``method``; ``p_value`` and ``p_adjusted``.
        """
        data, methods = self.single_dataset(data), list(self.scores["method"].unique())
        pairs: Iterable[tuple[str, str]] = itertools.combinations(methods, 2)
        if against is not None:
            _check_name("method", against, methods)
            pairs = [(method, against) for method in methods if method != against]
        rows = [(method, other, *self._test(method, other, data)) for method, other in pairs]
        columns = ["method", "other", "difference", "wins", "ties", "losses", "p_value"]
        table = pd.DataFrame(rows, columns=columns)
        p_values = table["p_value"].to_numpy(float)
        return table.assign(p_adjusted=significance.adjusted(p_values, correction))

    def table(self, style: str = "text") -> str:
        """Lay out the mean scores and sizes for a paper, as "text", "markdown" or "latex"."""
        summary = tables.Summary(
            self.means,
            self._summary("score", "std"),
            self._summary("n_features", "mean"),
            self._summary("error", "count") > 0,
            self.places,
            self.scorings,
        )
        return tables.lay_out(summary, style)

    def single_dataset(self, data: str | None) -> str | None:
        """Check a data set's name. Without one, give the only data set, or None of several."""
        if data is None:
            return next(iter(self._designs)) if len(self._designs) == 1 else None
        _check_name("data set", data, list(self._designs))
        return data

    def _summary(self, column: str, statistic: str) -> pd.DataFrame:
        table = self.scores.groupby(["data", "method"], sort=False)[column].agg(statistic).unstack()
        return table.loc[self.scores["data"].unique(), self.scores["method"].unique()]

    def _test(
        self, method: str, other: str, data: str | None
    ) -> tuple[float, int, int, int, float]:
        def leads(data: str) -> pd.Series:
            return pd.Series(
                self._totals[data, method].by_split - self._totals[data, other].by_split
            )

        if data is None:
            differences = pd.Series([leads(each).mean() for each in self._designs]).dropna()
            p_value = significance.across_datasets(differences.to_numpy())
        else:
            differences = leads(data)
            ours, theirs = self._totals[data, method], self._totals[data, other]
            p_value = significance.within_dataset(self._designs[data], ours, theirs)
        signs = np.sign(differences.round(significance.DECIMALS))
        wins, ties, losses = (int((signs == sign).sum()) for sign in (1, 0, -1))
        return differences.mean(), wins, ties, losses, p_value


def _check_name(kind: str, name: str, known: list[str]) -> None:
    if name not in known:
        raise InputError(f"There is no {kind} {name!r}. The comparison has {known}.")
