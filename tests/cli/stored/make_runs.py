"""Make bc85714-VERSION.tar.xz: run it in an empty folder, with that commit on PYTHONPATH."""

import contextlib
import sys
import tarfile
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import sklearn

from evo.cli import run
from evo.cli.app import main

QUICK = "--jobs 1 --outer-cv 2 --cv 2 --quiet"
COMMANDS = {
    "select-classes": "select classes.csv --na -99 --drop f5 --max-evaluations 12",
    "select-quantity": "select quantity.csv --seed 3 --max-evaluations 12",
    "tune-classes": "tune classes.csv --na -99 --max-evaluations 3",
    "tune-quantity": "tune quantity.csv --model ridge --max-evaluations 4",
}
ONLY_FINISHED = {
    "select-mice": "select mice.csv --max-evaluations 12",
    "select-dated": "select dated.csv --time-ordered --max-evaluations 12",
}
# With an MLP, this commit fails after the search.
ONLY_UNFINISHED = {"tune-network": "tune quantity.csv --max-evaluations 3"}


def write_tables():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(48, 6)).round(2)).add_prefix("f")
    classes = X.assign(colour=rng.choice(["red", "blue"], 48), label=np.where(X.f0 > 0, "a", "b"))
    classes.loc[::9, "f1"] = -99
    mouse = np.repeat(np.arange(12), 4)
    mice = (X.iloc[mouse].to_numpy() + 0.3 * X).round(2).assign(mouse=mouse * 7, label=mouse % 2)
    walks = X.cumsum().round(2).rename(columns={"f5": "target"})
    tables = {
        "classes": classes,
        "quantity": X.assign(target=(2 * X.f0 - X.f3 + rng.normal(size=48)).round(2)),
        "mice": pd.concat([mice, mice[:3]]),
        "dated": walks.assign(date=pd.date_range("2020", periods=48)).sample(
            frac=1, random_state=0
        ),
    }
    for name, table in tables.items():
        table.to_csv(f"{name}.csv", index=False)


def start(command, out):
    sys.argv = ["evo", *f"{command} {QUICK} --out {out}".split()]
    with contextlib.suppress(SystemExit):
        main()


def anonymous(entry):
    return entry.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


if __name__ == "__main__":
    write_tables()
    for name, command in (COMMANDS | ONLY_FINISHED).items():
        start(command, f"finished/{name}")
        with contextlib.suppress(SystemExit):
            main(["predict", f"finished/{name}", command.split()[1], f"--out=finished/{name}.csv"])
    with mock.patch.object(run, "summarise", side_effect=KeyboardInterrupt):
        for name, command in (COMMANDS | ONLY_UNFINISHED).items():
            start(command, f"unfinished/{name}")
    paths = sorted(Path().iterdir())
    with tarfile.open(f"bc85714-{sklearn.__version__}.tar.xz", "w:xz") as archive:
        for path in paths:
            archive.add(path, filter=anonymous)
