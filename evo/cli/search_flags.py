"""The flags of ``evo select`` and ``evo tune``."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from evo.cli.flags import JsonFlag, option, switch
from evo.cli.launch import Backend, BackendOption, HostfileOption, HostsOption, JobsOption


class Toolbox(StrEnum):
    informed = "informed"
    classic = "classic"
    nsga2 = "nsga2"


class Winner(StrEnum):
    auto = "auto"
    top_score = "top_score"


def model_option(note: str = "") -> Any:
    names = "svc, linear-svc, logistic (classes); svr, pls (quantities); knn, mlp, ridge, forest"
    return option("Search", f"{names}. {note}", metavar="NAME")


@dataclass
class SearchFlags:
    """What both searches take."""

    scoring: Annotated[
        str | None,
        option(
            "Search", "A scikit-learn scorer. Default: balanced_accuracy, or r2.", metavar="NAME"
        ),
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


@dataclass
class AssessFlags:
    """Where the outer score comes from."""

    outer_cv: Annotated[int, option("Assessment", "Outer folds.", min=2)] = 5
    holdout: Annotated[
        float | None,
        option("Assessment", "Test on this part of the rows, not in folds.", metavar="FRACTION"),
    ] = None
    test: Annotated[
        str | None, option("Assessment", "Test on this file, not in folds.", metavar="FILE")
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
