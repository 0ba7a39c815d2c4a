"""``evo select`` and ``evo tune``."""

import os
from dataclasses import asdict
from typing import Any

import typer

from evo.cli.flags import DataArgument, DataFlags, expand_flags
from evo.cli.launch import relaunch_if_asked
from evo.cli.search_flags import AssessFlags, JobFlags, MembersFlag, SearchFlags, SubsetFlags
from evo.errors import InputError


@expand_flags
def select(
    ctx: typer.Context,
    data: DataArgument,
    job: JobFlags,
    flags: DataFlags,
    subsets: SubsetFlags,
    search: SearchFlags,
    assessment: AssessFlags,
) -> None:
    """Choose features, and score the choice on unseen rows."""
    settings = {"command": "select"} | asdict(subsets) | asdict(search) | asdict(assessment)
    _start(ctx, data, flags, settings, job)


@expand_flags
def tune(
    ctx: typer.Context,
    data: DataArgument,
    job: JobFlags,
    flags: DataFlags,
    search: SearchFlags,
    assessment: AssessFlags,
    members: MembersFlag = None,
) -> None:
    """Search MLP configurations, and score the choice on unseen rows."""
    settings = {"command": "tune", "members": members} | asdict(search) | asdict(assessment)
    _start(ctx, data, flags, settings, job)


def _start(
    ctx: typer.Context, data: str, flags: DataFlags, settings: dict[str, Any], job: JobFlags
) -> None:
    if settings["holdout"] is not None and settings["test"] is not None:
        raise InputError("Give --holdout or --test, not both.")
    if settings["holdout"] is not None and not 0 < settings["holdout"] < 1:
        raise InputError(f"--holdout is a fraction, such as 0.2, not {settings['holdout']:g}.")
    if job.quiet:
        os.environ["EVO_QUIET"] = "1"  # so that it reaches the launcher and the workers
    relaunch_if_asked(job.backend, job.jobs, job.hosts, job.hostfile)

    from evo.cli.run import run

    sources = {name: ctx.get_parameter_source(name) for name in ctx.params}
    said = {name for name, source in sources.items() if source and source.name != "DEFAULT"}
    run(data, flags, settings, said, job)
