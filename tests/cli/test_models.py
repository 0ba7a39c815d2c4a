"""Every model and task, from the search to `predict`, and what the saved model holds."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import skops.io
from scipy.signal import savgol_filter

from evo.models import RECIPES
from evo.runs.model import load_model

TASKS = ("classification", "regression")
FEW_ROUNDS = {"forest": "n_estimators=3", "boost": "max_iter=3", "mlp": "max_iter=10"}
CASES = [(name, task) for name, recipe in RECIPES.items() for task in TASKS if recipe.factory(task)]


@pytest.fixture
def predict(evo):
    def run(data, *args):
        status, out, err = evo("predict", "run", data, "--json", *args)
        assert status == 0, err
        return pd.DataFrame(json.loads(out))

    return run


def write_table(task, n_rows=80):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(n_rows, 2)), columns=["a", "b"])
    signal = table["a"] + rng.normal(0, 0.3, n_rows)
    table["target"] = (
        500 + 40 * signal if task == "regression" else np.where(signal > 0.5, "ill", "well")
    )
    table["colour"] = rng.choice(["red", "blue", None], n_rows)
    table.loc[0, "b"] = np.nan
    table.to_csv("table.csv", index=False)
    return table


@pytest.mark.parametrize("command", [["tune"], ["select", "--tune"]], ids=["tune", "select"])
@pytest.mark.parametrize(("model", "task"), CASES)
def test_every_model_is_tuned_saved_and_applied(model, task, command, search, predict):
    table = write_table(task)
    flags = ["--model", model, "--holdout", 0.2, "--max-evaluations", 2, "--out", "run"]
    flags += ["--set", FEW_ROUNDS[model]] if model in FEW_ROUNDS else []
    result = search(command[0], "table.csv", *command[1:], *flags)
    assert result["best_params"]
    types = skops.io.get_untrusted_types(file="run/model.skops")
    assert not any(kind.startswith("evo") for kind in types)
    answers = predict("table.csv", *["--proba"] * (task == "classification"))
    tested = pd.read_csv("run/predictions.csv").set_index("row").drop(columns=["repeat", "fold"])
    assert list(tested.pop("actual")) == pytest.approx(list(table["target"][tested.index]))
    pd.testing.assert_frame_equal(answers.set_index("row").loc[tested.index], tested)


def test_the_saved_model_has_the_threshold_for_the_positive_class(search, predict):
    table = write_table("classification", 300)
    flags = ["--positive", "ill", "--sensitivity", 0.99, "--scoring", "f1", "--out", "run"]
    search("select", "table.csv", *flags)
    answers = predict("table.csv", "--proba")
    found = answers["predicted"] == "ill"
    assert found[table["target"] == "ill"].mean() > 0.97
    assert answers["p_ill"][~found].max() < answers["p_ill"][found].min() < 0.3


def test_steps_run_on_the_whole_spectrum_before_the_selection(search, predict, evo):
    pytest.importorskip("chemotools")
    rng, axis = np.random.default_rng(0), np.arange(40)
    amount = rng.uniform(size=60)
    pure = np.exp(-((axis - 10) ** 2) / 9) + amount[:, None] * np.exp(-((axis - 28) ** 2) / 9)
    spectra = pure * rng.uniform(0.3, 3, (60, 1)) + rng.normal(size=(60, 1))
    table = pd.DataFrame(spectra, columns=[f"{900 + 2 * n} nm" for n in axis])
    table.insert(0, "celsius", rng.normal(20, 2, 60))
    table.assign(target=amount).to_csv("spectra.csv", index=False)
    flags = ["--preprocess", "SNV,d1", "--keep", "celsius", "--max-features", 5, "--out", "run"]
    result = search("select", "spectra.csv", "--model", "pls", "--independent-rows", *flags)
    assert result["outer_score"] > 0.9

    normal = (spectra - spectra.mean(axis=1, keepdims=True)) / spectra.std(axis=1, keepdims=True)
    expected = table.copy()
    expected.iloc[:, 1:] = savgol_filter(normal, 11, 2, deriv=1)
    seen = load_model(Path("run/model.skops"))[:-1].transform(table.iloc[:, ::-1])
    pd.testing.assert_frame_equal(seen, expected[result["selected"]])
    assert np.corrcoef(predict("spectra.csv")["predicted"], amount)[0, 1] > 0.95
    table[result["selected"]].to_csv("chosen.csv", index=False)
    assert evo("predict", "run", "chosen.csv")[0] == 2


def test_the_help_lists_every_recipe(evo, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    words = evo("select", "--help")[1].replace(",", " ").replace(".", " ").split()
    assert set(RECIPES) <= set(words)
