"""The launcher's line to each host's agent: a pipe, ssh, or Slurm's srun."""

import contextlib
import json
import os
import queue
import shlex
import subprocess
import threading
import uuid
from collections.abc import Iterable
from typing import IO, Any, cast

from evo.backends.cluster import slurm
from evo.backends.cluster.broker import Broker
from evo.backends.cluster.hosts import LOCAL
from evo.backends.cluster.orders import AGENT, MARK, Route
from evo.backends.signals import describe_exit
from evo.errors import RunError

SSH_OPTIONS = ["-T", "-x", "-oBatchMode=yes", "-oExitOnForwardFailure=yes", "-oConnectTimeout=20"]
# ssh passes on no environment, and these decide which libraries a worker loads and what it prints.
FORWARDED = ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH", "OPENBLAS_", "MKL_", "NUMBA_", "EVO_QUIET")

type Report = dict[str, Any]
type Reports = queue.Queue[tuple[Link | None, Report]]


class Link:
    """The line to the agent on this host. Subclasses reach other hosts."""

    carrier = "its agent"

    def __init__(self, host: str, broker: Broker) -> None:
        self.host, self._broker = host, broker
        self.hello: Report = {}  # the agent's first report
        self.started = False  # from then on, the agent reports twice a second
        self.silent_ticks = 0

    def open(self, reports: Reports) -> None:
        """Start the agent, and pass on what it reports."""
        try:
            self.process = subprocess.Popen(
                self._command(),
                env=self._environment(),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                bufsize=0,
                start_new_session=True,  # spares it Ctrl-C: the job must save before the workers go
            )
        except OSError as error:
            raise RunError(f"Cannot start workers on {self.host}: {error}") from error
        self._orders = cast(IO[bytes], self.process.stdin)
        threading.Thread(target=self._listen, args=[reports], daemon=True).start()

    def route(self) -> Route:
        """How the host's workers reach the broker. Ask once the agent has said hello."""
        return self._broker.local_route

    def send(self, line: bytes) -> None:
        with contextlib.suppress(BrokenPipeError):  # _listen reports it
            self._orders.write(line)

    def close(self) -> None:
        """Tell the agent to end."""
        self._orders.close()

    def _command(self) -> list[str]:
        return AGENT

    def _environment(self) -> dict[str, str]:
        return dict(os.environ)

    def _listen(self, reports: Reports) -> None:
        with cast(IO[bytes], self.process.stdout) as lines:
            for line in lines:
                if report := line.partition(MARK)[2]:
                    reports.put((self, json.loads(report)))
        ending = f"{self.carrier} {describe_exit(self.process.wait())}"
        reports.put((self, {"event": "trouble", "text": ending}))


class SshLink(Link):
    """Tunnels the broker's Unix sockets to private ones on the host, so that no port opens."""

    carrier = "ssh"

    def __init__(self, host: str, broker: Broker) -> None:
        super().__init__(host, broker)
        self._tunnels = {f"/tmp/evo-{uuid.uuid4().hex}": path for path in broker.paths}

    def route(self) -> Route:
        futures, shared_values = self._tunnels
        return Route(f"ipc://{futures}", f"ipc://{shared_values}")

    def _command(self) -> list[str]:
        variables = [f"{k}={v}" for k, v in os.environ.items() if k.startswith(FORWARDED)]
        remote = shlex.join(["exec", "env", *variables, *AGENT, *self._tunnels])
        forwards = [f"-R{far}:{near}" for far, near in self._tunnels.items()]
        return ["ssh", *SSH_OPTIONS, *forwards, self.host, remote]


class SrunLink(Link):
    """Starts the agent as a step of the Slurm job. Its workers come in through locked ports."""

    carrier = "srun"

    def __init__(self, host: str, broker: Broker, node: slurm.Node) -> None:
        super().__init__(host, broker)
        self._node = node

    def route(self) -> Route:
        return self._broker.network_route(self.hello["launcher_address"])

    def _command(self) -> list[str]:
        return [*slurm.srun(self._node), *AGENT]

    def _environment(self) -> dict[str, str]:
        return slurm.srun_environment()


def make_links(hosts: Iterable[str], broker: Broker) -> list[Link]:
    """Choose the way to each host: srun for the nodes of this Slurm job, and else ssh."""
    links = [Link(LOCAL, broker) for host in hosts if host == LOCAL]
    if others := [host for host in hosts if host != LOCAL]:
        nodes = slurm.allocation()
        for host in others:
            node = nodes.get(host)
            links.append(SrunLink(host, broker, node) if node else SshLink(host, broker))
    return links
