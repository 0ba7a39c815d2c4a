"""``evo launch``, and the flags with which a search runs under the same launcher."""

import sys
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from evo.backends import under_scoop
from evo.cli.flags import option
from evo.cli.terminal import say
from evo.errors import InputError


class Backend(StrEnum):
    local = "local"
    scoop = "scoop"


def _check_jobs(jobs: int) -> int:
    if jobs == 0:
        raise InputError("--jobs cannot be 0: give a number of workers, or -1 for all cores.")
    return jobs


JobsOption = Annotated[
    int, option("Workers", "Processes; -1 is one a core.", "--jobs", "-n", callback=_check_jobs)
]
BackendOption = Annotated[
    Backend, option("Workers", "local, or scoop for several hosts.", metavar="NAME")
]
HostsOption = Annotated[
    str | None,
    option(
        "Workers",
        "Hosts for SCOOP, such as node1:8,node2. Default: the Slurm job's, or this one.",
        metavar="LIST",
    ),
]
HostfileOption = Annotated[
    Path | None, option("Workers", "A file with one host a line.", metavar="FILE")
]

# Everything after the script's name belongs to the script.
LAUNCH_SETTINGS = {"allow_interspersed_args": False}


def launch(
    script: Annotated[Path, typer.Argument(help="A Python script that fits evo's searches.")],
    arguments: Annotated[list[str] | None, typer.Argument(help="Passed to the script.")] = None,
    jobs: JobsOption = -1,
    hosts: HostsOption = None,
    hostfile: HostfileOption = None,
) -> None:
    """Run a script with its searches on SCOOP workers, here or across hosts."""
    if not script.is_file():
        raise InputError(f"There is no script {script}.")
    _run([str(script), *(arguments or [])], None, jobs, hosts, hostfile)


def relaunch_if_asked(
    backend: Backend, jobs: int, hosts: str | None, hostfile: Path | None
) -> None:
    """For ``--backend scoop``, run this command again under the launcher and exit as it does.

    Call it first in a command. It returns in the process that is to do the work.
    """
    if backend == Backend.local and (hosts or hostfile):
        raise InputError("--hosts and --hostfile need --backend scoop.")
    if backend == Backend.scoop and not under_scoop():
        _run(sys.argv, "evo.cli.app:main", jobs, hosts, hostfile)


def _run(
    argv: list[str], entry: str | None, jobs: int, hosts: str | None, hostfile: Path | None
) -> None:
    if sys.platform == "win32":
        raise InputError("The SCOOP launcher needs Linux.")

    from evo.backends.cluster import launcher
    from evo.backends.cluster.hosts import find_hosts

    notify = partial(say, stderr=True)
    raise typer.Exit(launcher.launch(argv, find_hosts(hosts, hostfile), jobs, notify, entry))
