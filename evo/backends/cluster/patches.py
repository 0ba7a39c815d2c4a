"""Every reach into SCOOP's internals, and every workaround. Its version is pinned for this."""

import contextlib
import runpy
import sys
import threading
import time
import types
import warnings
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import zmq

from evo.backends.cluster.keys import show_pass
from evo.backends.cluster.orders import Route
from evo.backends.signals import raise_if_interrupted

with warnings.catch_warnings(action="ignore"):  # its sources have invalid escape sequences
    import scoop
    from scoop import _control, _types, futures, shared
    from scoop._comm import Shutdown, scoopzmq
    from scoop._types import Future as Future
    from scoop.broker.brokerzmq import Broker
    from scoop.broker.structs import BrokerInfo

BROKER_SILENCE_SECONDS = 20


class BrokerLost(Exception):
    """The broker has crashed or closed, as the stock one does when a worker dies."""


def _received_futures(connection: scoopzmq.ZMQCommunicator) -> Iterator[Future]:
    """SCOOP's own takes a broadcast that has just come for a future, and then waits for one."""
    connection.pumpInfoSocket()
    while connection.socket.poll(0) or connection.direct_socket.poll(0):
        if future := connection._recv():
            yield future


scoopzmq.ZMQCommunicator.recvFuture = _received_futures  # under the stock launcher too


def make_broker(route: Route) -> Broker:
    """Make a broker that listens on a route alone. The stock one opens every interface."""
    broker = Broker(route.futures, route.shared_values)
    broker.task_socket.setsockopt(zmq.ROUTER_MANDATORY, 0)  # or a dead worker would crash it
    broker.pruneAssignedTasks = lambda: None  # it takes every slow future for a lost one
    return broker


def connect_privately(route: Route, name: str, size: int, is_origin: bool) -> None:
    """Join the broker of ``make_broker``, and listen nowhere: replies go through the broker."""

    def take_name(address: str) -> None:
        scoop.worker = name.encode()  # SCOOP's names are random ports, which can collide

    class PrivateCommunicator(scoopzmq.ZMQCommunicator):
        has_asked = False

        def createZMQSocket(self, kind: int) -> zmq.Socket:
            socket = super().createZMQSocket(kind)
            socket.bind = take_name
            return socket

        def _addBroker(self, broker: BrokerInfo) -> None:
            if route.keys:
                show_pass(self.infoSocket, route.keys)
                show_pass(self.socket, route.keys)
            self.infoSocket.immediate = False  # or it would subscribe only when first polled
            self.infoSocket.subscribe(b"")
            # Broadcasts must be coming in before the broker is asked for the earlier ones.
            with self.infoSocket.get_monitor_socket(zmq.EVENT_HANDSHAKE_SUCCEEDED) as monitor:
                self.infoSocket.connect(route.shared_values)
                monitor.recv_multipart()
                self.infoSocket.disable_monitor()
            self.socket.connect(route.futures)
            self.broker_set.add(broker)

        def sendRequest(self) -> None:
            """Ask for one future at a time: a second could wait here while another worker idles."""
            if not self.has_asked:
                self.has_asked = True
                super().sendRequest()

        def recvFuture(self) -> Iterator[Future]:
            for future in super().recvFuture():
                self.has_asked &= future.isDone
                yield future

        def skip(self, *arguments: Any) -> None:
            """No peers; no reports, which race on the socket; the launcher ends the job."""

        addPeer = _reportFutures = shutdown = skip

    _types.Communicator = PrivateCommunicator
    connect(["127.0.0.1", 1, 1, "127.0.0.1"], size, is_origin)
    scoop.CONFIGURATION["supervised"] = True


def connect(broker: list[str | int], size: int, is_origin: bool) -> None:
    """Do the work of ``scoop.bootstrap``, which would run the user's script in each worker."""
    scoop.IS_RUNNING, scoop.IS_ORIGIN, scoop.SIZE = True, is_origin, size
    scoop.BROKER, scoop.MAIN_MODULE = BrokerInfo(*broker), "__main__"
    scoop.logger = scoop.logger.getChild("scoop")  # it reformats the handlers of the one it has
    _control.execQueue = _types.FutureQueue()


def stand_in_for_script(script: str) -> None:
    """Let workers import the script only if a future of the user's own names its contents."""
    contents = cache(lambda: runpy.run_path(script, run_name="SCOOP_WORKER"))

    def look_up(name: str) -> Any:
        if name.startswith("__") or name not in contents():
            raise AttributeError(name)
        return contents()[name]

    sys.modules["__main__"] = sys.modules["SCOOP_WORKER"] = types.ModuleType("__main__")
    vars(sys.modules["__main__"])["__getattr__"] = look_up


def serve() -> None:
    """Be a worker, until the pool ends."""
    futures._startup(None)


def run_as_origin(program: Callable[[], Any]) -> None:
    """Run the root future and let its exception out. SCOOP would make any exit a status of 1."""
    errors: list[BaseException] = []

    def root() -> None:
        try:
            program()
        except BaseException as error:
            errors.append(error)

    futures._startup(root)
    if errors:
        raise errors[0]


def is_root_future() -> bool:
    return scoop.IS_ORIGIN and _control.current.parentId == (-1, 0)


def is_importing_script() -> bool:
    """Tell whether this is a stock worker in a script that lacks a ``__main__`` guard."""
    return not scoop.IS_ORIGIN and _control.execQueue is None


def pool_size() -> int:
    return scoop.SIZE


def shared_value(key: str, seconds: float) -> Any:
    """Give the latest value that the origin has published, or None after so long without one."""
    connection = _control.execQueue.socket
    deadline = time.monotonic() + seconds
    while True:
        connection.pumpInfoSocket()
        for values in shared.elements.values():
            if key in values:
                return values[key]
        if time.monotonic() >= deadline:
            return None
        connection.infoSocket.poll(100)


def send(function: Callable[..., Any], *arguments: Any) -> Future:
    """Send a call to the broker at once. SCOOP would keep some back, to run them here."""
    future = futures.submit(function, *arguments)
    _send_held_futures()
    return future


def await_future() -> None:
    """On a worker, ask the broker for work, and wait a moment for that or for a result."""
    _control.execQueue.requestFuture()
    _control.execQueue.socket._poll(100)


def serve_received(function: Callable[..., Any]) -> None:
    """On a worker, take in what has come: run the calls of one function, and hand back others."""
    queue = _control.execQueue
    queue.updateQueue()
    while queue.movable and queue.movable[0].callable is function:
        future = _control.runFuture(queue.movable.popleft())
        if future.id[0] != scoop.worker:
            queue.sendResult(future)
        raise_if_interrupted()  # runFuture catches every exception
    _send_held_futures()


def _send_held_futures() -> None:
    queue = _control.execQueue
    while queue.movable:
        future = queue.movable.popleft()
        if future.id[0] != scoop.worker:
            future._delete()
        queue.socket.sendFuture(future)


class Origin:
    """The origin's line to the broker. It deals futures out and never runs one.

    SCOOP's own waiting runs futures in the origin, which then neither collects results nor
    feeds the workers; it also works from one thread only, and has no time limit.
    """

    def __init__(self) -> None:
        self.size: int = scoop.SIZE
        self.supervised: bool = scoop.CONFIGURATION.get("supervised", False)
        self.broker, self.script = list(scoop.BROKER), scoop.MAIN_MODULE
        self._lost = False
        self._pinged = 0.0
        self._queue = _control.execQueue
        self._connection = self._queue.socket
        self._lock = threading.Lock()
        self._socket = self._connection.socket
        self._socket.setsockopt(zmq.SNDTIMEO, 1000 * BROKER_SILENCE_SECONDS)
        # A thread sends these reports on the same socket, and could split one of our messages.
        send_multipart = self._socket.send_multipart

        def send_unless_report(message: list[bytes]) -> None:
            if message[0] != scoopzmq.STATUS_UPDATE:
                send_multipart(message)

        self._socket.send_multipart = send_unless_report

    def publish(self, key: str, value: Any) -> None:
        """Set a value on every worker. Unlike ``setConst`` it can overwrite, and so free."""
        with self._line():
            self._connection.sendVariable(key, value)

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        with self._line():
            return send(function, *arguments)

    def receive(self, pending: list[Future]) -> None:
        """Mark the futures whose results have come, waiting a moment for one of ``pending``."""
        with self._line():
            if not any(future.isDone for future in pending):
                self._connection._poll(20)
                self._queue.updateQueue()
                _send_held_futures()
                if not self.supervised:
                    self._ping()

    def _ping(self) -> None:
        """Check that a shared value still comes back: a crashed broker keeps its sockets open."""
        now = time.monotonic()
        if shared.elements.get(scoop.worker, {}).get("evo-ping", 0) != self._pinged:
            if now - self._pinged > BROKER_SILENCE_SECONDS:
                raise Shutdown
        elif now - self._pinged > 2:
            self._pinged = now
            self._connection.sendVariable("evo-ping", now)

    @contextlib.contextmanager
    def _line(self) -> Iterator[None]:
        with self._lock:
            if self._lost:
                raise BrokerLost
            try:
                yield
            except (Shutdown, zmq.ZMQError) as error:
                self._lost = True
                self._connection.ZMQcontext.destroy(linger=0)  # or SCOOP would hang on exit
                raise BrokerLost from error
