"""Formats other than delimited text, labels kept elsewhere, and features in rows."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.io import savemat
from scipy.sparse import csc_matrix
from sklearn import datasets

from evo.data import hue_histogram, load_dataset
from evo.errors import InputError

X = np.random.default_rng(0).normal(size=(12, 3))
Y = np.array([1, 2] * 6)


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits", "diabetes"])
def test_bundled(name):
    dataset, bunch = load_dataset(name), getattr(datasets, f"load_{name}")()
    np.testing.assert_array_equal(dataset.X, bunch.data)
    regression = name == "diabetes"
    assert (dataset.task == "regression") == regression
    expected = bunch.target if regression else bunch.target_names[bunch.target]
    np.testing.assert_array_equal(dataset.y, expected)


def test_workbook(clean, tmp_path, assert_reads_as):
    path = tmp_path / "book.XLSX"
    with pd.ExcelWriter(path, engine="openpyxl") as book:
        pd.DataFrame({"About": ["A survey"]}).to_excel(book, sheet_name="Read me", index=False)
        clean.to_excel(book, sheet_name="All", index=False, startrow=2, startcol=1)
        book.sheets["All"]["A1"] = "A title"
        clean.iloc[:, :-1].to_excel(book, sheet_name="Features", index=False)
        clean[["kind"]].to_excel(book, sheet_name="Labels", index=False)
    assert_reads_as(load_dataset(path, target="kind"), clean)
    assert_reads_as(load_dataset(path, sheet="features", labels="Labels"), clean)
    with pytest.raises(InputError, match=r"no sheet 'Other'. Sheets: Read me, All"):
        load_dataset(path, sheet="Other")


def test_parquet(clean, tmp_path, assert_reads_as):
    pytest.importorskip("pyarrow")
    stored = clean.astype({"site": "category", "delta": "Float64"}).set_axis(clean.index * 3 % 31)
    stored.to_parquet(tmp_path / "data.parquet")
    assert_reads_as(load_dataset(tmp_path / "data.parquet", target="kind"), clean)


def test_arff(save):
    content = """% a comment
@RELATION test
@ATTRIBUTE 'leaf size' REAL
@attribute grade {1, 2}
@attribute state{'not ill',ill}

@DATA
1.5,\t1,'not ill'
% another
?, 2 ,ill\t
2.5,2,ill,
3.5,?,'not ill'
"""
    dataset = load_dataset(save(content, "data.arff"))
    np.testing.assert_array_equal(dataset.X["leaf size"], [1.5, np.nan, 2.5, 3.5])
    assert dataset.schema == {"leaf size": "number", "grade": ["1", "2"], "state": "target"}
    assert dataset.y.tolist() == ["not ill", "ill", "ill", "not ill"]
    with pytest.raises(InputError, match="line 13 has 2 fields"):
        load_dataset(save(content + "1,2\n", "data.arff"))


ARRAYS = {
    "usual.npz": lambda path: np.savez(path, X=X, y=Y),
    "unnamed.npz": lambda path: np.savez(path, X, Y),
    "usual.mat": lambda path: savemat(path, {"X": X, "Y": Y[:, None]}),
    "sparse.mat": lambda path: savemat(path, {"fea": csc_matrix(X), "gnd": Y}),
    "struct.mat": lambda path: savemat(path, {"set": {"data": X, "labels": Y}}),
}


@pytest.mark.parametrize("name", ARRAYS)
def test_arrays(name, tmp_path):
    ARRAYS[name](tmp_path / name)
    dataset = load_dataset(tmp_path / name)
    np.testing.assert_array_equal(dataset.X, X)
    np.testing.assert_array_equal(dataset.y, Y)


def test_further_arrays_give_names_and_groups(tmp_path):
    np.savez(tmp_path / "a.npz", X=X, y=Y, feature_names=[*"abc"], batch=np.arange(12) // 4)
    dataset = load_dataset(tmp_path / "a.npz", groups="batch")
    assert list(dataset.X) == [*"abc"]
    assert dataset.groups.tolist() == [*"000011112222"]


def test_arrays_that_cannot_be_used(tmp_path):
    path = tmp_path / "a.npz"
    for arrays, cause in [
        ({"X": X, "y": Y[:5]}, r"12 rows but 'y' has the shape \(5,\)"),
        ({"X": X.T, "y": Y}, "--transpose"),
        ({"X": X, "y": Y.astype(object)}, "pickle"),
        ({"a": X, "b": X}, "name the matrix"),
    ]:
        np.savez(path, **arrays)
        with pytest.raises(InputError, match=cause):
            load_dataset(path)


@pytest.mark.parametrize("suffix", ["xlsx", "npz", "npy", "mat", "parquet", "arff"])
def test_damaged_file_is_bad_input(suffix, save):
    with pytest.raises(InputError, match=rf"data\.{suffix}: "):
        load_dataset(save("not what the name says", f"data.{suffix}"))


@pytest.mark.parametrize("header", ["", "state\n"])
def test_labels_by_order(header, tmp_path, save):
    np.save(tmp_path / "X.npy", X.T)
    labels = save(header + "not ill\nvery ill\n" * 6, "labels.txt")
    dataset = load_dataset(tmp_path / "X.npy", labels=labels, transpose=True)
    np.testing.assert_array_equal(dataset.X, X)
    assert dataset.y.tolist() == ["not ill", "very ill"] * 6
    with pytest.raises(InputError, match=r"12 labels but .* 3 rows"):
        load_dataset(tmp_path / "X.npy", labels=labels)


@pytest.mark.parametrize("corner", ["gene", "", False])
def test_features_in_rows_with_labels_by_identifier(corner, save):
    samples = [f"GSM{n}" for n in range(12)]
    genes = pd.DataFrame(X.T, ["TP53", "ID1", "EGFR"], samples)
    labels = pd.DataFrame({"sample": samples, "state": Y}).iloc[:0:-1]
    path = save(genes.to_csv(index_label=corner))
    dataset = load_dataset(path, transpose=True, labels=save(labels.to_csv(index=False), "y.csv"))
    assert list(dataset.X) == ["TP53", "ID1", "EGFR"]
    np.testing.assert_allclose(dataset.X, X[1:])
    np.testing.assert_array_equal(dataset.y, Y[1:])
    assert dataset.n_rows_without_target == 1


def test_labels_with_other_identifiers_are_not_matched_by_order(save):
    data = save("id,a\np1,1.5\np2,2.5\np3,0.5\np4,3.5\n")
    with pytest.raises(InputError, match="no value of 'id'"):
        load_dataset(data, labels=save("id,class\nq1,u\nq2,v\nq3,u\nq4,v\n", "y.csv"))


def test_hue_histogram_agrees_with_colorsys():
    from colorsys import rgb_to_hsv

    pixels = np.random.default_rng(0).integers(0, 256, (20, 20, 3), np.uint8)
    expected = np.histogram([rgb_to_hsv(*p / 255)[0] for p in pixels.reshape(-1, 3)], 360)[0]
    for image in (pixels, pixels / 255, Image.fromarray(pixels).convert("RGBA")):
        # Only a pixel on a bin's edge may round to the other side.
        assert np.abs(np.cumsum(hue_histogram(image) - expected)).sum() <= 2
    with pytest.raises(InputError, match="shape"):
        hue_histogram(pixels[..., 0])


def test_image_folder(tmp_path):
    rng = np.random.default_rng(0)
    for name in ["a/1.png", "a/2.JPG", "b/1.png", "b/2.png", "loose.png"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        Image.fromarray(rng.integers(0, 256, (8, 8, 3), np.uint8)).save(tmp_path / name)
    (tmp_path / "a/._1.png").write_text("left by macOS")
    dataset = load_dataset(tmp_path)
    assert (dataset.y.tolist(), dataset.n_rows_without_target) == ([*"aabb"], 1)
    np.testing.assert_array_equal(dataset.X.iloc[2], hue_histogram(tmp_path / "b/1.png"))
    (tmp_path / "b/3.png").write_text("damaged")
    with pytest.raises(InputError, match=r"image b.3\.png"):
        load_dataset(tmp_path)
