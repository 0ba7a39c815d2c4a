"""Checkpoints that the first release wrote."""

import runpy
import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import clone

import evo
from evo.errors import FreshStartWarning
from evo.objective.adapters import CappedPLS, ScaledMLP, ScaledSVR
from evo.objective.data import Data
from evo.search.identity import identity
from evo.search.plan import Plan
from evo.space import MaskSpace, ParamSpace, Space

STORED = Path(__file__).parent / "stored"
SCRIPT = runpy.run_path(str(STORED / "searches.py"))
VERSIONS = ["1.9.1", "1.10.0"]  # of scikit-learn, which is part of a fingerprint
(OTHER_VERSION, *_) = (version for version in VERSIONS if version != sklearn.__version__)
UNCHANGED = ["select-classes", "select-quantity", "tune-classes", "tune-quantity", "classic-auc"]
same_library = pytest.mark.skipif(
    sklearn.__version__ not in VERSIONS, reason="no checkpoints of this scikit-learn are stored"
)
pytestmark = pytest.mark.filterwarnings("error:The checkpoint")


def copy_of(version, state, name, folder):
    return shutil.copytree(STORED / version / state / name, folder, dirs_exist_ok=True)


def fit(name, **settings):
    search, y = SCRIPT["SEARCHES"][name]
    return clone(search).set_params(**settings).fit(SCRIPT["X"], y)


def assert_same_results(first, second):
    tables = [
        pd.DataFrame(each.cv_results_).filter(regex="score$|status|params|fitness")
        for each in (first, second)
    ]
    pd.testing.assert_frame_equal(*tables, rtol=1e-3)  # as near as a solver comes
    assert first.best_index_ == second.best_index_


@same_library
@pytest.mark.parametrize("state", ["finished", "unfinished"])
@pytest.mark.parametrize("name", UNCHANGED)
def test_scores_that_mean_the_same_are_reused(tmp_path, state, name):
    folder = copy_of(sklearn.__version__, state, name, tmp_path)
    resumed, fresh = fit(name, checkpoint=folder), fit(name)
    assert resumed.n_fits_ < fresh.n_fits_
    assert_same_results(resumed, fresh)
    assert len(list(folder.iterdir())) == 1


@pytest.mark.parametrize("state", ["finished", "unfinished"])
@pytest.mark.parametrize(
    ("name", "version", "cause"),
    [
        pytest.param(
            "informed-auc", sklearn.__version__, "another kind of fitness", marks=same_library
        ),
        *(("defaults", version, "default models") for version in VERSIONS),
        *((name, OTHER_VERSION, "library versions") for name in [*UNCHANGED, "informed-auc"]),
    ],
)
def test_other_scores_are_left_whole_and_never_mixed_in(tmp_path, state, name, version, cause):
    folder = copy_of(version, state, name, tmp_path)
    (old,) = folder.iterdir()
    content, fresh = old.read_bytes(), fit(name)
    with pytest.warns(FreshStartWarning, match=f"{cause}.*starts afresh"):
        restarted = fit(name, checkpoint=folder)
    assert restarted.n_fits_ == fresh.n_fits_
    assert_same_results(restarted, fresh)
    assert fit(name, checkpoint=folder).n_fits_ == 0
    assert old.read_bytes() == content


@pytest.mark.parametrize("name", UNCHANGED)
def test_other_searches_in_the_folder_raise_no_alarm(tmp_path, name):
    for other in UNCHANGED:
        copy_of(OTHER_VERSION, "finished", other, tmp_path)
    (tmp_path / f"{'0' * 32}.jsonl.gz").write_text("damaged")
    assert fit(name, checkpoint=tmp_path, cv=3).n_fits_
    search, y = SCRIPT["SEARCHES"][name]
    for X in SCRIPT["X"][:, :2], SCRIPT["X"][::-1]:
        assert clone(search).set_params(checkpoint=tmp_path).fit(X, y).n_fits_


def test_an_upgrade_is_named_to_the_search_that_it_concerns(tmp_path, monkeypatch):
    was = sklearn.__version__
    fit("tune-quantity", checkpoint=tmp_path)
    monkeypatch.setattr(sklearn, "__version__", "9.0")
    for other in {"estimator__tol": 0.1}, {"population_size": 5}, {"scoring": "neg_max_error"}:
        fit("tune-quantity", checkpoint=tmp_path, **other)
    with pytest.warns(FreshStartWarning, match=rf"scikit-learn {was} \(now 9.0\)"):
        assert fit("tune-quantity", checkpoint=tmp_path).n_fits_
    assert fit("tune-quantity", checkpoint=tmp_path).n_fits_ == 0


def test_the_first_releases_digest_stands_however_the_code_is_arranged():
    """This plan names nothing of another library, so it has one digest under all their versions."""
    rows = np.arange(6, dtype=np.int64)
    dimensions = {
        "a": evo.Real(0.1, 3, log=True, only_if={"b": ["x"]}),
        "b": ["x", None],
        "c": evo.Layers(evo.Integer(1, 2), evo.Integer(3, 9)),
    }
    space = Space(MaskSpace(np.array([0, 0, 1, 2]), 2, 3, keep=[3]), ParamSpace(dimensions))
    data = Data(np.arange(24.0).reshape(6, 4), rows % 2, rows // 2, rows + 1.0, rows[:2])
    toolboxes = [evo.classic_toolbox, evo.nsga2_toolbox, evo.random_toolbox, evo.Real]
    toolboxes.append(partial(evo.informed_toolbox, n_children=3))
    models = [CappedPLS, ScaledMLP, ScaledSVR]
    plan = Plan(models, space, data, [(rows[:3], rows[3:])], "f1", toolboxes, 4, True, False, 7)
    assert (
        identity(plan).exact == "d473912a49f5650b27452f93320c7e4a82fbc1285bb935a4b84f99ecaaf50c3a"
    )
