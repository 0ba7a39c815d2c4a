"""A run's results as plain JSON values: what --json prints and summary.json keeps."""

import math
import platform
import re
from importlib.metadata import version
from typing import Any

import numpy as np

from evo import __version__
from evo.assessment import Assessment
from evo.models import plain_model, reported_settings
from evo.report.spectra import chosen_runs

Summary = dict[str, Any]
LIBRARIES = ("scikit-learn", "numpy", "scipy", "pandas", "numba", "deap", "skops")


def library_versions() -> dict[str, str]:
    own = {"evo": __version__, "python": platform.python_version()}
    return own | {name: version(name) for name in LIBRARIES}


def summarise(result: Assessment) -> dict[str, Any]:
    search = result.search
    names, model = search.feature_names_in_, plain_model(search.best_estimator_)
    support = getattr(search, "support_", np.ones(len(names), bool))
    baselines = {
        name: {
            "score": baseline.score,
            "difference": baseline.difference,
            "interval": baseline.interval,
            "verdict": baseline.verdict,
            "n_features": baseline.n_features,
            "scores": baseline.scores,
        }
        for name, baseline in result.baselines.items()
    }
    return _plain(
        {
            "outer_score": result.score,
            "outer_interval": result.interval,
            "outer_scores": result.scores,
            "scoring": result.scoring,
            "baselines": baselines,
            "p_value": result.p_value,
            "recall": result.recall,
            "selected": names[support],
            "selected_ranges": [text for text, _ in chosen_runs(names, support)],
            "outer_sizes": None if result.supports is None else result.supports.sum(axis=1),
            "stability": result.stability,
            "best_params": reported_settings(search.best_estimator_, search.best_params_),
            "unused_params": _unused(search.param_space, search.best_params_),
            "search_score": search.best_score_,
            "gap": result.gap,
            "n_evaluations": search.n_evaluations_,
            "n_generations": search.history_[-1]["gen"],
            "n_inner_splits": search.n_splits_,
            "n_test_rows": result.predictions["row"].nunique(),
            "evaluator": search.evaluator_,
            "estimator": _describe(model),
        }
    )


def _unused(space: dict[str, Any], params: dict[str, Any]) -> list[str]:
    """The settings without effect, such as a learning rate beside the L-BFGS solver."""
    return [
        name
        for name, dimension in space.items()
        if any(params[other] not in values for other, values in dimension.only_if.items())
    ]


def _describe(pipeline: Any) -> str:
    """Such as "StandardScaler, SVC(C=2.0)"."""
    *preparation, model = [step for _, step in pipeline.steps]
    text = re.sub(r"\d+\.\d{6,}(e-?\d+)?", lambda number: f"{float(number[0]):.3g}", repr(model))
    return ", ".join([*(type(step).__name__ for step in preparation), " ".join(text.split())])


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
