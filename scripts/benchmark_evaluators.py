"""Compare the compiled evaluators with scikit-learn on single folds: growth, memory, agreement."""

import multiprocessing
import resource
import time
import warnings
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import protocol
from sklearn import datasets
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from evo import mlp_space
from evo.objective.objective import Objective
from evo.objective.scoring import Scoring
from evo.search.inputs import make_data
from evo.space import Candidate, ParamSpace

SHAPES = [(2000, 500), (6000, 500), (20000, 500), (200, 5000), (200, 50000)]
MODELS = {
    "SVC": SVC(),
    "linear SVC": SVC(kernel="linear", C=0.01),
    "k-NN": KNeighborsClassifier(),
    "Ridge": RidgeClassifier(),
    "logistic": LogisticRegression(),
    "MLP, 20 epochs": MLPClassifier(max_iter=20),
}


def objective(model, X, y, space: dict) -> Objective:
    """Score a standardised model on five folds."""
    model = make_pipeline(StandardScaler(), model)
    data, splits = make_data(model, X, y, None, None), KFold(5, shuffle=True, random_state=0)
    scoring = Scoring(model, None, data, smooth=False)
    return Objective(model, ParamSpace(space), data, list(splits.split(X)), scoring, seed=0)


def grow(name: str, shape: tuple[int, int]) -> str:
    """Time one fold with 20 features and with half of them, as a worker with all folds ready."""
    X = np.random.default_rng(0).normal(size=shape)
    y = X[:, :10].sum(axis=1) + X[:, -1] > 0
    target = objective(MODELS[name], X, y, {})
    candidates = [Candidate.of(range(size)) for size in (20, shape[1] // 2)]
    for fold in range(5):  # which also loads the kernels for narrow and wide subsets
        target.score(Candidate.of(range(100 if fold else 20)), fold)

    def seconds(candidate: Candidate, plain: bool) -> float:
        started = time.process_time()
        target.score(candidate, 0, plain)
        return time.process_time() - started

    with threadpool_limits(1):
        ours = [seconds(candidate, False) for candidate in candidates]
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        few, half = (seconds(c, True) / own for c, own in zip(candidates, ours, strict=True))
    return f"{few:.1f}×, {half:.1f}× ({ours[1]:.3f} s), {peak:.0f} MB"


def mlp_differences() -> np.ndarray:
    """Give the difference in one fold's accuracy, for 100 random configurations."""
    space, rng = mlp_space(prefix="mlpclassifier"), np.random.default_rng(0)
    loaders = (
        datasets.load_breast_cancer,
        datasets.load_digits,
        datasets.load_wine,
        datasets.load_iris,
    )
    tables = [load(return_X_y=True) for load in loaders]
    targets = [objective(MLPClassifier(), X[:600], y[:600], space) for X, y in tables]
    differences = []
    with threadpool_limits(1):
        for at in range(100):
            target = targets[at % len(targets)]
            candidate = Candidate.of([], tuple(target.params.sample(rng)))
            ours, theirs = (target.score(candidate, at % 5, plain).score for plain in (False, True))
            differences.append(abs(ours - theirs))
    return np.array(differences)


def main() -> None:
    arguments = protocol.parser(__doc__, data=False).parse_args()
    warnings.simplefilter("ignore")
    differences = mlp_differences()
    with ProcessPoolExecutor(
        1, multiprocessing.get_context("spawn"), max_tasks_per_child=1
    ) as pool:
        rows = [
            ["{:,} × {:,}".format(*shape), *pool.map(grow, MODELS, [shape] * len(MODELS))]
            for shape in SHAPES
        ]
    protocol.publish(
        arguments.out,
        "evaluators",
        "Evaluators on single folds",
        "Each cell has the speed-up over scikit-learn's pipeline with 20 features and with half of "
        "them, evo's time for the latter, and the process's peak memory. One core, seed 0.",
        protocol.table(["rows × features", *MODELS], rows),
        "Over 100 random MLP configurations with all solvers, the absolute difference from "
        f"scikit-learn's accuracy averages {differences.mean():.4f}; it is 0 for "
        f"{(differences == 0).sum()} of them, and at most {differences.max():.3f}.",
    )


if __name__ == "__main__":
    main()
