"""Classes or a quantity: the command and the estimators guess alike."""

import numpy as np
import pandas as pd
import pytest

from evo.data import load_dataset
from evo.task import guess_task

rng = np.random.default_rng(0)
QUANTITIES = {
    **{f"Poisson {mean}": rng.poisson(mean, 300) for mean in (1, 3, 8, 40)},
    "evenly spread ages": np.repeat(np.arange(20.0, 60.0), 5),
    "a dozen ages": np.repeat(np.arange(18, 30), 10),
    "fractions": np.repeat([0.5, 1.5], 10),
}
CLASSES = {
    "two": np.repeat([-1.0, 1.0], [95, 5]),
    "three, the middle one largest": np.repeat([0, 1, 2], [59, 71, 48]),
    "stages": np.repeat(range(5), [164, 55, 36, 35, 13]),
    "numbered by size": np.repeat(range(1, 7), [143, 77, 52, 35, 20, 2]),
    "irregular": np.repeat(range(8), [143, 77, 2, 2, 35, 20, 52, 3]),
    "letters": rng.integers(26, size=3000),
    "forty faces": np.repeat(np.arange(1, 41), 10),
    "words": np.repeat(["u", "v", "w"], 5),
}


@pytest.mark.parametrize("name", QUANTITIES | CLASSES)
def test_one_rule(name, save):
    y = (QUANTITIES | CLASSES)[name]
    task = "classification" if name in CLASSES else "regression"
    assert {guess_task(form) for form in (y, y.tolist(), y.astype(object), y[:, None])} == {task}
    table = pd.DataFrame({"a": rng.normal(size=len(y)), "target": y})
    assert load_dataset(save(table.to_csv(index=False))).task == task


def test_a_series_counts_by_its_name_and_type():
    counts = pd.Series(QUANTITIES["Poisson 3"])
    assert guess_task(counts.rename("Class label")) == "classification"
    assert guess_task(counts.astype("category")) == "classification"
