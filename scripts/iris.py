"""Design an MLP for Fisher's Iris data with the classic genetic recipe."""

import time
import warnings
from functools import partial

import numpy as np
import protocol
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from evo import GeneticSearchCV, classic_toolbox, mlp_space, plot_fitness

SEED = 0


def main() -> None:
    arguments = protocol.parser(__doc__, data=False).parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)
    X, y = load_iris(return_X_y=True)
    train, test = train_test_split(np.arange(len(y)), test_size=0.33, random_state=42)

    def network(**params) -> MLPClassifier:
        return MLPClassifier(alpha=1e-5, random_state=1, **params)

    def accuracy(**params) -> float:
        return network(**params).fit(X[train], y[train]).score(X[test], y[test])

    classic = GeneticSearchCV(
        network(),
        mlp_space(classic=True),
        cv=[(train, test)],
        scoring="accuracy",
        toolbox=partial(classic_toolbox, n_children=10, mutation_probability=0.5, max_step=10),
        population_size=10,
        n_generations=10,
        refit=False,
        random_state=SEED,
    ).fit(X, y)
    default = GeneticSearchCV(random_state=SEED).fit(X[train], y[train])
    candidates = classic.cv_results_["params"]  # the first ones are random draws
    rows = [
        ["classic recipe, **picked on the test rows**", classic.best_params_, classic.best_score_],
        [
            "default search, training rows alone",
            default.best_params_,
            default.score(X[test], y[test]),
        ],
        ["untuned", {}, accuracy()],
        ["a random configuration", candidates[0], accuracy(**candidates[0])],
    ]

    started = time.perf_counter()  # kernels are compiled by now
    classic.fit(X, y)
    ours = time.perf_counter() - started
    for at in range(110):
        accuracy(**candidates[at % len(candidates)])
    plain = time.perf_counter() - started - ours

    protocol.publish(
        arguments.out,
        "iris",
        "Iris",
        protocol.table(
            ["method", "settings", "accuracy on the test rows"],
            [[name, describe(params), f"{score:.2%}"] for name, params, score in rows],
        ),
        "The original cuts at a fixed place and pairs parents by rank; this run cuts at a random "
        f"point, pairs at random, and breeds again where a child is not new. Seed {SEED}.",
        f"The classic run took {ours:.2f} s for {len(candidates)} distinct networks. 110 plain "
        f"scikit-learn fits of them took {plain:.2f} s, {plain / ours:.1f} times as long.",
    )
    plot_fitness(classic).figure.savefig(arguments.out / "iris.png", dpi=110)


def describe(params: dict) -> str:
    """Write settings briefly."""
    return ", ".join(
        f"{name.rpartition('__')[2]}={f'{value:.2g}' if isinstance(value, float) else value}"
        for name, value in params.items()
    )


if __name__ == "__main__":
    with threadpool_limits(1):  # one core for evo and for scikit-learn alike
        main()
