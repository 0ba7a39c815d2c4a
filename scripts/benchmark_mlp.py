"""Compare evo's MLP search and committee with the alternatives, on unseen rows and in time.

For quality, Optuna's TPE drives evo's compiled trainer, so that the strategies alone differ.
With --speed it drives scikit-learn, as it would for a user.
"""

import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import optuna
import protocol
from scipy.stats import gmean, sem
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_score, train_test_split
from threadpoolctl import threadpool_limits

from evo import Categorical, GeneticSearchCV, Integer, Layers, random_toolbox
from evo.objective.objective import Objective
from evo.objective.scoring import Scoring
from evo.search.inputs import make_data
from evo.space import Candidate, Dimension, ParamSpace

MOST_ROWS, N_FOLDS, N_CANDIDATES = 1500, 3, GeneticSearchCV.default_evaluations
TUNED_ON, UNTOUCHED = ["phoneme", "spambase", "kin8nm", "cpu_act"], ["vehicle", "concrete"]
SIX = TUNED_ON + UNTOUCHED
SMALL = ["iris", "wine", "breast_cancer"]
QUANTITIES = {"kin8nm", "cpu_act", "concrete"}
RATIOS = [
    ("winner", "random search"),
    ("winner", "TPE"),
    ("committee", "winner"),
    ("committee", "untuned"),
    ("committee", "boosting"),
]


class Result(NamedTuple):
    """A method's error rate or RMSE on the unseen rows, and its CPU time."""

    error: float
    seconds: float


class Trial:
    """One split of one data set, and each method's result on it."""

    def __init__(self, folder: Path, name: str, seed: int) -> None:
        X, y = protocol.load(folder, name)
        self.seed, self.classify = seed, name not in QUANTITIES
        y = y if self.classify else y.astype(float)
        self.X, self.X_test, self.y, self.y_test = train_test_split(
            X,
            y,
            train_size=min(MOST_ROWS, int(0.7 * len(y))),
            stratify=y if self.classify else None,
            random_state=seed,
        )
        kind = StratifiedKFold if self.classify else KFold
        self.splits = list(kind(N_FOLDS, shuffle=True, random_state=seed).split(self.X, self.y))
        self.search = GeneticSearchCV(cv=self.splits, random_state=seed)
        self.model, self.space = self.search.resolve(self.X, self.y)
        self.model[-1].set_params(random_state=seed)

    def fit(self, model: BaseEstimator, started: float | None = None) -> Result:
        """Fit and test a model. Its time counts from ``started``, or else from now."""
        started = time.process_time() if started is None else started
        model.fit(self.X, self.y)
        seconds = time.process_time() - started
        return Result(self.error(model), seconds)

    def error(self, model: BaseEstimator) -> float:
        predicted = model.predict(self.X_test)
        if self.classify:
            return np.mean(predicted != self.y_test)
        return root_mean_squared_error(self.y_test, predicted)

    def compare(self, with_rivals: bool) -> dict[str, Result]:
        """Run evo and the untuned network and, if asked, the other searches and boosting."""
        generations_end = []
        search = clone(self.search).set_params(
            n_members="auto", callbacks=lambda _: generations_end.append(time.process_time())
        )
        started = time.process_time()
        results = {"committee": self.fit(search)}
        results["winner"] = Result(self.error(search.best_estimator_), np.nan)
        results["untuned"] = self.fit(clone(self.model))
        if with_rivals:
            kind = (
                HistGradientBoostingClassifier if self.classify else HistGradientBoostingRegressor
            )
            results["boosting"] = self.fit(kind(random_state=self.seed))
            results["random search"] = self.random_search(generations_end[-1] - started)
            results["TPE"] = self.tpe(self.compiled_score())
        return results

    def random_search(self, seconds: float) -> Result:
        """Draw candidates until a generation ends after so much CPU time."""
        deadline = time.process_time() + seconds
        search = clone(self.search).set_params(
            toolbox=random_toolbox,
            max_evaluations=10**6,
            callbacks=lambda _: time.process_time() > deadline,
        )
        return self.fit(search)

    def tpe(self, score: Callable[[dict], float]) -> Result:
        """Let Optuna's TPE choose by ``score``, and fit its best settings."""
        started, sampler = time.process_time(), optuna.samplers.TPESampler(seed=self.seed)
        study = optuna.create_study(direction="maximize", sampler=sampler)
        study.optimize(
            lambda trial: score(settings(trial, self.space)), N_CANDIDATES, catch=ValueError
        )
        best = settings(optuna.trial.FixedTrial(study.best_params), self.space)
        return self.fit(clone(self.model).set_params(**best), started)

    def plain_score(self, params: dict) -> float:
        model = clone(self.model).set_params(**params)
        return cross_val_score(model, self.X, self.y, cv=self.splits).mean()

    def compiled_score(self) -> Callable[[dict], float]:
        data, genes = make_data(self.model, self.X, self.y, None, None), ParamSpace(self.space)
        scoring = Scoring(self.model, None, data, smooth=False)
        objective = Objective(self.model, genes, data, self.splits, scoring, self.seed)

        def score(params: dict) -> float:
            candidate = Candidate.of([], genes.nearest(self.model.get_params() | params))
            return np.mean([objective(candidate, fold).score for fold in range(N_FOLDS)])

        return score


def settings(trial: optuna.trial.BaseTrial, space: dict[str, Dimension]) -> dict:
    """Ask Optuna for each setting of evo's space that has an effect."""

    def suggest(name: str, dimension: Dimension) -> object:
        if isinstance(dimension, Layers):
            depth = suggest("depth", dimension.depth)
            return tuple(suggest(f"width{at}", dimension.width) for at in range(depth))
        if isinstance(dimension, Categorical):
            return trial.suggest_categorical(name, dimension.choices)
        draw = trial.suggest_int if isinstance(dimension, Integer) else trial.suggest_float
        return draw(name, dimension.low, dimension.high, log=dimension.log)

    params: dict = {}
    for name, dimension in space.items():
        if all(params[other] in values for other, values in dimension.only_if.items()):
            params[name] = suggest(name, dimension)
    return params


def quality(folder: Path, out: Path, seeds: range) -> None:
    """Publish the errors of all methods."""
    runs: dict[str, dict[str, list[Result]]] = {}  # by data set and method, one for each seed
    for name in SIX + SMALL:
        for seed in seeds:
            results = Trial(folder, name, seed).compare(with_rivals=name not in SMALL)
            print(name, seed, results, flush=True)
            for method, result in results.items():
                runs.setdefault(name, {}).setdefault(method, []).append(result)

    def errors(names: list[str], method: str) -> np.ndarray:
        return np.array([[result.error for result in runs[name][method]] for name in names])

    def ratio(names: list[str], first: str, second: str) -> str:
        by_seed = np.log(errors(names, first) / errors(names, second)).mean(axis=0)
        return f"{np.exp(by_seed.mean()):.3f} ± {np.exp(by_seed.mean()) * sem(by_seed):.3f}"

    methods = list(runs[SIX[0]])
    parts = {name: [name] for name in SIX} | {"**untouched two**": UNTOUCHED, "**all six**": SIX}
    ratios = [[label, *(ratio(names, *pair) for pair in RATIOS)] for label, names in parts.items()]
    means = [
        [name, *(f"{errors([name], m).mean():.4g}" if m in runs[name] else "" for m in methods)]
        for name in runs
    ]
    seconds = [gmean([r.seconds for name in SIX for r in runs[name][m]]) for m in methods]
    means.append(["CPU s, six sets", *("" if np.isnan(s) else f"{s:.1f}" for s in seconds)])
    protocol.publish(
        out,
        "mlp",
        "MLP search on unseen rows",
        f"Seeds {seeds[0]} to {seeds[-1]}. Ratios of error rates or RMSE, as geometric means with "
        "their standard errors over seeds. Under 1, the first method is the better.",
        protocol.table(["data", *(" / ".join(pair) for pair in RATIOS)], ratios),
        "Mean error rates, or RMSE for kin8nm, cpu_act and concrete. The committee's time includes "
        "the search. [The protocol](../docs/networks.md#how-it-is-measured) has the details.",
        protocol.table(["data", *methods], means),
        peers=("optuna",),
    )


def speed(folder: Path, out: Path, seeds: range) -> None:
    """Publish the CPU time of evo's search and of Optuna with scikit-learn."""
    rows, ratios = [], {}
    for name in [*SIX, "breast_cancer"]:
        for seed in seeds:
            trial = Trial(folder, name, seed)
            ours, peer = trial.fit(trial.search), trial.tpe(trial.plain_score)
            ratios[name, seed] = peer.seconds / ours.seconds
            cells = [f"{each.seconds:.1f} s, {each.error:.3f}" for each in (ours, peer)]
            rows.append([name, seed, *cells, f"{ratios[name, seed]:.1f}"])
    on_six = gmean([ratio for (name, _), ratio in ratios.items() if name in SIX])
    protocol.publish(
        out,
        "speed_mlp",
        "Speed of the MLP search",
        f"evo is {on_six:.1f} times faster than Optuna's TPE over `cross_val_score` on the first "
        f"six sets, and {gmean(list(ratios.values())):.1f} times on all seven (geometric means). "
        f"Both have the same space, {N_CANDIDATES} "
        f"candidates and {N_FOLDS} folds. Each cell has the CPU time of the search and the final "
        "fit, and the winner's error rate or RMSE on unseen rows.",
        protocol.table(["data", "seed", "evo", "Optuna", "ratio"], rows),
        peers=("optuna",),
    )


def main() -> None:
    parser = protocol.parser(__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=[10, 14], metavar=("FIRST", "LAST"))
    parser.add_argument("--speed", action="store_true", help="time the search against Optuna")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    first, last = arguments.seeds
    with threadpool_limits(1):
        GeneticSearchCV(max_evaluations=3).fit(*protocol.load(arguments.data, "iris"))  # compiles
        (speed if arguments.speed else quality)(
            arguments.data, arguments.out, range(first, last + 1)
        )


if __name__ == "__main__":
    main()
