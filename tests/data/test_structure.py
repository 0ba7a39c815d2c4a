"""Which columns group or order the rows, and which rows are copies."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from evo import InputError, load_dataset
from evo.data import keep_copies_together

MONTHS = pd.date_range("2001-01-01", periods=60, freq="MS")
MINUTES = pd.date_range("2020-01-01 09:00", periods=60, freq="17min")
WHO = np.repeat(np.arange(15), 4)


@pytest.fixture
def read(tmp_path):
    def run(table, **keywords):
        table.to_csv(tmp_path / "table.csv", index=False)
        return load_dataset(tmp_path / "table.csv", **keywords)

    return run


def noise(n_rows=60, n_columns=8, seed=0):
    return np.random.default_rng(seed).normal(size=(n_rows, n_columns))


def table_of(values):
    return pd.DataFrame(values[:, 1:]).add_prefix("f").assign(target=values[:, 0])


def same_groups(groups, expected):
    return list(pd.factorize(groups)[0]) == list(pd.factorize(np.asarray(expected))[0])


@pytest.mark.parametrize("name", ["mouse", "donor", "PID", "subj", "USUBJID", "twin_id"])
def test_a_subjects_name_is_enough(name, read):
    table = table_of(noise()).assign(**{name: WHO * 7})
    for flags in {}, {"drop": [name]}:
        dataset = read(table, **flags)
        assert name not in dataset.X
        assert same_groups(dataset.groups, WHO)


@pytest.mark.parametrize(
    ("name", "sizes", "grouped"),
    [("Sample No", (35, 25), False), ("Sample No", (30, 30), True), ("patient", (35, 25), True)],
)
def test_a_count_within_each_class_is_no_subject_but_a_pair_is(name, sizes, grouped, read):
    numbers = np.concatenate([np.arange(1, size + 1) for size in sizes])
    table = table_of(noise()).assign(target=np.repeat(["a", "b"], sizes), **{name: numbers})
    dataset = read(table.sample(frac=1, random_state=0))
    assert name not in dataset.X
    assert (dataset.groups is not None) == grouped


@pytest.mark.parametrize("form", ["S{}_{}", "a_b_S{}-take{}.wav", "M{}r{}"])
def test_a_stem_is_enough(form, read):
    names = [form.format(who, row % 4) for row, who in enumerate(WHO)]
    assert same_groups(read(table_of(noise()).assign(file=names)).groups, WHO)


def test_stems_are_found_in_a_long_table(read):
    who, take = np.divmod(np.random.default_rng(0).permutation(51_000), 3)
    names = [f"S{a}_{b}" for a, b in zip(who, take, strict=True)]
    assert same_groups(read(table_of(noise(51_000, 2)).assign(file=names)).groups, who)


def test_alike_rows_are_enough_and_the_patient_wins_over_the_sample(read):
    table = table_of(noise(seed=1)[WHO] + 0.5 * noise())
    assert read(table.assign(q=WHO * 5 % 17, take=np.arange(60) % 4)).groups_column == "q"
    nested = table.assign(sample_id=np.arange(60) // 2, patient=WHO)
    assert read(nested).groups_column == "patient"


SITE, NUMBER = np.divmod(WHO, 5)


@pytest.mark.parametrize(
    ("columns", "are_features"),
    [
        ({"site": SITE, "number": NUMBER + 1}, True),
        ({"q": NUMBER, "farm": np.array(["north", "east", "south"])[SITE]}, True),
        ({"code": SITE + (NUMBER + 1) / 10}, True),
        ({"patient": SITE + (NUMBER + 1) / 10}, False),
        ({"code": WHO + (np.arange(60) % 4 + 1) / 10}, False),
    ],
)
def test_two_columns_or_a_code_with_a_point_name_the_subjects(columns, are_features, read):
    table = table_of(noise(seed=1)[WHO] + 0.3 * noise()).assign(**columns)
    table = table.sample(frac=1, random_state=0)
    dataset = read(table)
    assert set(dataset.groups_column.split(", ")) == set(columns)
    assert same_groups(dataset.groups, WHO[table.index])
    assert (set(columns) <= set(dataset.X)) == are_features


def test_two_columns_whose_effects_add_up_name_no_subjects(read):
    ward, diet = np.divmod(np.arange(600) % 30, 5)
    values = noise(6, seed=1)[ward] + noise(5, seed=2)[diet] + noise(600)
    assert read(table_of(values).assign(ward=ward, diet=diet)).structure.split_by == "rows"


@pytest.mark.parametrize(
    "column",
    [
        {"ward_id": WHO},
        {"subject": np.arange(60) % 3},
        {"name": [f"{'sick' if row % 2 else 'well'}_{row}" for row in range(60)]},
        {"patient": [f"H{who}-{100 + row % 4}" for row, who in enumerate(WHO)]},
        {"file": [f"fruit{row % 4}/{who}.jpg" for row, who in enumerate(WHO)]},
        {"date": MONTHS},
        {"depth": np.arange(60) / 10},
        {"shoe": 30 + np.arange(60) / 2},
        {"index": (50 + 10 * noise()[:, 3]).round(1)},
    ],
)
def test_look_alikes_change_nothing(column, read):
    assert read(table_of(noise()).assign(**column)).structure.split_by == "rows"


@pytest.mark.parametrize(
    ("name", "times"),
    [
        *(
            ("when", MONTHS.strftime(s))
            for s in ("%Y-%m", "%b-%y", "%d/%m/%Y", "%m/%d/%y", "%Y%m%d")
        ),
        *(("when", MINUTES.strftime(s)) for s in ("%d.%m.%Y %H:%M", "%m/%d/%Y %I:%M %p", "%c")),
        ("quarter", pd.period_range("1990Q1", periods=60, freq="Q")),
        ("acquisition_time", MINUTES.as_unit("s").astype("int64")),
        ("study day", np.arange(60) * 2),
        ("time", np.exp(noise()[:, 0]).cumsum()),
    ],
)
def test_times_are_read_in_any_spelling(name, times, read):
    table = table_of(noise(seed=2).cumsum(axis=0)).assign(**{name: times})
    table = table.sample(frac=1, random_state=0)
    dataset = read(table)
    assert list(dataset.structure.times) == list(table.index)
    assert name not in dataset.X


def test_a_date_in_parts_orders_the_rows_and_stays_among_the_features(read):
    dataset = read(table_of(noise().cumsum(axis=0)).assign(month=MONTHS.month, year=MONTHS.year))
    assert list(dataset.structure.times) == list(range(60))
    assert {"month", "year"} <= set(dataset.X)


@pytest.mark.parametrize(
    "columns",
    [
        {"Yr": MONTHS.year, "Mo": MONTHS.month},
        {"created_at": MONTHS.as_unit("ms").astype("int64")},
    ],
)
def test_short_names_and_unix_times_order_the_rows(columns, read):
    table = table_of(noise().cumsum(axis=0)).assign(**columns).sample(frac=1, random_state=0)
    assert list(read(table).structure.times) == list(table.index)


def test_a_birth_date_or_a_duration_that_decides_the_target_is_no_clock(read):
    table = table_of(noise()).sort_values("target")
    table = table.assign(birth_date=MONTHS, time=np.exp(table["target"]))
    assert read(table).structure.split_by == "rows"
    assert read(table, time="time").structure.split_by == "time"
    with pytest.raises(InputError, match="neither dates nor numbers"):
        read(table.assign(colour=["red", "blue"] * 30), time="colour")


@pytest.mark.parametrize("jitter", [0, 0.001, 0.03])
@pytest.mark.parametrize("kind", [np.asarray, pd.DataFrame, sparse.csr_array])
@pytest.mark.parametrize(("n_rows", "n_columns"), [(100, 300), (3000, 10)])
def test_copies_are_found_in_any_table(n_rows, n_columns, kind, jitter):
    origin = np.r_[:n_rows, : n_rows // 5, : n_rows // 10]
    X = noise(n_rows, n_columns)[origin] + jitter * noise(len(origin), n_columns, seed=1)
    assert same_groups(keep_copies_together(kind(X)), origin)
    assert keep_copies_together(kind(X[:n_rows])) is None


@pytest.mark.parametrize("n_copied", [3, 3000])
def test_copies_are_found_in_a_long_table(n_copied):
    origin = np.r_[:28_000, np.arange(3000) % n_copied + 5]
    X = noise(28_000)[origin] + 0.002 * noise(len(origin), seed=1)
    assert same_groups(keep_copies_together(X), origin)


def test_rows_that_are_close_by_nature_are_no_copies():
    labels = np.arange(300) % 20
    few_values = np.c_[noise(300, 4) > 0, noise(300, 1, seed=1)]
    tight_classes = noise(20)[labels] + 0.001 * noise(300)
    for X in (
        noise(300, 1),
        noise(300, 2).round(1),
        noise(300).cumsum(axis=0),
        few_values,
        tight_classes,
    ):
        assert keep_copies_together(X, labels) is None
