import queue
from types import SimpleNamespace

import pytest

from evo.assessment.progress import watch
from evo.search import progress
from evo.search.progress import time_bar


def test_running_and_finished_tasks_add_up_by_weight():
    reports = queue.Queue()
    with watch([1, 1, 2], reports.put) as board:
        board.finish(0)
        board.beacon(2)(SimpleNamespace(fraction=0.5))
        while (fraction := reports.get(timeout=30)) < 0.3:
            pass
    assert fraction == pytest.approx(0.5, abs=0.02)
    assert list(reports.queue)[-1] == 1


def test_replayed_work_does_not_shorten_the_time_remaining(capsys, monkeypatch):
    second = 0
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: second))
    with time_bar() as show:
        show(0.1)
        for second in range(1, 22):  # half is replayed at once; then 1% a second
            show(0.5 + second / 100)
    assert capsys.readouterr().err == "Searching: 71%, 0:00:29 remaining\n"


def test_the_bar_shows_the_time_remaining_on_stderr(capsys, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    with time_bar() as show:
        show(0.1)
        show(0.5)
    out, err = capsys.readouterr()
    assert not out
    assert "50%, 0:00:0" in err
