"""A run's results as plain JSON values: what --json prints and summary.json keeps."""

import math
import platform
from importlib.metadata import version
from typing import Any

import numpy as np

from evo import __version__
from evo.assessment import Assessment, Baseline
from evo.assessment.parts import column_names
from evo.models import describe_model, plain_model, reported_settings
from evo.report.spectra import chosen_runs
from evo.report.words import call_text, leaves
from evo.space import ParamSpace

type Summary = dict[str, Any]
LIBRARIES = ("scikit-learn", "numpy", "scipy", "pandas", "numba", "deap", "skops")


def library_versions() -> dict[str, str]:
    own = {"evo": __version__, "python": platform.python_version()}
    return own | {name: version(name) for name in LIBRARIES}


def summarise(result: Assessment) -> dict[str, Any]:
    """Of an assessment that has its final fit."""
    return _plain(_of_the_scores(result) | _of_the_subset(result) | _of_the_model(result))


def _of_the_scores(result: Assessment) -> dict[str, Any]:
    tested = result.predictions.drop_duplicates("row")["actual"]
    classifies = result.data.classes is not None
    return {
        "outer_score": result.score,
        "outer_interval": result.interval,
        "outer_scores": result.scores,
        "scoring": result.scoring,
        "pooled": result.pooled,
        "baselines": {name: _baseline(each) for name, each in result.baselines.items()},
        "single_winner": result.single_winner and _baseline(result.single_winner),
        "p_value": result.p_value,
        "positive": result.positive,
        "sensitivity_sought": result.sensitivity,
        "metrics": result.metrics,
        "metric_intervals": result.metric_intervals,
        "recall": result.recall,
        "tested_classes": tested.value_counts().sort_index().to_dict() if classifies else None,
        "gap": result.gap,
        "n_test_rows": len(tested),
        "n_repeats": result.predictions["repeat"].nunique(),
        "n_permutations": len(result.permutation_scores),
    }


def _baseline(baseline: Baseline) -> dict[str, Any]:
    keys = "label", "score", "difference", "interval", "verdict", "about_equal", "n_features"
    return {key: getattr(baseline, key) for key in (*keys, "scores", "is_the_search")}


def _of_the_subset(result: Assessment) -> dict[str, Any]:
    names, support = result.feature_names, result.final_support
    if names is None or support is None:
        is_table = len(getattr(result.data.X, "shape", ())) == 2
        names = column_names(result.data.X) if is_table else np.empty(0)
        support = np.ones(len(names), bool)
    return {
        "selected": names[support],
        "selected_ranges": [text for text, _ in chosen_runs(names, support)],
        "outer_sizes": None if result.supports is None else result.supports.sum(axis=1),
        "stability": result.stability,
        "size_curve": result.size_curve,
    }


def _of_the_model(result: Assessment) -> dict[str, Any]:
    search = result.final_search
    winner, committee = search.best_estimator_, getattr(search, "ensemble_", None)
    return {
        "model": describe_model(winner),
        "estimator": _describe([*(step for _, step in result.steps), winner]),
        "best_params": reported_settings(winner, search.best_params_),
        "unused_params": ParamSpace(search.param_space).unused(search.best_params_),
        "n_members": 1 if committee is None else len(committee.estimators_),
        "threshold": None if result.positive is None else getattr(result.model, "threshold", 0.5),
        "search_score": search.best_score_,
        "n_evaluations": search.n_evaluations_,
        "n_generations": search.history_[-1]["gen"],
        "n_inner_splits": search.n_splits_,
        "evaluator": search.evaluator_,
    }


def _describe(steps: list[Any]) -> str:
    """Such as "StandardScaler, SVC(C=2.0)"."""
    *preparation, model = [leaf for step in steps for leaf in leaves(plain_model(step))]
    return ", ".join(
        [*dict.fromkeys(type(step).__name__ for step in preparation), call_text(model)]
    )


def _plain(value: Any) -> Any:
    """JSON has no NaN, arrays or keys but text."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, str | int | None) else repr(value)
