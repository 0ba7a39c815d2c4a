"""Time `load_dataset` against `pandas.read_csv` on CSV files of 200,000 rows and 50 columns."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import protocol

from evo import load_dataset

N_ROWS, N_FEATURES, N_REPEATS = 200_000, 49, 3


def tables() -> Iterator[tuple[str, pd.DataFrame]]:
    rng = np.random.default_rng(0)
    numbers = pd.DataFrame(rng.normal(size=(N_ROWS, N_FEATURES)).round(6)).add_prefix("f")
    numbers["class"] = rng.integers(2, size=N_ROWS)
    yield "measurements", numbers
    ids, sites = [f"P{n}" for n in range(N_ROWS)], rng.choice(["north", "south", "east"], N_ROWS)
    yield "with identifiers and text", numbers.assign(f0=ids, f1=sites, f2=sites[::-1])
    yield "whole numbers", (50 * numbers.abs()).astype(int)


def best_times(read: Callable[[Path], object], path: Path) -> np.ndarray:
    """The least wall time and the least CPU time. pandas reads on several cores."""
    times = []
    for _ in range(N_REPEATS):
        wall, cpu = time.perf_counter(), time.process_time()
        read(path)
        times.append([time.perf_counter() - wall, time.process_time() - cpu])
    return np.min(times, axis=0)


def main() -> None:
    arguments, rows = protocol.parser(__doc__, data=False).parse_args(), []
    with TemporaryDirectory() as folder:
        for name, table in tables():
            table.to_csv(path := Path(folder, "table.csv"), index=False)
            peer, own = best_times(pd.read_csv, path), best_times(load_dataset, path)
            wall, cpu = own / peer
            rows.append([name, f"{peer[0]:.2f}", f"{own[0]:.2f}", f"{wall:.1f}", f"{cpu:.1f}"])
    header = ["table", "read_csv, s", "load_dataset, s", "ratio", "ratio of CPU time"]
    protocol.publish(
        arguments.out,
        "reading",
        "Reading a CSV file",
        f"{N_ROWS:,} rows and {N_FEATURES + 1} columns; the best of {N_REPEATS} times. "
        "`load_dataset` also looks for subjects, copies and time order.",
        protocol.table(header, rows),
        peers=("pandas",),
    )


if __name__ == "__main__":
    main()
