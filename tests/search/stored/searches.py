"""The searches whose checkpoints lie beside this file.

Release bc85714 wrote them by running this file, under each version of scikit-learn.
"""

from functools import partial
from pathlib import Path

import numpy as np
import sklearn
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from evo import GeneticSearchCV, GeneticSelectorCV, Real, nsga2_toolbox

X = np.random.RandomState(0).randint(-50, 50, (60, 8)) / 16
QUANTITY = X[:, 0] + X[:, 3] + np.random.RandomState(1).randint(-16, 16, 60) / 16
CLASSES = (QUANTITY > 0).astype(np.int64)
SMALL = {"cv": 2, "population_size": 4, "n_generations": 3, "random_state": 0}
SVM, C = make_pipeline(StandardScaler(), SVC()), {"svc__C": Real(0.1, 10, log=True)}
ALPHA = {"alpha": Real(0.1, 10), "fit_intercept": [True, False]}
NSGA2 = partial(nsga2_toolbox, n_children=3)

SEARCHES = {
    "select-classes": (GeneticSelectorCV(SVM, **SMALL), CLASSES),
    "select-quantity": (GeneticSelectorCV(Ridge(), toolbox=NSGA2, keep=[1], **SMALL), QUANTITY),
    "tune-classes": (GeneticSearchCV(SVM, C, **SMALL), CLASSES),
    "tune-quantity": (GeneticSearchCV(Ridge(), ALPHA, **SMALL), QUANTITY),
    "classic-auc": (GeneticSelectorCV(SVM, scoring="roc_auc", toolbox="classic", **SMALL), CLASSES),
    "informed-auc": (GeneticSelectorCV(SVM, scoring="roc_auc", **SMALL), CLASSES),
    "defaults": (GeneticSelectorCV(**SMALL), CLASSES),
}


def interrupt(progress):
    if progress.generation == 1:
        raise KeyboardInterrupt


if __name__ == "__main__":
    folder = Path(__file__).parent / sklearn.__version__
    for name, (search, y) in SEARCHES.items():
        search.set_params(checkpoint=folder / "finished" / name).fit(X, y)
        search.set_params(checkpoint=folder / "unfinished" / name)
        try:
            search.set_params(callbacks=interrupt).fit(X, y)
        except KeyboardInterrupt:
            continue
