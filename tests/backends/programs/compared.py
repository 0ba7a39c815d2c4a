"""Run a comparison with a checkpoint; print its table, and how often a model had to be scored.

While the file "hold" exists, it stops once it has saved five cells, and writes "held".
"""

import json
import sys
import time
from pathlib import Path

from backend import choose
from sklearn.datasets import load_iris, load_wine
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import ExtraTreeClassifier

from evo import GeneticSelectorCV, compare


def run(n_jobs, folder):
    checkpoint = folder / "checkpoint"

    def scorer(model, X, y):
        while (folder / "hold").exists() and len(list(checkpoint.glob("cells/*.json"))) >= 5:
            (folder / "held").touch()
            time.sleep(0.02)
        time.sleep(0.012)  # two folds are then long enough to be shared out
        with open(folder / "scored", "a") as log:
            log.write(".")
        return model.score(X, y)

    (folder / "scored").write_text("")
    search = GeneticSelectorCV(GaussianNB(), cv=2, population_size=6, n_generations=1)
    methods = {"search": search, "tree": ExtraTreeClassifier()}
    datasets = {"wine": load_wine(return_X_y=True), "iris": load_iris(return_X_y=True)}
    result = compare(methods, datasets, 2, scoring=scorer, n_jobs=n_jobs, checkpoint=checkpoint)
    assert result.scores["error"].isna().all()
    table = result.scores.drop(columns="cpu_seconds").to_csv()
    return {"table": table, "scored": (folder / "scored").stat().st_size}


if __name__ == "__main__":
    with choose(sys.argv[1]) as n_jobs:
        print(json.dumps(run(n_jobs, Path.cwd())))
