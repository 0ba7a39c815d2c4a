"""The launcher's agent on one host: it starts that host's workers, watches them and ends them.

It reads its orders from stdin and reports on stdout, one line of JSON each, so ssh carries
both. When stdin closes, for whatever reason, it ends every process that it started.
"""

import atexit
import contextlib
import importlib
import json
import os
import select
import signal
import subprocess
import sys
import time
import traceback
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn

from evo import __version__
from evo.backends.shipping import preload
from evo.backends.signals import describe_exit, exit_with_parent
from evo.backends.threads import ONE_THREAD_ENVIRONMENT

COMMAND = [sys.executable, "-P", "-m", "evo.backends.cluster.agent"]
MARK = b"evo-agent "  # sets reports apart from whatever a login shell prints
STALL_SECONDS = 30  # how long a worker may be suspended, or either side silent


def versions() -> dict[str, str]:
    """What must be the same on every host, for pickles to load and results to agree."""
    python = ".".join(map(str, sys.version_info[:2]))
    libraries = {name: version(name) for name in ("numpy", "scikit-learn")}
    return {"Python": python, "evo": __version__, **libraries}


def orders(host: str, workers: int, size: int, script: str | None, **route: Any) -> bytes:
    """Write an agent's orders. The route is either private ``sockets`` or a stock ``broker``."""
    path = [str(Path(script).resolve().parent)] if script else []
    fields = {"host": host, "workers": workers, "size": size, "script": script, **route}
    return json.dumps({**fields, "folder": os.getcwd(), "path": path}).encode() + b"\n"


def start_stand_in(broker: list[Any], size: int, script: str) -> None:
    """Add a worker to a stock SCOOP pool, for as long as this process lives."""
    agent: Any = subprocess.Popen(
        COMMAND, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, start_new_session=True
    )
    agent.stdin.write(orders("stand-in", 1, size, script, broker=broker))
    agent.stdin.flush()
    atexit.register(agent.communicate)


class Agent:
    """The agent's process. ``sockets`` are the ends of ssh's tunnels, on a remote host."""

    def __init__(self, tunnels: list[str]) -> None:
        self._tunnels = tunnels
        self._reports = os.dup(1)
        os.dup2(2, 1)  # what a worker prints joins its errors
        self._suspended_since: dict[int, float | None] = {}  # for each living worker

    def run(self) -> None:
        # Forking is safe only without threads, and pyarrow's allocator would start one.
        os.environ.update(ONE_THREAD_ENVIRONMENT, JE_ARROW_MALLOC_CONF="background_thread:false")
        with contextlib.suppress(PermissionError):  # it leads a group already
            os.setpgid(0, 0)
        for number in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: sys.exit(1))
        try:
            import joblib

            self._report("hello", cores=joblib.cpu_count(), versions=versions())
            if line := sys.stdin.buffer.readline():
                self._start_workers(json.loads(line))
                self._watch()
        except BrokenPipeError:
            pass
        except Exception as error:
            self._report("trouble", text=f"the workers could not start: {error}")
        finally:
            self._end()

    def _start_workers(self, job: dict[str, Any]) -> None:
        os.chdir(job["folder"])
        sys.path[:0] = job["path"]
        # Imported once and shared by forking, which spares a cluster's file server.
        importlib.import_module("evo.backends.cluster.scoop_map")
        preload()
        agent = os.getpid()
        for number in range(job["workers"]):
            if (pid := os.fork()) == 0:
                self._work(job, f"{job['host']}/{number}", agent)
            self._suspended_since[pid] = None

    def _work(self, job: dict[str, Any], name: str, agent: int) -> NoReturn:
        from evo.backends.cluster import patches

        try:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            exit_with_parent(agent)
            if "sockets" in job:
                patches.connect_privately(job["sockets"], name, job["size"], is_origin=False)
            else:
                patches.connect(job["broker"], job["size"], is_origin=False)
            self._report("ready")
            os.close(self._reports)
            sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
            patches.serve(job["script"])
        except Exception:
            traceback.print_exc()
        finally:
            os._exit(1)

    def _watch(self) -> None:
        """Report until stdin closes or, behind a broken network, falls silent."""
        heard = time.monotonic()
        while not self._tunnels or time.monotonic() - heard < 2 * STALL_SECONDS:
            self._report("alive")
            if select.select([0], [], [], 0.5)[0]:
                if not os.read(0, 4096):
                    return
                heard = time.monotonic()
            for trouble in self._check_workers():
                self._report("trouble", text=trouble)

    def _check_workers(self) -> list[str]:
        troubles = []
        for pid, since in list(self._suspended_since.items()):
            changed, status = os.waitpid(pid, os.WNOHANG | os.WUNTRACED | os.WCONTINUED)
            if not changed:
                if since and time.monotonic() - since > STALL_SECONDS:
                    troubles.append(f"worker {pid} has stalled: suspended for {STALL_SECONDS} s")
            elif os.WIFSTOPPED(status) or os.WIFCONTINUED(status):
                self._suspended_since[pid] = time.monotonic() if os.WIFSTOPPED(status) else None
            else:
                del self._suspended_since[pid]
                troubles.append(f"worker {pid} {describe_exit(os.waitstatus_to_exitcode(status))}")
        return troubles

    def _end(self) -> None:
        """Give the workers a moment to save, then kill the whole group, this process too."""
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        for path in self._tunnels:
            Path(path).unlink(missing_ok=True)
        os.killpg(0, signal.SIGTERM)
        deadline = time.monotonic() + 2
        while self._suspended_since and time.monotonic() < deadline:
            time.sleep(0.01)
            self._check_workers()
        os.killpg(0, signal.SIGKILL)

    def _report(self, event: str, **details: Any) -> None:
        os.write(self._reports, MARK + json.dumps({"event": event, **details}).encode() + b"\n")


if __name__ == "__main__":
    Agent(sys.argv[1:]).run()
