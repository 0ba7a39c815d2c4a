"""What every backend promises."""

import pytest

WORKERS = {"1": 1, "2": 2, "-1": None, "dask": 2, "launch": 2, "stock": 3}


@pytest.fixture(scope="module", params=WORKERS)
def seen(request, module_run):
    module_run.skip_preload()
    return {**module_run.start(request.param, "observe.py").result(), "backend": request.param}


def test_results_come_in_order_from_a_closure(seen):
    assert seen["order"] == list(range(100, 150))
    assert seen["empty"] == []


def test_every_worker_works(seen):
    assert seen["workers"] == WORKERS[seen["backend"]] or seen["backend"] == "-1"
    assert len(seen["pids"]) >= seen["workers"]


def test_a_function_reaches_each_worker_once_and_is_freed(seen):
    assert set(seen["pids"]) - {seen["caller"]} <= set(seen["loaded"])
    assert len(set(seen["loaded"])) == len(seen["loaded"])
    assert seen["holders"] == []


def test_items_have_one_thread(seen):
    assert {count for counts in seen["threads"] for count in counts} == {1}


def test_a_nested_map_keeps_short_items_to_itself(seen):
    assert seen["nested"] == [True] * 4


def test_idle_workers_help_a_nested_map_with_long_items(seen):
    if seen["backend"] in ("dask", "stock") or seen["workers"] == 1:
        pytest.skip("this backend lends no workers")
    pids, values = zip(*seen["helped"]["results"], strict=True)
    assert len(set(pids)) == 2
    assert values == (1, 0.5, 0.25, 0.125) * (len(values) // 4)
    assert seen["helped"]["cpu"] > 0.03 * (len(values) + 4)
    before, kind, _ = seen["helped"]["error"]
    assert (len(before), kind) == (3, "ZeroDivisionError")


def test_an_error_comes_at_its_place_with_its_traceback(seen):
    before, kind, trace = seen["error"]
    assert (before, kind) == ([1, 0.5], "ZeroDivisionError")
    assert "in divide" in trace
    assert "held a lock" in seen["odd_error"][2]


def test_a_call_can_be_abandoned(seen):
    assert (seen["first"], seen["after"]) == ("early", [1, 0.5])


def test_maps_overlap_in_threads(seen):
    assert seen["overlap"] == [[0, 2, 4, 6, 8], [0, 3, 6, 9, 12]]
