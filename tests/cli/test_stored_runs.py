"""Run folders that the first release wrote; see stored/make_runs.py."""

import io
import json
import tarfile
from pathlib import Path

import pandas as pd
import pytest
import sklearn

from evo.runs import model

FINISHED = ["select-classes", "select-quantity", "tune-classes", "tune-quantity"]
VERSIONS = ["1.9.1", "1.10.0"]  # of scikit-learn; the names of checkpoint entries depend on it too
(OTHER_VERSION, *_) = (version for version in VERSIONS if version != sklearn.__version__)
under_each_version = pytest.mark.parametrize("saved_with", VERSIONS, indirect=True)


@pytest.fixture(autouse=True)
def saved_with(request, tmp_path):
    """Unpack the runs of one version: by default not the installed one, as after an upgrade."""
    version = getattr(request, "param", OTHER_VERSION)
    with tarfile.open(Path(__file__).parent / f"stored/bc85714-{version}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return version


def summary_of(run):
    return json.loads(Path(run, "summary.json").read_text())


def bare_command(run):
    """The run's command without any of its flags."""
    stored = summary_of(run)
    return [stored["command"], stored["source"], "--out", run, "--jobs", 1]


def snapshot(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", [*FINISHED, "select-mice", "select-dated"])
def test_a_finished_run_prints_and_says_what_it_lacks(name, evo, result_of):
    run = f"finished/{name}"
    stored, before = summary_of(run), snapshot(run)
    for command in stored["command_line"].split()[1:], bare_command(run):
        status, out, err = evo(*command)
        assert status == 0, err
        assert f"{stored['outer_score']:.3f}" in out
        assert "earlier release" in out
    assert result_of(*command)["selected"] == stored["selected"]
    assert snapshot(run) == before


@pytest.mark.parametrize("saved_with", VERSIONS[:1], indirect=True)
@pytest.mark.parametrize("name", FINISHED)
def test_a_finished_run_predicts_as_it_did(name, evo, recwarn):
    stored = summary_of(run := f"finished/{name}")
    status, out, err = evo("predict", run, stored["source"])
    assert (status, err, recwarn.list) == (0, "", [])
    predicted, table = pd.read_csv(io.StringIO(out))["predicted"], pd.read_csv(stored["source"])
    pd.testing.assert_series_equal(predicted, pd.read_csv(f"{run}.csv")["predicted"])
    if stored["classes"]:
        assert (predicted == table["label"]).mean() > 0.85
    else:
        assert predicted.corr(table["target"]) > 0.9


def test_probabilities_that_a_run_lacks_are_named(evo):
    status, _, err = evo("predict", "finished/select-classes", "classes.csv", "--proba")
    assert status == 2
    assert "no probabilities" in err


def test_a_model_that_this_scikit_learn_cannot_use_names_both_versions(evo, monkeypatch):
    def fail(path):
        raise TypeError("__cinit__() takes exactly 4 positional arguments")

    monkeypatch.setattr(model, "load_model", fail)
    monkeypatch.setattr(sklearn, "__version__", "9.0")
    status, _, err = evo("predict", "finished/select-classes", "classes.csv")
    assert status == 2
    assert "installed 9.0" in err
    assert f"pip install scikit-learn=={OTHER_VERSION}" in err


@pytest.mark.parametrize("name", [*FINISHED, "select-mice", "select-dated"])
def test_a_finished_run_extends_with_its_own_settings(name, result_of):
    stored = summary_of(run := f"finished/{name}")
    budget = stored["settings"]["max_evaluations"] + 1
    extended = result_of(*bare_command(run), "--max-evaluations", budget)
    assert (
        extended["settings"].items() >= (stored["settings"] | {"max_evaluations": budget}).items()
    )
    for key in ("data_hash", "n_features", "n_groups", "n_test_rows", "n_inner_splits"):
        assert extended[key] == stored[key]
    assert any(OTHER_VERSION in warning for warning in extended["warnings"])
    assert summary_of(f"{run}/earlier") == stored
    assert result_of(*bare_command(run)) == extended


@under_each_version
@pytest.mark.parametrize("name", [*FINISHED, "tune-network"])
def test_an_unfinished_run_reuses_its_scores_or_says_why_not(name, saved_with, result_of):
    before = snapshot(f"unfinished/{name}/checkpoint")
    result = result_of(*bare_command(f"unfinished/{name}"))
    assert result["status"] == "finished"
    after = snapshot(f"unfinished/{name}/checkpoint")
    assert before.keys() <= after.keys()
    said = [warning for warning in result["warnings"] if "starts afresh" in warning]
    assert len(said) == (after.keys() != before.keys())
    if saved_with != sklearn.__version__:
        assert f"scikit-learn {saved_with} are not reused" in said[0]


def test_a_flag_that_contradicts_the_run_is_refused(evo):
    for flags in ["--model", "knn"], ["--seed", 1], ["--holdout", 0.3], ["--drop", "f4"]:
        status, _, err = evo(*bare_command("finished/select-classes"), *flags)
        assert (status, "holds another run" in err) == (2, True)
