"""The command's splits follow the data: see docs/splits.md."""

import json
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from evo import load_dataset
from evo.cli import outer_splits

simulated = runpy.run_path(str(Path(__file__).with_name("simulated.py")))
DEPENDENT = {"subjects": "groups", "numbered": "groups", "walks": "time", "copies": "groups"}


def write(kind, seed):
    table = simulated[kind](np.random.default_rng(seed))
    table.to_csv("table.csv", index=False)
    return table


def walks(n_rows=120):
    series = np.random.default_rng(0).normal(size=(n_rows, 6)).cumsum(axis=0)
    table = pd.DataFrame(series, columns=[*"abcde", "target"])
    return table.assign(date=pd.date_range("2020", periods=n_rows).strftime("%d/%m/%Y"))


@pytest.mark.parametrize(("kind", "split_by"), [*DEPENDENT.items(), ("independent", "rows")])
def test_each_kind_of_table_is_told_apart(kind, split_by, evo):
    for seed in range(12):
        write(kind, seed)
        assert load_dataset("table.csv").summary()["split_by"] == split_by
    overruled = json.loads(evo("inspect", "table.csv", "--independent-rows", "--json")[1])
    assert (overruled["split_by"], overruled["n_groups"]) == ("rows", None)


@pytest.mark.parametrize("kind", DEPENDENT)
def test_nothing_is_learnt_where_only_rows_could_be_recognised(kind, result_of):
    write(kind, 3)
    flags = ["--model", "knn", "--min-features", 4, "--max-evaluations", 2, "--cv", 2, "--jobs", 1]
    flattered = result_of("select", "table.csv", *flags, "--independent-rows")
    assert flattered["baselines"]["chance"]["verdict"] == "better"
    result = result_of("select", "table.csv", *flags)
    assert result["split_by"] == DEPENDENT[kind]
    assert result["baselines"]["chance"]["verdict"] != "better"


@pytest.mark.slow
@pytest.mark.parametrize("kind", DEPENDENT)
def test_few_of_fifty_tables_claim_to_beat_chance(kind, evo, result_of):
    verdicts = []
    for seed in range(1000, 1050):
        write(kind, seed)
        flags = ["--max-evaluations", 30, "--jobs", 1, "--json", "--quiet"]
        status, out, err = evo("select", "table.csv", *flags)
        assert status == 0 or "Time and class are confounded" in err
        verdicts.append("refused" if status else json.loads(out)["baselines"]["chance"]["verdict"])
    print(kind, pd.Series(verdicts).value_counts().to_dict())
    assert verdicts.count("better") <= 5


@pytest.mark.slow
def test_few_of_fifty_independent_tables_are_grouped_or_ordered(evo):
    found = []
    for seed in range(1000, 1050):
        write("independent", seed)
        found.append(load_dataset("table.csv").structure.split_by)
    print("independent", pd.Series(found).value_counts().to_dict())
    assert found.count("rows") >= 48


@pytest.mark.parametrize("flags", [[], ["--time-ordered"], ["--time", "date"]])
def test_every_split_follows_the_dates_whatever_the_files_order(flags, search):
    walks().to_csv("sorted.csv", index=False)
    shuffled = walks().sample(frac=1, random_state=0)
    shuffled.to_csv("shuffled.csv", index=False)
    expected = search(
        "select", "sorted.csv", "--model", "ridge", "--time-ordered", "--independent-rows"
    )
    result = search("select", "shuffled.csv", "--model", "ridge", *flags, "--out", "run")
    assert all(result[key] == expected[key] for key in ("outer_scores", "search_score"))
    assert "'date'" in result["split_reason"]
    tested = pd.read_csv("run/predictions.csv")["row"]
    assert list(shuffled.index[tested]) == list(range(40, 120))


def test_a_class_that_begins_late_is_confounded_with_time(evo, search):
    walks().assign(target=np.repeat(["well", "ill"], 60)).to_csv("two.csv", index=False)
    status, _, err = evo("select", "two.csv")
    assert (status, "Time and class are confounded" in err) == (2, True)
    assert not Path("results").exists()
    labels = [
        *["a", "b"] * 30,
        *["a", "c", "c", "c", "c", "b"] * 2,
        *["c"] * 18,
        *["a", "b", "c"] * 10,
    ]
    walks().assign(target=labels).to_csv("three.csv", index=False)
    result = search("select", "three.csv", "--model", "ridge", "--time", "date")
    assert "confounded" in result["warnings"][0]


def test_too_few_subjects_to_split_by_are_named(search):
    rng, mouse = np.random.default_rng(0), np.arange(60) % 4
    table = pd.DataFrame(rng.normal(size=(4, 5))[mouse] + rng.normal(size=(60, 5))).add_prefix("f")
    table.assign(mouse=mouse, label=mouse % 2).to_csv("few.csv", index=False)
    result = search("select", "few.csv", "--model", "ridge")
    assert (result["split_by"], result["ignored_columns"]) == ("rows", ["mouse"])
    assert "'mouse' has too few subjects" in result["warnings"][0]


def test_a_test_file_may_share_neither_subjects_nor_time(evo, search):
    for table, cause in (write("subjects", 0), "shares groups"), (walks(), "training rows' time"):
        table[::2].to_csv("train.csv", index=False)
        table[1::2].to_csv("test.csv", index=False)
        status, _, err = evo("select", "train.csv", "--test", "test.csv")
        assert (status, cause in err) == (2, True)
    table[:90].to_csv("train.csv", index=False)
    table[90:].to_csv("test.csv", index=False)
    assert (
        search("select", "train.csv", "--test", "test.csv", "--model", "ridge")["n_test_rows"] == 30
    )


def test_a_test_file_may_not_share_subjects_that_two_columns_name(evo, search):
    rng, who = np.random.default_rng(0), np.repeat(np.arange(24), 5)
    table = pd.DataFrame(rng.normal(size=(24, 7))[who] + rng.normal(0, 0.3, (120, 7)))
    table = table.set_axis([*"abcdef", "target"], axis=1).assign(site=who % 3, number=who // 3)
    table[:100].to_csv("train.csv", index=False)
    table[100:].to_csv("new.csv", index=False)
    table[99:].assign(a=0.0).astype({"number": float}).to_csv("known.csv", index=False)
    status, _, err = evo("select", "train.csv", "--test", "known.csv")
    assert (status, "shares groups with the training data: 1 / 6," in err) == (2, True)
    assert search("select", "train.csv", "--test", "new.csv", "--model", "ridge")["n_groups"] == 20


def test_a_long_table_is_tested_on_one_part_unless_a_class_is_rare(evo, result_of, monkeypatch):
    monkeypatch.setattr(outer_splits, "ENOUGH_TESTED", 50)
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 2)), columns=["a", "b"])
    table.assign(label=table["a"] > 0).to_csv("even.csv", index=False)
    table.assign(label=table["a"] > 1.5).to_csv("rare.csv", index=False)
    flags = ["--model", "ridge", "--max-evaluations", 2, "--cv", 2, "--jobs", 1]
    assert "held out once" in evo("select", "even.csv", *flags, "--out", "run")[2]
    assert result_of("select", "even.csv", *flags, "--out", "run")["n_test_rows"] == 80
    assert result_of("select", "even.csv", *flags, "--outer-cv", 2)["n_test_rows"] == 400
    assert result_of("select", "rare.csv", *flags)["n_test_rows"] == 400
