"""From a command's settings to a search."""

import math
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

import numpy as np
from sklearn.metrics import get_scorer_names
from sklearn.pipeline import Pipeline

from evo import GeneticSearchCV, GeneticSelectorCV, mlp_space
from evo.assessment import OrderedFolds, ShuffledFolds
from evo.cli.search_flags import Toolbox
from evo.cli.spectra import band_labels, parse_steps, spectrum_columns, spectrum_step
from evo.data import Dataset, find_columns
from evo.errors import InputError
from evo.models import (
    RECIPES,
    SELECTING_MODEL,
    TUNED_MODEL,
    default_space,
    for_last_step,
    make_model,
    narrowed,
)
from evo.report.words import scoring_name, series
from evo.runs import BUDGETS

Search = GeneticSelectorCV | GeneticSearchCV
Settings = dict[str, Any]
PASSED_ON = ("scoring", "population_size", "racing", "fast", *BUDGETS)
OF_PROBABILITIES = ("log_loss", "brier", "_ov")  # in the names of scorers
OF_CLASSES = ("accuracy", "auc", "f1", "precision", "recall", "matthews", *OF_PROBABILITIES)
FOR_MORE_CLASSES = {name: f"{name}_macro" for name in ("f1", "precision", "recall", "jaccard")}
FOR_MORE_CLASSES["roc_auc"] = "roc_auc_ovr"


def with_defaults(settings: Settings, dataset: Dataset) -> Settings:
    """The settings with the defaults filled in, as a run's folder keeps them."""
    selects = settings["command"] == "select"
    kind = GeneticSelectorCV if selects else GeneticSearchCV
    defaults = {
        "model": SELECTING_MODEL if selects else TUNED_MODEL,
        "scoring": "balanced_accuracy" if dataset.classes else "r2",
        "population_size": kind.default_population,
    }
    if all(settings[name] is None for name in BUDGETS if name != "patience"):
        defaults["max_evaluations"] = kind.default_evaluations
    settings = settings | {name: settings[name] or value for name, value in defaults.items()}
    settings |= {name: settings[name].lower() for name in ("model", "scoring")}
    if not selects:
        settings["members"] = _members(settings["members"], settings["model"])
    if settings["positive"] is not None and dataset.classes:
        settings["positive"] = _as_spelt(settings["positive"], dataset.classes)
    if settings["preprocess"] is not None:
        settings["preprocess"] = ",".join(parse_steps(settings["preprocess"]))
    return settings


def make_search(settings: Settings, dataset: Dataset) -> tuple[Search, Search | Pipeline]:
    """The search, and what is assessed: the same, after any steps of --preprocess."""
    selects, columns = settings["command"] == "select", dataset.X.columns
    search = _search(GeneticSelectorCV if selects else GeneticSearchCV, settings, dataset)
    procedure: Search | Pipeline = search
    kept = find_columns(columns, settings.get("keep") or [], "--keep")
    if settings["preprocess"]:
        spectrum = spectrum_columns(dataset.X, kept)
        step = spectrum_step(parse_steps(settings["preprocess"]), spectrum)
        procedure = Pipeline([("preprocess", step), ("search", search)])
    if selects:
        search.set_params(
            min_features=settings["min_features"],
            max_features=settings["max_features"],
            keep=sorted(kept),
            feature_groups=_bands(settings, dataset, kept),
            winner=settings["winner"],
        )
    else:
        search.set_params(n_members=settings["members"])
    return search, procedure


def _bands(settings: Settings, dataset: Dataset, kept: set[str]) -> np.ndarray | None:
    """The band of each column, in the order in which the search gets them."""
    width, columns = settings["bands"], dataset.X.columns
    if not width:
        return None
    if settings.get("first_release"):  # whose bands took in every column
        return np.arange(len(columns)) // width
    spectrum = spectrum_columns(dataset.X, kept)
    room = (settings["max_features"] or math.inf) - len(kept.difference(spectrum))
    if room < min(width, len(spectrum)):
        raise InputError(f"--max-features leaves no room for one band of {width} (--bands).")
    seen = [*spectrum, *columns.drop(spectrum)] if settings["preprocess"] else list(columns)
    return band_labels(seen, spectrum, kept, width)


def _search(kind: type[Search], settings: Settings, dataset: Dataset) -> Search:
    name, scoring, n_folds = settings["model"], settings["scoring"], settings["cv"]
    _check_scorer(scoring, dataset)
    # A run of the first release goes on with the model that it began with.
    tuned = kind is GeneticSearchCV and not settings.get("first_release")
    model = make_model(name, dataset.task, dataset.X, scoring, tuned=tuned)
    if any(part in scoring for part in OF_PROBABILITIES) and not hasattr(model, "predict_proba"):
        raise InputError(f"--scoring '{scoring}' needs predict_proba, as --model logistic has.")
    classify, in_time = dataset.classes is not None, dataset.structure.times is not None
    return kind(
        model,
        _space(model, settings, len(dataset.y)),
        cv=OrderedFolds(n_folds, None, classify) if in_time else ShuffledFolds(n_folds, classify),
        toolbox=Toolbox(settings["toolbox"]),  # checkpoints know it by this type, too
        random_state=settings["seed"],
        **{name: settings[name] for name in PASSED_ON},
    )


def _space(model: Pipeline, settings: Settings, n_rows: int) -> Settings | None:
    """The model's settings to search, if any."""
    if not (settings.get("tune", True) or RECIPES[settings["model"]].always_tuned):
        if settings["set"]:
            raise InputError("--set narrows the settings that are searched, so it needs --tune.")
        return None
    if settings.get("first_release") and settings["model"] == TUNED_MODEL:
        return for_last_step(mlp_space(), model)
    space = default_space(model, n_rows)
    return narrowed(space, model, settings["set"]) if settings["set"] else space


def _as_spelt(label: str, classes: Iterable[object]) -> str:
    """A class as the data spells it, if only the letter case or padding differs."""
    alike = [str(each) for each in classes if str(each).casefold() == label.strip().casefold()]
    return alike[0] if len(alike) == 1 else label


def _members(text: str | int | None, model: str) -> str | int:
    if text is None:
        return "auto" if model == TUNED_MODEL else 1
    if str(text).isdecimal() and int(text) > 0:
        return int(text)
    if text != "auto":
        raise InputError(f"--members is a number from 1, or auto, not '{text}'.")
    return text


def describe_search(settings: Settings, data: Dataset) -> str:
    """What is about to run, and the flag that makes it shorter."""
    one_split = bool(settings["holdout"] or settings["test"])
    n_passes = settings["repeats"] + settings["permutations"]
    n_groups = math.inf if data.groups is None else len(set(data.groups))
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


def _check_scorer(name: str, dataset: Dataset) -> None:
    if name not in get_scorer_names():
        near = " or ".join(f"'{each}'" for each in get_close_matches(name, get_scorer_names(), 2))
        hint = f"Did you mean {near}?" if near else "See sklearn.metrics.get_scorer_names()."
        raise InputError(f"--scoring: there is no scorer '{name}'. {hint}")
    if dataset.classes and (name == "r2" or name.endswith(("_error", "_variance", "_deviance"))):
        raise InputError(f"--scoring '{name}' is for quantities, but the target has classes.")
    if not dataset.classes and any(part in name for part in OF_CLASSES):
        raise InputError(
            f"--scoring '{name}' is for classes, but the target is a quantity (--task)."
        )
    if name in FOR_MORE_CLASSES and len(dataset.classes or ()) > 2:
        raise InputError(f"--scoring {name} is for two classes. Use {FOR_MORE_CLASSES[name]}.")
