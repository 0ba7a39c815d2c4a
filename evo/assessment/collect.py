"""From the jobs' outcomes to an `Assessment`."""

from typing import Any

import numpy as np
import pandas as pd

from evo.assessment.baselines import BASELINES
from evo.assessment.planner import Trial
from evo.assessment.result import Assessment, Baseline
from evo.assessment.statistics import corrected_margin, jackknife_margin, wilson_interval
from evo.assessment.study import JobResult, Study

_UNBOUNDED = ("mutual_info_score", "positive_likelihood_ratio")


class Design:
    """How the trials' scores add up to a mean and an interval."""

    def __init__(self, trials: list[Trial]) -> None:
        self.trials = trials
        self.n_folds = sum(trial.repeat == 0 for trial in trials)
        # Repeats that change only the search's seed bring no new test rows.
        self.same_splits = all(np.array_equal(t.test, trials[t.fold].test) for t in trials)
        self.jackknife = self.same_splits and self.n_folds == 1

    def level(self, scores: np.ndarray) -> np.ndarray:
        """Take out the spread that comes from some folds having more credit to earn than others."""
        stakes = np.array([1 if t.credits is None else t.credits.sum() for t in self.trials])
        return scores - (stakes[:, None] - 1) * _mean(scores[:, 0])

    def estimate(self, scores: np.ndarray) -> tuple[float, tuple[float, float]]:
        """Summarise scores of shape (n_trials, 1 + n_jackknife_blocks)."""
        if self.same_splits:
            scores = scores.reshape(-1, self.n_folds, scores.shape[1]).mean(axis=0)
        defined = _finite(scores[:, 0])
        if self.jackknife:
            margin = jackknife_margin(_finite(scores[0, 1:]))
        else:
            ratio = sum(len(t.test) for t in self.trials) / sum(len(t.train) for t in self.trials)
            margin = corrected_margin(defined, ratio)
        mean = _mean(defined)
        return mean, (mean - margin, mean + margin)


def collect(study: Study, design: Design, outcomes: list[JobResult]) -> Assessment:
    """Each method's outcomes are in the order of the trials."""

    def gather(part: str, method: str) -> np.ndarray:
        return np.array([getattr(o, part)[method] for o in outcomes if method in getattr(o, part)])

    earned, baselines = gather("scores", "search"), {}
    scores = design.level(earned)
    for name in ["chance", *BASELINES]:
        if len(theirs := gather("scores", name)):
            theirs, masks = design.level(theirs), gather("supports", name)
            size = float(masks.sum(axis=1).mean()) if len(masks) else None
            paired = design.estimate(scores - theirs)
            baselines[name] = Baseline(design.estimate(theirs)[0], theirs[:, 0], *paired, size)

    searches = [outcome for outcome in outcomes if "search" in outcome.scores]
    predictions = _predictions(study.data.y, design.trials, searches)
    supports = gather("supports", "search")
    scoring, (score, (low, high)) = _scoring_name(study), design.estimate(scores)
    if scoring in ("accuracy", "balanced_accuracy"):  # folds may agree by luck, as when all score 1
        least, most = wilson_interval(score, predictions["row"].nunique())
        low, high = max(min(low, least), 0.0), max(high, most)
    if isinstance(study.scoring, str | None) and scoring not in _UNBOUNDED:
        high = min(high, 0.0 if scoring.startswith("neg_") else 1.0)
    n_folds = design.n_folds
    null = np.array([_mean(row) for row in gather("scores", "shuffled").reshape(-1, n_folds)])
    as_high = ~(null < _mean(earned[:n_folds, 0]) - 1e-12)
    return Assessment(
        score=score,
        interval=(low, high),
        scoring=scoring,
        search_score=float(np.mean([outcome.search_score for outcome in searches])),
        baselines=baselines,
        p_value=float((1 + as_high.sum()) / (1 + len(null))) if len(null) else None,
        scores=scores[:, 0],
        splits=[(trial.train, trial.test) for trial in design.trials],
        predictions=predictions,
        recall=_recall(predictions, study) if study.classifier else None,
        params=[outcome.params for outcome in searches],
        supports=supports if len(supports) else None,
        feature_names=_feature_names(study.data.X) if len(supports) else None,
        permutation_scores=null,
        search=next((o.search for o in outcomes if o.search is not None), None),
    )


def _finite(values: np.ndarray) -> np.ndarray:
    return values[np.isfinite(values)]


def _mean(values: np.ndarray) -> float:
    return float(_finite(values).mean()) if np.isfinite(values).any() else np.nan


def _scoring_name(study: Study) -> str:
    if study.scoring is None:
        return "accuracy" if study.classifier else "r2"
    return study.scoring if isinstance(study.scoring, str) else "score"


def _feature_names(X: Any) -> np.ndarray:
    names = getattr(X, "columns", None)
    return np.array([f"x{i}" for i in range(X.shape[1])] if names is None else names, object)


def _predictions(y: np.ndarray, trials: list[Trial], searches: list[JobResult]) -> pd.DataFrame:
    parts = [
        pd.DataFrame({"row": trial.test, "repeat": trial.repeat, "fold": trial.fold}).assign(
            actual=y[trial.test].tolist(), predicted=np.asarray(outcome.predictions).tolist()
        )
        for trial, outcome in zip(trials, searches, strict=True)
    ]
    return pd.concat(parts).sort_values(["repeat", "row", "fold"], ignore_index=True)


def _recall(predictions: pd.DataFrame, study: Study) -> dict[Any, float] | None:
    if study.data.y.ndim > 1:
        return None
    weights = study.data.weights
    weight = pd.Series(1.0 if weights is None else weights[predictions["row"]], predictions.index)
    actual = predictions["actual"]
    right = weight * (actual == predictions["predicted"])
    return (right.groupby(actual).sum() / weight.groupby(actual).sum()).to_dict()
