import signal
import socket
from pathlib import Path

import pytest

from evo.backends.cluster.hosts import find_hosts, share_workers
from evo.errors import InputError


def launch_source(run, source, *arguments, flags=("-n", 2)):
    (run.folder / "script.py").write_text(source)
    return run.evo("launch", *flags, "script.py", *arguments)


@pytest.fixture(autouse=True)
def no_preload(light_run):
    """No test here runs a search."""


def test_a_script_runs_once_with_its_arguments_and_gives_its_status(run):
    source = "import sys\nprint(sys.argv)\nsys.exit(7)"
    job = launch_source(run, source, "--jobs", "a b; $HOME", flags=["-n", 3])
    assert job.finish() == 7
    assert job.out == "['script.py', '--jobs', 'a b; $HOME']\n"
    assert job.err == "3 of 3 workers answered (3 on localhost).\n"


def test_an_exception_gives_status_1_and_its_traceback(run):
    job = launch_source(run, "1 / 0")
    assert job.finish() == 1
    assert "ZeroDivisionError" in job.err


def test_a_launcher_that_is_killed_outright_leaves_no_folder(run):
    source = """
import json, os, signal, sys, time
from evo.backends import open_map

with open_map(None):
    print(json.loads(sys.orig_argv[-1])["folder"], flush=True)
    os.kill(os.getppid(), signal.SIGKILL)
    time.sleep(300)
"""
    job = launch_source(run, source, flags=["-n", 1])
    assert job.finish() == -signal.SIGKILL
    assert job.out.startswith("/tmp/evo-")
    assert not Path(job.out.strip()).exists()


def test_a_script_may_use_scoop_itself_beside_evo(run):
    source = """
from scoop import futures
from evo.backends import open_map

def double(x):
    with open_map(None) as map_:
        return 2 * x * map_.workers

if __name__ == "__main__":
    first = list(futures.map(double, range(20)))
    with open_map(None) as map_:
        second = list(map_(double, first))
    print(list(futures.map(double, second)))
"""
    assert launch_source(run, source).result() == list(range(0, 160, 8))


def test_a_broadcast_is_not_taken_for_a_future(run):
    source = """
from scoop import _control

connection = _control.execQueue.socket
connection.pumpInfoSocket = lambda: None  # as if the broadcast came just after this call
connection.sendVariable("news", 1)
assert connection.infoSocket.poll(60_000)
print(list(connection.recvFuture()))
"""
    assert launch_source(run, source, flags=["-n", 1]).result() == []


@pytest.mark.slow
def test_the_stock_launcher_runs_a_script_without_a_main_guard_once(run):
    script = run.folder / "script.py"
    script.write_text(
        "from evo.backends import open_map\n"
        "with open_map(None) as map_:\n"
        "    print(list(map_(abs, range(0, -50, -1))))"
    )
    assert run.stock_scoop(script).result() == list(range(50))


def test_a_host_that_cannot_be_reached_stops_the_job_before_it_starts(run):
    run.install("ssh", "echo 'Permission denied' >&2; exit 255")
    job = launch_source(run, "print('ran')", flags=["--hosts", "localhost,node7"])
    assert job.finish() == 1
    assert "On node7, ssh exited with status 255" in job.err
    assert job.out == ""


def test_a_host_with_other_versions_is_refused(run):
    hello = '{"event": "hello", "cores": 1, "versions": {"Python": "2.7"}}'
    run.install("ssh", f"echo Welcome; echo 'evo-agent {hello}'; cat >/dev/null")
    job = launch_source(run, "print('ran')", flags=["--hosts", "node7"])
    assert job.finish() == 1
    assert "node7 has Python 2.7" in job.err


def test_a_missing_script_is_bad_input(run):
    job = run.evo("launch", "absent.py")
    assert job.finish() == 2
    assert "absent.py" in job.err


@pytest.mark.parametrize(
    ("text", "hosts"),
    [
        ("a,b:4", {"a": None, "b": 4}),
        ("a 2, me@b.org 10.0.0.3:2", {"a": 2, "me@b.org": None, "10.0.0.3": 2}),
        ("a a b", {"a": 2, "b": None}),
        (f"{socket.gethostname()}:2,127.0.0.1:1", {"localhost": 3}),
    ],
)
def test_host_lists(text, hosts):
    assert find_hosts(text, None) == hosts


def test_a_host_file(tmp_path):
    path = tmp_path / "hosts"
    path.write_bytes(b"\xef\xbb\xbf# rack 1\r\na 4\r\n\r\nb\tslots=2  # old\r\nc\nd\nd\n")
    assert find_hosts(None, path) == {"a": 4, "b": 2, "c": None, "d": 2}


@pytest.mark.parametrize("text", ["", "-oProxyCommand=x", "a:0", "a:b", "a;b"])
def test_bad_host_lists(text):
    with pytest.raises(InputError, match="--hosts"):
        find_hosts(text, None)


def test_hosts_come_from_slurm(run, monkeypatch):
    run.install("scontrol", '[ "$*" = "show hostnames n[1-3]" ] && printf "n1\\nn2\\nn3\\n"')
    monkeypatch.setenv("PATH", run.environment["PATH"])
    monkeypatch.setenv("SLURM_JOB_NODELIST", "n[1-3]")
    monkeypatch.setenv("SLURM_JOB_CPUS_PER_NODE", "16(x2),8")
    monkeypatch.setenv("SLURMD_NODENAME", "n1")
    assert find_hosts(None, None) == {"localhost": 16, "n2": 16, "n3": 8}


def test_each_component_of_a_heterogeneous_job_counts(run, monkeypatch):
    run.install("scontrol", 'echo "${3/,/ }"')
    monkeypatch.setenv("PATH", run.environment["PATH"])
    monkeypatch.setenv("SLURM_HET_SIZE", "2")
    monkeypatch.setenv("SLURMD_NODENAME", "n1")
    for number, (nodes, cpus) in enumerate([("n1", "1"), ("n1,n2", "4,8")]):
        monkeypatch.setenv(f"SLURM_JOB_NODELIST_HET_GROUP_{number}", nodes)
        monkeypatch.setenv(f"SLURM_JOB_CPUS_PER_NODE_HET_GROUP_{number}", cpus)
    assert find_hosts(None, None) == {"localhost": 1, "n1+1": 4, "n2": 8}


@pytest.mark.parametrize(("n", "shares"), [(-1, [8, 4]), (6, [4, 2]), (24, [16, 8]), (1, [1, 0])])
def test_workers_are_shared_in_proportion(n, shares):
    assert list(share_workers({"a": 8, "b": 4}, n).values()) == shares
