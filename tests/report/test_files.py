import io

import numpy as np
import pandas as pd

from evo.report.spectra import chosen_runs
from evo.report.tables import csv_bytes


def test_only_formulas_are_escaped_in_csv():
    formulas = ["=1+1", "+ve", "-a", "@SUM(A1)", " =1", "\t1", "-1+1", "-1\n=2"]
    harmless = ["-1", "+2.5e3", "-", "+", "a=b", "叶", "a,b"]
    content = csv_bytes(pd.DataFrame({"name": formulas + harmless, "n": -1.5}))
    table = pd.read_csv(io.BytesIO(content))
    assert list(table["name"]) == [f"'{text}" for text in formulas] + harmless
    assert set(table["n"]) == {-1.5}
    assert content.startswith(b"\xef\xbb\xbf")


def test_neighbours_on_a_scale_are_named_as_a_range():
    support = np.isin(np.arange(50), [0, 1, 2, 7, 8, 46, 47, 48, 49])
    spectrum = np.array([f"{n} nm" for n in range(900, 1000, 2)])
    ranges = [text for text, _ in chosen_runs(spectrum, support)]
    assert ranges == ["900 nm to 904 nm", "914 nm", "916 nm", "992 nm to 998 nm"]
    genes = np.array([f"gene{n * 7 % 50}" for n in range(50)])
    assert [text for text, _ in chosen_runs(genes, support)] == list(genes[support])
