import io
import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.preprocessing import FunctionTransformer

from evo.errors import InputError
from evo.models import RECIPES, make_model
from evo.report.findings import verdict
from evo.report.folder import open_run, read_summary
from evo.report.model import dump_model, load_model
from evo.report.spectra import chosen_runs
from evo.report.tables import csv_bytes

TASKS = ("classification", "regression")
IDENTITY = {"data_hash": "abc", "settings": {"seed": 0}}


def test_only_formulas_are_escaped_in_csv():
    formulas = ["=1+1", "+ve", "-a", "@SUM(A1)", " =1", "\t1", "-1+1", "-1\n=2"]
    harmless = ["-1", "+2.5e3", "-", "+", "a=b", "叶", "a,b"]
    content = csv_bytes(pd.DataFrame({"name": formulas + harmless, "n": -1.5}))
    table = pd.read_csv(io.BytesIO(content))
    assert list(table["name"]) == [f"'{text}" for text in formulas] + harmless
    assert set(table["n"]) == {-1.5}
    assert content.startswith(b"\xef\xbb\xbf")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("name", "task"),
    [(name, task) for name, recipe in RECIPES.items() for task in TASKS if recipe.factory(task)],
)
def test_every_model_survives_storage(name, task, tmp_path):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {"a": rng.normal(size=30), "b": pd.Series(["u", "v", np.nan] * 10, dtype=object)}
    )
    X.loc[0, "a"] = np.nan
    y = np.array(["p", "q"] * 15) if task == "classification" else rng.normal(size=30)
    model = make_model(name, task, X).fit(X, y)
    content = dump_model(SimpleNamespace(best_estimator_=model), X)
    (tmp_path / "model.skops").write_bytes(content)
    loaded = load_model(tmp_path / "model.skops")
    assert list(loaded.predict(X[["b", "a"]].assign(c=0))) == list(model.predict(X))
    assert not any(kind.startswith("evo") for kind in skops.io.get_untrusted_types(data=content))


def test_neighbours_on_a_scale_are_named_as_a_range():
    support = np.isin(np.arange(50), [0, 1, 2, 7, 8, 46, 47, 48, 49])
    spectrum = np.array([f"{n} nm" for n in range(900, 1000, 2)])
    ranges = [text for text, _ in chosen_runs(spectrum, support)]
    assert ranges == ["900 nm to 904 nm", "914 nm", "916 nm", "992 nm to 998 nm"]
    genes = np.array([f"gene{n * 7 % 50}" for n in range(50)])
    assert [text for text, _ in chosen_runs(genes, support)] == list(genes[support])


def test_a_model_with_other_code_is_refused(tmp_path):
    skops.io.dump(FunctionTransformer(json.dumps), tmp_path / "model.skops")
    with pytest.raises(InputError, match=r"json\.dumps"):
        load_model(tmp_path / "model.skops")


def test_runs_that_start_together_get_their_own_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with open_run(None, "../a b", IDENTITY) as one, open_run(None, "../a b", IDENTITY) as other:
        assert one.path != other.path
    assert len(list(tmp_path.glob("results/a-b-*/summary.json"))) == 2


def test_saved_work_outlives_a_late_refusal(tmp_path):
    with pytest.raises(InputError), open_run(tmp_path, "", IDENTITY):
        (tmp_path / "checkpoint").mkdir()
        (tmp_path / "checkpoint/entry").touch()
        raise InputError
    assert read_summary(tmp_path)["status"] == "started"
    assert (tmp_path / "checkpoint/entry").exists()


def test_a_missing_file_reopens_a_run_and_a_later_format_is_refused(tmp_path):
    with open_run(tmp_path, "", IDENTITY) as run:
        assert not run.finished()
        run.finish({"outer_score": 1}, {"plots/a.svg": b""})
        assert run.finished()["outer_score"] == 1
        (tmp_path / "plots/a.svg").unlink()
        assert not run.finished()
    later = read_summary(tmp_path) | {"format_version": 2}
    (tmp_path / "summary.json").write_text(json.dumps(later))
    with pytest.raises(InputError, match="later release"):
        read_summary(tmp_path)


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        ("better unclear worse", "Better than chance. Worse than the tree filter. All features do"),
        ("unclear better unclear", "Not shown to beat chance"),
        ("better better unclear", "Better than chance and all features. The tree filter does as"),
    ],
)
def test_the_verdict_names_what_does_as_well(verdicts, expected):
    names = zip(["chance", "all_features", "tree_filter"], verdicts.split(), strict=True)
    summary = {"baselines": {name: {"verdict": kind, "interval": [0, 1]} for name, kind in names}}
    assert " ".join(verdict(summary)).startswith(expected)
