"""``evo predict``: an answer for each row of a file that fits, and else exit status 2."""

import io

import numpy as np
import pandas as pd
from sklearn.datasets import load_iris


def test_answers_line_up_and_misfits_are_refused(search, evo):
    rng = np.random.default_rng(0)
    size, ids = rng.integers(30, 90, 40), [f"P{n}" for n in range(40)]
    table = pd.DataFrame({"id": ids, "size": [f"{n} mm" for n in size], "b": rng.normal(size=40)})
    table.to_csv("data.csv", index=False)
    labels = {"id": ids, "class": np.where(size > 60, "big", "small"), "age": rng.normal(size=40)}
    pd.DataFrame(labels)[::-1].to_csv("labels.csv", index=False)
    flags = ["--labels", "labels.csv", "--model", "logistic", "--keep", "size,age", "--out", "run"]
    assert {"size", "age"} <= set(search("select", "data.csv", *flags)["selected"])

    def predict(rows):
        pd.DataFrame(rows, columns=table.columns).to_csv("new.csv", index=False)
        return evo("predict", "run", "new.csv", "--labels", "labels.csv", "--id", "id", "--proba")

    _, out, _ = predict([["P1", "89 mm", 0], ["P2", None, None], ["P3", "30 mm", 0]])
    answers = pd.read_csv(io.StringIO(out))
    assert answers["id"].tolist() == ["P1", "P2", "P3"]
    assert answers["predicted"][[0, 2]].tolist() == ["big", "small"]
    assert answers["p_big"][0] > answers["p_small"][0]
    status, _, err = predict([["P1", "8 cm", 0], ["P3", "3 cm", 0]])
    assert (status, "'cm'" in err, "'mm'" in err) == (2, True, True)


def test_the_training_file_is_transposed_again_and_another_gets_a_hint(search, evo):
    X = load_iris(as_frame=True).data[::3].rename(index="s{}".format)
    for name in "matrix.csv", "other.csv":
        X.T.to_csv(name)
    flags = ["--transpose", "--target", "petal width (cm)", "--model", "ridge", "--out", "run"]
    search("select", "matrix.csv", *flags)
    status, out, _ = evo("predict", "run", "matrix.csv")
    assert (status, len(out.splitlines())) == (0, 51)
    status, _, err = evo("predict", "run", "other.csv")
    assert status == 2
    assert "--transpose" in err
