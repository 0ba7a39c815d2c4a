"""Workers that die or stall, and runs that are stopped. ``finish`` fails on a hang or an orphan."""

import os
import signal

import psutil
import pytest

SQUARES = [item * item for item in range(8)]


@pytest.fixture(autouse=True)
def no_preload(light_run):
    """No test here runs a search."""


def busy_workers(run, count):
    def pids():
        found = [int(path.name[5:]) for path in run.folder.glob("busy-*")]
        return found if len(found) >= count else None

    return run.wait_until(pids)


def strike(run, backend, moment, number=signal.SIGKILL):
    """Signal one worker while it is "busy" or "idle", then let the program go on."""
    if moment == "idle":
        (run.folder / "go").touch()
    job = run.start(backend, "victim.py", moment)
    run.wait_until(lambda: moment == "busy" or (run.folder / "idle").exists())
    os.kill(busy_workers(run, 2)[0], number)
    (run.folder / "go").touch()
    (run.folder / "resume").touch()
    return job


@pytest.mark.parametrize(
    ("backend", "moment"),
    [
        ("2", "busy"),
        ("2", "idle"),
        pytest.param("stock", "idle", marks=pytest.mark.slow),
        pytest.param("stock", "busy", marks=pytest.mark.slow),
        pytest.param("dask", "busy", marks=pytest.mark.slow),
        pytest.param("dask", "idle", marks=pytest.mark.slow),
    ],
)
def test_a_killed_worker_does_not_change_the_result(run, backend, moment):
    assert strike(run, backend, moment).result() == SQUARES


def test_the_launcher_reports_a_worker_killed_while_idle(run):
    (run.folder / "go").touch()
    job = run.launch("victim.py", "launch", "idle")
    run.wait_until((run.folder / "idle").exists)
    victim = busy_workers(run, 2)[0]
    os.kill(victim, signal.SIGKILL)
    assert job.finish() == 1
    assert f"worker {victim} was killed by signal 9" in job.err
    assert (run.folder / "unwound").exists()


def test_a_sigterm_after_a_workers_death_leaves_the_program_time_to_save(run):
    (run.folder / "slow-save").touch()
    job = run.launch("victim.py", "launch")
    os.kill(busy_workers(run, 2)[0], signal.SIGTERM)
    run.wait_until((run.folder / "saving").exists)
    job.process.terminate()
    assert job.finish() == 143
    assert (run.folder / "unwound").exists()


@pytest.mark.slow
def test_the_launcher_reports_a_suspended_worker(run):
    job = strike(run, "launch", "busy", signal.SIGSTOP)
    assert job.finish() == 1
    assert "stalled" in job.err


@pytest.mark.parametrize(
    ("backend", "number", "status"),
    [
        ("1", signal.SIGTERM, 143),
        ("2", signal.SIGINT, -signal.SIGINT),  # Python's way to end on KeyboardInterrupt
        ("launch", signal.SIGTERM, 143),
        ("launch", signal.SIGINT, 130),
    ],
)
def test_a_signal_unwinds_the_program_and_ends_its_busy_workers(run, backend, number, status):
    job = run.start(backend, "victim.py")
    busy_workers(run, 1 if backend == "1" else 2)
    # A terminal sends Ctrl-C to the whole group.
    (os.killpg if number == signal.SIGINT else os.kill)(job.process.pid, number)
    assert job.finish() == status
    assert (run.folder / "unwound").exists()


@pytest.mark.parametrize("backend", ["2", pytest.param("launch", marks=pytest.mark.slow)])
def test_no_process_outlives_a_killed_parent_and_none_listens_on_a_port(run, backend):
    job = run.start(backend, "victim.py")
    workers = busy_workers(run, 2)
    processes = job.processes()
    assert set(workers) < {process.pid for process in processes}
    assert [port for process in processes for port in process.net_connections("inet")] == []
    job.process.kill()
    assert job.finish() == -signal.SIGKILL


@pytest.mark.slow
def test_the_launcher_reports_a_killed_program(run):
    job = run.launch("victim.py", "launch")
    busy_workers(run, 2)
    children = psutil.Process(job.process.pid).children()
    next(child for child in children if "evo.backends.cluster.origin" in child.cmdline()).kill()
    assert job.finish() == 137
    assert "The job was killed by signal 9" in job.err


@pytest.mark.slow
def test_both_hosts_give_up_when_the_network_between_them_breaks(two_hosts, run):
    job = run.launch("victim.py", "launch", flags=["--hosts", "localhost:1,far:1"])
    workers = [psutil.Process(pid) for pid in busy_workers(run, 2)]
    assert run.command("ip", "link", "set", "wire", "down").finish() == 0
    assert job.finish() == 1
    assert "far has stalled" in job.err
    assert psutil.wait_procs(workers, timeout=120)[1] == []
