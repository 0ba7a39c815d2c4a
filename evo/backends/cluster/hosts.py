"""Which hosts a job runs on, and how many workers each one gets."""

import os
import re
import socket
from collections.abc import Iterable
from pathlib import Path

from evo.backends.cluster import slurm
from evo.errors import InputError

LOCAL = "localhost"
type Hosts = dict[str, int | None]  # name -> workers, or None for one a core

_ENTRY = re.compile(r"(\w[\w.@-]*)(?:(?::|\s+(?:slots=)?)([1-9]\d*))?")


def find_hosts(hosts: str | None, hostfile: Path | None) -> Hosts:
    """Read the hosts that the user named; else those of the Slurm job; else this one."""
    if hosts is not None and hostfile is not None:
        raise InputError("Give --hosts or --hostfile, not both.")
    if hosts is not None:
        return _parse(re.findall(r"[^,\s]+(?:\s+\d+(?![^,\s]))?", hosts), "--hosts")
    if hostfile is not None:
        try:
            lines = hostfile.read_text(encoding="utf-8-sig").splitlines()
        except (OSError, UnicodeError) as error:
            raise InputError(f"Cannot read the host file {hostfile}: {error}") from error
        return _parse((line.partition("#")[0] for line in lines), str(hostfile))
    if nodes := slurm.allocation():
        own = next((name for name in _own_names() if name in nodes), None)
        return {LOCAL if name == own else name: node.cpus for name, node in nodes.items()}
    return {LOCAL: None}


def share_workers(capacity: dict[str, int], n_workers: int) -> dict[str, int]:
    """Spread workers in proportion to capacity. A negative number counts back from all."""
    if n_workers < 0:
        n_workers = max(1, sum(capacity.values()) + 1 + n_workers)
    shares = dict.fromkeys(capacity, 0)
    for _ in range(n_workers):
        shares[min(shares, key=lambda host: shares[host] / capacity[host])] += 1
    return shares


def _parse(entries: Iterable[str], source: str) -> Hosts:
    """Read ``name``, ``name:4``, ``name 4`` or ``name slots=4``. Repeats add up, as in PBS."""
    own_names = _own_names()
    hosts: Hosts = {}
    for entry in filter(None, map(str.strip, entries)):
        if not (match := _ENTRY.fullmatch(entry)):
            raise InputError(f"In {source}, {entry!r} is not NAME or NAME:WORKERS.")
        name = LOCAL if match[1] in own_names else match[1]
        count = int(match[2]) if match[2] else None
        hosts[name] = (hosts[name] or 1) + (count or 1) if name in hosts else count
    if not hosts:
        raise InputError(f"There is no host in {source}.")
    return hosts


def _own_names() -> list[str]:
    """What this host may be called. Slurm's name comes first: it can differ from the host's."""
    hostname = socket.gethostname()
    return [os.environ.get("SLURMD_NODENAME", LOCAL), hostname, hostname.split(".")[0], "127.0.0.1"]
