"""``evo select`` and ``evo tune``."""

import os
from dataclasses import asdict
from typing import Annotated, Any

from evo.cli.flags import DataArgument, DataFlags, expand_flags
from evo.cli.launch import relaunch_if_asked
from evo.cli.search_flags import AssessFlags, JobFlags, SearchFlags, SubsetFlags, model_option
from evo.errors import InputError


@expand_flags
def select(
    data: DataArgument,
    job: JobFlags,
    flags: DataFlags,
    subsets: SubsetFlags,
    model: Annotated[str | None, model_option("Default: svc, or ridge.")] = None,
    *,
    search: SearchFlags,
    assessment: AssessFlags,
) -> None:
    """Choose features, and score the choice on unseen rows."""
    settings = {"command": "select", "model": model} | asdict(subsets)
    _start(data, flags, settings | asdict(search) | asdict(assessment), job)


@expand_flags
def tune(
    data: DataArgument,
    job: JobFlags,
    flags: DataFlags,
    model: Annotated[str, model_option()] = "mlp",
    *,
    search: SearchFlags,
    assessment: AssessFlags,
) -> None:
    """Search MLP configurations, and score the choice on unseen rows."""
    settings = {"command": "tune", "model": model}
    _start(data, flags, settings | asdict(search) | asdict(assessment), job)


def _start(data: str, flags: DataFlags, settings: dict[str, Any], job: JobFlags) -> None:
    if settings["holdout"] is not None and settings["test"] is not None:
        raise InputError("Give --holdout or --test, not both.")
    if settings["holdout"] is not None and not 0 < settings["holdout"] < 1:
        raise InputError(f"--holdout is a fraction, such as 0.2, not {settings['holdout']:g}.")
    if job.quiet:
        os.environ["EVO_QUIET"] = "1"  # so that it reaches the launcher and the workers
    relaunch_if_asked(job.backend, job.jobs, job.hosts, job.hostfile)

    from evo.cli.run import run

    run(data, flags, settings, job)
