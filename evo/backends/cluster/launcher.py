"""Start a job under SCOOP, watch over it, and leave nothing behind."""

import contextlib
import json
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable

from evo.backends.cluster.broker import Broker
from evo.backends.cluster.hosts import LOCAL, Hosts, share_workers
from evo.backends.cluster.links import Link, Report, Reports, make_links
from evo.backends.cluster.orders import STALL_SECONDS, Orders, versions
from evo.backends.signals import describe_exit, interruptible, sigterm_postponed
from evo.errors import RunError

START_SECONDS = 120  # for every worker to answer; a cluster's file server can be slow
SAVE_SECONDS = 10  # for the job to save and end, once it is asked to
TICK_SECONDS = 0.5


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
        job = Job(argv, entry, folder, say)
        try:
            return job.run(hosts, n_workers)
        finally:
            # A scheduler signals every process, so a worker's death may be the first sign of it.
            with sigterm_postponed():
                job.end()


class Job:
    """A broker in this process, an agent on each host, and the origin that runs the program."""

    def __init__(
        self, argv: list[str], entry: str | None, folder: str, say: Callable[[str], None]
    ) -> None:
        self._argv, self._entry, self._folder, self._say = argv, entry, folder, say
        self._reports: Reports = queue.Queue()
        self._broker = Broker(folder)
        self._links: list[Link] = []
        self._origin: subprocess.Popen[bytes] | None = None
        self._n_ready = 0
        self._last_tick = time.monotonic()

    def run(self, hosts: Hosts, n_workers: int) -> int:
        for link in make_links(hosts, self._broker):
            link.open(self._reports)
            self._links.append(link)
        deadline = time.monotonic() + START_SECONDS
        while not all(link.hello for link in self._links):
            self._supervise()

        capacity = {link.host: hosts[link.host] or link.hello["cores"] for link in self._links}
        shares = share_workers({host: capacity[host] for host in hosts}, n_workers)
        size = sum(shares.values())
        self._start_workers(shares, size)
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
                link.close()
            deadline = time.monotonic() + 5
            for link in self._links:
                _reap(link.process, deadline - time.monotonic())

    def _start_workers(self, shares: dict[str, int], size: int) -> None:
        script = None if self._entry else os.path.abspath(self._argv[0])
        for link in self._links:
            host = link.host
            orders = Orders(host, shares[host], size, script, link.route(), remote=host != LOCAL)
            link.send(orders.encode())
        self._broker.start(size)

    def _start_origin(self, size: int) -> subprocess.Popen[bytes]:
        job = {"argv": self._argv, "entry": self._entry, "folder": self._folder, "size": size}
        orders = json.dumps({**job, "route": self._broker.local_route, "launcher": os.getpid()})
        command = [sys.executable, "-P", "-m", "evo.backends.cluster.origin", orders]
        origin = self._origin = subprocess.Popen(command, start_new_session=True)

        def wake_at_exit() -> None:
            self._reports.put((None, {"status": origin.wait()}))

        threading.Thread(target=wake_at_exit, daemon=True).start()
        return origin

    def _supervise(self) -> None:
        """Handle one report, and raise RunError if something has died or stalled."""
        with contextlib.suppress(queue.Empty):
            link, report = self._reports.get(timeout=TICK_SECONDS)
            if link:
                link.silent_ticks = 0
                self._handle(link, report)
        if self._broker.has_crashed:
            raise RunError("SCOOP's broker has crashed.")
        # Silence is counted in ticks, so that a launcher that was suspended blames nobody.
        if time.monotonic() - self._last_tick >= TICK_SECONDS:
            self._last_tick = time.monotonic()
            for link in self._links:
                link.silent_ticks += 1
                limit = STALL_SECONDS if link.started else START_SECONDS
                if link.silent_ticks * TICK_SECONDS > limit:
                    raise RunError(f"{link.host} has stalled: no word from it in {limit} s.")
                if self._origin:
                    link.send(b"\n")

    def _handle(self, link: Link, report: Report) -> None:
        match report["event"]:
            case "hello":
                for name, ours in versions().items():
                    if (theirs := report["versions"].get(name)) != ours:
                        raise RunError(f"{link.host} has {name} {theirs}, and this host {ours}.")
                link.hello = report
            case "alive":
                link.started = True
            case "ready":
                self._n_ready += 1
            case "trouble":
                raise RunError(
                    f"On {link.host}, {report['text']}. The job was stopped; "
                    "with a checkpoint, the same command resumes it."
                )


def _reap(process: subprocess.Popen[bytes], seconds: float) -> None:
    """Wait so long for a process to end, then kill whatever is left of its group."""
    try:
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(seconds)
    finally:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
