"""Real searches give one result, wherever they run and however they are interrupted."""

import os
import signal
import subprocess

import pytest


@pytest.fixture(scope="module")
def serial(module_run):
    return module_run.start("1", "searches.py").result()


@pytest.fixture(scope="module")
def uninterrupted(module_run):
    return module_run.start("1", "resumable.py").result()


@pytest.mark.parametrize(
    "backend",
    [
        "2",
        *(pytest.param(name, marks=pytest.mark.slow) for name in ("3", "launch", "stock", "dask")),
    ],
)
def test_every_backend_gives_the_serial_results(serial, run, backend):
    assert run.start(backend, "searches.py").result() == serial


def test_two_hosts_give_the_serial_results_and_open_no_port(serial, two_hosts, run):
    job = run.launch("searches.py", "launch", "two-hosts", flags=["--hosts", "localhost:1,far:1"])
    run.wait_until(lambda: "2 of 2 workers answered (1 on localhost, 1 on far)" in job.err)
    near, far = (subprocess.check_output([*host, "ss", "-Hltun"], text=True) for host in two_hosts)
    assert len(run.agents_on(two_hosts[1])) == 2  # the agent and its worker
    assert near == ""
    assert [line.split()[4] for line in far.splitlines()] == ["10.77.0.2:22"]
    (run.folder / "go").touch()
    assert job.result() == serial
    assert len(list(run.folder.glob("host-*"))) == 2
    run.wait_until(lambda: not run.agents_on(two_hosts[1]))


@pytest.mark.slow
def test_the_command_gives_one_result_under_scoop(run):
    flags = ["wine", "--json", "--max-evaluations", 60, "--holdout", 0.3]
    alone = run.evo("select", *flags, "--out", "alone", "--jobs", 1)
    spread = run.evo("select", *flags, "--out", "spread", "--jobs", 2, "--backend", "scoop")
    keys = "selected", "search_score", "outer_score", "baselines"
    assert [spread.result()[key] for key in keys] == [alone.result()[key] for key in keys]
    assert "2 of 2 workers answered" in spread.err


def test_a_search_killed_at_20_random_moments_resumes_to_the_same_result(run):
    report = run.python("killed.py").result()
    whole, resumed = report["whole"], report["resumed"]
    assert [each["outcome"] for each in resumed] == [whole["outcome"]] * 20
    assert any(0 < each["folds"] < whole["folds"] for each in resumed)


@pytest.mark.parametrize(
    ("backend", "target", "number", "status"),
    [
        pytest.param("1", "search", signal.SIGINT, -signal.SIGINT, marks=pytest.mark.slow),
        ("1", "search", signal.SIGTERM, 143),
        pytest.param("2", "search", signal.SIGTERM, 143, marks=pytest.mark.slow),
        pytest.param("launch", "worker", signal.SIGKILL, 1, marks=pytest.mark.slow),
    ],
)
def test_a_stopped_search_leaves_a_checkpoint_that_resumes(
    uninterrupted, run, backend, target, number, status
):
    (run.folder / "hold").touch()
    job = run.start(backend, "resumable.py")
    worker = run.wait_until(lambda: next(run.folder.glob("busy-*"), None))
    os.kill(job.process.pid if target == "search" else int(worker.name[5:]), number)
    assert job.finish() == status
    finished = (run.folder / "folds").stat().st_size
    (run.folder / "hold").unlink()
    resumed = run.start("1", "resumable.py").result()
    assert resumed["outcome"] == uninterrupted["outcome"]
    assert resumed["folds"] == uninterrupted["folds"] - finished


@pytest.mark.slow
def test_a_search_outlives_a_local_worker(uninterrupted, run):
    (run.folder / "hold").touch()
    job = run.start("2", "resumable.py")
    worker = run.wait_until(lambda: next(run.folder.glob("busy-*"), None))
    os.kill(int(worker.name[5:]), signal.SIGKILL)
    (run.folder / "hold").unlink()
    assert job.result()["outcome"] == uninterrupted["outcome"]
