import shlex

import numpy as np
import pandas as pd
import pytest

from evo import load_dataset


def table(folder, names):
    frame = pd.DataFrame({"name": names, "x": np.random.default_rng(0).normal(size=len(names))})
    frame.assign(kind=["a", "b"] * (len(names) // 2)).to_csv(folder / "rows.csv", index=False)
    return folder / "rows.csv"


def test_the_suggested_flag_groups_by_subject(tmp_path):
    path = table(tmp_path, [f"S{subject}_{take}" for subject in range(10) for take in range(4)])
    (note,) = load_dataset(path, target="kind").notes
    (flag,) = shlex.split(note.partition("--groups")[2])
    grouped = load_dataset(path, target="kind", groups=flag)
    assert grouped.groups.tolist() == [f"S{row // 4}" for row in range(40)]
    assert not grouped.notes


@pytest.mark.parametrize("stems", [["sample"], ["sick", "well"], [f"S{n}" for n in range(40)]])
def test_plain_numbering_suggests_nothing(tmp_path, stems):
    path = table(tmp_path, [f"{stems[row % len(stems)]}_{row}" for row in range(40)])
    assert not load_dataset(path, target="kind").notes
