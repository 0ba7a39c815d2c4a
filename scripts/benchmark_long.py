"""Time the whole default commands on long tables, against one fit of scikit-learn's SVC."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import protocol
from sklearn.datasets import make_classification
from sklearn.metrics import balanced_accuracy_score
from sklearn.preprocessing import scale
from sklearn.svm import SVC

N_FEATURES, N_INFORMATIVE = 30, 10


def table(n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Give two classes. The first columns are the informative ones, and the rest are noise."""
    X, y = make_classification(
        n_rows,
        N_FEATURES,
        n_informative=N_INFORMATIVE,
        n_redundant=0,
        shuffle=False,
        random_state=0,
    )
    order = np.random.default_rng(0).permutation(n_rows)
    return X[order], y[order]


def command(name: str, X: np.ndarray, y: np.ndarray) -> list[str]:
    """Run a command on one core, and give its CPU seconds, peak memory and outer score."""
    with TemporaryDirectory() as folder:
        np.savez(path := Path(folder, "table.npz"), X=X, y=y)
        words = [name, path, "--out", Path(folder, "run"), "--jobs", "1", "--json", "--quiet"]
        process = subprocess.Popen([sys.executable, "-m", "evo", *words], stdout=subprocess.PIPE)
        summary = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000
    return [f"`evo {name}`", f"{seconds:.1f}", f"{megabytes:.0f}", f"{summary['outer_score']:.3f}"]


def one_svc(X: np.ndarray, y: np.ndarray) -> list[str]:
    started = time.process_time()
    SVC().fit(scale(X), y)
    return ["one `SVC().fit`", f"{time.process_time() - started:.1f}", "", ""]


def informed_svc(X: np.ndarray, y: np.ndarray) -> list[str]:
    X, cut = scale(X[:, :N_INFORMATIVE]), len(y) * 4 // 5
    score = balanced_accuracy_score(y[cut:], SVC().fit(X[:cut], y[:cut]).predict(X[cut:]))
    return ["an SVC on the informative features", "", "", f"{score:.3f}"]


def main() -> None:
    arguments = protocol.parser(__doc__).parse_args()
    for name in ("select", "tune"):  # compiles the kernels, if they are not cached
        command(name, *table(100))
    long, longer, letter = table(50_000), table(500_000), protocol.load(arguments.data, "letter")
    parts = {
        "50,000 × 30": [
            one_svc(*long),
            informed_svc(*long),
            command("select", *long),
            command("tune", *long),
        ],
        "500,000 × 30 (120 MB)": [command("select", *longer), command("tune", *longer)],
        "letter: 18,668 × 16, 26 classes": [one_svc(*letter), command("select", *letter)],
    }
    rows = [[label, *row] for label, part in parts.items() for row in part]
    header = ["table", "job", "CPU s", "peak MB", "balanced accuracy"]
    protocol.publish(
        arguments.out,
        "long",
        "Long tables",
        "Whole commands with default settings on one core: reading, baselines and report included. "
        "A peak is never below the memory of the script that starts the command.",
        protocol.table(header, rows),
    )


if __name__ == "__main__":
    main()
