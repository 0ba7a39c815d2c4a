"""Score evo's MLP search on unseen rows, against no tuning, random search and Optuna's TPE.

All searches get the same space, folds and number of candidates, and use evo's compiled trainer,
so this compares the strategies alone. benchmark_speed.py compares the times.
"""

import warnings

import numpy as np
import peers
import protocol
from joblib import Parallel, delayed
from sklearn import datasets
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from evo import GeneticSearchCV, mlp_space, random_toolbox
from evo.objective.objective import Objective
from evo.objective.scoring import Scoring
from evo.search.inputs import make_data
from evo.space import Candidate, ParamSpace

N_CANDIDATES, N_FOLDS = 60, 3
SETS = {
    "breast_cancer": lambda: datasets.load_breast_cancer(return_X_y=True),
    "digits": lambda: datasets.load_digits(return_X_y=True),
    "synthetic": lambda: datasets.make_classification(2000, 20, n_informative=6, random_state=0),
    "diabetes (R²)": lambda: datasets.load_diabetes(return_X_y=True),
    "Friedman (R²)": lambda: datasets.make_friedman1(1000, noise=1, random_state=0),
}


def compare(name: str, seed: int) -> dict[str, float]:
    """Give each method's score on unseen rows."""
    warnings.simplefilter("ignore", ConvergenceWarning)
    classify, (X, y) = "R²" not in name, SETS[name]()
    X, X_test, y, y_test, folds = protocol.split(X, y, seed, classify, N_FOLDS)
    if not classify:  # the untuned network cannot reach a target far from 0, which is no fair test
        y, y_test = (y - y.mean()) / y.std(), (y_test - y.mean()) / y.std()
    network = (MLPClassifier if classify else MLPRegressor)(random_state=seed)
    model, space = (
        Pipeline([("scale", StandardScaler()), ("mlp", network)]),
        mlp_space(prefix="mlp"),
    )
    search = GeneticSearchCV(
        model, space, cv=folds, max_evaluations=N_CANDIDATES, refit=False, random_state=seed
    )
    data, genes = make_data(model, X, y, None, None), ParamSpace(space)
    scoring = Scoring(model, None, data, smooth=False)
    objective = Objective(model, genes, data, list(folds.split(X, y)), scoring, seed)

    def score(params: dict) -> float:
        candidate = Candidate.of([], genes.nearest({"mlp__learning_rate_init": 1e-3, **params}))
        return np.mean([objective(candidate, fold).score for fold in range(N_FOLDS)])

    chosen = {
        "evo": search.fit(X, y).best_params_,
        "untuned": {},
        "random search": search.set_params(toolbox=random_toolbox, racing=False)
        .fit(X, y)
        .best_params_,
        "Optuna TPE": peers.tpe(score, space, N_CANDIDATES, seed),
    }
    return {
        method: clone(model).set_params(**params).fit(X, y).score(X_test, y_test)
        for method, params in chosen.items()
    }


def main() -> None:
    parser = protocol.parser(__doc__, data=False)
    parser.add_argument("--seeds", type=int, nargs=2, default=[10, 29], metavar=("FIRST", "LAST"))
    parser.add_argument("--jobs", type=int, default=-1)
    arguments = parser.parse_args()
    first, last = arguments.seeds
    runs = Parallel(arguments.jobs, verbose=20)(
        delayed(compare)(name, seed) for name in SETS for seed in range(first, last + 1)
    )
    scores = np.reshape([list(run.values()) for run in runs], (len(SETS), -1, len(runs[0])))
    rows = [
        [name, *(f"{s:.4f}" for s in each.mean(axis=0))]
        for name, each in zip(SETS, scores, strict=True)
    ]
    rows.append(["**mean**", *(f"{s:.4f}" for s in scores.mean(axis=(0, 1)))])
    differences = (scores[..., :1] - scores[..., 1:]).mean(axis=0).T
    rows.append(["evo − this", "", *map(protocol.paired, differences)])
    protocol.publish(
        arguments.out,
        "mlp",
        "MLP search on unseen rows",
        f"{N_CANDIDATES} candidates, {N_FOLDS} folds; means over seeds {first} to {last}. "
        "Intervals are 95%, paired by seed.",
        protocol.table(["data", *runs[0]], rows),
        peers=("optuna",),
    )


if __name__ == "__main__":
    with threadpool_limits(1):  # as in the workers
        main()
