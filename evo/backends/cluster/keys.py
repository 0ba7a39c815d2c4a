"""Ports that admit one job alone, by ZeroMQ's CURVE. SCOOP unpickles whatever reaches it."""

import hmac
from typing import TypedDict

import zmq
from zmq.auth.thread import ThreadAuthenticator

from evo.errors import RunError


class Pass(TypedDict):
    """What a worker needs to get in, under the names of ZeroMQ's socket options."""

    curve_serverkey: str
    curve_publickey: str
    curve_secretkey: str


def show_pass(socket: zmq.Socket, keys: Pass) -> None:
    for option, key in keys.items():
        setattr(socket, option, str(key).encode())


class Gate:
    """Opens ports for one job, with keys that are new and are never written to a file."""

    def __init__(self, context: zmq.Context) -> None:
        if not zmq.has("curve"):
            raise RunError("This ZeroMQ lacks CURVE, so no port is opened. Use pyzmq's own wheel.")
        server_public, self._server_secret = zmq.curve_keypair()
        self._worker_public, worker_secret = zmq.curve_keypair()
        self.keys = Pass(
            curve_serverkey=server_public.decode(),
            curve_publickey=self._worker_public.decode(),
            curve_secretkey=worker_secret.decode(),
        )
        # Without an authenticator CURVE only encrypts, and lets any client's key in.
        # For that reason it is never stopped: it lasts as long as the ports do.
        self._authenticator = ThreadAuthenticator(context)
        self._authenticator.start()
        self._authenticator.configure_curve_callback(credentials_provider=self)

    def open(self, socket: zmq.Socket, address: str) -> str:
        """Listen on a free port of one IP address, and return the endpoint."""
        socket.curve_secretkey = self._server_secret
        socket.curve_server = True  # what the socket has bound already stays as it is
        endpoint = f"tcp://[{address}]" if ":" in address else f"tcp://{address}"
        try:
            return f"{endpoint}:{socket.bind_to_random_port(endpoint)}"
        except zmq.ZMQError as error:
            raise RunError(f"Cannot listen for workers on {address}: {error}") from error

    def callback(self, domain: str, key: bytes) -> bool:
        """Tell the authenticator whether a client's public key is this job's."""
        return hmac.compare_digest(key, self._worker_public)
