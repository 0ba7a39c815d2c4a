"""The nodes of a Slurm allocation, and how to start a command on one of them."""

import os
import re
import subprocess
from typing import NamedTuple

from evo.errors import InputError

# srun reads these as options. They describe the job or an enclosing step, and not an agent's.
_INHERITED_OPTIONS = re.compile(
    r"S(LURM|RUN)_(CPUS_PER_TASK|TRES_PER_TASK|CPU_BIND|NTASKS|NPROCS|DISTRIBUTION|EXACT|EXCLUSIVE"
    r"|LABELIO|STD(IN|OUT|ERR)MODE|INPUT|OUTPUT|ERROR)"
)


class Node(NamedTuple):
    """What a job holds on one node."""

    name: str
    cpus: int
    component: int | None = None  # of a heterogeneous job


def allocation() -> dict[str, Node]:
    """The job's nodes by name, if any. One that serves a later component too is also NAME+N."""
    n_components = int(os.environ.get("SLURM_HET_SIZE", 0))
    nodes: dict[str, Node] = {}
    for component in range(n_components) if n_components else [None]:
        for node in _nodes(component):
            nodes[f"{node.name}+{component}" if node.name in nodes else node.name] = node
    return nodes


def srun(node: Node) -> list[str]:
    """The start of a command line for one process that may use all the job's CPUs on a node."""
    component = [] if node.component is None else [f"--het-group={node.component}"]
    place = [f"--nodelist={node.name}", "--nodes=1", "--ntasks=1"]
    # A site's default binding could hold the agent, and so all its workers, to one core.
    resources = ["--whole", "--overlap", "--cpu-bind=none"]
    manner = ["--mpi=none", "--export=ALL", "--job-name=evo-workers"]
    return ["srun", *component, *place, *resources, *manner]


def srun_environment() -> dict[str, str]:
    return {name: text for name, text in os.environ.items() if not _INHERITED_OPTIONS.match(name)}


def _nodes(component: int | None) -> list[Node]:
    suffix = "" if component is None else f"_HET_GROUP_{component}"
    if not (pattern := os.environ.get(f"SLURM_JOB_NODELIST{suffix}")):
        return []
    try:
        listing = subprocess.check_output(["scontrol", "show", "hostnames", pattern], text=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise InputError(f"scontrol could not list the Slurm nodes {pattern}: {error}") from error
    names, variable = listing.split(), f"SLURM_JOB_CPUS_PER_NODE{suffix}"
    # "16(x2),8" stands for 16, 16 and 8.
    runs = re.findall(r"(\d+)(?:\(x(\d+)\))?", os.environ.get(variable, ""))
    cpus = [int(count) for count, repeats in runs for _ in range(int(repeats or 1))]
    if len(cpus) != len(names):
        raise InputError(f"{variable} does not match the nodes {pattern}.")
    return [Node(name, count, component) for name, count in zip(names, cpus, strict=True)]
