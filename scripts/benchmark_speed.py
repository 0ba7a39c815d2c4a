"""Time whole fits of evo and of sklearn-genetic-opt: CPU time on one core, the same data and folds.

Needs the `benchmark` extra.
"""

import gc
import json
import time
import warnings
from functools import cache
from pathlib import Path
from typing import NamedTuple

import protocol
from matplotlib.figure import Figure
from scipy.stats import gmean
from sklearn.base import is_classifier
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.metrics import get_scorer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR
from sklearn_genetic import GAFeatureSelectionCV
from threadpoolctl import threadpool_limits

from evo import GeneticSelectorCV

N_EVALUATIONS = 1000
PEER_EVALUATIONS = 960  # the fewest that the peer's 16 generations make, as it skips repeats
FOUR = ["breast_cancer", "colon", "madelon", "warpAR10P"]
POPULATION = 30  # of the peer; its 16 generations make about 1,000 evaluations
QUANTITIES = ["gasoline", "riboflavin", "cpu_act"]
# model: (estimator, data sets)
CASES = {
    "SVC": (SVC(), protocol.NINE),
    "k-NN": (KNeighborsClassifier(), protocol.NINE),
    "Ridge": (RidgeClassifier(), protocol.NINE),
    "logistic": (LogisticRegression(), FOUR),
    "SVR": (SVR(), QUANTITIES),
    "PLS": (PLSRegression(1), QUANTITIES),  # with 2, the peer stops at a one-feature mask
    "forest": (RandomForestClassifier(20, random_state=0), FOUR[:2]),
    "boosting": (HistGradientBoostingClassifier(max_iter=20), ["breast_cancer", "Sonar"]),
}
# (estimator, data set, scorings); the first scoring is the yardstick of the others
OF_TWO = ["accuracy", "roc_auc", "average_precision", "f1", "precision", "matthews_corrcoef"]
ERRORS = [f"neg_{kind}_error" for kind in ("root_mean_squared", "mean_absolute", "median_absolute")]
SCORINGS = [
    (SVC(), "breast_cancer", OF_TWO),
    (RidgeClassifier(), "colon", OF_TWO),
    (SVC(), "warpAR10P", ["accuracy", "balanced_accuracy", "f1_macro", "matthews_corrcoef"]),
    (LogisticRegression(), "Sonar", ["accuracy", "neg_log_loss", "neg_brier_score"]),
    (Ridge(), "cpu_act", ["r2", *ERRORS]),
]


class Run(NamedTuple):
    """One timed search."""

    seconds: float
    n_fits: int

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.n_fits} fits"


@cache
def training_part(folder: Path, name: str, classify: bool) -> tuple:
    """Give X, y and the folds. A quantity is standardised, as an SVR needs."""
    X, y = protocol.load(folder, name)
    X, _, y, _, folds = protocol.split(X, y, 0, classify)
    return X, y if classify else (y - y.mean()) / y.std(), folds


def timed(search, X, y) -> float:
    gc.collect()  # so that no search pays for the garbage of another
    started = time.process_time()
    search.fit(X, y)
    return time.process_time() - started


def run_evo(folder: Path, model, name: str, scoring: str | None = None) -> Run:
    """Time a search, refit included, after a tiny one that loads or compiles the kernels."""
    X, y, folds = training_part(folder, name, is_classifier(model))
    estimator = make_pipeline(StandardScaler(), model)
    search = GeneticSelectorCV(estimator, cv=folds, scoring=scoring, random_state=0)
    search.set_params(max_evaluations=2).fit(X[:, :30], y)
    seconds = timed(search.set_params(max_evaluations=N_EVALUATIONS), X, y)
    return Run(seconds, search.n_fits_)


def run_peer(folder: Path, model, name: str, generations: int) -> tuple[float, int, float]:
    """Give the time and the fits of the peer's first generations, and a whole run's time.

    The fits that are left are taken to keep the pace of those after the first population.
    """
    X, y, folds = training_part(folder, name, is_classifier(model))
    scorer, times = get_scorer("accuracy" if is_classifier(model) else "r2"), []

    def scoring(fitted, X, y) -> float:
        times.append(time.process_time())
        return scorer(fitted, X, y)

    estimator = make_pipeline(StandardScaler(), model)
    peer = GAFeatureSelectionCV(
        estimator,
        cv=folds,
        scoring=scoring,
        population_size=POPULATION,
        generations=generations,
        verbose=False,
        random_state=0,
    )
    seconds = timed(peer, X, y)
    bred = times[POPULATION * folds.n_splits - 1 :]
    pace = (bred[-1] - bred[0]) / (len(bred) - 1)
    n_left = max(PEER_EVALUATIONS * folds.n_splits - len(times), 0)
    return seconds, len(times), seconds + pace * n_left


def compare(arguments) -> tuple[list[list], dict[str, list[float]]]:
    """Give a row for each model and data set, and each model's ratios."""
    path = arguments.peer_times
    kept = json.loads(path.read_text()) if path and path.exists() else {}
    rows, ratios = [], {}
    for case in arguments.models:
        model, names = CASES[case]
        for name in names:
            key = f"{case}, {name}, {arguments.generations}"
            if key not in kept:
                kept[key] = run_peer(arguments.data, model, name, arguments.generations)
            if path:
                path.write_text(json.dumps(kept))
            seconds, n_fits, whole = kept[key]
            ours, peer = run_evo(arguments.data, model, name), Run(seconds, n_fits)
            ratios.setdefault(case, []).append(whole / ours.seconds)
            rows.append([case, name, ours, peer, f"{whole:.1f} s", f"{ratios[case][-1]:.1f}"])
            print(*rows[-1], sep=" | ", flush=True)
    return rows, ratios


def compare_scorings(folder: Path) -> list[list]:
    """Give each scoring's time as a multiple of the first one's."""
    rows = []
    for model, name, scorings in SCORINGS:
        first, *others = (run_evo(folder, model, name, scoring).seconds for scoring in scorings)
        cells = [f"`{s}` {t / first:.2f}" for s, t in zip(scorings[1:], others, strict=True)]
        rows.append(
            [type(model).__name__, name, f"`{scorings[0]}` {first:.2f} s", ", ".join(cells)]
        )
    return rows


def main() -> None:
    parser = protocol.parser(__doc__)
    parser.add_argument("--models", nargs="*", choices=CASES, default=list(CASES))
    parser.add_argument("--generations", type=int, default=2, help="of the peer; 16 is a whole run")
    parser.add_argument("--peer-times", type=Path, help="a file that keeps them for later runs")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        rows, ratios = compare(arguments)
        by_scoring = compare_scorings(arguments.data)

    summary = [[case, f"{gmean(each):.1f}", f"{min(each):.1f}"] for case, each in ratios.items()]
    protocol.publish(
        arguments.out,
        "speed",
        "Speed against sklearn-genetic-opt",
        f"CPU time of a whole `fit` on one core: {N_EVALUATIONS:,} evaluations of a standardised "
        "model on 5 folds of at most 600 rows, with evo's kernels already compiled. The forest has "
        "20 trees, and boosting 20 rounds.",
        protocol.table(["model", "times faster (geometric mean)", "least"], summary),
        f"The peer ran {arguments.generations} of its 16 generations, and its time is extended to "
        f"{PEER_EVALUATIONS} evaluations at their pace. `--generations 16` runs them all.",
        protocol.table(["model", "data", "evo", "peer, as run", "peer, extended", "ratio"], rows),
        "The same search by other scorings, as a multiple of the time by accuracy or R²:",
        protocol.table(["model", "data", "yardstick", "others"], by_scoring),
        peers=("sklearn-genetic-opt",),
    )
    plot(ratios).savefig(arguments.out / "speed.png", dpi=110)


def plot(ratios: dict[str, list[float]]) -> Figure:
    """Draw each model's geometric mean as a bar, and each run as a dot."""
    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    ax = figure.subplots()
    ax.barh(list(ratios), [gmean(each) for each in ratios.values()], color="#9ecae1")
    for at, each in enumerate(ratios.values()):
        ax.plot(each, [at] * len(each), ".", color="#08519c")
    ax.set(xlabel="Times faster than the peer (dots: single runs)", xscale="log", xlim=(1, None))
    ticks = [1, 2, 5, 10, 20, 50, 100, 200]
    ax.set_xticks(ticks, map(str, ticks))
    ax.invert_yaxis()
    ax.spines[["top", "right"]].set_visible(False)
    return figure


if __name__ == "__main__":
    main()
