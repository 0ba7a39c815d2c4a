import os
import subprocess
import sys

import pytest

SEARCHES = """
import sys
from sklearn.datasets import make_friedman1
from sklearn.neural_network import MLPRegressor
from evo import Categorical, GeneticSearchCV

X, y = make_friedman1(500, random_state=0)
space = {
    "activation": Categorical(["relu", "tanh", "logistic", "identity"]),
    "hidden_layer_sizes": Categorical([(3,), (37,), (21, 3, 50)]),
}
for solver in sys.argv[1:]:
    search = GeneticSearchCV(
        MLPRegressor(solver=solver, max_iter=50), space, cv=2, max_evaluations=12, random_state=0
    )
    print(solver, search.fit(X, y).cv_results_["split0_test_score"].tolist())
"""


def run(program, cache, *arguments):
    command = [sys.executable, "-W", "ignore", "-c", program, *arguments]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    return sorted(subprocess.check_output(command, env=environment).splitlines())


def test_scores_do_not_depend_on_the_cache_or_on_which_kernel_loads_first(tmp_path):
    just_compiled = run(SEARCHES, tmp_path, "adam", "lbfgs")
    assert len(just_compiled) == 2
    assert list(tmp_path.rglob("*.nbc"))
    assert run(SEARCHES, tmp_path, "adam", "lbfgs") == just_compiled
    assert run(SEARCHES, tmp_path, "lbfgs", "adam") == just_compiled


FITNESS = """
import sys
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.svm import SVC
from evo import GeneticSelectorCV

X, y = load_wine(return_X_y=True)
X = PolynomialFeatures().fit_transform(X)
models = {"svc": SVC(), "knn": KNeighborsClassifier(), "logistic": LogisticRegression()}
for name in sys.argv[1:]:
    model = make_pipeline(StandardScaler(), models[name])
    search = GeneticSelectorCV(model, min_features=40, max_evaluations=40, random_state=0)
    print(name, search.fit(X, y).cv_results_["fitness"].tolist())
"""


@pytest.mark.slow
def test_nor_does_the_fitness_of_a_feature_search(tmp_path):
    just_compiled = run(FITNESS, tmp_path, "svc", "knn", "logistic")
    assert len(just_compiled) == 3
    assert run(FITNESS, tmp_path, "logistic", "knn", "svc") == just_compiled
