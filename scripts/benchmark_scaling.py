"""Measure what workers gain and cost. It takes about three minutes, and needs two idle cores."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from statistics import median

import protocol
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import ShuffleSplit

from evo import GeneticSelectorCV, classic_toolbox

Row = tuple[str, float, float, str]  # the job, its seconds alone and with workers, the result
EVO = [sys.executable, "-m", "evo"]
LONG_SECONDS, SMALL_BUDGETS, REPEATS, SLEEPING_WORKERS = 20, (500, 4000), 3, 16


def long_search(n_jobs: int, n_generations: int | None = None) -> GeneticSelectorCV:
    """Random forests on digits. Without a budget, it finds the one that takes 20 seconds."""
    end = time.monotonic() + LONG_SECONDS
    return GeneticSelectorCV(
        RandomForestClassifier(10),
        cv=3,
        n_generations=n_generations or 10_000,
        callbacks=lambda _: not n_generations and time.monotonic() > end,
        n_jobs=n_jobs,
        random_state=0,
    ).fit(*load_digits(return_X_y=True))


def small_search(n_jobs: int, max_evaluations: int) -> GeneticSelectorCV:
    settings = {"max_evaluations": max_evaluations, "n_jobs": n_jobs, "random_state": 0}
    search = GeneticSelectorCV(param_space={}, **settings)
    return search.fit(*load_breast_cancer(return_X_y=True))


def sleeping_search() -> GeneticSelectorCV:
    """64 children a generation, each with one evaluation that sleeps for a second."""
    return GeneticSelectorCV(
        DummyClassifier(),
        scoring=lambda model, X, y: time.sleep(1) or float(X.mean()),
        cv=ShuffleSplit(1, random_state=0),
        toolbox=partial(classic_toolbox, n_children=64),
        population_size=64,
        n_generations=3,
        random_state=0,
    ).fit(*load_breast_cancer(return_X_y=True))


SEARCHES: dict[str, Callable[..., GeneticSelectorCV]] = {
    "long": long_search,
    "again": long_search,
    "small": small_search,
    "sleeping": sleeping_search,
}


def measure_here(name: str, arguments: Iterable[int]) -> None:
    if name == "again":  # as in a notebook, where an earlier search has started the workers
        small_search(2, 100)
    start = time.perf_counter()
    search = SEARCHES[name](*arguments)
    facts = {
        "fit": time.perf_counter() - start,
        "evaluations": search.n_evaluations_,
        "generations": len(search.history_) - 1,
        "score": search.best_score_,
    }
    print(json.dumps(facts))


def timed(command: list[str]) -> dict:
    start = time.perf_counter()
    output = subprocess.check_output(command, text=True)
    return {**json.loads(output), "command": time.perf_counter() - start}


def measure(name: str, *arguments: int, scoop_workers: int = 0) -> dict:
    runner = [*EVO, "launch", "-n", str(scoop_workers)] if scoop_workers else [sys.executable]
    return timed([*runner, __file__, "--search", name, *map(str, arguments)])


def measure_command(*flags: str) -> dict:
    with tempfile.TemporaryDirectory() as folder:
        return timed([*EVO, "select", "wine", "--json", "--quiet", "--out", folder, *flags])


def speed_up_rows() -> Iterator[Row]:
    serial = measure("long", 1)
    budget, both = serial["generations"], {"fit": "`fit`", "command": "whole command"}
    for workers, run, parts in (
        ("joblib workers", measure("long", 2, budget), both),
        ("joblib workers already started", measure("again", 2, budget), {"fit": "`fit`"}),
        ("SCOOP workers", measure("long", 1, budget, scoop_workers=2), both),
    ):
        if (run["evaluations"], run["score"]) != (serial["evaluations"], serial["score"]):
            raise SystemExit(f"{workers} gave another result than one process did.")
        for part, label in parts.items():
            yield (
                f"{serial['evaluations']} random forests, 2 {workers}, {label}",
                serial[part],
                run[part],
                f"{serial[part] / run[part]:.2f} times as fast",
            )


def small_job_rows() -> Iterator[Row]:
    jobs = {
        f"{budget} SVCs, `n_jobs=-1`, `fit`": [
            (partial(measure, "small", n_jobs, budget), "fit") for n_jobs in (1, -1)
        ]
        for budget in SMALL_BUDGETS
    }
    jobs["`evo select wine`, default `--jobs`"] = [
        (partial(measure_command, *flags), "command") for flags in (["--jobs", "1"], [])
    ]
    for label, pair in jobs.items():
        times = [[run()[part] for run, part in pair] for _ in range(REPEATS)]
        one, every = map(median, zip(*times, strict=True))
        yield f"{label} (median of {REPEATS})", one, every, f"{every / one - 1:+.0%} time"


def efficiency_row() -> Row:
    run = measure("sleeping", scoop_workers=SLEEPING_WORKERS)
    efficiency = run["evaluations"] / (SLEEPING_WORKERS * run["fit"])
    label = f"{run['evaluations']} sleeps of 1 s, {SLEEPING_WORKERS} SCOOP workers, `fit`"
    return (
        f"{label} (serial time is their sum)",
        run["evaluations"],
        run["fit"],
        f"{efficiency:.0%} efficient",
    )


def main() -> None:
    parser = protocol.parser(__doc__, data=False)
    parser.add_argument("--search", nargs="+", help=argparse.SUPPRESS)  # one run, in this process
    arguments = parser.parse_args()
    if arguments.search:
        measure_here(arguments.search[0], map(int, arguments.search[1:]))
        return
    measure_command("--jobs", "1")  # compiles the kernels, if they are not cached
    rows = [
        [job, f"{one:.2f}", f"{many:.2f}", result]
        for job, one, many, result in (*speed_up_rows(), *small_job_rows(), efficiency_row())
    ]
    protocol.publish(
        arguments.out,
        "scaling",
        "Scaling",
        "Every run is a new process, with seed 0.",
        protocol.table(["job", "one process (s)", "with workers (s)", "result"], rows),
        peers=("joblib", "scoop"),
    )


if __name__ == "__main__":
    main()
