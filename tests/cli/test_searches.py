import csv
import html
import io
import json
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numba
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes, load_wine
from sklearn.linear_model import LinearRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import TimeSeriesSplit, cross_val_score

from evo.assessment import nested
from evo.data import load_dataset
from evo.report.findings import findings
from evo.runs import files
from evo.runs.model import load_model
from evo.search.progress import announce_compiling

QUICK = ["--max-evaluations", 12, "--jobs", 1, "--outer-cv", 2, "--cv", 2]
ODD = ["<script>alert(1)</script>", "=1+1", "$x_$", "[bold]", "叶片长度", "{{ 7*7 }}"]


@pytest.fixture
def wine(tmp_path):
    table = load_wine(as_frame=True).frame.sample(frac=1, random_state=0).reset_index(drop=True)
    table["target"] = np.array(["Barolo", "Grignolino", "Barbera"])[table["target"]]
    table.to_csv(tmp_path / "wine.csv", index=False)
    return table


def snapshot(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_json_agrees_with_the_folder(search, wine):
    result = search("select", "wine.csv", "--max-features", 4, "--keep", "Ash", "--repeats", 2)
    folder = Path(result["out"])
    assert folder.parent == Path("results")
    assert (result["task"], result["n_rows"], result["seed"]) == ("classification", 178, 0)
    assert result["scoring"] == "balanced_accuracy"
    assert "ash" in result["selected"]
    assert len(result["selected"]) <= 4
    assert list(pd.read_csv(folder / "selected.csv")["feature"]) == result["selected"]
    assert len(pd.read_csv(folder / "candidates.csv")) == result["n_evaluations"] <= 12
    predictions = pd.read_csv(folder / "predictions.csv")
    assert list(predictions["actual"]) == list(wine["target"][predictions["row"]])
    splits = predictions.groupby(["repeat", "fold"])
    scores = [balanced_accuracy_score(part["actual"], part["predicted"]) for _, part in splits]
    assert result["outer_score"] == pytest.approx(np.mean(scores))
    stored = json.loads((folder / "summary.json").read_text())
    assert stored["format_version"] == 1
    assert all(stored[key] == value for key, value in result.items() if key != "out")


def test_bands_and_tuning(search):
    result = search("select", "wine", "--bands", 5, "--tune", "--holdout", 0.3)
    positions = pd.read_csv(Path(result["out"], "selected.csv"))["position"]
    assert list(positions) == [n for n in range(13) if n // 5 in set(positions // 5)]
    assert result["best_params"]
    assert result["n_test_rows"] == 53


@pytest.mark.parametrize("steps", [[], ["--preprocess", "snv"]])
def test_covariates_are_in_no_band_of_the_spectrum(steps, search):
    if steps:
        pytest.importorskip("chemotools")
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(60, 14))).add_suffix(" nm")
    table["target"] = table["4 nm"] + table["7 nm"]
    table.insert(0, "celsius", rng.normal(size=60))
    table.insert(1, "variety", rng.choice(["a", "b"], 60))
    table.to_csv("spectra.csv", index=False)
    flags = ["--bands", 4, "--keep", "celsius", "--max-features", 5, "--model", "ridge"]
    result = search("select", "spectra.csv", *flags, *steps)
    assert set(result["selected"]) == {"celsius", "4 nm", "5 nm", "6 nm", "7 nm"}


def test_the_positive_class_is_found_in_any_letter_case(search, wine):
    wine.assign(target=wine["alcohol"] > 13.5).to_csv("strong.csv", index=False)
    flags = ["--target", "target", "--model", "ridge", "--positive", "FALSE"]
    assert str(search("select", "strong.csv", *flags)["positive"]) == "False"


def test_pls_fits_subsets_of_any_size_and_reports_the_components_it_used(search):
    result = search("select", "diabetes", "--model", "pls", "--tune", "--max-features", 1)
    assert result["warnings"] == []
    assert result["best_params"] == {"plsregression__n_components": 1}
    X, y = load_diabetes(return_X_y=True, as_frame=True)
    line = LinearRegression().fit(X[result["selected"]], y)  # which one component on one column is
    model = load_model(Path(result["out"], "model.skops"))
    assert model.predict(X) == pytest.approx(line.predict(X[result["selected"]]))


def test_a_narrowed_space_holds_and_a_setting_without_effect_is_not_shown(search):
    narrow = ["--set", "solver=lbfgs", "--set", "layers=3x2", "--members", 2]
    result = search("tune", "iris", "--max-evaluations", 2, "--holdout", 0.3, *narrow)
    shown = str(findings(result))
    assert "solver=lbfgs" in shown
    assert result["best_params"]["mlpclassifier__hidden_layer_sizes"] == [3, 2]
    assert "learning_rate" not in shown
    assert result["n_members"] == 2


def test_the_automatic_model_can_be_held_to_one_family(search):
    result = search("select", "iris", "--set", "family=kernel", "--holdout", 0.3)
    assert result["best_params"]["autoclassifier__family"] == "kernel"


def test_tuning_asks_for_no_more_neighbours_than_a_small_table_has(search, wine):
    wine[:32].to_csv("few.csv", index=False)
    result = search("tune", "few.csv", "--model", "knn")
    assert result["warnings"] == []


def test_a_missing_id_column_is_not_called_a_feature(search, evo):
    search("select", "iris", "--model", "ridge", "--out", "run")
    assert "lacks the column 'name'" in evo("predict", "run", "iris", "--id", "name")[2]


def test_the_front_lists_the_best_candidates_by_name(search):
    search("select", "wine", "--out", "run")
    candidates, names = pd.read_csv("run/candidates.csv"), load_dataset("wine").X.columns
    front = pd.read_csv("run/front.csv").groupby(["n_features", "search_score", "candidate"])
    assert len(front) > 1
    for (size, score, row), subset in front:
        assert score == candidates.query(f"n_features <= {size}")["mean_test_score"].max()
        positions = [int(each) for each in candidates["positions"][row].split()]
        assert list(subset["feature"]) == list(names[positions])


def test_a_run_says_what_it_will_do_and_a_quiet_one_says_nothing(search, evo, monkeypatch):
    def compile_then_collect(*args):
        fresh = numba.njit(lambda: 0)
        fresh.__module__ = "evo.objective.kernels.fresh"
        with announce_compiling():
            fresh()
        return collect(*args)

    collect = nested.collect
    monkeypatch.setattr(nested, "collect", compile_then_collect)
    err = evo("select", "iris", *QUICK, "--model", "svc", "--out", "run")[2]
    assert "3 searches of at most 12 candidates" in err
    assert len(list(Path("run/checkpoint").iterdir())) == 3
    assert "Saving to run" in err
    assert "compiling" in err
    assert evo("select", "iris", *QUICK, "--quiet")[::2] == (0, "")


def test_tune_writes_a_report(evo):
    status, out, _ = evo("tune", "iris", *QUICK, "--max-evaluations", 3, "--out", "run")
    assert status == 0
    assert out.startswith("Outer score")
    assert "Untuned model" in out
    assert "Random search" in out
    assert Path("run/report.html").read_text("utf-8").count("<svg") > 4


def test_groups_bring_recognising_the_subject_down_to_chance(search):
    rng, subject = np.random.default_rng(0), np.repeat(np.arange(100), 4)
    table = pd.DataFrame(rng.normal(size=(100, 8))[subject] + rng.normal(0, 0.01, (400, 8)))
    table.add_prefix("f").assign(who=subject, label=subject % 2).to_csv("a.csv", index=False)
    flags = ["--model", "knn", "--outer-cv", 3, "--min-features", 4]
    assert (
        search("select", "a.csv", *flags, "--drop", "who", "--independent-rows")["outer_score"]
        > 0.7
    )
    grouped = search("select", "a.csv", *flags, "--groups", "who")
    assert grouped["outer_score"] == pytest.approx(0.5, abs=0.15)  # 3 standard errors
    assert grouped["baselines"]["chance"]["verdict"] != "better"


def test_a_test_file_is_only_scored(search, wine):
    wine[:120].to_csv("train.csv", index=False)
    test = wine[110:].iloc[:, ::-1]  # its first ten rows are training rows
    test.assign(target=test["target"].str.upper()).to_csv("test.csv", index=False, sep=";")
    tested = search("select", "train.csv", "--test", "test.csv", "--out", "run")
    alone = search("select", "train.csv")
    assert all(tested[key] == alone[key] for key in ("selected", "search_score", "n_rows"))
    predictions = pd.read_csv("run/predictions.csv")
    assert list(predictions["row"]) == list(range(10, 68))
    assert list(predictions["actual"]) == list(wine["target"][120:])


def test_a_test_file_may_not_hold_a_group_that_was_merged_in_training(evo, wine):
    table = wine.assign(who=[f"s{row % 20}" for row in range(len(wine))])
    pd.concat([table[:120], table[:1].assign(who="twin")]).to_csv("train.csv", index=False)
    table[120:].assign(who=["twin", "new"] * 29).to_csv("test.csv", index=False)
    status, _, err = evo("select", "train.csv", "--test", "test.csv", "--groups", "who", *QUICK)
    assert (status, "shares groups with the training data: twin" in err) == (2, True)


def test_predict_keeps_identifiers_as_written(search, evo, wine):
    wine.to_csv("wine.csv", index=False)
    search("select", "wine.csv", "--out", "run")
    for ids in ["001", "1.10", "1e3"], ["Abc", "ABC", "abc"]:
        wine[:3].assign(tag=ids).to_csv("new.csv", index=False)
        out = evo("predict", "run", "new.csv", "--id", "tag")[1]
        assert [line.split(",")[1] for line in out.splitlines()[1:]] == ids


def test_time_order_holds_in_every_split(search):
    result = search("select", "diabetes", "--time-ordered", "--model", "ridge", "--out", "run")
    predictions = pd.read_csv("run/predictions.csv")
    assert list(predictions["row"]) == list(range(148, 442))
    assert predictions["fold"].is_monotonic_increasing
    X, y = load_diabetes(return_X_y=True, as_frame=True)
    model = load_model(Path("run/model.skops"))[-1]
    scores = cross_val_score(model, X[result["selected"]], y, cv=TimeSeriesSplit(2))
    assert result["search_score"] == pytest.approx(scores.mean())


def test_the_same_command_resumes_and_another_is_refused(search, evo, monkeypatch):
    def interrupt(*args):
        raise KeyboardInterrupt

    expected = search("select", "wine", "--out", "whole")
    with monkeypatch.context() as patch:
        patch.setattr(nested, "collect", interrupt)
        status, _, err = evo("select", "wine", *QUICK, "--out", "run")
    assert status == 130
    assert "--out run" in err
    assert "has not finished" in evo("predict", "run", "wine")[2]
    entries = set(snapshot("run/checkpoint"))
    assert search("select", "wine", "--out", "run") == expected | {"out": "run"}
    assert entries == set(snapshot("run/checkpoint")) != set()

    before = snapshot("run")
    for other in (["iris"], ["wine", "--seed", 1], ["wine", "--max-evaluations", 11]):
        status, _, err = evo("select", other[0], *QUICK, *other[1:], "--out", "run")
        assert status == 2
        assert "holds another run" in err
    assert evo("select", "wine", *QUICK, "--out", "run")[0] == 0
    assert snapshot("run") == before

    assert search("select", "wine", "--out", "run", "--max-evaluations", 40)["n_evaluations"] > 30
    assert Path("run/earlier/model.skops").read_bytes() == before[Path("run/model.skops")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--scoring", "acuracy"], "'accuracy'"),
        (["--scoring", "r2"], "'r2'"),
        (["--scoring", "neg_log_loss", "--model", "svc"], "predict_proba"),
        (["--scoring", "f1"], "f1_macro"),
        (["--scoring", "roc_auc"], "roc_auc_ovr"),
        (["--model", "svm9"], "svc"),
        (["--model", "svc", "--set", "C=1"], "needs --tune"),
        (["--preprocess", "snv,d3"], "no step 'd3'"),
        (["--positive", "rosé"], "two classes"),
        (["--sensitivity", 0.9], "two classes"),
        (["--keep", "alcohl"], "Did you mean 'alcohol'"),
        (["--min-features", 5, "--max-features", 2], "min_features=5"),
        (["--bands", 5, "--keep", "hue", "--max-features", 5], "no room for one band"),
        (["--holdout", 20], "fraction"),
        (["--holdout", 0.2, "--test", "wine"], "not both"),
        (["--test", "iris"], "lacks columns"),
        (["--test", "wine"], "copies of training rows"),
        (["--time-ordered"], "confounded"),
        (["--hosts", "a"], "--backend scoop"),
        (["--jobs", 0], "--jobs"),
        (["--seed", 2**40], "random_state"),
        (["--min-features", 99, "--out", "a/b/c"], "only 13"),
    ],
)
def test_bad_input_leaves_nothing_behind(arguments, message, evo, tmp_path):
    status, out, err = evo("select", "wine", *arguments)
    assert (status, out) == (2, "")
    assert message in err
    assert not list(tmp_path.iterdir())


def test_a_scoring_of_classes_is_refused_for_a_quantity(evo):
    status, _, err = evo("select", "diabetes", "--scoring", "neg_log_loss")
    assert status == 2
    assert "is for classes" in err


def test_a_folder_of_other_files_is_left_alone(evo):
    Path("mine").mkdir()
    for name in ("report.html", "summary.json"):
        Path("mine", name).write_text("{}")
        before = snapshot("mine")
        assert evo("select", "iris", "--out", "mine")[0] == 2
        assert snapshot("mine") == before
    assert evo("select", "iris", "--out", "mine/report.html")[0] == 2


def test_users_text_stays_text(evo, monkeypatch):
    labels = np.repeat(ODD, 10)
    X = np.random.default_rng(0).normal(size=(60, 6)) + 9 * (labels[:, None] == ODD)
    pd.DataFrame(X, columns=ODD).assign(label=labels).to_csv("odd.csv", index=False)
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("COLUMNS", "200")
    status, out, _ = evo("select", "odd.csv", *QUICK, "--min-features", 6, "--out", "run")
    assert status == 0
    assert ", ".join(ODD) in out

    tags, parser = set(), HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.add(tag)
    parser.feed(page := Path("run/report.html").read_text("utf-8"))
    assert "svg" in tags
    assert not tags & {"script", "img", "link"}
    plot = ElementTree.parse("run/plots/frequency.svg").getroot()
    assert set(ODD) <= {text.strip() for text in plot.itertext()}
    assert all(f"<span>{html.escape(name)}</span>" in page for name in ODD)

    Path("run/new.csv").write_text(evo("predict", "run", "odd.csv")[1], "utf-8")
    for name in ("selected", "frequency", "predictions", "new"):
        text = Path(f"run/{name}.csv").read_text("utf-8-sig")
        cells = {cell for row in csv.reader(io.StringIO(text)) for cell in row}
        assert cells & {*ODD, "'=1+1"} == {*ODD, "'=1+1"} - {"=1+1"}
    assert set(json.loads(evo("predict", "run", "odd.csv", "--json")[1])["predicted"]) == set(ODD)


def test_predict_reproduces_the_best_estimator_in_a_new_process(search, evo, wine, monkeypatch):
    table = wine.assign(colour=np.where(wine["hue"] > 1, "red", "blue"), id=np.arange(178) + 500)
    table.loc[::7, "ash"] = -200
    table.to_csv("wine.csv", index=False)
    results, summarise = [], files.summarise
    monkeypatch.setattr(files, "summarise", lambda r: results.append(r) or summarise(r))
    flags = ["--na", -200, "--keep", "colour,ash", "--max-features", 3, "--out", "run"]
    selected = search("select", "wine.csv", *flags)["selected"]
    X = load_dataset("wine.csv", na=[-200]).X
    expected = list(results[0].search.best_estimator_.predict(X[selected]))

    table.sample(frac=1, axis=1, random_state=0).to_csv("shuffled.csv", index=False)
    command = [sys.executable, "-m", "evo", "predict", "run", "shuffled.csv", "--id", "id"]
    output = pd.read_csv(io.BytesIO(subprocess.check_output(command)))
    assert list(output["predicted"]) == expected
    assert list(output["id"]) == list(table["id"])

    table[selected].to_csv("chosen.csv", index=False)
    assert evo("predict", "run", "chosen.csv", "--out", "p.csv")[0] == 0
    assert list(pd.read_csv("p.csv")["predicted"]) == expected
    assert evo("predict", "run", "chosen.csv", "--out", "wine.csv")[0] == 2
    table.drop(columns="ash").to_csv("short.csv", index=False)
    status, _, err = evo("predict", "run", "short.csv")
    assert status == 2
    assert "'ash'" in err
