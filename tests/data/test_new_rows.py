"""New rows are held against the training file: they read as it did, or are refused."""

import json

import numpy as np
import pandas as pd
import pytest

from evo.data import append_test_rows, load_dataset, load_features, stored_schema
from evo.errors import InputError

rng = np.random.default_rng(0)
TRAIN = pd.DataFrame(
    {
        "id": [f"P{n}" for n in range(40)],
        "size": [f"{size} mm" for size in rng.integers(30, 90, 40)],
        "colour": ["red", "blue"] * 20,
        "smokes": [True, True, False, False] * 10,
        "dose": rng.normal(5, 1, 40).round(2),
        "class": rng.choice(["ill", "well"], 40),
    }
)
NEW = TRAIN[:8].assign(id=[f"Q{n}" for n in range(8)], dose=np.linspace(4.125, 6, 8))


@pytest.fixture(params=["predict", "first release", "--test"])
def read(request, save):
    """Give the features of new text, after training on other text."""

    def features(new, train=None, **flags):
        new = save(new if isinstance(new, str) else new.to_csv(index=False), "new.csv")
        dataset = load_dataset(save(train or TRAIN.to_csv(index=False)), **flags)
        if request.param == "--test":
            return append_test_rows(dataset, new)[0].X[len(dataset.X) :].reset_index(drop=True)
        schema = json.loads(json.dumps(dataset.schema))
        if request.param == "first release":
            roles = {name: role for name, role in schema.items() if name}
            schema = stored_schema(dataset.summary() | {"schema": roles, "reading": flags})
        return load_features(new, schema)

    return features


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"size": "5 cm"}, "'size' is in 'cm', but the training data was in 'mm'"),
        ({"dose": "5 g"}, "'dose' is in 'g', but the training data had no unit"),
        ({"colour": [*"RB"] * 4}, r"'R' \(4\), 'B' \(4\), but the training data had 'blue', 'red'"),
        ({"dose": np.nan}, "no values in 'dose'"),
        ({"colour": np.nan}, "no values in 'colour'"),
    ],
)
def test_misfits_are_refused(change, cause, read):
    with pytest.raises(InputError, match=cause):
        read(NEW.assign(**change))


def test_other_spellings_give_the_same_features(read):
    bare = NEW["size"].str.removesuffix(" mm")
    other = NEW.assign(smokes=NEW["smokes"] * 1, colour=NEW["colour"].str.upper(), size=bare)
    pd.testing.assert_frame_equal(read(other), read(NEW))
    coded = TRAIN.assign(smokes=TRAIN["smokes"] * 1).to_csv(index=False)
    assert read(NEW, coded)["smokes"].tolist() == [1, 1, 0, 0] * 2


def test_the_decimal_mark_carries_over(read):
    train = TRAIN.to_csv(index=False, sep=";", decimal=",")
    new = NEW.assign(dose=[f"8{n}.000" for n in range(8)]).to_csv(index=False, sep=";")
    assert read(new, train, decimal=",")["dose"][0] == 80_000


def test_without_a_header_the_missing_column_must_be_plain(read):
    with pytest.raises(InputError, match=r"ambiguous.*the target or 'id'"):
        read(NEW.drop(columns="id").to_csv(index=False, header=False))
    pd.testing.assert_frame_equal(read(NEW.to_csv(index=False, header=False)), read(NEW))


@pytest.fixture
def schema(save):
    return load_dataset(save(TRAIN.to_csv(index=False), "train.csv")).schema


def test_without_a_header_or_a_target(schema, save):
    X = load_features(save(NEW.drop(columns="class").to_csv(index=False, header=False)), schema)
    np.testing.assert_array_equal(X["dose"], NEW["dose"])


def test_an_odd_new_category_is_counted_and_named(schema, save):
    path = save(NEW.assign(colour=["green", *NEW["colour"][1:]]).to_csv(index=False))
    (note,) = [note for note in load_features(path, schema).attrs["notes"] if "colour" in note]
    assert "1 of 8 rows" in note
    assert "'green' (1)" in note


@pytest.mark.parametrize("record", ["Q9,,,,,", ",,,,,", "Q9"])
@pytest.mark.parametrize("place", [0, 3, 8])
def test_each_record_gives_a_row(record, place, schema, save):
    header, *lines = NEW.to_csv(index=False).splitlines()
    lines.insert(place, record)
    X = load_features(save("\n".join([header, *lines, "", "Measured in May", ""])), schema)
    np.testing.assert_array_equal(X["dose"], np.insert(NEW["dose"].to_numpy(), place, np.nan))


def test_numbers_without_their_unit_must_be_of_the_usual_size(schema, save):
    with pytest.raises(InputError, match="'size' has no unit, and is outside"):
        load_features(save(NEW.assign(size=5).to_csv(index=False)), schema)


def test_a_detected_decimal_comma_holds_for_files_written_alike(save):
    schema = load_dataset(save(TRAIN.to_csv(index=False, sep=";", decimal=","))).schema
    assert load_features(save("id;dose\nQ;80.000\n"), schema, ["dose"])["dose"][0] == 80_000
    assert load_features(save("id,dose\nQ,4.5\n"), schema, ["dose"])["dose"][0] == 4.5
    with pytest.raises(InputError, match="--decimal"):
        load_features(save("id,dose\nQ,4.125\n"), schema, ["dose"])


def test_a_column_that_was_mostly_blank_may_be_blank(save):
    train = TRAIN.assign(dose=TRAIN["dose"].mask(TRAIN.index > 9))
    schema = load_dataset(save(train.to_csv(index=False))).schema
    assert len(load_features(save(NEW.assign(dose=np.nan).to_csv(index=False)), schema)) == 8


def test_a_declared_category_is_not_missing_in_text(tmp_path, save):
    TRAIN.assign(colour=["NA", "EU"] * 20).drop(columns="size").to_parquet(tmp_path / "a.parquet")
    schema = load_dataset(tmp_path / "a.parquet").schema
    X = load_features(save("id,colour\nQ1,NA\nQ2,EU\n"), schema, ["colour"])
    assert X["colour"].tolist() == ["NA", "EU"]


def test_one_labels_file_serves_training_and_test(save):
    labels = save(pd.concat([TRAIN, NEW])[["id", "class"]][::-1].to_csv(index=False), "labels.csv")
    train = load_dataset(save(TRAIN.drop(columns="class").to_csv(index=False)), labels=labels)
    test = save(NEW.drop(columns="class").to_csv(index=False), "test.csv")
    joined, _ = append_test_rows(train, test, labels=labels)
    assert joined.y.tolist() == [*TRAIN["class"], *NEW["class"]]
