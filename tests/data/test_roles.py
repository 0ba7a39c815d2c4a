"""Which column is the target, which are features, and which rows belong together."""

import json

import numpy as np
import pandas as pd
import pytest

from evo.data import load_dataset, load_features
from evo.errors import InputError

rng = np.random.default_rng(0)


@pytest.fixture
def load(save):
    return lambda frame, **options: load_dataset(save(frame.to_csv(index=False)), **options)


@pytest.mark.parametrize("target", ["Leaf kind", " LEAF_KIND", "-1", -1, 4])
def test_target_by_name_or_position(target, clean, load):
    assert load(clean.rename(columns={"kind": "Leaf kind"}), target=target).target == "Leaf kind"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "--target"),
        ({"target": "knid"}, "Did you mean 'kind'"),
        ({"target": 9}, "0 to 4"),
        ({"target": "kind", "task": "regression"}, "line 2, column 'kind'.*not a number"),
        ({"target": "mass", "task": "classification"}, "too many for classes"),
        ({"target": "kind", "task": "ranking"}, "--task"),
        ({"target": "kind", "na": ["bas", "élevé"]}, "single class"),
        ({"target": "kind", "drop": ["0,1,2,3"]}, "no features"),
        ({"target": "kind", "groups": "site"}, "line 9, column 'site' is empty"),
        ({"target": "kind", "groups": "kind:("}, "regular expression"),
    ],
)
def test_bad_choice_names_the_cause(options, cause, clean, load):
    with pytest.raises(InputError, match=cause):
        load(clean, **options)


def test_plain_target_is_used_and_named(clean, load):
    assert "'Class', by its name" in load(clean.rename(columns={"site": "Class"})).notes[0]
    assert load(clean.drop(columns="site")).target == "kind"
    with pytest.raises(InputError, match="--target"):
        load(clean.rename(columns={"mass": "x", "delta": "y"}))


@pytest.mark.parametrize(
    ("values", "task", "assumed"),
    [
        ([0, 1] * 50, "classification", False),
        ([1, 2, 5, 5] * 25, "classification", True),
        (list(range(20)) * 5, "classification", True),
        (rng.integers(0, 300, 100), "regression", True),
        (rng.normal(size=100), "regression", False),
    ],
)
def test_task(values, task, assumed, load):
    frame = pd.DataFrame({"a": np.linspace(0, 1, 100), "target": values})
    dataset = load(frame)
    assert dataset.task == task
    assert any(f"{task} is assumed" in note for note in dataset.notes) == assumed
    assert load(frame, task="regression").y.dtype == float


NOT_FEATURES = {
    "count": np.arange(1, 61),
    "order": rng.permutation(60),
    "accession": np.cumsum(rng.integers(2, 99, 60)),
    "patientID": rng.integers(0, 9, 60),
    "Sample Number": np.arange(60) % 20,
    "tube": [f"t{n}" for n in rng.permutation(60)],
    "animal": [f"N{n // 2}" for n in range(60)],
    "seen": [f"{n % 3 + 1}/11/2024" for n in range(60)],
    "Comments": ["ok", "lost a tag"] * 30,
    "blank": np.nan,
}
FEATURES = {
    "day": np.arange(60) % 30 + 1,
    "year": 2012,
    "price": rng.choice(10**6, 60, replace=False),
    "ID1": rng.integers(0, 500, 60),
    "NO": rng.integers(0, 50, 60),
    "index": rng.normal(size=60),
    "doors": ["2", "3", "4", "5more"] * 15,
}


def test_identifiers_are_not_features(load):
    frame = pd.DataFrame({**FEATURES, **NOT_FEATURES, "class": np.repeat(["u", "v"], 30)})
    dataset = load(frame)
    assert list(dataset.X) == list(FEATURES)
    assert list(dataset.ignored_columns) == list(NOT_FEATURES)
    changed = load(frame, use=["count"], drop=["Day", "price"], text=["year"])
    assert set(changed.X) ^ set(FEATURES) == {"count", "day", "price"}
    assert changed.schema["year"] == ["2012"]


def test_unnamed_identifier_in_the_first_column(save):
    frame = pd.DataFrame({0: FEATURES["price"] + 10**6, 1: FEATURES["index"], 2: ["u", "v"] * 30})
    assert list(load_dataset(save(frame.to_csv(index=False, header=False))).X) == ["x1"]


def test_groups_by_pattern(clean, load):
    frame = clean.assign(**{"a:b": [f"s{n // 3}_{n % 3}" for n in range(30)]})
    dataset = load(frame, target="kind", groups=r"a:b:(?:s)(\d+)_")
    assert dataset.groups.tolist() == [str(n // 3) for n in range(30)]
    assert "a:b" not in dataset.X


def test_copies_of_measurements_are_tied(clean, load):
    assert load(clean, target="kind").groups is None
    frame = pd.concat([clean, clean.iloc[[4, 20]]], ignore_index=True)
    dataset = load(frame, target="kind")
    assert dataset.groups.tolist() == [*range(30), 4, 20]
    assert dataset.n_duplicate_rows == 2
    lab = load(frame.assign(lab=[*"a" * 10, *"b" * 10, *"c" * 10, *"bc"]), target=4, groups="lab")
    assert lab.groups.tolist() == [*"a" * 20, *"c" * 10, *"ac"]
    assert lab.group_names == set("abc")


@pytest.mark.parametrize("n_columns", [1, 3, 10])
def test_repeats_by_chance_are_counted_but_not_tied(n_columns, load):
    frame = pd.DataFrame(rng.integers(0, 2, (900, n_columns + 1))).add_prefix("f")
    dataset = load(frame, target=-1)
    assert dataset.n_duplicate_rows == frame.iloc[:, :-1].duplicated().sum() > 0
    assert dataset.groups is None


def test_near_copies_of_the_target(clean, load):
    codes = pd.factorize(clean["kind"])[0]
    frame = clean.assign(code=codes * 7 % 5, word=np.array([*"pqr"])[codes])
    assert load(frame, target="kind").near_target == ["code", "word"]
    assert load(clean.assign(kg=(clean["mass"] / 1000).round(1)), target=1).near_target == ["kg"]
    assert load_dataset("iris").near_target == []


def test_small_classes_are_named(clean, load):
    assert load(clean.iloc[:22], target="kind").summary()["small_classes"] == ["not sure"]


def test_new_rows_are_typed_as_in_training(save):
    training = save("code,size,site,class\n" + "01,1.5,North,u\nX2,2.5,South,v\n" * 2)
    schema = json.loads(json.dumps(load_dataset(training).schema))
    X = load_features(save("Site,extra,SIZE,code\nnorth,a,,01\nNA,NA,NA,NA\nWest,b,3,7\n"), schema)
    expected = {
        "code": ["01", np.nan, "7"],
        "size": [np.nan, np.nan, 3],
        "site": ["North", np.nan, "West"],
    }
    pd.testing.assert_frame_equal(X, pd.DataFrame(expected).astype({"code": "O", "site": "O"}))
    with pytest.raises(InputError, match="needs: 'code', 'site'"):
        load_features(save("size,a\n1,2\n"), schema)
    with pytest.raises(InputError, match="line 3, column 'size': 'big'"):
        load_features(save("size,a\n1,2\nbig,3\n"), schema, ["size"])


@pytest.mark.parametrize("n_rows", [1, 2, 30])
@pytest.mark.parametrize("names", [["mass"], ["site"], ["site", "delta"], ["größe", "mass"]])
def test_few_new_rows_and_columns(names, n_rows, clean, load, save):
    dataset = load(clean, target="kind")
    path = save(clean[names].head(n_rows).to_csv(index=False), "new.csv")
    X = load_features(path, dataset.schema, names)
    pd.testing.assert_frame_equal(X, dataset.X[names].head(n_rows))


def test_new_rows_without_a_header_keep_their_positions(save):
    schema = load_dataset(save("u,1.5,7,3\nv,2.5,8,1\n" * 3), target=0).schema
    for content in ("u,1.5,7,3\n", "1.5,7,3\n"):
        assert load_features(save(content), schema, ["x1"])["x1"].tolist() == [1.5]
    with pytest.raises(InputError, match="It has 2 columns"):
        load_features(save("1.5,7\n"), schema, ["x1"])


def test_long_column_of_identifiers(load):
    frame = pd.DataFrame({"tube": [f"t{n}" for n in range(1500)], "a": 0.5, "class": [0, 1] * 750})
    assert list(load(frame).ignored_columns) == ["tube"]


def test_a_table_may_be_sorted_by_a_feature(load):
    area = np.sort(rng.choice(np.arange(500, 4000), 60, replace=False))
    frame = pd.DataFrame({"sqft": area, "price": area * 50 + rng.normal(0, 20_000, 60)})
    assert list(load(frame, target="price").X) == ["sqft"]
