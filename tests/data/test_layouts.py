"""The layouts of omics, radiomics and spectra, and labels that are kept elsewhere."""

import re

import numpy as np
import pandas as pd
import pytest

from evo.data import load_dataset, load_features
from evo.errors import InputError

rng = np.random.default_rng(0)
# Genes by samples. The counts fall among the patients' numbers.
COUNTS = np.array([rng.choice(25, 20, replace=False) for _ in range(8)])
GENES = [f"G{n}_at" for n in range(7)] + ["Binding factor Q-Id"]
STAGE = np.repeat(["early", "late"], [12, 8])
NAMES = [f"lib-{letter}" for letter in "abcdefghijklmnopqrst"]


def matrix(samples=NAMES, corner="gene"):
    return pd.DataFrame(COUNTS, pd.Index(GENES, name=corner), samples).reset_index()


def sheet(ids=NAMES, **more):
    return pd.DataFrame({"tube": ids, "stage": STAGE, **more})


@pytest.fixture
def csv(save):
    return lambda frame, name="data.csv", **how: save(frame.to_csv(index=False, **how), name)


def assert_genes(dataset):
    assert list(dataset.X) == GENES
    np.testing.assert_array_equal(dataset.X, COUNTS.T)
    assert dataset.y.tolist() == STAGE.tolist()


def with_calls():
    frame = matrix(range(1, 21), "Accession")
    for sample in range(20):
        frame.insert(2 + 2 * sample, "call", rng.choice([*"APM"], 8), allow_duplicates=True)
    frame.insert(0, "Description", [f"Protein {n % 5}" for n in range(8)])
    return frame, range(1, 21)


ANNOTATED = {
    "numbered samples": lambda: (matrix(range(1, 21)), range(1, 21)),
    "calls": with_calls,
    "featureCounts": lambda: (matrix(corner="Geneid").assign(Chr=1, Strand="+", Length=900), NAMES),
    "row numbers": lambda: (matrix().reset_index(names=""), NAMES),
    "names mangled by R": lambda: (matrix([name.replace("-", ".") for name in NAMES]), NAMES),
    "totals": lambda: (pd.concat([matrix(), matrix()[:1].assign(gene="Total")]), NAMES),
    "zeros lost": lambda: (matrix([f"{n:03}" for n in range(31, 51)]), range(31, 51)),
}


@pytest.mark.parametrize("layout", ANNOTATED)
def test_features_in_rows_join_labels_in_any_order(layout, csv):
    frame, ids = ANNOTATED[layout]()
    for seed in range(2):
        labels = csv(sheet(ids).sample(frac=1, random_state=seed), "labels.csv")
        assert_genes(load_dataset(csv(frame), transpose=True, labels=labels))


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_features_in_rows_of_a_typed_file(suffix, tmp_path, csv):
    frame, path = matrix().assign(about="a protein"), tmp_path / f"a.{suffix}"
    (frame.to_excel if suffix == "xlsx" else frame.to_parquet)(path, index=False)
    assert_genes(load_dataset(path, transpose=True, labels=csv(sheet()[::-1], "labels.csv")))


def test_mothur_table_joins_on_columns_of_other_names(csv):
    ids = 7_001_000 + rng.choice(999, 20, replace=False)
    table = pd.DataFrame({"label": 0.03, "Group": ids, "numOtus": 8})
    table[[f"Otu{n}" for n in range(8)]] = COUNTS.T
    labels = sheet(ids, site=[*"ab"] * 10).sort_values("tube")
    labels = csv(labels, "meta.tsv", sep="\t")
    dataset = load_dataset(csv(table, "a.shared", sep="\t"), labels=labels, target="stage")
    assert (dataset.X.shape, dataset.y.tolist()) == ((20, 8), STAGE.tolist())


def test_any_column_of_the_labels_can_be_named(csv):
    donors, ages = [f"d{n % 5}" for n in range(20)], rng.normal(50, 9, 20).round(1)
    labels = csv(sheet(donor=donors, age=ages, bmi=ages / 2)[::-1], "labels.csv")
    flags = {"transpose": True, "labels": labels}
    dataset = load_dataset(csv(matrix()), target="stage", groups="donor", keep=["age"], **flags)
    assert (list(dataset.X), dataset.groups.tolist()) == ([*GENES, "age"], donors)
    assert load_features(csv(matrix()), dataset.schema, **flags)["age"].tolist() == ages.tolist()


def test_any_column_of_another_sheet_can_be_named(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "a.xlsx") as book:
        pd.DataFrame(COUNTS.T, columns=[*"abcdefgh"]).to_excel(book, sheet_name="X", index=False)
        pd.DataFrame({"stage": STAGE}).to_excel(book, sheet_name="Response", index=False)
        pd.DataFrame({"speaker": np.arange(20) // 4}).to_excel(book, sheet_name="Who", index=False)
    for flags in {"labels": "Response"}, {"target": "stage"}:
        dataset = load_dataset(path, groups="speaker", **flags)
        assert (dataset.X.shape, dataset.y.tolist()) == ((20, 8), STAGE.tolist())
        assert dataset.groups.tolist() == [str(n // 4) for n in range(20)]


def test_one_label_serves_each_row_of_its_subject(csv):
    visits = pd.DataFrame({"who": NAMES * 2, "a": rng.normal(size=40)})
    dataset = load_dataset(csv(visits), labels=csv(sheet()[::-1], "labels.csv"))
    assert dataset.y.tolist() == STAGE.tolist() * 2


def test_identifiers_outrank_row_numbers(save):
    data = pd.DataFrame({"name": NAMES, "a": rng.normal(size=20)})
    labels = sheet()[::-1].reset_index(drop=True)
    flags = {"labels": save(labels.to_csv(), "labels.csv"), "target": "stage"}
    assert load_dataset(save(data.to_csv()), **flags).y.tolist() == STAGE.tolist()
    with pytest.raises(InputError, match="no value of 'name'"):
        load_dataset(save(data.assign(name=data["name"] + "x").to_csv()), **flags)


@pytest.mark.parametrize(
    ("data", "labels", "cause"),
    [
        ({"id": NAMES}, sheet(NAMES[:10] + [f"{n}x" for n in NAMES[10:]]), "only 10 values of"),
        ({"id": range(20)}, sheet(range(20, 0, -1)).rename(columns={"tube": "id"}), "nothing to"),
        ({"id": NAMES}, sheet()[["stage"]], "nothing to match the data's identifiers"),
        ({}, sheet(), "the data has nothing to match"),
        ({"id": NAMES}, sheet([*NAMES[:19], NAMES[0]]), "'lib-a' twice"),
        ({"id": NAMES, "mate": NAMES[::-1]}, sheet(), "two ways"),
    ],
)
def test_doubtful_matches_are_refused(data, labels, cause, csv):
    path, labels = csv(pd.DataFrame(data | {"a": rng.normal(size=20)})), csv(labels, "labels.csv")
    with pytest.raises(InputError, match=cause):
        load_dataset(path, labels=labels, target="stage")
    ordered = load_dataset(path, labels=labels, target="stage", join="order")
    assert ordered.y.tolist() == STAGE.tolist()


def test_join_names_the_columns(csv):
    path = csv(pd.DataFrame({"id": NAMES, "mate": NAMES[::-1], "a": rng.normal(size=20)}))
    dataset = load_dataset(path, labels=csv(sheet(), "labels.csv"), join="mate=tube")
    assert dataset.y.tolist() == STAGE[::-1].tolist()


@pytest.mark.parametrize("transpose", [True, False])
@pytest.mark.parametrize("top", ["#1.2\n8\t20\n", "#1.2\t\t\n8\t20\t\t\n", "#1.3\n8\t20\t1\t0\n"])
def test_gct_with_cls(top, transpose, save):
    frame = matrix(corner="Name")
    frame.insert(1, "Description", "na")
    content = top + frame.to_csv(sep="\t", index=False)
    cls = save("20 2 1\n# early late\n" + "0 " * 12 + "1 " * 8 + "\n", "a.cls")
    assert_genes(load_dataset(save(content, "a.gct"), transpose=transpose, labels=cls))
    with pytest.raises(InputError, match="declares 8 features but has 7"):
        load_dataset(save(content[: content.index("Binding")], "a.gct"), labels=cls)


@pytest.mark.parametrize("target", ["!Sample_characteristics_ch1", "stage"])
def test_geo_series_matrix(target, save):
    def line(name, cells):
        return "\t".join([name, *(f'"{cell}"' for cell in cells)]) + "\n"

    content = (
        '!Series_title\t"A study"\n\n'
        + line("!Sample_geo_accession", NAMES)
        + line("!Sample_characteristics_ch1", [f"stage: {stage}" for stage in STAGE])
        + line("!Sample_characteristics_ch1", ["age: 40", "sex: F"] * 10)
        + "!series_matrix_table_begin\n"
        + matrix(corner="ID_REF").to_csv(sep="\t", index=False)
        + "!series_matrix_table_end\n"
    )
    path = save(content, "GSE1_series_matrix.txt")
    assert_genes(load_dataset(path, transpose=True, target=target))
    assert load_dataset(path, target=target, use=["age"]).X["age"].count() == 10
    # For sequencing, GEO's matrix only describes the samples, and the counts come apart.
    bare = save(re.sub(r"(?m)^(G\d|Binding).*\n", "", content), "GSE2_series_matrix.txt")
    counts = save(matrix().to_csv(index=False))
    assert_genes(load_dataset(counts, transpose=True, labels=bare, target=target))


def test_spectra_under_two_axes(save, csv):
    names = [f"{n / 2}% OIL (K) a b" for n in range(20)]
    waves, spectra = np.linspace(700, 4000, 400), rng.normal(size=(20, 400)).round(4)
    rows = [["axis (nm)", *(1e7 / waves).round(2)], ["axis (1/cm)", *map("{:.2E}".format, waves)]]
    rows += [[name, *spectrum] for name, spectrum in zip(names, spectra, strict=True)]
    path = save("".join(";".join(map(str, row)) + "\n" for row in rows))
    dataset = load_dataset(path, labels=csv(sheet(names), "labels.csv"))
    np.testing.assert_array_equal(dataset.X, spectra)
    assert dataset.X.columns[0] == "14285.71"


def test_pyradiomics_diagnostics_are_no_features(csv):
    numbers = {"diagnostics_Image-original_Mean": rng.normal(size=20), "shape": rng.normal(size=20)}
    frame = pd.DataFrame({"class": STAGE, **numbers, "scan": ["2D", "3D"] * 10})
    dataset = load_dataset(csv(frame))
    assert (list(dataset.X), dataset.schema["scan"]) == (["shape", "scan"], ["2D", "3D"])


@pytest.mark.parametrize("corner", ["Gene Description", "miRNA"])
def test_numbered_samples_take_their_part_of_a_longer_sheet(corner, csv):
    order = rng.permutation(20) + 1
    labels = pd.DataFrame({"patient": [*order, *range(21, 41)], "stage": [*STAGE, *STAGE[::-1]]})
    labels = csv(labels.sort_values("patient"), "labels.csv")
    assert_genes(load_dataset(csv(matrix(order, corner)), transpose=True, labels=labels))


@pytest.mark.parametrize("counter", ["", "id"])
def test_repeated_subjects_are_not_matched_to_row_numbers(counter, csv):
    data = pd.DataFrame(
        {"patient": np.arange(20) // 4 + 1, "size": [f"{n}.5 mm" for n in range(20)]}
    )
    labels = csv(pd.DataFrame({counter: range(1, 21), "stage": STAGE}), "labels.csv")
    dataset = load_dataset(csv(data), labels=labels, target="stage")
    assert dataset.y.tolist() == STAGE.tolist()


def test_positions_count_among_the_tables_own_columns(csv):
    data = pd.DataFrame({"tube": NAMES, "a": rng.normal(size=20), "b": rng.normal(size=20)})
    dataset = load_dataset(csv(data), labels=csv(sheet(), "labels.csv"), drop=[-1])
    assert list(dataset.X) == ["a"]


def test_genotypes_in_rows_beside_their_positions(csv):
    calls = rng.choice(["AA", "AG", "GG"], (8, 20))
    frame = pd.DataFrame(calls, columns=NAMES).assign(chrom=1, pos=range(8))
    frame.insert(0, "rs", GENES)
    dataset = load_dataset(csv(frame), transpose=True, labels=csv(sheet(), "labels.csv"))
    assert dataset.X.to_numpy().tolist() == calls.T.tolist()
