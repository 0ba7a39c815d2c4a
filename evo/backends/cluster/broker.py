"""SCOOP's broker in a thread of the launcher, and the ways in to it."""

import resource
import threading

from evo.backends.cluster import patches
from evo.backends.cluster.keys import Gate
from evo.backends.cluster.orders import Route

SPARE_FILES = 1024


class Broker:
    """Listens on two Unix sockets in a private folder, and on ports only where asked to."""

    def __init__(self, folder: str) -> None:
        self.paths = [f"{folder}/futures", f"{folder}/shared"]
        self.local_route = Route(f"ipc://{self.paths[0]}", f"ipc://{self.paths[1]}")
        self._stock = patches.make_broker(self.local_route)
        self._thread = threading.Thread(target=self._stock.run, daemon=True)
        self._gate: Gate | None = None
        self._network_routes: dict[str, Route] = {}

    def network_route(self, address: str) -> Route:
        """Listen at one of this host's IP addresses too. Call it before ``start``."""
        if address not in self._network_routes:
            gate = self._gate = self._gate or Gate(self._stock.context)
            futures = gate.open(self._stock.task_socket, address)
            shared_values = gate.open(self._stock.info_socket, address)
            self._network_routes[address] = Route(futures, shared_values, gate.keys)
        return self._network_routes[address]

    def start(self, n_workers: int) -> None:
        _allow_open_files(2 * n_workers + SPARE_FILES)
        self._thread.start()

    @property
    def has_crashed(self) -> bool:
        return self._thread.ident is not None and not self._thread.is_alive()


def _allow_open_files(count: int) -> None:
    """Each worker holds two connections, and the usual soft limit is 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < count:  # no limit is -1
        resource.setrlimit(resource.RLIMIT_NOFILE, (count if hard < 0 else min(count, hard), hard))
