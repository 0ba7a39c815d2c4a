"""Start a job under SCOOP, watch over it, and leave nothing behind."""

import contextlib
import json
import os
import queue
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Callable
from typing import Any

from evo.backends.cluster import agent, patches
from evo.backends.cluster.hosts import LOCAL, Hosts, share_workers
from evo.backends.signals import describe_exit, interruptible
from evo.errors import RunError

START_SECONDS = 120  # for every worker to answer; a cluster's file server can be slow
SAVE_SECONDS = 10  # for the job to save and end, once it is asked to
TICK_SECONDS = 0.5

SSH_OPTIONS = ["-T", "-x", "-oBatchMode=yes", "-oExitOnForwardFailure=yes", "-oConnectTimeout=20"]
# ssh passes on no environment, and these decide which libraries a worker loads and what it prints.
FORWARDED = ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH", "OPENBLAS_", "MKL_", "NUMBA_", "EVO_QUIET")


def launch(
    argv: list[str],
    hosts: Hosts,
    n_workers: int,
    say: Callable[[str], None],
    entry: str | None = None,
) -> int:
    """Run the script ``argv[0]``, or the function ``entry``, and return its exit status.

    A worker or host that fails stops the job, which may save first, and raises RunError.
    """
    # Not TMPDIR: schedulers set it to paths too long for a socket.
    with interruptible(), tempfile.TemporaryDirectory(prefix="evo-", dir="/tmp") as folder:
        job = Job(argv, entry, [f"{folder}/tasks", f"{folder}/shared"], say)
        try:
            return job.run(hosts, n_workers)
        finally:
            job.end()


class Link:
    """The launcher's end of one host's agent."""

    def __init__(self, host: str, sockets: list[str], events: "queue.Queue[Any]") -> None:
        self.host, self.sockets = host, sockets
        self.cores = 0  # until the agent says hello
        self.started = False  # from then on, the agent reports twice a second
        self.silent_ticks = 0
        command = agent.COMMAND if host == LOCAL else self._through_ssh()
        pipe = subprocess.PIPE
        try:
            # Its own session keeps Ctrl-C from it: the job must save before the workers go.
            self.process: Any = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, bufsize=0, start_new_session=True
            )
        except OSError as error:
            raise RunError(f"Cannot start workers on {host}: {error}") from error
        threading.Thread(target=self._listen, args=[events], daemon=True).start()

    def send(self, line: bytes) -> None:
        with contextlib.suppress(BrokenPipeError):  # _listen reports it
            self.process.stdin.write(line)

    def _through_ssh(self) -> list[str]:
        """Tunnel the broker's sockets to private ones on the host, so that no port opens."""
        tunnels = {f"/tmp/evo-{uuid.uuid4().hex}": path for path in self.sockets}
        self.sockets = list(tunnels)
        variables = [f"{k}={v}" for k, v in os.environ.items() if k.startswith(FORWARDED)]
        remote = shlex.join(["exec", "env", *variables, *agent.COMMAND, *tunnels])
        forwards = [f"-R{far}:{near}" for far, near in tunnels.items()]
        return ["ssh", *SSH_OPTIONS, *forwards, self.host, remote]

    def _listen(self, events: "queue.Queue[Any]") -> None:
        with self.process.stdout as reports:
            for line in reports:
                if report := line.partition(agent.MARK)[2]:
                    events.put((self, json.loads(report)))
        ending = (
            f"{'its agent' if self.host == LOCAL else 'ssh'} {describe_exit(self.process.wait())}"
        )
        events.put((self, {"event": "trouble", "text": ending}))


class Job:
    """A broker in this process, an agent on each host, and the origin that runs the program."""

    def __init__(
        self, argv: list[str], entry: str | None, sockets: list[str], say: Callable[[str], None]
    ) -> None:
        self._argv, self._entry, self._sockets, self._say = argv, entry, sockets, say
        self._events: queue.Queue[Any] = queue.Queue()
        self._broker = patches.start_broker(sockets)
        self._links: list[Link] = []
        self._origin: subprocess.Popen[bytes] | None = None
        self._n_ready = 0
        self._last_tick = time.monotonic()

    def run(self, hosts: Hosts, n_workers: int) -> int:
        for host in hosts:
            self._links.append(Link(host, self._sockets, self._events))
        deadline = time.monotonic() + START_SECONDS
        while not all(link.cores for link in self._links):
            self._supervise()

        capacity = {link.host: hosts[link.host] or link.cores for link in self._links}
        shares = share_workers(capacity, n_workers)
        size = sum(shares.values())
        script = None if self._entry else os.path.abspath(self._argv[0])
        for link in self._links:
            link.send(
                agent.orders(link.host, shares[link.host], size, script, sockets=link.sockets)
            )
        origin = self._start_origin(size)  # it imports while the workers do

        while self._n_ready < size:
            self._supervise()
            if time.monotonic() > deadline:
                raise RunError(f"Only {self._n_ready} of {size} workers answered in time.")
        where = ", ".join(f"{count} on {host}" for host, count in shares.items())
        if not os.environ.get("EVO_QUIET"):
            self._say(f"{self._n_ready} of {size} workers answered ({where}).")

        while origin.returncode is None:
            self._supervise()
        if origin.returncode < 0:
            self._say(f"The job {describe_exit(origin.returncode)}.")
            return 128 - origin.returncode
        return origin.returncode

    def end(self) -> None:
        """Let the origin save, then end the workers."""
        try:
            if self._origin:
                self._origin.terminate()
                _reap(self._origin, SAVE_SECONDS)
        finally:
            for link in self._links:
                link.process.stdin.close()
            deadline = time.monotonic() + 5
            for link in self._links:
                _reap(link.process, deadline - time.monotonic())

    def _start_origin(self, size: int) -> "subprocess.Popen[bytes]":
        job = {"argv": self._argv, "entry": self._entry, "sockets": self._sockets, "size": size}
        orders = json.dumps({**job, "launcher": os.getpid()})
        command = [sys.executable, "-P", "-m", "evo.backends.cluster.origin", orders]
        origin = self._origin = subprocess.Popen(command, start_new_session=True)
        threading.Thread(
            target=lambda: self._events.put((None, origin.wait())), daemon=True
        ).start()
        return origin

    def _supervise(self) -> None:
        """Handle one report, and raise RunError if something has died or stalled."""
        with contextlib.suppress(queue.Empty):
            link, report = self._events.get(timeout=TICK_SECONDS)
            if link:
                link.silent_ticks = 0
                self._handle(link, report)
        if not self._broker.is_alive():
            raise RunError("SCOOP's broker has crashed.")
        # Silence is counted in ticks, so that a launcher that was suspended blames nobody.
        if time.monotonic() - self._last_tick >= TICK_SECONDS:
            self._last_tick = time.monotonic()
            for link in self._links:
                link.silent_ticks += 1
                limit = agent.STALL_SECONDS if link.started else START_SECONDS
                if link.silent_ticks * TICK_SECONDS > limit:
                    raise RunError(f"{link.host} has stalled: no word from it in {limit} s.")
                if self._origin:
                    link.send(b"\n")

    def _handle(self, link: Link, report: dict[str, Any]) -> None:
        match report["event"]:
            case "hello":
                for name, ours in agent.versions().items():
                    if (theirs := report["versions"].get(name)) != ours:
                        raise RunError(f"{link.host} has {name} {theirs}, and this host {ours}.")
                link.cores = report["cores"]
            case "alive":
                link.started = True
            case "ready":
                self._n_ready += 1
            case "trouble":
                raise RunError(
                    f"On {link.host}, {report['text']}. The job was stopped; "
                    "with a checkpoint, the same command resumes it."
                )


def _reap(process: "subprocess.Popen[bytes]", seconds: float) -> None:
    """Wait so long for a process to end, then kill whatever is left of its group."""
    try:
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(seconds)
    finally:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
