"""Measure how busy a comparison keeps many SCOOP workers, and what a message costs.

The evaluations sleep, so two cores can carry 64 workers. It takes about two minutes.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import protocol
import psutil
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import ShuffleSplit

from evo import GeneticSelectorCV, classic_toolbox, compare
from evo.backends import open_map

POOLS = (12, 64)
EVALUATIONS_PER_SECOND = 80  # by all the workers together, if none ever waited
N_MESSAGES = 5000


def sleeping_comparison(workers: int) -> dict[str, float]:
    """20 searches: no multiple of 12 workers, and too few for 64."""
    seconds = workers / EVALUATIONS_PER_SECOND
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "log"

        def scorer(model, X, y) -> float:
            time.sleep(seconds)
            with log.open("a") as file:
                file.write(".")
            return float(X.mean())

        search = partial(
            GeneticSelectorCV,
            DummyClassifier(),
            cv=ShuffleSplit(1),
            toolbox=partial(classic_toolbox, n_children=30),
            max_evaluations=150,
        )
        methods = {"10 parents": search(population_size=10), "30": search(population_size=30)}
        datasets = {
            "wine": load_wine(return_X_y=True),
            "cancer": load_breast_cancer(return_X_y=True),
        }
        start = time.perf_counter()
        result = compare(methods, datasets, scoring=scorer)
        wall = time.perf_counter() - start
        if result.scores["error"].notna().any():
            raise SystemExit("A cell failed.")
        return {"evaluations": log.stat().st_size, "sleep": seconds, "wall": wall}


def message_cost() -> dict[str, float]:
    """CPU milliseconds for one item and its result. With an item a worker, none is batched."""
    processes = {"origin": psutil.Process(), "broker": psutil.Process().parent()}

    def clocks() -> dict[str, float]:
        return {name: sum(process.cpu_times()[:2]) for name, process in processes.items()}

    with open_map(None) as map_:
        list(map_(time.sleep, [1] * map_.workers))  # until all the workers are in
        n_calls, before = N_MESSAGES // map_.workers, clocks()
        for _ in range(n_calls):
            list(map_(abs, range(map_.workers)))
        n_messages = n_calls * map_.workers
        return {name: 1000 * (now - before[name]) / n_messages for name, now in clocks().items()}


def row(workers: int) -> list[str]:
    launch = [sys.executable, "-m", "evo", "launch", "-n", str(workers)]
    run = json.loads(subprocess.check_output([*launch, __file__, "--workers", str(workers)]))
    busy = run["evaluations"] * run["sleep"] / (workers * run["wall"])
    work = f"{run['evaluations']} of {run['sleep']:g} s"
    costs = (f"{run[process]:.2f}" for process in ("origin", "broker"))
    return [str(workers), work, f"{run['wall']:.1f}", f"{busy:.1%}", *costs]


def main() -> None:
    parser = protocol.parser(__doc__, data=False)
    parser.add_argument("--workers", type=int, help=argparse.SUPPRESS)  # one run, under SCOOP
    arguments = parser.parse_args()
    if arguments.workers:
        print(json.dumps(message_cost() | sleeping_comparison(arguments.workers)))
        return
    header = ["workers", "evaluations", "`compare` (s)", "busy", "script (ms)", "broker (ms)"]
    protocol.publish(
        arguments.out,
        "scoop",
        "Many SCOOP workers",
        "A comparison of 20 searches whose evaluations sleep, on one host. Busy is the time asleep "
        "over the workers' time. The last two columns are CPU time for one message and its reply.",
        protocol.table(header, [row(workers) for workers in POOLS]),
        peers=("scoop", "pyzmq"),
    )


if __name__ == "__main__":
    main()
