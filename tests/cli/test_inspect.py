import json
import subprocess
import sys

import pytest

from evo.cli.flags import DataFlags
from evo.errors import InputError, RunError


def test_json_and_flags(evo, tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("id;a;b;c\n1;-200;5;0\n2;2,5;5;1\n3;1,5;6;0\n4;0,5;7;1\n5;1;1;\n")
    status, out, _ = evo("inspect", path, "--target", "-1", "--na", "-200", "--drop", "b", "--json")
    expected = {
        "task": "classification",
        "target": "c",
        "n_rows": 4,
        "n_features": 1,
        "classes": {"0": 2, "1": 2},
        "ignored_columns": ["b", "id"],
        "n_missing_cells": 1,
        "n_rows_without_target": 1,
    }
    assert status == 0
    assert {key: json.loads(out)[key] for key in expected} == expected


@pytest.mark.parametrize("terminal", ["0", "1"])
def test_users_text_stays_text(terminal, evo, tmp_path, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", terminal)
    path = tmp_path / "data.csv"
    path.write_text("a,class\n" + "1.5,[bold]类\n2.5,\x1b]0;x\x07\n3.5,:smile:\n" * 5, "utf-8")
    _, out, _ = evo("inspect", path)
    assert all(f"{label} (5)" in out for label in ("[bold]类", r"\x1b]0;x\x07", ":smile:"))
    assert "\x1b]" not in out


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (InputError("[red]bad\x1b"), 2, "Error: [red]bad\\x1b\n"),
        (RunError("failed"), 1, "Error: failed\n"),
        (OSError("disk full"), 1, "Error: OSError: disk full (set EVO_TRACEBACK=1 to see where)\n"),
        (KeyboardInterrupt(), 130, ""),
    ],
)
def test_exit_status(error, status, message, evo, monkeypatch):
    def fail(*_):
        raise error

    monkeypatch.setattr(DataFlags, "load", fail)
    monkeypatch.delenv("EVO_TRACEBACK", raising=False)
    assert evo("inspect", "iris") == (status, "", message)


def test_bad_usage_and_missing_file(evo):
    assert evo("inspect", "iris", "--no-such-flag")[0] == 2
    status, _, err = evo("inspect", "irsi")
    assert status == 2
    assert "no such file" in err


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "evo", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "inspect" in result.stdout
    assert "typer" in imported
    assert not imported & {"numpy", "pandas", "sklearn", "numba"}
