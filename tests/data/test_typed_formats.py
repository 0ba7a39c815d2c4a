"""What a format declares is read back unchanged."""

import bz2
import datetime
import decimal
import lzma
import sys
import zipfile

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import rdata
import xlwt
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file

from evo.data import load_dataset, load_features
from evo.errors import InputError

PLAIN = ["red", "dark blue", "AaBb", "aabb", "Aa", "aa", "x,y", "it's", 'a "b"', "50 %p", "n0"]
TRICKY = [*PLAIN, "NA", "null", "?", "007", "7", "1.1", "1.10", "Yes", "yes", "TRUE", "{2}", "été"]


def random_table(seed, vocabulary):
    rng = np.random.default_rng(seed)
    n_rows, columns = rng.integers(30, 80), {}
    for c in range(rng.integers(2, 5)):
        numbers = rng.normal(size=n_rows) * 10.0 ** rng.integers(-8, 9)
        numbers = numbers if c else rng.integers(-50, 50, n_rows)
        columns[f"n{c}"] = np.where(rng.random(n_rows) < 0.1, np.nan, numbers)
    for name in ["t0", "t1", "kind"] if vocabulary else []:
        words = rng.choice(rng.choice(vocabulary, 4, replace=False), n_rows).astype(object)
        words[rng.random(n_rows) < (0 if name == "kind" else 0.1)] = np.nan
        columns[name] = pd.Series(words, dtype=object)
    columns.setdefault("kind", rng.integers(0, 3, n_rows))
    return pd.DataFrame(columns)


def write_arff(frame, path, sparse=False):
    def token(cell):
        return "?" if pd.isna(cell) else repr(cell)

    lines, zeros = ["@relation r"], []
    for name, column in frame.items():
        values = sorted(set(column.dropna())) if column.dtype == object else None
        kind = "{" + ",".join(map(token, values)) + "}" if values else "numeric"
        lines.append(f"@attribute {name} {kind}")
        zeros.append(values[0] if values else 0)
    lines.append("@data")
    for row in frame.astype(object).to_numpy().tolist():
        pairs = (f"{c} {token(cell)}" for c, cell in enumerate(row) if cell != zeros[c])
        lines.append("{" + ", ".join(pairs) + "}" if sparse else ",".join(map(token, row)))
    path.write_text("\n".join(lines), "utf-8")


def write_xls(frame, path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for r, row in enumerate([list(frame), *frame.astype(object).to_numpy().tolist()]):
        for c, cell in enumerate(row):
            sheet.write(r, c, None if pd.isna(cell) else cell)
    book.save(path)


def write_matlab_hdf5(frame, path):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, array in {"X": frame.iloc[:, :-1], "kind": frame[["kind"]]}.items():
            file[name] = array.to_numpy(float).T
            file[name].attrs["MATLAB_class"] = np.bytes_("double")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


def write_zip(frame, path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("set/table.csv", frame.to_csv(index=False))
        archive.writestr("set/README.txt", "About the data")
        archive.writestr("__MACOSX/set/._table.csv", b"\0\5")


def for_r(frame):
    text = frame.select_dtypes(object)
    return frame.astype(dict.fromkeys(text, "category") | {"kind": "string[python]"})


def blank_text(frame):
    return frame.fillna(dict.fromkeys(frame.select_dtypes(object), ""))


WRITERS = {
    "csv": (PLAIN, lambda f, p: f.to_csv(p, index=False)),
    "csv.zip": (PLAIN, write_zip),
    "csv.bz2": (PLAIN, lambda f, p: p.write_bytes(bz2.compress(f.to_csv(index=False).encode()))),
    "tsv.xz": (PLAIN, lambda f, p: p.write_bytes(lzma.compress(f.to_csv(sep="\t").encode()))),
    "xlsx": (PLAIN, lambda f, p: f.to_excel(p, index=False)),
    "xls": (PLAIN, write_xls),
    "text.xls": (PLAIN, lambda f, p: f.to_csv(p, index=False, sep="\t")),
    "parquet": (TRICKY, lambda f, p: f.to_parquet(p)),
    "arff": (TRICKY, write_arff),
    "sparse.arff": (TRICKY, lambda f, p: write_arff(f, p, sparse=True)),
    "sav": (TRICKY, lambda f, p: pyreadstat.write_sav(blank_text(f), p)),
    "dta": (TRICKY, lambda f, p: blank_text(f).to_stata(p, write_index=False, version=118)),
    "xpt": (TRICKY, lambda f, p: pyreadstat.write_xport(blank_text(f), p)),
    "rds": (TRICKY, lambda f, p: rdata.write_rds(p, for_r(f))),
    "RData": (TRICKY, lambda f, p: rdata.write_rda(p, {"set": for_r(f)}, compression="xz")),
    "npz": ([], lambda f, p: np.savez(p, X=f.iloc[:, :-1], kind=f["kind"])),
    "mat": ([], lambda f, p: savemat(p, {"X": f.iloc[:, :-1].values, "kind": f["kind"].values})),
    "v73.mat": ([], write_matlab_hdf5),
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_random_tables_come_back_the_same(suffix, tmp_path):
    vocabulary, write = WRITERS[suffix]
    for seed in range(3):
        frame, path = random_table(seed, vocabulary), tmp_path / f"{seed}.{suffix}"
        write(frame, path)
        dataset = load_dataset(path, target="kind", independent_rows=True)
        expected = frame.iloc[:, :-1].set_axis(dataset.X.columns, axis=1)
        tolerance = 1e-15 if suffix == "xlsx" else 0  # openpyxl writes 16 digits
        pd.testing.assert_frame_equal(dataset.X, expected, rtol=tolerance, atol=0)
        assert dataset.y.tolist() == frame["kind"].tolist()


def test_libsvm_leaves_out_zeros(tmp_path, save):
    frame = random_table(0, []).fillna(0).round(3)
    X, y = frame.iloc[:, :-1].to_numpy(), frame["kind"]
    dump_svmlight_file(X, y, str(tmp_path / "a.libsvm"), zero_based=False)
    dataset = load_dataset(tmp_path / "a.libsvm")
    np.testing.assert_array_equal(dataset.X, X)
    assert dataset.y.tolist() == y.tolist()
    new = load_features(save("1 1:5\n0 1:6\n", "new.libsvm"), dataset.schema, ["x1", "x2"])
    assert new.to_numpy().tolist() == [[5, 0], [6, 0]]
    assert load_dataset(save("+1 1:1 2:4 3:1\n-1 1:2 2:5\n" * 3, "a1a")).X.shape == (6, 3)


def test_arff_as_weka_reads_it(save):
    header = "@relation r\n@attribute 'mother\\'s age' real\n@attribute c {'x y',z} % two\n@data\n"
    rows = "1.5,'x y' % checked\n2.5\tz\n3.5,\"x y\",{2}\n{0 4.5}, {3}\n"
    dataset = load_dataset(save(header + rows, "a.arff"))
    assert dataset.X.to_dict("list") == {"mother's age": [1.5, 2.5, 3.5, 4.5]}
    assert dataset.y.tolist() == ["x y", "z", "x y", "x y"]
    for row, cause in ("1,w", "'w' is not one of x y, z"), ("u,z", "not a number"), ("{0", "cut"):
        with pytest.raises(InputError, match=f"line 9.*{cause}"):
            load_dataset(save(header + rows + row, "a.arff"))


def test_many_declared_categories_are_no_identifier(tmp_path):
    frame = random_table(0, PLAIN)
    frame["t0"] = pd.Series([f"s{n % 25}" for n in range(len(frame))], dtype=object)
    write_arff(frame, tmp_path / "a.arff")
    assert len(load_dataset(tmp_path / "a.arff").schema["t0"]) == 25


def test_parquet_types(tmp_path):
    frame = pd.DataFrame(
        {
            "price": [decimal.Decimal("1.25"), decimal.Decimal("2.50")] * 2,
            "count": pd.array([5, None, 3, 9], "Int64"),
            "ill": pd.array([True, False, None, True], "boolean"),
            "wait": pd.to_timedelta([90, 30, 10, 5], "s"),
            "seen": pd.date_range("2020-01-01", periods=4, tz="UTC"),
            "embedding": [[1.0, 2.0]] * 4,
            "class": [*"uvuv"],
        }
    )
    frame.to_parquet(path := tmp_path / "a.parquet")
    with pytest.raises(InputError, match=r"'embedding' holds lists.*--drop"):
        load_dataset(path)
    dataset = load_dataset(path, drop=["embedding"])
    assert dataset.X.iloc[0].to_dict() == {"price": 1.25, "count": 5, "ill": "True", "wait": 90}
    assert dataset.ignored_columns["seen"] == "dates"


def test_spss_labels_and_missing_codes(tmp_path):
    frame = pd.DataFrame({"pain": [1.0, 4, 99, 7], "site": [3.0, 1, 3, 2], "sex": [1.0, 2, 2, 1]})
    pyreadstat.write_sav(
        frame,
        path := tmp_path / "a.sav",
        variable_value_labels={"sex": {1: "male", 2: "female"}, "pain": {1: "none", 99: "unsure"}},
        missing_ranges={"pain": [99]},
        variable_measure={"site": "nominal"},
    )
    dataset = load_dataset(path)
    assert dataset.y.tolist() == ["male", "female", "female", "male"]
    assert dataset.schema["site"] == ["1", "2", "3"]
    np.testing.assert_array_equal(dataset.X["pain"], [1, 4, np.nan, 7])


def test_r_workspace(tmp_path):
    X, y = np.random.default_rng(0).normal(size=(3, 8)), pd.Categorical([*"uv"] * 4)
    rdata.write_rda(path := tmp_path / "a.rda", {"expr": X, "cl": y})
    dataset = load_dataset(path, transpose=True)
    np.testing.assert_array_equal(dataset.X, X.T)
    assert dataset.y.tolist() == list(y)
    tables = {name: for_r(random_table(seed, PLAIN)) for seed, name in enumerate(["one", "two"])}
    rdata.write_rda(path, tables)
    with pytest.raises(InputError, match=r"--sheet.*one.*two"):
        load_dataset(path)
    assert len(load_dataset(path, sheet="two", target="kind").X) == len(tables["two"])


def test_a_missing_reader_says_how_to_install_it(save, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(InputError, match=r"pyreadstat: pip install 'evo-search\[formats\]'"):
        load_dataset(save("x", "a.sav"))


@pytest.fixture
def workbook(tmp_path):
    def write(rows, merged=()):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for cells in merged:
            book.active.merge_cells(cells)
        book.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return write


def test_merged_cells_each_take_the_value(workbook):
    rows = [["Trial"], ["class", "a", "b"], *([c, n + 0.5, -n / 4] for n, c in enumerate("u  v  "))]
    dataset = load_dataset(workbook(rows, ["A1:C1", "A3:A5", "A6:A8"]))
    assert dataset.y.tolist() == [*"uuuvvv"]


def test_workbook_types(workbook):
    wait, clock = datetime.timedelta(hours=26), datetime.time(1, 1)
    rows = [[1.954, "007", "NA", wait, clock, "1.1"], [916, "7", "EU", wait / 2, clock, "1.10"]]
    dataset = load_dataset(workbook([[*"abcde", "target"], *rows * 3]))
    assert dataset.X.iloc[0].tolist() == [1.954, "007", "NA", 26 * 3600, 3660]
    assert dataset.classes == {"1.1": 3, "1.10": 3}


def test_formulas_without_values_are_named(workbook):
    path = workbook([["a", "twice", "class"], *([n / 7, "=2*A2", "uv"[n % 2]] for n in range(6))])
    with pytest.raises(InputError, match="'twice' holds formulas with no stored values"):
        load_dataset(path)
    assert list(load_dataset(path, drop=["twice"]).X) == ["a"]
