"""What an agent and the process that starts it agree on. Orders and reports are lines of JSON."""

import json
import os
import sys
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from typing import NamedTuple

from evo import __version__
from evo.backends.cluster.keys import Pass

AGENT = [sys.executable, "-P", "-m", "evo.backends.cluster.agent"]
MARK = b"evo-agent "  # sets reports apart from whatever a login shell prints
STALL_SECONDS = 30  # how long a worker may be suspended, or either side silent


class Route(NamedTuple):
    """How to reach the launcher's broker: its two addresses, and the keys if they are ports."""

    futures: str
    shared_values: str
    keys: Pass | None = None


@dataclass(frozen=True)
class Orders:
    """An agent's work. It travels on stdin, because anyone can read a command line."""

    host: str
    workers: int  # on this host
    size: int  # on all hosts
    script: str | None
    route: Route | None = None
    stock_broker: list[str | int] | None = None  # that of `python -m scoop`, in place of a route
    remote: bool = False  # if so, a long silence means that the network is broken
    folder: str = field(default_factory=os.getcwd)

    def encode(self) -> bytes:
        return json.dumps(asdict(self)).encode() + b"\n"

    @classmethod
    def decode(cls, line: bytes) -> Orders:
        fields = json.loads(line)
        route = fields.pop("route")
        return cls(**fields, route=route and Route(*route))


def versions() -> dict[str, str]:
    """What must be the same on every host, for pickles to load and results to agree."""
    python = ".".join(map(str, sys.version_info[:2]))
    libraries = {name: version(name) for name in ("numpy", "scikit-learn")}
    return {"Python": python, "evo": __version__, **libraries}
