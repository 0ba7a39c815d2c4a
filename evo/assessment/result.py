"""What `assess` returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from html import escape
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from evo.assessment.scores.names import scoring_name, sign_of
from evo.assessment.scores.statistics import stability_index
from evo.assessment.scores.verdict import Baseline
from evo.objective.data import Data
from evo.objective.estimators import last_step
from evo.space import MaskSpace

MOST_SHOWN = 10  # features in a notebook
_number = "{:z.4g}".format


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
        "chance", and those of docs/assessment.md that apply.
    single_winner : Baseline or None
        Where the search predicts with a committee, its best member alone.
    scores : ndarray of shape (n_splits,)
        Each split's score or, if the score is `pooled`, its contribution.
    pooled : bool
        Whether folds were too small to score, so that all predictions were scored together.
    splits : list of (train, test)
        The positions of the rows, repeat after repeat.
    predictions : DataFrame
        ``row``, ``repeat``, ``fold``, ``actual``, ``predicted`` and each class's ``p_LABEL``.
    metrics, metric_intervals : dict
        The usual metrics of those predictions, with errors as positive numbers.
    positive, sensitivity
        The positive one of two classes, and the sensitivity that was asked for; or None.
    size_curve : list of dict, or None
        ``score`` and ``interval`` of the best subset of at most ``n_features``, its
        ``mean_size``, and the F-test's ``filter_score`` and ``filter_interval``.
    importances : DataFrame or None
        The chosen features, the most important first: ``feature``, ``importance``,
        ``frequency``, ``direction``, ``substitutes`` and more.
    params : list of dict
        Each split's ``best_params_``.
    supports : ndarray of shape (n_splits, n_features), or None
        Each split's chosen features.
    feature_names : ndarray of shape (n_features,), or None
    masks : MaskSpace or None
        The constraints on the subsets.
    p_value : float or None
        How often shuffled labels score as high as the first repeat did.
    permutation_scores : ndarray of shape (n_permutations,)
    data, seen : Data
        ``X``, ``y``, ``groups`` and ``weights``: as assessed, and after any pipeline's steps.
    search : fitted search or pipeline, or None
        The final one, with ``refit=True``.
    model : estimator or None
        Its model as plain scikit-learn, with probabilities and the threshold. It takes the
        chosen columns.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from evo import GeneticSelectorCV, assess
    >>> search = GeneticSelectorCV(max_features=2, max_evaluations=10)
    >>> result = assess(search, *load_iris(return_X_y=True), cv=2, baselines=False)
    >>> [point["n_features"] for point in result.size_curve][-1], result.metrics["roc_auc"] > 0.9
    (2, True)
    """

    score: float
    interval: tuple[float, float]
    scoring: str
    search_score: float
    baselines: dict[str, Baseline]
    p_value: float | None
    scores: np.ndarray = field(repr=False)
    pooled: bool = field(repr=False)
    splits: list[tuple[np.ndarray, np.ndarray]] = field(repr=False)
    predictions: pd.DataFrame = field(repr=False)
    positive: Any = field(repr=False)
    sensitivity: float | None = field(repr=False)
    metrics: dict[str, float] = field(repr=False)
    metric_intervals: dict[str, tuple[float, float]] = field(repr=False)
    single_winner: Baseline | None = field(repr=False)
    params: list[dict[str, Any]] = field(repr=False)
    permutation_scores: np.ndarray = field(repr=False)
    data: Data = field(repr=False)
    seen: Data = field(repr=False)
    search: Any = field(repr=False)
    model: BaseEstimator | None = field(repr=False)
    add_final_fit: Callable[[], Assessment] | None = field(repr=False)
    supports: np.ndarray | None = field(default=None, repr=False)
    feature_names: np.ndarray | None = field(default=None, repr=False)
    masks: MaskSpace | None = field(default=None, repr=False)
    importances: pd.DataFrame | None = field(default=None, repr=False)
    size_curve: list[dict[str, Any]] | None = field(default=None, repr=False)

    def __str__(self) -> str:
        return f"{self._head()}\n{self._comparisons().to_string(float_format=_number)}"

    def _repr_html_(self) -> str:
        tables = [self._comparisons()]
        if self.metrics:
            rows = {name: (v, *self.metric_intervals[name]) for name, v in self.metrics.items()}
            tables.append(pd.DataFrame(rows, index=["value", "low", "high"]).T)
        if self.importances is not None:
            columns = ["importance", "direction", "frequency"]
            tables.append(self.importances.set_index("feature")[columns].head(MOST_SHOWN))
        # A notebook would set text between dollar signs as mathematics.
        parts = "".join(table.to_html(float_format=_number, border=0) for table in tables)
        head = f"<p><strong>{escape(self._head())}</strong></p>"
        return f'<div class="tex2jax_ignore mathjax_ignore">{head}{parts}</div>'

    def with_final_fit(self) -> Assessment:
        """This assessment as ``refit=True`` gives it. The final search runs if it has not yet."""
        return self.add_final_fit() if self.add_final_fit else self

    def _head(self) -> str:
        sign = sign_of(self.scoring)
        low, high = (_number(sign * end) for end in self.interval[::sign])
        score = f"{_number(sign * self.score)} ({low} to {high})"
        head = f"{scoring_name(self.scoring)} on unseen rows: {score}"
        if self.positive is not None:
            head += f"; the positive class is {self.positive}"
        if same := [name for name, each in self.baselines.items() if each.is_the_search]:
            head += f"; with every feature, and so the same as {', '.join(same)}"
        return head

    def _comparisons(self) -> pd.DataFrame:
        sign = sign_of(self.scoring)
        rows = {
            name: (sign * each.score, each.difference, *each.interval, each.reading)
            for name, each in self.baselines.items()
            if not each.is_the_search
        }
        columns = ["score", "lead", "low", "high", "verdict"]
        return pd.DataFrame.from_dict(rows, orient="index", columns=columns)

    @property
    def final_search(self) -> Any:
        """The search in `search`, which may be a pipeline."""
        return last_step(self.search)[1]

    @property
    def final_support(self) -> np.ndarray | None:
        """Marks the final subset among `feature_names`."""
        if self.search is None or self.feature_names is None:
            return None
        support = self.final_search.support_
        return np.pad(support, (0, len(self.feature_names) - len(support)))

    @property
    def kept(self) -> np.ndarray:
        """Marks the columns among `feature_names` that every subset had to include."""
        if self.masks is None or self.feature_names is None:
            return np.zeros(0, bool)
        return np.isin(np.arange(len(self.feature_names)), self.masks.columns(self.masks.kept))

    @property
    def steps(self) -> list[tuple[str, Any]]:
        """The fitted steps before the final search."""
        return self.search.steps[:-1] if isinstance(self.search, Pipeline) else []

    @property
    def recall(self) -> dict[Any, float] | None:
        """Class -> the share of its tested rows that were predicted right."""
        if self.data.classes is None:
            return None
        actual, weights = self.predictions["actual"], self.weights
        right = weights * (actual == self.predictions["predicted"])
        return (right.groupby(actual).sum() / weights.groupby(actual).sum()).to_dict()

    @property
    def weights(self) -> pd.Series:
        """The weight of each row of `predictions`."""
        given, rows = self.data.weights, self.predictions["row"]
        return pd.Series(1.0 if given is None else given[rows], rows.index)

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
        """Nogueira's index of the subsets, without the kept columns; see `stability_index`."""
        if self.supports is None:
            return None
        searched = self.supports[:, ~self.kept]
        return stability_index(searched) if searched.size else np.nan
