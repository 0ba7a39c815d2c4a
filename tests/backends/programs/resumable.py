"""Run a search with a checkpoint; print its result, and how many folds had to be scored.

While the file "hold" exists, each worker stops at a fold after the second generation, and
writes "busy-PID".
"""

import json
import os
import sys
import time
from pathlib import Path

from backend import choose
from searches import X, outcome, y
from sklearn.naive_bayes import GaussianNB

from evo import GeneticSelectorCV


def run(n_jobs, folder):
    def scorer(model, X, y):
        while (folder / "holding").exists() and (folder / "hold").exists():
            (folder / f"busy-{os.getpid()}").touch()
            time.sleep(0.02)
        with open(folder / "folds", "a") as log:
            log.write(".")
        return model.score(X, y)

    def hold(progress):
        if progress.generation == 1:
            (folder / "holding").touch()

    (folder / "folds").write_text("")
    search = GeneticSelectorCV(
        GaussianNB(),
        scoring=scorer,
        cv=2,
        population_size=6,
        n_generations=3,
        random_state=0,
        n_jobs=n_jobs,
        checkpoint=folder / "checkpoint",
        callbacks=hold,
    )
    return {"outcome": outcome(search.fit(X, y)), "folds": (folder / "folds").stat().st_size}


if __name__ == "__main__":
    with choose(sys.argv[1]) as n_jobs:
        print(json.dumps(run(n_jobs, Path.cwd())))
