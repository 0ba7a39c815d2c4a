import errno
import json
import os
import shutil
from contextlib import suppress
from functools import partial
from unittest.mock import Mock

import pytest

from evo.errors import InputError, RunError
from evo.runs.folder import open_run, read_summary

IDENTITY = {"data_hash": "abc", "settings": {"n_generations": 0}, "data_flags": {}}
EXTENDED = IDENTITY | {"settings": {"n_generations": 5}}
NAMES = ["model.skops", "selected.csv", "plots/a.svg"]


def test_runs_that_start_together_get_their_own_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with open_run(None, "../a b", IDENTITY) as one, open_run(None, "../a b", IDENTITY) as other:
        assert one.path != other.path
    assert len(list(tmp_path.glob("results/a-b-*/summary.json"))) == 2


def test_saved_work_outlives_a_late_refusal(tmp_path):
    with pytest.raises(InputError), open_run(tmp_path, "", IDENTITY):
        (tmp_path / "checkpoint").mkdir()
        (tmp_path / "checkpoint/entry").touch()
        raise InputError
    assert read_summary(tmp_path)["status"] == "started"
    assert (tmp_path / "checkpoint/entry").exists()


def test_a_missing_file_reopens_a_run_and_a_later_format_is_refused(tmp_path):
    with open_run(tmp_path, "", IDENTITY) as run:
        assert not run.is_finished()
        run.finish({"outer_score": 1}, {"plots/a.svg": b""})
        assert run.is_finished()
        (tmp_path / "plots/a.svg").unlink()
        assert not run.is_finished()
    later = read_summary(tmp_path) | {"format_version": 2}
    (tmp_path / "summary.json").write_text(json.dumps(later))
    with pytest.raises(InputError, match="later release"):
        read_summary(tmp_path)


def finish(folder, identity, content):
    with open_run(folder, "", identity) as run:
        run.finish({"content": content}, dict.fromkeys(NAMES, content.encode()))


def visible(folder):
    """What the run's own files hold, and what its summary says that they hold."""
    found = [(folder / name).read_text() for name in NAMES if (folder / name).exists()]
    if (folder / "summary.json").exists():
        found.append(json.loads((folder / "summary.json").read_text())["content"])
    return found


def before_each_change(monkeypatch, act):
    """Call `act` before every step that changes the disk."""

    def step(real, *args, **keywords):
        act()
        return real(*args, **keywords)

    for name in ("rename", "mkdir", "fsync", "unlink", "rmdir"):
        monkeypatch.setattr(os, name, partial(step, getattr(os, name)))


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")])
def test_a_failure_at_any_step_leaves_the_old_run_or_the_new(failure, tmp_path, monkeypatch):
    outcomes = []
    while outcomes[-3:] != ["new"] * 3:
        folder, steps = tmp_path / str(len(outcomes)), iter(range(1000))
        finish(folder, IDENTITY, "old")

        def fail_once(steps=steps):
            if next(steps) == len(outcomes):
                raise failure

        with monkeypatch.context() as patch, suppress(KeyboardInterrupt, RunError, InputError):
            before_each_change(patch, fail_once)
            finish(folder, EXTENDED, "new")
        assert visible(folder) in (["old"] * 4, ["new"] * 4)
        outcomes.append(visible(folder)[0] if len(outcomes) > 5 else "early")
        finish(folder, EXTENDED, "new")
        assert visible(folder / "earlier") == ["old"] * 4
    assert outcomes.count("old") > 8


def test_a_process_killed_at_any_step_leaves_no_mixture(tmp_path, monkeypatch):
    finish(folder := tmp_path / "run", IDENTITY, "old")
    copies, copying = [], []

    def copy():
        if not copying:
            copying.append(True)
            copies.append(shutil.copytree(folder, tmp_path / str(len(copies))))
            copying.clear()

    with monkeypatch.context() as patch:
        before_each_change(patch, copy)
        finish(folder, EXTENDED, "new")
    assert min(len(visible(each)) for each in copies) == 0
    for each in copies:
        assert len(set(visible(each))) <= 1
        assert [read_summary(each)["content"]] * 4 == visible(each)


def test_a_folder_whose_first_write_failed_is_still_free(tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(InputError, match="No space"):
        patch.setattr(os, "fsync", Mock(side_effect=OSError(errno.ENOSPC, "No space left")))
        finish(tmp_path, IDENTITY, "first")
    assert not list(tmp_path.iterdir())
    (tmp_path / "summary.json").touch()  # as the first release left it
    finish(tmp_path, IDENTITY, "second")
    assert visible(tmp_path) == ["second"] * 4
