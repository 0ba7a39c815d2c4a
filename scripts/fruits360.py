"""Choose hue-histogram bins for four Fruits-360 classes, after Ahmed Gad's tutorial.

The data are by Horea Mureșan and Mihai Oltean. The tutorial reports 99.59% with 174 features.
"""

import time

import numpy as np
import protocol
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from evo import GeneticSelectorCV, classic_toolbox, plot_fitness

SEED = 0


def recipe(problem):
    """The best 4 of 8 survive and breed 4 children, with 3 bit flips each."""
    toolbox = classic_toolbox(problem, n_parents=4, n_children=4, n_flips=3)
    best = toolbox.survive

    def survive(pool, size):
        parents, children = pool[:size], pool[size:]
        return best(parents, size - len(children)) + children

    toolbox.register("survive", survive)
    return toolbox


def main() -> None:
    arguments = protocol.parser(__doc__).parse_args()
    X, y = protocol.load(arguments.data, "fruits360")
    train, test = np.arange(1, len(y), 4), np.arange(0, len(y), 4)

    def accuracy(mask) -> float:
        part = X[:, mask]
        return SVC(gamma="scale").fit(part[train], y[train]).score(part[test], y[test])

    classic = GeneticSelectorCV(
        SVC(gamma="scale"),
        cv=[(train, test)],
        toolbox=recipe,
        population_size=8,
        n_generations=100,
        refit=False,
        random_state=SEED,
    ).fit(X, y)
    default = GeneticSelectorCV(random_state=SEED).fit(X[train], y[train])
    smallest = default.at_size(4, X[train], y[train])
    chance = np.random.default_rng(SEED).random(X.shape[1]) < 0.5
    rows = [
        ["classic recipe, **picked on the scoring rows**", classic.support_, classic.best_score_],
        ["default search, training rows alone", default.support_, default.score(X[test], y[test])],
        ["its front, at most 4 features", smallest.support_, smallest.score(X[test], y[test])],
        ["all features", np.ones(X.shape[1], bool), accuracy(slice(None))],
        ["a random half", chance, accuracy(chance)],
    ]

    # The tutorial fits all 8 members of each of its 101 populations. Kernels are compiled by now.
    started = time.perf_counter()
    masks = classic.fit(X, y).cv_results_["support"]
    ours = time.perf_counter() - started
    for at in range(808):
        accuracy(masks[at % len(masks)])
    plain = time.perf_counter() - started - ours

    protocol.publish(
        arguments.out,
        "fruits360",
        "Fruits-360",
        protocol.table(
            ["method", "features", "accuracy on the scoring rows"],
            [[name, mask.sum(), f"{score:.2%}"] for name, mask, score in rows],
        ),
        "Published: 99.59% with 174 features. The original cuts at a fixed place and pairs parents "
        f"by rank; this run cuts at a random point and pairs at random. Seed {SEED}.",
        f"The classic run took {ours:.2f} s for {len(masks)} distinct subsets. 808 plain "
        f"scikit-learn fits of them took {plain:.2f} s, {plain / ours:.1f} times as long.",
        f"Classic recipe's indices: {np.flatnonzero(classic.support_).tolist()}",
        f"Default search's indices: {np.flatnonzero(default.support_).tolist()}",
    )
    plot_fitness(classic).figure.savefig(arguments.out / "fruits360.png", dpi=110)


if __name__ == "__main__":
    with threadpool_limits(1):  # one core for evo and for scikit-learn alike
        main()
