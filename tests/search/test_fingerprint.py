import os
import random
import subprocess
import sys
import threading
from functools import lru_cache, partial

import cloudpickle
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics import fbeta_score, make_scorer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from evo.search.fingerprint import fingerprint


def define(source):
    """Return the ``value`` that a user's script makes."""
    scope = {"__name__": "__main__"}
    exec(source, scope)
    return scope["value"]


def scorer(weight):
    return lambda model, X, y: weight * model.score(X, y)


def distinct_values():
    X = np.arange(6.0).reshape(3, 2)
    table = pd.DataFrame({"a": [1, 2], "b": ["x", None]})
    return [
        *(1, 1.0, True, "1", b"1", None, [1], (1,), {1}, [[1], 2], [1, [2]], np.float32(1)),
        *({"a": 1, "b": 2}, {"b": 2, "a": 1}, threading.Lock(), np.empty((0, 2))),
        *(X, X.T, X.reshape(2, 3), X.astype("f4"), X.astype(object), np.where(X == 5, np.nan, X)),
        *(sparse.csr_array(X), sparse.csr_array(X[::-1]), pd.DataFrame(X), pd.Series(X[0])),
        *(table, table.rename(columns={"a": "c"}), table.fillna("y"), table.astype("category")),
        *(SVC(), SVC(C=2), make_pipeline(StandardScaler(), SVC()), make_pipeline(SVC())),
        *(make_scorer(fbeta_score, beta=beta) for beta in (1, 2)),
        *(np.random.RandomState(seed) for seed in (1, 2)),
        *(scorer(1), scorer(2), partial(scorer, 1), partial(scorer, 2), np.mean, np.median, np.exp),
        *(lru_cache(scorer(3)), lru_cache(scorer(4))),
        *(
            define(template.format(k))
            for k in (1, 2)
            for template in (
                "value = lambda x: x + {}",
                "value = lambda x, k={}: x + k",
                "K = {}\nvalue = lambda xs: [x * K for x in xs]",
                "def helper(): return {}\nvalue = lambda: helper()",
                "import types\nm = types.ModuleType('m')\nm.k = {}\nvalue = lambda: m.k",
                "class A:\n def fit(self): return {}\nvalue = A()",
                "class A:\n limit = {}\nvalue = A()",
                "class A:\n limit = {}\n def set(self, k): self.limit = k\nvalue = A()",
                "class A:\n limit = {}\n def set(self, k): A.limit = k\nvalue = A()",
                "class A:\n limit = {}\n def grow(self): self.limit += 1\nvalue = A()",
                "K = {}\ndef value(k):\n global K\n K = K or k",
                "class A:\n @staticmethod\n def f(): return {}\nvalue = A()",
            )
        ),
    ]


def test_different_values_differ_and_equal_ones_agree():
    digests = [fingerprint(value) for value in distinct_values()]
    assert len(set(digests)) == len(digests)
    assert [fingerprint(value) for value in distinct_values()] == digests


def test_layout_in_memory_and_in_the_file_does_not_count():
    X = np.arange(12.0).reshape(3, 4)
    assert fingerprint([X, X]) == fingerprint([np.asfortranarray(X), X.copy()])
    assert fingerprint(define("value = lambda: 1")) == fingerprint(define("\n\nvalue = lambda: 1"))


def test_counters_and_logs_do_not_count():
    value = define("""
log, count = [], 0
class Model:
    fits = 0
    def fit(self):
        global count
        count += 1
        Model.fits += 1
        log.append(self)
value = Model()
""")
    before = fingerprint(value)
    value.fit()
    assert fingerprint(value) == before


SCRIPT = """
from random import choice
import numba, numpy as np, pandas as pd
from numpy.random import rand
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

NAMES = {"a", "b", "c", "d"}
double = numba.njit(lambda x: 2 * x)

class Step(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None, sample_weight=None):
        return super().__init__() or self
    def transform(self, X):
        return double(X) if X in {"x", "y", "z"} else NAMES
    def get_feature_names_out(self, names=None):
        return names

def walk(n):
    return walk(n - 1) if n else np.pi

value = [make_pipeline(Step(), SVC()), walk, pd.DataFrame({"a": [1.5], "b": ["x"]})]
"""


def test_another_process_agrees_about_a_script_and_about_a_shipped_copy():
    value, draws = define(SCRIPT), [random.choice, np.random.rand]
    report = """
import pickle, sys
from evo.search.fingerprint import fingerprint
print(fingerprint(value), fingerprint(pickle.load(sys.stdin.buffer)), fingerprint([choice, rand]))
"""
    printed = subprocess.check_output(
        [sys.executable, "-c", SCRIPT + report],
        input=cloudpickle.dumps(value),
        env={**os.environ, "PYTHONHASHSEED": "12345"},
    )
    assert printed.decode().split() == [fingerprint(value)] * 2 + [fingerprint(draws)]
