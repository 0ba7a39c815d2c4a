"""Measure what workers gain and cost, and write the table to results/scaling.md.

    python scripts/benchmark_scaling.py

It takes about three minutes, and needs two idle cores. Every run is a new process.
"""

import argparse
import json
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from functools import partial
from importlib.metadata import version
from pathlib import Path
from statistics import median

from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import ShuffleSplit

from evo import GeneticSelectorCV, classic_toolbox

EVO = [sys.executable, "-c", "from evo.cli.app import main; main()"]
LONG_SECONDS, SMALL_BUDGETS, REPEATS, SLEEPING_WORKERS = 20, (500, 4000), 3, 16


def long_search(n_jobs, n_generations=None):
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


def small_search(n_jobs, max_evaluations):
    search = GeneticSelectorCV(max_evaluations=max_evaluations, n_jobs=n_jobs, random_state=0)
    return search.fit(*load_breast_cancer(return_X_y=True))


def sleeping_search():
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


SEARCHES = {
    "long": long_search,
    "again": long_search,
    "small": small_search,
    "sleeping": sleeping_search,
}


def measure_here(name, arguments):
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


def timed(command):
    start = time.perf_counter()
    output = subprocess.check_output(command, text=True)
    return {**json.loads(output), "command": time.perf_counter() - start}


def measure(name, *arguments, scoop_workers=0):
    runner = [*EVO, "launch", "-n", str(scoop_workers)] if scoop_workers else [sys.executable]
    return timed([*runner, __file__, "--search", name, *map(str, arguments)])


def measure_command(*flags):
    with tempfile.TemporaryDirectory() as folder:
        return timed([*EVO, "select", "wine", "--json", "--quiet", "--out", folder, *flags])


def speed_up_rows():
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


def small_job_rows():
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


def efficiency_row():
    run = measure("sleeping", scoop_workers=SLEEPING_WORKERS)
    efficiency = run["evaluations"] / (SLEEPING_WORKERS * run["fit"])
    label = f"{run['evaluations']} sleeps of 1 s, {SLEEPING_WORKERS} SCOOP workers, `fit`"
    return (
        f"{label} (serial time is their sum)",
        run["evaluations"],
        run["fit"],
        f"{efficiency:.0%} efficient",
    )


def machine():
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text() if cpuinfo.exists() else "")
    names = "evo-search", "scikit-learn", "numpy", "numba", "joblib", "scoop"
    return (
        f"{os.cpu_count()} cores of {model[1] if model else platform.machine()}, "
        f"{platform.system()}, Python {platform.python_version()}; "
        + ", ".join(f"{name} {version(name)}" for name in names)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "--out", type=Path, default=Path(__file__).parents[1] / "results/scaling.md"
    )
    parser.add_argument("--search", nargs="+", help=argparse.SUPPRESS)  # one run, in this process
    options = parser.parse_args()
    if options.search:
        measure_here(options.search[0], map(int, options.search[1:]))
        return
    load = os.getloadavg()[0]
    measure_command("--jobs", "1")  # compiles the kernels, if they are not cached
    rows = [*speed_up_rows(), *small_job_rows(), efficiency_row()]
    lines = [
        "# Scaling",
        "",
        f"From `python scripts/benchmark_scaling.py` on {machine()}.",
        f"Load average before the run: {load:.1f}.",
        "",
        "| job | one process (s) | with workers (s) | result |",
        "|---|--:|--:|---|",
        *(f"| {job} | {one:.2f} | {many:.2f} | {result} |" for job, one, many, result in rows),
    ]
    options.out.parent.mkdir(exist_ok=True)
    options.out.write_text("\n".join(lines) + "\n")
    print(*lines, sep="\n")


if __name__ == "__main__":
    main()
