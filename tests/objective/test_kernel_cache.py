import os
import subprocess
import sys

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


def test_scores_do_not_depend_on_the_cache_or_on_which_kernel_loads_first(tmp_path):
    def scores(*solvers):
        command = [sys.executable, "-W", "ignore", "-c", SEARCHES, *solvers]
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        return sorted(subprocess.check_output(command, env=environment).splitlines())

    just_compiled = scores("adam", "lbfgs")
    assert len(just_compiled) == 2
    assert list(tmp_path.rglob("*.nbc"))
    assert scores("adam", "lbfgs") == just_compiled
    assert scores("lbfgs", "adam") == just_compiled
