"""The flags of ``evo select`` and ``evo tune``."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperOption

from evo.cli.flags import JsonFlag, option, switch
from evo.cli.launch import Backend, BackendOption, HostfileOption, HostsOption, JobsOption

TASKS = {"classification": "classes", "regression": "quantities"}


class Toolbox(StrEnum):
    informed = "informed"
    classic = "classic"
    nsga2 = "nsga2"


class Winner(StrEnum):
    auto = "auto"
    top_score = "top_score"


class SearchCommand(TyperCommand):
    """A command whose help lists the models. Their recipes are slow to import, so only then."""

    def get_help(self, ctx: Any) -> str:
        from evo.models import RECIPES, SELECTING_MODEL, TUNED_MODEL

        by_tasks: dict[str, list[str]] = {}
        for name, recipe in RECIPES.items():
            tasks = [word for task, word in TASKS.items() if recipe.factory(task)]
            by_tasks.setdefault(" or ".join(tasks), []).append(name)
        lists = [f"For {tasks}: {', '.join(names)}." for tasks, names in by_tasks.items()]
        default = TUNED_MODEL if self.name == "tune" else SELECTING_MODEL
        for flag in self.params:
            if isinstance(flag, TyperOption) and flag.name == "model":
                flag.help = " ".join([*lists, f"Default: {default}."])
        return super().get_help(ctx)


@dataclass
class SearchFlags:
    """What both searches take."""

    model: Annotated[str | None, option("Search", "The model.", metavar="NAME")] = None
    scoring: Annotated[
        str | None,
        option(
            "Search", "A scikit-learn scorer. Default: balanced_accuracy, or r2.", metavar="NAME"
        ),
    ] = None
    set: Annotated[
        list[str] | None,
        option("Search", "Narrow a setting: depth=2, C=1:100. Repeatable.", metavar="NAME=VALUES"),
    ] = None
    preprocess: Annotated[
        str | None,
        option("Search", "Steps on a whole spectrum: snv, msc, d1, d2.", metavar="A,B"),
    ] = None
    seed: Annotated[int, option("Search", "One seed gives one result.", min=0)] = 0
    cv: Annotated[int, option("Search", "Folds that compare the candidates.", min=2)] = 5
    population_size: Annotated[
        int | None, option("Search", "Candidates that survive a generation.", min=2)
    ] = None
    toolbox: Annotated[
        Toolbox, option("Search", "informed, classic (a textbook GA) or nsga2.", metavar="NAME")
    ] = Toolbox.informed
    racing: Annotated[bool, switch("Search", "Skip the last folds of clear losers.")] = True
    fast: Annotated[bool, switch("Search", "Use a compiled evaluator if one fits.")] = True
    max_evaluations: Annotated[
        int | None,
        option("Budget of each search", "Candidates. Default: 1,000 to select, 60 to tune.", min=1),
    ] = None
    n_generations: Annotated[
        int | None,
        option("Budget of each search", "Generations.", "--generations", "--n-generations", min=0),
    ] = None
    max_time: Annotated[
        float | None, option("Budget of each search", "Seconds.", metavar="S", min=0)
    ] = None
    patience: Annotated[
        int | None,
        option("Budget of each search", "Stop after N generations without a gain.", min=1),
    ] = None


@dataclass
class SubsetFlags:
    """What only the selector takes."""

    tune: Annotated[bool, switch("Subsets", "Evolve the model's settings too.", "--tune")] = False
    min_features: Annotated[int, option("Subsets", "The smallest size.", min=1)] = 1
    max_features: Annotated[int | None, option("Subsets", "The largest size.", min=1)] = None
    keep: Annotated[
        list[str] | None, option("Subsets", "Always choose a feature. Repeatable.", metavar="COL")
    ] = None
    bands: Annotated[
        int | None,
        option(
            "Subsets", "Choose whole runs of so many adjacent features.", metavar="WIDTH", min=1
        ),
    ] = None
    winner: Annotated[
        Winner, option("Subsets", "auto, or top_score for the best search score.", metavar="RULE")
    ] = Winner.auto


MembersFlag = Annotated[
    str | None,
    option("Search", "Models in the committee. Default: auto for an MLP, or 1.", metavar="N|auto"),
]


@dataclass
class AssessFlags:
    """Where the outer score comes from."""

    outer_cv: Annotated[
        int, option("Assessment", "Outer folds. A long table has one held-out part.", min=2)
    ] = 5
    holdout: Annotated[
        float | None,
        option("Assessment", "Test on this part of the rows, not in folds.", metavar="FRACTION"),
    ] = None
    test: Annotated[
        str | None, option("Assessment", "Test on this file, not in folds.", metavar="FILE")
    ] = None
    positive: Annotated[
        str | None,
        option("Assessment", "The positive class. Default: 1, or the rarer.", metavar="LABEL"),
    ] = None
    sensitivity: Annotated[
        float | None,
        option("Assessment", "Set the threshold to find this share of it.", metavar="SHARE"),
    ] = None
    repeats: Annotated[int, option("Assessment", "Repeat over so many seeds.", min=1)] = 1
    permutations: Annotated[
        int, option("Assessment", "Rerun on N shuffles of the labels, for a p-value.", min=0)
    ] = 0


@dataclass
class JobFlags:
    """Where a run works and writes. None of these changes its result."""

    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER",
            help="The run's folder; the same command resumes it. Default: a new one in results/.",
        ),
    ] = None
    as_json: JsonFlag = False
    quiet: Annotated[bool, switch(None, "Print only the result.", "--quiet", "-q")] = False
    jobs: JobsOption = -1
    backend: BackendOption = Backend.local
    hosts: HostsOption = None
    hostfile: HostfileOption = None
