"""Run each kind of search and print its results, times aside, as JSON.

With "two-hosts", the last search's scorer holds on until both networks have run it and the
file "go" exists.
"""

import json
import os
import sys
import time
from pathlib import Path

from backend import choose
from sklearn import config_context, get_config
from sklearn.datasets import load_wine
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from evo import GeneticSearchCV, GeneticSelectorCV, Real, mlp_space

X, y = load_wine(return_X_y=True)
X = scale(X)


def outcome(search):
    """All that must be the same, as text in which NaN equals NaN."""
    table = {
        name: list(column) for name, column in search.cv_results_.items() if "time" not in name
    }
    return repr([table, list(search.history_), search.best_index_, search.best_score_])


def meet(folder):
    (folder / f"host-{os.stat('/proc/self/ns/net').st_ino}").touch()
    while len(list(folder.glob("host-*"))) < 2 or not (folder / "go").exists():
        time.sleep(0.02)


def run_all(n_jobs):
    folder = Path.cwd() if "two-hosts" in sys.argv else None

    def scorer(model, X, y):
        if folder:
            meet(folder)
        return model.score(X, y) + get_config()["working_memory"]

    shared = {"n_jobs": n_jobs, "random_state": 0, "cv": 3}
    searches = {
        "selection": GeneticSelectorCV(max_evaluations=120, **shared),
        "mlp": GeneticSearchCV(
            MLPClassifier(max_iter=10), mlp_space(), population_size=4, n_generations=2, **shared
        ),
        "joint": GeneticSelectorCV(
            SVC(), {"C": Real(0.1, 100, log=True)}, max_evaluations=90, **shared
        ),
        "closure": GeneticSelectorCV(
            KNeighborsClassifier(), scoring=scorer, population_size=6, n_generations=2, **shared
        ),
    }
    with config_context(working_memory=7):
        return {name: outcome(search.fit(X, y)) for name, search in searches.items()}


if __name__ == "__main__":
    with choose(sys.argv[1]) as n_jobs:
        print(json.dumps(run_all(n_jobs)))
