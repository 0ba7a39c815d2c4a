"""The maps that need no launcher, in this process."""

import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import joblib
import pytest
import sklearn.svm  # noqa: F401 (loads BLAS and OpenMP)
from threadpoolctl import threadpool_info

from evo.backends import adaptive, open_map
from evo.backends.schedule import Schedule
from evo.backends.shipping import Pace
from evo.errors import InputError, RunError

several_cores = pytest.mark.skipif(joblib.cpu_count() < 2, reason="needs two cores")


def thread_limits():
    return [library["num_threads"] for library in threadpool_info()]


def test_the_thread_cap_holds_until_the_last_of_two_overlapping_maps_ends():
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as other:

        def on(thread, function, *arguments):
            return thread.submit(function, *arguments).result()

        def everywhere():
            return [thread_limits(), on(one, thread_limits), on(other, thread_limits)]

        before = everywhere()
        if max(before[0]) == 1:
            pytest.skip("the libraries have one thread already")
        first, second = open_map(None), open_map(None)
        on(one, first.__enter__)
        on(other, second.__enter__)
        on(one, first.__exit__, None, None, None)
        during = on(other, thread_limits)
        on(other, second.__exit__, None, None, None)
        assert set(during) == {1}
        assert everywhere() == before


def test_ctrl_c_gets_past_an_estimator_that_catches_it():
    def stubborn(item):
        try:
            signal.raise_signal(signal.SIGINT)
        except BaseException:
            return "half trained"

    results = []
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt), open_map(None) as map_:
        results.extend(map_(stubborn, range(3)))
    assert results == []
    assert signal.signal(signal.SIGINT, previous) is signal.default_int_handler


def test_an_item_that_kills_its_worker_is_tried_once_more(tmp_path):
    def crash(item):
        (tmp_path / str(os.getpid())).touch()
        os.kill(os.getpid(), signal.SIGKILL)

    with pytest.raises(RunError, match="killed by signal 9"), open_map(2) as map_:
        list(map_(crash, [0]))
    assert len(list(tmp_path.iterdir())) == 2


def test_items_go_singly_until_they_are_known_to_be_short():
    schedule = Schedule(range(40), workers=2)
    assert [schedule.take(), schedule.take()] == [[0], [1]]
    schedule.put([0], [None], seconds=0.02)
    assert schedule.take() == [2]
    assert Schedule(range(40), 2, Pace(item_seconds=0.001)).take() == list(range(10))


def test_a_later_map_reuses_the_workers_in_the_present_environment(monkeypatch):
    def pids():
        found = set()
        with open_map(2) as map_:
            while len(found) < 2:
                found.update(map_(lambda _: time.sleep(0.01) or os.getpid(), range(8)))
        return found

    first = pids()
    monkeypatch.setenv("EVO_TEST_SETTING", "new")
    assert pids() == first
    with open_map(2) as map_:
        assert list(map_(lambda name: os.environ[name], ["EVO_TEST_SETTING"])) == ["new"]


def test_calls_may_interleave():
    with open_map(2) as map_:
        pairs = zip(map_(abs, range(0, -30, -1)), map_(str, range(30)), strict=True)
        assert list(pairs) == [(k, str(k)) for k in range(30)]


def test_joblib_settings_are_honoured():
    def where(item):
        return os.getpid(), threading.get_ident()

    with joblib.parallel_config(backend="threading", n_jobs=2), open_map(None) as map_:
        pids, threads = zip(*map_(where, range(4)), strict=True)
    assert set(pids) == {os.getpid()}
    assert threading.get_ident() not in threads


def test_what_cannot_be_pickled_is_refused_by_workers_but_runs_with_all_cores():
    lock = threading.Lock()
    with pytest.raises(InputError, match="lock"), open_map(2) as map_:
        list(map_(lambda _: lock.locked(), range(2)))
    with open_map(-1) as map_:
        assert list(map_(lambda _: lock.locked(), range(2))) == [False, False]


def test_all_cores_means_those_of_the_slurm_job(monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 64)
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "3")
    with open_map(-1) as map_:
        assert map_.workers == 3


@several_cores
def test_all_cores_starts_no_worker_for_a_short_job(monkeypatch):
    monkeypatch.setattr(adaptive, "SERIAL_SECONDS", 600)
    monkeypatch.setattr(adaptive, "spare_workers", [])
    with open_map(-1) as map_:
        assert set(map_(lambda _: time.sleep(0.02) or os.getpid(), range(20))) == {os.getpid()}


@several_cores
def test_all_cores_brings_in_a_worker_during_one_long_item(monkeypatch, tmp_path):
    monkeypatch.setattr(adaptive, "SERIAL_SECONDS", 0.1)
    monkeypatch.setattr(adaptive, "BUSY_MACHINE_SECONDS", 0)

    def meet(item):
        (tmp_path / str(item)).touch()
        deadline = time.monotonic() + 300
        while len(list(tmp_path.iterdir())) < 2 and time.monotonic() < deadline:
            time.sleep(0.01)
        return os.getpid()

    with open_map(-1) as map_:
        assert len(set(map_(meet, range(2)))) == 2
