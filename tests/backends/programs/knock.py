"""Greet the broker as a new worker would, with and without the job's keys. Print who got in.

The argument is a file with an agent's orders.
"""

import json
import pickle
import sys
import time

import zmq

with open(sys.argv[1]) as orders:
    futures, shared_values, keys = json.loads(orders.readline())["route"]
public, secret = (key.decode() for key in zmq.curve_keypair())
CLIENTS = {
    "no key": {},
    "a key of its own": {**keys, "curve_publickey": public, "curve_secretkey": secret},
    "the job's key": keys,
}


def connect(kind, address, options):
    socket = zmq.Context.instance().socket(kind)
    socket.linger = 0
    for option, key in options.items():
        setattr(socket, option, key.encode())
    socket.connect(address)
    return socket


lines = {}
for name, options in CLIENTS.items():
    listener = connect(zmq.SUB, shared_values, options)
    listener.subscribe(b"")
    talker = connect(zmq.DEALER, futures, options)
    talker.send_multipart([b"I", pickle.dumps({})])
    lines[name] = talker, listener

# Broadcast until the rightful client hears it: by then the others would have, too.
talker, listener = lines["the job's key"]
deadline = time.monotonic() + 60
while not listener.poll(300) and time.monotonic() < deadline:
    talker.send_multipart([b"V", *map(pickle.dumps, ["knock", None, b"test"])])
print(json.dumps({name: [bool(line.poll(200)) for line in pair] for name, pair in lines.items()}))
