"""From a command's settings to a search."""

import math
from difflib import get_close_matches
from typing import Any

import numpy as np
from sklearn.metrics import get_scorer_names

from evo import GeneticSearchCV, GeneticSelectorCV
from evo.assessment.splits import OrderedSplit, ShuffledFolds
from evo.data import Dataset
from evo.data.columns import find_columns
from evo.errors import InputError
from evo.models import default_space, make_model
from evo.report.findings import scoring_name, series
from evo.report.folder import BUDGETS

Settings = dict[str, Any]
_PASSED_ON = ("scoring", "population_size", "toolbox", "racing", "fast", *BUDGETS)


def make_search(settings: Settings, dataset: Dataset) -> tuple[Any, Settings]:
    """The search, and the settings with the defaults that it uses filled in."""
    classify, selects = dataset.task == "classification", settings["command"] == "select"
    kind = GeneticSelectorCV if selects else GeneticSearchCV
    defaults = {
        "model": "svc" if classify else "ridge",
        "scoring": "balanced_accuracy" if classify else "r2",
        "population_size": kind.default_population,
    }
    if all(settings[name] is None for name in BUDGETS if name != "patience"):
        defaults["max_evaluations"] = kind.default_evaluations
    settings = settings | {name: settings[name] or value for name, value in defaults.items()}
    settings |= {name: settings[name].lower() for name in ("model", "scoring")}

    model, n_folds = make_model(settings["model"], dataset.task, dataset.X), settings["cv"]
    _check_scoring(settings["scoring"], model, dataset)
    search = kind(
        model,
        default_space(model, len(dataset.y)) if settings.get("tune", True) else None,
        cv=OrderedSplit(n_folds) if settings["time_ordered"] else ShuffledFolds(n_folds, classify),
        random_state=settings["seed"],
        **{name: settings[name] for name in _PASSED_ON},
    )
    if selects:
        columns, width = dataset.X.columns, settings["bands"]
        search.set_params(
            min_features=settings["min_features"],
            max_features=settings["max_features"],
            keep=sorted(find_columns(columns, settings["keep"] or [], "--keep")),
            feature_groups=np.arange(len(columns)) // width if width else None,
            winner=settings["winner"],
        )
    return search, settings


def describe_search(settings: Settings, groups: Any) -> str:
    """What is about to run, and the flag that makes it shorter."""
    one_split = bool(settings["holdout"] or settings["test"])
    n_passes = settings["repeats"] + settings["permutations"]
    n_groups = math.inf if groups is None else len(set(groups))
    n_searches = n_passes if one_split else n_passes * min(settings["outer_cv"], n_groups) + 1
    limits = {
        "max_evaluations": "{:,} candidates (--max-evaluations)",
        "n_generations": "{:,} generations (--generations)",
        "max_time": "{:g} s (--max-time)",
    }
    given = [text.format(settings[k]) for k, text in limits.items() if settings[k] is not None]
    count = "one search" if n_searches == 1 else f"{n_searches:,} searches"
    return (
        f"Model {settings['model']}, scored by {scoring_name(settings['scoring'])}: "
        f"{count} of at most {series(given, 'or')}, then the baselines."
    )


def _check_scoring(name: str, model: Any, dataset: Dataset) -> None:
    if name not in get_scorer_names():
        near = " or ".join(f"'{each}'" for each in get_close_matches(name, get_scorer_names(), 2))
        hint = f"Did you mean {near}?" if near else "See sklearn.metrics.get_scorer_names()."
        raise InputError(f"--scoring: there is no scorer '{name}'. {hint}")
    if dataset.classes and (name == "r2" or name.endswith(("_error", "_variance", "_deviance"))):
        raise InputError(f"--scoring '{name}' is for quantities, but the target has classes.")
    labels = set(dataset.y.tolist())
    if name in ("f1", "precision", "recall", "jaccard") and not (len(labels) == 2 and 1 in labels):
        raise InputError(f"--scoring {name} needs two classes, one called 1. Use {name}_macro.")
    if ("log_loss" in name or "brier" in name or "_ov" in name) and not hasattr(
        model, "predict_proba"
    ):
        raise InputError(f"--scoring '{name}' needs a model with predict_proba, such as logistic.")
