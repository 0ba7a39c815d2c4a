"""Use a map in every way that the backends promise, and print what happened as JSON."""

import json
import os
import sys
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np  # noqa: F401 (loads a BLAS)
import psutil
from backend import choose
from threadpoolctl import threadpool_info

from evo.backends import adaptive, cpu_time, open_map

adaptive.BUSY_MACHINE_SECONDS = 0  # other tests may be using the cores


class Traced:
    """A function that logs each process in which it is unpacked, and freed."""

    def __init__(self, folder):
        self.folder, self.unpacked = folder, False

    def __setstate__(self, state):
        self.folder, self.unpacked = state["folder"], True
        self.log("loaded")

    def __del__(self):
        if self.unpacked:
            self.log("freed")

    def __call__(self, item):
        time.sleep(0.02)
        return os.getpid()

    def holders(self):
        return list(filter(psutil.pid_exists, set(self.read("loaded")) - set(self.read("freed"))))

    def log(self, name):
        with open(self.folder / name, "a") as file:
            print(os.getpid(), file=file)

    def read(self, name):
        path = self.folder / name
        return sorted(map(int, path.read_text().split())) if path.exists() else []


def nested(item):
    with open_map(2) as inner:
        return inner.workers == 1 and set(inner(lambda _: os.getpid(), range(4))) == {os.getpid()}


def helped(divisors):
    """One item whose own map lasts until it has had help. Gives who ran that, and the CPU time."""

    def burn(divisor):
        end = time.process_time() + 0.03
        while time.process_time() < end:
            pass
        return os.getpid(), 1 / divisor

    start, deadline, results = cpu_time(), time.monotonic() + 200, []
    with open_map(None) as inner:
        while len({pid for pid, _ in results}) < 2 and time.monotonic() < deadline:
            results += inner(burn, divisors)
        error = failure(inner(burn, [1, 1, 1, 0]))
    return {"results": results, "cpu": cpu_time() - start, "error": error}


def divide(item):
    return 1 / item


def unpicklable_error(item):
    raise ValueError("held a lock", threading.Lock())


def failure(results):
    received = []
    try:
        received.extend(results)
    except Exception as error:
        return received, type(error).__name__, "".join(traceback.format_exception(error))


def in_a_thread(factor, n_jobs):
    with open_map(n_jobs) as map_:
        return [list(map_(lambda item: item * factor, range(5))) for _ in range(5)][-1]


def observe(n_jobs, folder):
    seen = {"caller": os.getpid()}
    traced, offset = Traced(folder), 100
    with open_map(n_jobs) as map_:
        seen["workers"] = map_.workers
        pids, deadline = set(), time.monotonic() + 200
        while len(pids) < map_.workers and time.monotonic() < deadline:
            pids.update(map_(traced, range(12)))
        pids.update(map_(traced, range(12)))
        seen["pids"] = sorted(pids)
        seen["order"] = list(map_(lambda k: time.sleep(k % 3 / 200) or k + offset, range(50)))
        seen["empty"] = list(map_(divide, []))
        seen["threads"] = list(map_(lambda _: [i["num_threads"] for i in threadpool_info()], "ab"))
        seen["nested"] = list(map_(nested, range(4)))
        if map_.lends_idle_workers and map_.workers > 1:
            (seen["helped"],) = map_(helped, [[1, 2, 4, 8]])
        seen["error"] = failure(map_(divide, [1, 2, 0, 4]))
        seen["odd_error"] = failure(map_(unpicklable_error, [1]))
        seen["first"] = next(iter(map_(lambda k: time.sleep(k and 0.2) or "early", range(400))))
        seen["after"] = list(map_(divide, [1, 2]))
    deadline = time.monotonic() + 60
    while traced.holders() and time.monotonic() < deadline:
        time.sleep(0.05)
    seen["loaded"], seen["holders"] = traced.read("loaded"), traced.holders()
    with ThreadPoolExecutor(2) as threads:
        seen["overlap"] = list(threads.map(in_a_thread, [2, 3], [n_jobs] * 2))
    return seen


if __name__ == "__main__":
    folder = Path(sys.argv[1] + "-logs").resolve()
    folder.mkdir()
    with choose(sys.argv[1]) as n_jobs:
        print(json.dumps(observe(n_jobs, folder)))
