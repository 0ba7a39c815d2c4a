import queue
from types import SimpleNamespace

import pytest

from evo.assessment.jobs.progress import Board, Guess, watch
from evo.search import progress
from evo.search.progress import time_bar


def board_at(folder, monkeypatch, guesses):
    """A board, and a clock to set."""
    clock = SimpleNamespace(now=0, time=lambda: clock.now)
    monkeypatch.setattr("evo.assessment.jobs.progress.time", clock)
    return Board(folder, guesses), clock


def test_a_baselines_measured_time_overrules_the_guess(tmp_path, monkeypatch):
    search, trees = Guess("search", 1), Guess("trees", 0.1)
    board, clock = board_at(tmp_path, monkeypatch, [trees, search, search, trees])
    with board.beacon(0):
        clock.now = 30  # longer than a search, it turns out
    with (beacon := board.beacon(1)):
        clock.now = 39
        beacon(SimpleNamespace(fraction=0.1))
        clock.now = 45
        beacon(SimpleNamespace(fraction=0.5))  # at this pace, the search takes 22.5 s
        assert board.seconds() == pytest.approx((45, 7.5 + 22.5 + 30), rel=0.05)


def test_under_a_time_limit_the_searches_count_before_they_report(tmp_path, monkeypatch):
    search, trees = Guess("search", 1, seconds=100), Guess("trees", 0.1)
    board, clock = board_at(tmp_path, monkeypatch, [trees, search, search, trees])
    with board.beacon(0):
        clock.now = 1
    with board.beacon(1):
        clock.now = 20
        assert board.seconds() == pytest.approx((20, 182))


def test_jobs_on_other_hosts_count_when_they_end():
    reports = queue.Queue()
    with watch([Guess("a", 1), Guess("b", 3)], lambda f, left=0: reports.put(f)) as board:
        board.finish(0)
        while not (fraction := reports.get(timeout=30)):
            pass
    assert fraction == pytest.approx(0.25)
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
