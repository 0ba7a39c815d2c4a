"""Time whole fits of evo and of its peers: one core each, the same data and folds, one run.

Each fit has a process of its own, so that its peak memory can be read. Needs Python 3.12 or later
and the `benchmark` extra.
"""

import multiprocessing
import os
import resource
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import peers
import protocol
from matplotlib.figure import Figure
from scipy.stats import gmean
from sklearn.base import clone, is_classifier
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from evo import GeneticSearchCV, GeneticSelectorCV, load_dataset, mlp_space

N_NETWORKS = 100
# model: (estimator, data sets)
CASES = {
    "SVC": (SVC(), protocol.NINE),
    "k-NN": (KNeighborsClassifier(), protocol.NINE),
    "Ridge": (RidgeClassifier(), protocol.NINE),
    "logistic": (LogisticRegression(), ["breast_cancer", "colon", "madelon", "Prostate-GE"]),
    "PLS": (PLSRegression(1), ["gasoline"]),  # with 2, the peer stops at a one-feature mask
    "MLP": (MLPClassifier(random_state=0), ["breast_cancer", "digits"]),
}


class Run(NamedTuple):
    """One timed fit."""

    seconds: float
    n_fits: int
    score: float
    megabytes: float

    def __str__(self) -> str:
        return (
            f"{self.seconds:.2f} s, {self.n_fits} fits, {self.score:.3f}, {self.megabytes:.0f} MB"
        )


def fit(method: str, model: Pipeline, X, y, folds, seed: int, budget: float = 1) -> tuple:
    """Run one search, refit included. Give what predicts, and the number of fold fits."""
    scoring, space = "accuracy" if is_classifier(model) else "r2", mlp_space(prefix="mlp")
    if method == "evo":
        kind, size = GeneticSelectorCV(model), 1000
        if "mlp" in model.named_steps:
            kind, size = GeneticSearchCV(model, space), N_NETWORKS
        settings = {"cv": folds, "scoring": scoring, "max_evaluations": int(size * budget)}
        search = kind.set_params(**settings, random_state=seed).fit(X, y)
        return search, search.n_fits_
    if method == "Optuna TPE":

        def score(params: dict) -> float:
            return cross_val_score(clone(model).set_params(**params), X, y, cv=folds).mean()

        best = peers.tpe(score, space, N_NETWORKS, seed)
        return clone(model).set_params(**best).fit(X, y), N_NETWORKS * folds.n_splits
    if method == "halving":
        search = peers.halving(model, space, N_NETWORKS, folds, seed).fit(X, y)
        return search, sum(search.n_candidates_) * folds.n_splits
    search = peers.genetic_selector(model, folds, scoring, seed).fit(X, y)
    return search, search.fit_stats_["cross_validate_calls"] * folds.n_splits


def measure(folder: Path, case: str, name: str, method: str, seed: int, budget: float = 1) -> Run:
    """Time one fit. evo's kernels are loaded first, by a tiny search, unless this is one."""
    warnings.simplefilter("ignore")
    if name == "gasoline":
        table = load_dataset(folder / "tables" / "gasoline.csv", target="octane")
        X, y = table.X.to_numpy(), table.y
    else:
        X, y = protocol.load(folder, name)
    model = Pipeline([("scale", StandardScaler()), (case.lower(), CASES[case][0])])
    n_folds = 3 if case == "MLP" else 5
    X, X_test, y, y_test, folds = protocol.split(X, y, seed, is_classifier(model), n_folds)
    with threadpool_limits(1):
        if method == "evo" and budget == 1:
            fit(method, model, X[:, :30], y, folds, seed, budget=0.03)
        started = time.perf_counter()
        fitted, n_fits = fit(method, model, X, y, folds, seed, budget)
        seconds = time.perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return Run(seconds, n_fits, fitted.score(X_test, y_test), peak)


def main() -> None:
    parser = protocol.parser(__doc__)
    parser.add_argument("--mlp", action="store_true", help="time the MLP search instead")
    parser.add_argument("--jobs", type=int, default=1, help="fits at a time, on a core each")
    arguments = parser.parse_args()
    models = [case for case in CASES if (case == "MLP") == arguments.mlp]
    cases = [
        (case, name, seed)
        for case in models
        for name in CASES[case][1]
        for seed in range(3 if arguments.mlp else 1)
    ]
    spawn = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as cache,
        ProcessPoolExecutor(arguments.jobs, spawn, max_tasks_per_child=1) as pool,
    ):
        os.environ["NUMBA_CACHE_DIR"] = cache
        compiling = {
            case: pool.submit(
                measure, arguments.data, case, "breast_cancer", "evo", 0, 0.03
            ).result()
            for case in models[:2]
        }
        futures = {
            (case, name, seed): {
                method: pool.submit(measure, arguments.data, case, name, method, seed)
                for method in ["evo", *(["Optuna TPE", "halving"] if case == "MLP" else ["peer"])]
            }
            for case, name, seed in cases
        }
        rows, ratios, gains = [], {}, {}
        for (case, name, seed), pending in futures.items():
            ours, peer, *others = (future.result() for future in pending.values())
            ratios.setdefault(case, []).append(peer.seconds / ours.seconds)
            gains.setdefault(case, []).append(ours.score - peer.score)
            rows.append([case, name, seed, ours, peer, f"{ratios[case][-1]:.1f}", *others])
            print(*rows[-1], sep=" | ", flush=True)

    summary = [
        [case, f"{gmean(each):.1f}", f"{min(each):.1f}", f"{np.mean(gains[case]):+.4f}"]
        for case, each in ratios.items()
    ]
    header = ["model", "data", "seed", "evo", "peer", "ratio", "HalvingRandomSearchCV"]
    protocol.publish(
        arguments.out,
        "speed_mlp" if arguments.mlp else "speed",
        "Speed against the peers",
        f"The peer is Optuna's TPE over `cross_val_score`; {N_NETWORKS} candidates, 3 folds."
        if arguments.mlp
        else "The peer is sklearn-genetic-opt; about 1,000 evaluations, 5 folds.",
        protocol.table(["model", "times faster", "least", "score − peer's"], summary),
        "Each cell has the whole fit's time, its fold fits, the score on unseen rows, and the "
        "process's peak memory.",
        protocol.table(header[: len(rows[0])], rows),
        "A first-ever tiny search, which compiles the kernels that any before it did not: "
        + ", ".join(f"{case} {run.seconds:.1f} s" for case, run in compiling.items())
        + ".",
        peers=("sklearn-genetic-opt", "optuna"),
    )
    if not arguments.mlp:
        plot(ratios).savefig(arguments.out / "speed.png", dpi=110)


def plot(ratios: dict[str, list[float]]) -> Figure:
    """Draw each model's geometric mean as a bar, and each run as a dot."""
    figure = Figure(figsize=(6.4, 3), layout="constrained")
    ax = figure.subplots()
    ax.barh(list(ratios), [gmean(each) for each in ratios.values()], color="#9ecae1")
    for at, each in enumerate(ratios.values()):
        ax.plot(each, [at] * len(each), ".", color="#08519c")
    ax.set(xlabel="Times faster than the peer (dots: single runs)", xscale="log", xlim=(1, None))
    ax.set_xticks([1, 2, 5, 10, 20, 50, 100], ["1", "2", "5", "10", "20", "50", "100"])
    ax.invert_yaxis()
    ax.spines[["top", "right"]].set_visible(False)
    return figure


if __name__ == "__main__":
    main()
