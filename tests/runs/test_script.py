import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

from evo import GeneticSearchCV, GeneticSelectorCV, InputError, Real, assess, write_report
from evo.cli.app import main
from evo.report import figures, page

rng = np.random.default_rng(0)
NUMBERS = rng.normal(size=(60, 4))
TABLE = pd.DataFrame(NUMBERS, columns=list("abcd")).assign(colour=rng.choice(["red", "blue"], 60))
QUANTITY = NUMBERS[:, 1] + rng.normal(0, 0.1, 60)
CLASSES = np.where(QUANTITY > 0, "up", "down")
SELECTOR = GeneticSelectorCV(param_space={}, max_evaluations=6, cv=2)
TUNER = GeneticSearchCV(Ridge(), {"alpha": Real(0.1, 1)}, max_evaluations=2, cv=2)


def run(*args):
    with pytest.raises(SystemExit) as end:
        main([str(arg) for arg in args])
    return end.value.code


def names_in(folder):
    return {
        path.relative_to(folder) for path in folder.rglob("*") if path.suffix not in ("", ".gz")
    }


def test_a_script_gets_the_commands_folder(tmp_path):
    TABLE.assign(label=CLASSES).to_csv(table := tmp_path / "table.csv", index=False)
    flags = ["--model", "svc", "--max-evaluations", 6, "--outer-cv", 2, "--cv", 2, "--jobs", 1]
    assert run("select", table, *flags, "--out", tmp_path / "command") == 0
    result = assess(SELECTOR, TABLE, CLASSES, cv=2)
    report = write_report(result, tmp_path / "script")
    assert f"{result.score:.3f}" in report.read_text("utf-8")
    assert names_in(tmp_path / "script") == names_in(tmp_path / "command")
    with pytest.raises(InputError, match="a command's"):
        write_report(result, tmp_path / "command")


@pytest.mark.parametrize(
    ("search", "X", "y"),
    [
        (SELECTOR, TABLE, CLASSES),
        (SELECTOR, sparse.csr_array(NUMBERS), CLASSES == "up"),
        (make_pipeline(Normalizer(), SELECTOR), NUMBERS, QUANTITY),
        (TUNER, NUMBERS, QUANTITY),
        (SELECTOR, pd.DataFrame(NUMBERS, columns=[900, 2, 1, 0]), QUANTITY),
        (SELECTOR, TABLE.set_axis([4, 3, 2, 1, 0], axis=1), CLASSES),
    ],
    ids=["table", "sparse", "pipeline", "tuner", "numbered", "numbered with text"],
)
def test_predict_applies_a_scripts_folder(search, X, y, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(figures, "draw_run", lambda result: {})
    monkeypatch.setattr(page, "render_report", lambda *args: "")
    result = assess(search, X, y, cv=2, baselines=False, refit=True)
    (tmp_path / "run/checkpoint").mkdir(parents=True)
    for _ in range(2):
        write_report(result, tmp_path / "run")
    assert (tmp_path / "run/earlier/summary.json").exists()
    new = X if isinstance(X, pd.DataFrame) else pd.DataFrame(NUMBERS).add_prefix("x")
    new.iloc[:, ::-1].to_csv(tmp_path / "new.csv", index=False)
    assert run("predict", tmp_path / "run", tmp_path / "new.csv", "--header", "--json") == 0
    predicted = json.loads(capsys.readouterr().out)["predicted"]
    assert predicted == pytest.approx(result.search.predict(X).tolist())
