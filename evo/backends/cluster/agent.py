"""The launcher's agent on one host: it starts that host's workers, watches them and ends them.

It reads its orders from stdin and reports on stdout, one line of JSON each, so ssh or srun
carries both. When stdin closes, for whatever reason, it ends every process that it started.
"""

import contextlib
import json
import os
import select
import signal
import sys
import time
import traceback
from pathlib import Path
from typing import NoReturn

import psutil

from evo.backends.cluster import patches, scoop_map  # noqa: F401 (for the workers to inherit)
from evo.backends.cluster.orders import MARK, STALL_SECONDS, Orders, versions
from evo.backends.cores import usable_cores
from evo.backends.shipping import WIDEST_IMPORT, preload
from evo.backends.signals import describe_exit, exit_with_parent
from evo.backends.threads import ONE_THREAD_ENVIRONMENT


class Agent:
    """The agent's process. ``tunnels`` are the ends of ssh's tunnels, on a remote host."""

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
            # srun says at which address this node sees the host that ran it.
            address = os.environ.get("SLURM_LAUNCH_NODE_IPADDR")
            self._report(
                "hello", cores=usable_cores(), versions=versions(), launcher_address=address
            )
            if line := sys.stdin.buffer.readline():
                orders = Orders.decode(line)
                self._start_workers(orders)
                self._watch(orders.remote)
        except BrokenPipeError:
            pass
        except Exception as error:
            self._report("trouble", text=f"the workers could not start: {error}")
        finally:
            self._end()

    def _start_workers(self, orders: Orders) -> None:
        os.chdir(orders.folder)
        if orders.script:
            sys.path.insert(0, str(Path(orders.script).resolve().parent))
            patches.stand_in_for_script(orders.script)
        preload(WIDEST_IMPORT)  # once for the host, which spares a cluster's file server
        agent = os.getpid()
        for number in range(orders.workers):
            if (pid := os.fork()) == 0:
                self._work(orders, f"{orders.host}/{number}", agent)
            self._suspended_since[pid] = None

    def _work(self, orders: Orders, name: str, agent: int) -> NoReturn:
        try:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            exit_with_parent(agent)
            if orders.route:
                patches.connect_privately(orders.route, name, orders.size, is_origin=False)
            elif orders.stock_broker:
                patches.connect(orders.stock_broker, orders.size, is_origin=False)
            self._report("ready")
            os.close(self._reports)
            sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
            patches.serve()
        except Exception:
            traceback.print_exc()
        finally:
            os._exit(1)

    def _watch(self, remote: bool) -> None:
        """Report until stdin closes or, behind a broken network, falls silent."""
        heard = time.monotonic()
        while not remote or time.monotonic() - heard < 2 * STALL_SECONDS:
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
        """Give the workers a moment to save, then kill the rest of this process group."""
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        for path in self._tunnels:
            Path(path).unlink(missing_ok=True)
        os.killpg(0, signal.SIGTERM)
        deadline = time.monotonic() + 2
        while self._suspended_since and time.monotonic() < deadline:
            time.sleep(0.01)
            self._check_workers()
        # Not by killpg: Slurm would record a step that killed itself as failed.
        for pid in set(psutil.pids()) - {0, os.getpid()}:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                if os.getpgid(pid) == os.getpid():
                    os.kill(pid, signal.SIGKILL)

    def _report(self, event: str, **details: object) -> None:
        os.write(self._reports, MARK + json.dumps({"event": event, **details}).encode() + b"\n")


if __name__ == "__main__":
    Agent(sys.argv[1:]).run()
