"""What the research scripts share: the data sets, the split, and how results are written."""

import argparse
import os
import platform
import sys
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy import stats
from scipy.io import loadmat
from sklearn import datasets
from sklearn.model_selection import KFold, StratifiedKFold, train_test_split

from evo import load_dataset

RESULTS = Path(__file__).resolve().parents[1] / "results"
NINE = [
    "breast_cancer",
    "colon",
    "fruits360",
    "madelon",
    "Prostate-GE",
    "warpAR10P",
    "leukemia",
    "TOX-171",
    "arcene",
]


def parser(description: str, data: bool = True) -> argparse.ArgumentParser:
    """Start a script's command line."""
    arguments = argparse.ArgumentParser(description=description)
    if data:
        arguments.add_argument("data", type=Path, help="the data folder; see docs/benchmarks.md")
    arguments.add_argument("--out", type=Path, default=RESULTS, help="where to write the results")
    return arguments


def load(folder: Path, name: str) -> tuple[np.ndarray, np.ndarray]:
    """Read a set from scikit-learn or from the data folder."""
    if hasattr(datasets, f"load_{name}"):
        return getattr(datasets, f"load_{name}")(return_X_y=True)
    if name == "fruits360":
        arrays = np.load(folder / "fruits360" / "features.npz")
        return arrays["X"].astype(float), arrays["y"]
    if name == "gasoline":
        spectra = load_dataset(folder / "tables" / "gasoline.csv", target="octane")
        return spectra.X.to_numpy(), spectra.y
    arrays = loadmat(folder / "suite" / f"{name}.mat")
    return arrays["X"].astype(float), arrays["Y"].ravel()


def n_training_rows(n_rows: int) -> int:
    """Give 70% of the rows, and at most 600."""
    return min(600, int(0.7 * n_rows))


def split(
    X: np.ndarray, y: np.ndarray, seed: int, classify: bool = True, n_folds: int = 5
) -> tuple:
    """Give X_train, X_test, y_train, y_test, and the folds for the training part."""
    size, strata = n_training_rows(len(y)), y if classify else None
    parts = train_test_split(X, y, train_size=size, stratify=strata, random_state=seed)
    folds = (StratifiedKFold if classify else KFold)(n_folds, shuffle=True, random_state=seed)
    return *parts, folds


def paired(differences: np.ndarray) -> str:
    """Give the mean of one difference a seed, with its 95% t interval."""
    mean = np.mean(differences)
    if len(differences) < 2:
        return f"{mean:+.4f}"
    half = stats.t.ppf(0.975, len(differences) - 1) * stats.sem(differences)
    return f"{mean:+.4f} [{mean - half:+.4f}, {mean + half:+.4f}]"


def table(header: list[str], rows: list[list]) -> str:
    """Lay rows out as a Markdown table."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def publish(out: Path, name: str, title: str, *sections: str, peers: tuple[str, ...] = ()) -> None:
    """Print a result, and write it with its command, versions and hardware."""
    words = [
        ("FOLDER" if before.startswith("--") else "DATA") if Path(word).exists() else word
        for before, word in pairwise(sys.argv)
    ]
    command = " ".join(["python", f"scripts/{Path(sys.argv[0]).name}", *words])
    packages = "evo-search", "scikit-learn", "numpy", "numba", *peers
    versions = ", ".join(f"{package} {version(package)}" for package in packages)
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    models = [line.partition(": ")[2] for line in lines if line.startswith("model name")]
    origin = (
        f"`{command}` with Python {platform.python_version()}, {versions}, "
        f"on {(models or [platform.machine()])[0]}, {os.cpu_count()} cores."
    )
    text = "\n\n".join([f"# {title}", *sections, origin]) + "\n"
    out.mkdir(parents=True, exist_ok=True)
    (out / f"{name}.md").write_text(text, encoding="utf-8")
    print(text)
