"""Each way of saving a table as text reads like the clean table, or is refused with the cause."""

import csv
import gzip
import pickle

import numpy as np
import pandas as pd
import pytest

from evo.data import limits, load_dataset
from evo.errors import InputError


def text(frame, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n", **options})


def insert(frame, line, extra):
    lines = text(frame).split("\n")
    return "\n".join([*lines[:line], extra, *lines[line:]])


def spelt(frame, name, spell, **options):
    return text(frame.assign(**{name: frame[name].map(spell, na_action="ignore")}), **options)


def european(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


FORMS = {
    "plain": text,
    "semicolons": lambda f: text(f, sep=";"),
    "tabs": lambda f: text(f, sep="\t"),
    "bars": lambda f: text(f, sep="|"),
    "aligned": lambda f: text(f, sep=" ", na_rep="NA").replace("0 ", "0    "),
    "space after separator": lambda f: text(f, sep=";").replace(";", "; "),
    "all quoted": lambda f: text(f, quoting=csv.QUOTE_ALL),
    "single quotes": lambda f: text(f, quotechar="'", quoting=csv.QUOTE_NONNUMERIC),
    "decimal commas": lambda f: text(f, sep=";", decimal=","),
    "quoted decimal commas": lambda f: text(f, decimal=","),
    "thousands commas": lambda f: spelt(f, "mass", "{:,}".format),
    "thousands points": lambda f: spelt(f, "mass", european, sep=";", decimal=","),
    "exponents": lambda f: text(f, float_format="%.8E"),
    "units in cells": lambda f: spelt(f, "mass", "{} g".format),
    "minus signs": lambda f: text(f).replace("-", "−"),
    "negatives in brackets": lambda f: spelt(f, "delta", lambda v: f"({-v})" if v < 0 else v),
    "BOM": lambda f: text(f).encode("utf-8-sig"),
    "UTF-16": lambda f: text(f, sep="\t").encode("utf-16"),
    "Windows-1252": lambda f: text(f).encode("cp1252"),
    "CRLF": lambda f: text(f, lineterminator="\r\n"),
    "CR": lambda f: text(f, lineterminator="\r"),
    "no final newline": lambda f: text(f).rstrip(),
    "gzip": lambda f: gzip.compress(text(f).encode()),
    "titles": lambda f: "Survey, 2024\n\n# by the lab\n" + text(f),
    "padded titles": lambda f: "Survey,,,,\nRows,30,,,\n,,,,\n" + text(f),
    "sep line": lambda f: "sep=;\n" + text(f, sep=";"),
    "commented header": lambda f: "# " + text(f),
    "described columns": lambda f: "#cm,g,text,mm,text\n#1,1,1,1,1\n" + text(f),
    "group names": lambda f: "Body,,Place,,\n" + text(f),
    "units row": lambda f: insert(f, 1, "cm,g,,mm,"),
    "second header": lambda f: insert(f, 12, "\nSecond site\ngröße,mass,site,delta,kind"),
    "empty rows": lambda f: insert(f, 5, "\n  \n,,,,") + ",,,,\n\n",
    "totals and remark": lambda f: text(f) + "Total,120000,,3,\nMeasured in May\n",
    "footer": lambda f: text(f) + "\nSource: the lab, 2024\n",
    "numpy.savetxt": lambda f: "# " + text(f, sep=" ", na_rep="nan"),
    "empty columns": lambda f: "".join(f",{line},\n" for line in text(f).splitlines()),
    "header one longer": lambda f: text(f).replace("kind\n", "kind,\n"),
    "rows one longer": lambda f: text(f).replace("\n", ",\n").replace("kind,", "kind"),
    "R row names": lambda f: text(f.set_axis(f.index * 7 % 31), index=True, index_label=False),
    "R row numbers, blank last column": lambda f: text(
        f.assign(notes="").set_axis([str(n + 1) for n in f.index]),
        index=True,
        index_label=False,
        quoting=csv.QUOTE_NONNUMERIC,
    ),
    "pandas index": lambda f: text(f, index=True),
    "padding": lambda f: spelt(f, "kind", " {}  ".format).replace("mass", " mass "),
    "label case": lambda f: text(f).replace("bas", "BAS", 1).replace("sure", "sure.", 1),
    "question marks": lambda f: text(f, na_rep="?"),
    "padded NA": lambda f: text(f, na_rep=" NA "),
    "line break in a cell": lambda f: text(f).replace("south, upper", "south,\nupper"),
}


@pytest.mark.parametrize("form", FORMS)
def test_form_reads_like_the_clean_table(form, clean, save, assert_reads_as):
    assert_reads_as(load_dataset(save(FORMS[form](clean)), target="kind"), clean)


@pytest.mark.parametrize("seed", range(25))
def test_random_tables_in_random_dialects(seed, save, assert_reads_as):
    rng = np.random.default_rng(seed)
    shape = rng.integers(12, 300), rng.integers(2, 12)
    frame = pd.DataFrame(rng.normal(0, 50, shape).round(rng.choice([1, 2, 4]))).add_prefix("f")
    frame = frame.mask(rng.random(shape) < 0.05)
    frame["out"] = rng.choice(["a", "b"], len(frame)) if seed % 2 else rng.normal(size=len(frame))
    sep, decimal = [(",", "."), (";", "."), (";", ","), ("\t", "."), ("\t", ",")][seed % 5]
    header = bool(rng.integers(2))
    content = text(frame.round(6), sep=sep, decimal=decimal, header=header, na_rep="NA")
    dataset = load_dataset(save(content), target=-1)
    assert_reads_as(dataset, frame.round(6), names=header)


@pytest.mark.parametrize(
    "names", [[900, 902, 904, "y"], [0, 1, 2, 3], [1200.5, 1100.25, 1000.125, "y"]], ids=str
)
def test_numbers_as_names(names, save):
    frame = pd.DataFrame(np.random.default_rng(0).normal(2, 1, (20, 4)), columns=names)
    dataset = load_dataset(save(text(frame)), target=-1)
    assert dataset.X.shape == (20, 3)
    assert list(dataset.X) == [str(name) for name in names[:3]]


@pytest.mark.parametrize("header", [True, False])
def test_table_of_words_only(header, save):
    frame = pd.DataFrame(np.random.default_rng(0).choice(["y", "n"], (20, 4)), columns=[*"abcd"])
    assert load_dataset(save(text(frame, header=header)), target=-1).X.shape == (20, 3)


def test_header_can_be_forced_either_way(save):
    path = save("5,3,4\n" + "4,6,0\n5,2,1\n7,3,0\n" * 3)
    assert len(load_dataset(path, target=-1).X) == 10
    assert list(load_dataset(path, target=-1, header=True).X) == ["5", "3"]


@pytest.mark.parametrize("name", ["Espèce", "año", "µm °C", "é"])
def test_one_accented_name_in_a_windows_file(name, save):
    assert name in load_dataset(save(ROWS.replace("a,", f"{name},", 1).encode("cp1252"))).X


def test_encoding_that_shows_late_is_read_or_refused(save, monkeypatch):
    content = ROWS * 100 + "1,2,3,élevé\n"
    assert "élevé" in load_dataset(save(content.encode("cp1252"))).classes
    monkeypatch.setattr("evo.data.reading.delimited.text.BYTES_EXAMINED", 1000)
    assert "élevé" in load_dataset(save(content)).classes
    with pytest.raises(InputError, match="--encoding"):
        load_dataset(save(content.encode("cp1252")))


def one_longer(header, row):
    return header + "\n" + "".join(row.format(n=n, kind="uv"[n % 2]) + ",\n" for n in range(1, 9))


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("a,class,notes", "{n},0.{n},{kind}"),
        ("a,class,notes", "car {n},0.{n},{kind}"),
        ('"a","class","notes"', '"{n}7",0.{n},"{kind}"'),
        ("id,a,class,notes", "{n},10{n},0.{n},{kind}"),
        ('"subject","a","class","notes"', '"{n}","{kind}",0.{n},"{kind}"'),
    ],
)
def test_row_names_beside_a_blank_last_column_shift_no_name(header, row, save):
    with pytest.raises(InputError, match=r"last of them blank.*row names, start the header"):
        load_dataset(save(one_longer(header, row)))
    mended = load_dataset(save(one_longer("," + header, row)))
    assert (mended.classes, mended.ignored_columns["notes"]) == ({"u": 4, "v": 4}, "empty")
    assert load_dataset(save(one_longer(header + ",", row)), target=-1, use=[0]).y[0] == "v"


@pytest.mark.parametrize(
    ("name", "cell"),
    [("b", "{n}.5"), ("b", "{kind}"), ("ID", "{n}"), ("name", '"P{n}"'), ("", "{n}")],
)
def test_rows_may_end_in_a_separator(name, cell, save):
    dataset = load_dataset(save(one_longer(f"{name},a,class", cell + ",0.{n},{kind}")))
    assert (dataset.X["a"][0], dataset.classes) == (0.1, {"u": 4, "v": 4})


def test_transposed_rows_may_end_in_a_separator(save):
    path = save("id,s1,s2,s3,s4\na,0.1,0.2,0.3,0.4,\nclass,u,v,u,v,\n")
    dataset = load_dataset(path, transpose=True, use=["id"])
    assert dataset.X.iloc[0].tolist() == ["s1", 0.1]


def test_wide_table_of_words_is_cleaned_column_by_column(save):
    rng = np.random.default_rng(0)
    calls = pd.DataFrame(rng.choice(["AA", "AG", "GG", "NA"], (41, 1200))).add_prefix("rs")
    calls["class"] = rng.choice(["case", "control"], 41, p=[0.3, 0.7])
    calls["rs600"] = calls["class"].map({"case": "AA", "control": "GG"})
    calls.iloc[40] = calls.iloc[0]
    dataset = load_dataset(save(text(calls.assign(rs7=calls["rs7"].replace("AG", "AG ")))))
    assert dataset.X.fillna("NA").to_numpy().tolist() == calls.to_numpy()[:, :-1].tolist()
    assert dataset.summary()["n_missing_cells"] == (calls == "NA").to_numpy().sum()
    assert (dataset.near_target, dataset.n_duplicate_rows) == (["rs600"], 1)


def test_other_code_pages_take_a_flag(save):
    path = save(ROWS.replace("u", "да").encode("cp1251"))
    assert load_dataset(path, encoding="cp1251").classes == {"v": 150, "да": 150}


def test_duplicate_names_become_unique(save):
    dataset = load_dataset(save("a,a,a.1,class\n" + "1,2,3,u\n4,5,6,v\n" * 2))
    assert dataset.X.iloc[0].to_dict() == {"a": 1, "a.2": 2, "a.1": 3}


def test_na_codes_apply_to_numbers_text_and_target(save):
    path = save("a,b,y\n-200.0,u,1.5\n2,unknown,2.5\n3,u,-200\n4,v,4.5\nNA,NA,NA\n")
    dataset = load_dataset(path, na=[-200, "unknown"])
    assert dataset.X.isna().to_numpy().nonzero()[0].tolist() == [0, 1]
    assert (dataset.rows.tolist(), dataset.n_rows_without_target) == ([0, 1, 3], 2)


def test_words_that_only_look_missing_or_alike_stay(save):
    dataset = load_dataset(save("gene,class\n" + "AA,None\nAa,TRUE\naa,None\n" * 2))
    assert dataset.schema["gene"] == ["AA", "Aa", "aa"]
    assert dataset.classes == {"None": 4, "TRUE": 2}


def test_left_out_lines_are_named(clean, save):
    notes = load_dataset(save("Title\n" + FORMS["second header"](clean)), target="kind").notes
    assert "line 1." in notes[0]
    assert "line 15 (a title or a remark), line 16 (a repeated header)" in notes[1]


def test_unclear_comma_names_line_and_flag(save):
    path = save("a;class\n1,250;u\n2,500;v\n3,125;u\n4,000;v\n")
    with pytest.raises(InputError, match=r"line 2, column 'a': '1,250'.*--decimal"):
        load_dataset(path)
    assert load_dataset(path, decimal=",").X["a"][0] == 1.25
    assert load_dataset(path, decimal=".").X["a"][0] == 1250


def test_word_among_numbers_names_line_and_flags(clean, save):
    path = save(text(clean).replace(str(clean["mass"][9]), "<5"))
    with pytest.raises(InputError, match=r"line 11, column 'mass': '<5'.*--na"):
        load_dataset(path, target="kind")
    assert load_dataset(path, target="kind", na=["<5"]).X["mass"].isna().sum() == 1
    assert "mass" not in load_dataset(path, target="kind", drop=["mass"]).X


ROWS = "a,b,c,class\n" + "1.5,2,3,u\n4.5,5,6,v\n" * 150
BROKEN = {
    "empty": ("", "empty"),
    "blank": ("\n \n", "empty"),
    "header only": ("a,b,class\n", "no rows"),
    "title and header only": ("Survey\n\na,b,class\n,,\n", "no rows"),
    "cut off": (ROWS + "1.5,2", "line 302 has 2 fields"),
    "cut off in the first cell": (ROWS + "ab", "line 302 has 1 field"),
    "cut off in the last cell": (ROWS.replace("v", "very")[:-2], "line 301 seems cut off"),
    "cut off in quotes": (ROWS + '1,2,3,"u', "cut off"),
    "short row": (ROWS.replace("4.5,5,", "4.5,", 1), "line 3 has 3 fields"),
    "long first row": (ROWS.replace("1.5,", "1,5,", 1), "line 2 has 5 fields"),
    "long late row": ("Title\n" + ROWS + "1,5,2,3,u\n", "line 303 has 5 fields"),
    "short after a line break": (ROWS.replace("u", '"u\nu"', 1) + "1,2\n", "line 303 has 2"),
    "a name missing": (ROWS.replace("a,", "", 1), "3 names but the rows have 4"),
    "binary": (np.random.default_rng(0).bytes(4000), "binary"),
    "cut gzip": (gzip.compress(ROWS.encode())[:-12], "ended before"),
    "pickle": (pickle.dumps([1, 2]), "pickle.*to_csv"),
}


@pytest.mark.parametrize("fault", BROKEN)
def test_broken_file_is_refused_with_the_cause(fault, save):
    content, cause = BROKEN[fault]
    with pytest.raises(InputError, match=rf"data\.csv: .*{cause}"):
        load_dataset(save(content))


@pytest.mark.parametrize("limit", ["BYTES", "ROWS", "COLUMNS", "CELLS"])
def test_limits(limit, save, monkeypatch):
    monkeypatch.setattr(limits, f"MAX_{limit}", 3)
    with pytest.raises(InputError, match=f"{limit.lower()}, over the limit|limit of 3 bytes"):
        load_dataset(save(ROWS))


def test_row_names_before_a_repeated_identifier_are_refused(save):
    rows = "".join(f"{n + 1}\t{n // 4}\t0.{n}\t1.{n}\t\n" for n in range(12))
    with pytest.raises(InputError, match="may be 'subject' or unnamed row names"):
        load_dataset(save("subject\tdose\tresponse\tcomment\n" + rows), target="response")


@pytest.mark.parametrize("separator", ";\t")
def test_points_that_may_group_thousands_are_refused(separator, save):
    rows = ["income;class", *["916;u", "130;v"] * 150, "1.954;u", ""]
    path = save("\n".join(rows).replace(";", separator))
    with pytest.raises(InputError, match=r"line 302, column 'income': '1.954'.*--decimal"):
        load_dataset(path)
    assert load_dataset(path, decimal=",").X["income"].max() == 1954


@pytest.mark.parametrize(
    "labels", [["1.1", "1.10", "2.0"], ["007", "7", "010"], ["10 mg", "20 mg"]], ids=str
)
def test_labels_and_categories_stay_as_written(labels, save):
    path = save("a,code,target\n" + "".join(f"0.5,{label},{label}\n" for label in labels * 4))
    dataset = load_dataset(path, task="classification", text=["code"])
    assert dataset.y.tolist() == dataset.X["code"].tolist() == labels * 4


@pytest.mark.parametrize(
    "codes",
    [["AaBb", "aabb", "AABB", "Aabb"], ["AABB", "aabb", "ccdd"], ["DCe", "DcE", "dce", "r"]],
)
def test_genotypes_keep_their_case(codes, save):
    path = save("gene,class\n" + "".join(f"{code},u\n{code},v\n" for code in codes))
    assert load_dataset(path).schema["gene"] == sorted(codes)


def test_a_large_file_reads_alike_from_its_path(clean, save, assert_reads_as, monkeypatch):
    monkeypatch.setattr("evo.data.reading.readers.LARGE", 0)
    assert_reads_as(load_dataset(save(FORMS["titles"](clean)), target="kind"), clean)
    content, cause = BROKEN["long late row"]
    with pytest.raises(InputError, match=cause):
        load_dataset(save(content))


def test_a_spreadsheets_count_of_days_is_a_date(clean, save):
    path = save(text(clean.assign(seen=45_000 + np.arange(30) * 37 % 300)))
    assert "dates" in load_dataset(path, target="kind").ignored_columns["seen"]
