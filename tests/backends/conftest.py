"""Fixtures that run programs as real processes, and find every process that they start."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
import uuid
from pathlib import Path

import psutil
import pytest

PROGRAMS = Path(__file__).parent / "programs"
EVO = [sys.executable, "-c", "from evo.cli.app import main; main()"]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


class Run:
    """A command, with a mark in its environment by which its descendants can be found."""

    def __init__(self, command, folder, environment=None):
        self.mark = uuid.uuid4().hex
        self._out, self._err = folder / f"{self.mark}.out", folder / f"{self.mark}.err"
        with self._out.open("w") as out, self._err.open("w") as err:
            self.process = subprocess.Popen(
                [str(part) for part in command],
                cwd=folder,
                env={**os.environ, **(environment or {}), "EVO_TEST_MARK": self.mark},
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                start_new_session=True,
                # A test run in a shell's background would pass on that it ignores Ctrl-C.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )

    @property
    def out(self):
        return self._out.read_text()

    @property
    def err(self):
        return self._err.read_text()

    def finish(self, seconds=60):
        """Return the exit status, once the command and all that it started have gone."""
        status = self.process.wait(seconds)
        wait_until(lambda: not self.processes(), 15)
        return status

    def result(self, seconds=120):
        assert self.finish(seconds) == 0, self.err
        return json.loads(self.out)

    def processes(self):
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if process.environ().get("EVO_TEST_MARK") == self.mark:
                    found.append(process)
        return found

    def kill(self):
        for process in self.processes():
            with contextlib.suppress(psutil.Error):
                process.kill()
        self.process.wait()


class Runner:
    """Starts the files in programs/, and other commands, in one folder."""

    wait_until = staticmethod(wait_until)

    def __init__(self, folder):
        self.folder, self.runs = folder, []
        self.prefix, self.environment = [], {}

    def command(self, *command):
        self.runs.append(Run([*self.prefix, *command], self.folder, self.environment))
        return self.runs[-1]

    def evo(self, *arguments):
        return self.command(*EVO, *arguments)

    def python(self, program, *arguments):
        return self.command(sys.executable, PROGRAMS / program, *arguments)

    def launch(self, program, *arguments, flags=("-n", 2)):
        return self.evo("launch", *flags, PROGRAMS / program, *arguments)

    def stock_scoop(self, program, *arguments):
        """SCOOP's own launcher listens on every interface, so it gets a network of its own."""
        require_namespaces()
        isolated = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
        scoop = [sys.executable, "-m", "scoop", "-n", 3]
        return self.command(*isolated, *scoop, PROGRAMS / program, *arguments)

    def agents_on(self, host):
        agents = []
        for process in processes_on(host):
            with contextlib.suppress(psutil.Error):
                agents += [process] * ("evo.backends.cluster.agent" in process.cmdline())
        return agents

    def start(self, backend, program, *arguments):
        """Run a program under "launch" or "stock", or else give it the backend to choose."""
        start = {"launch": self.launch, "stock": self.stock_scoop}.get(backend, self.python)
        return start(program, backend, *arguments)


def processes_on(host):
    """Find the processes on a host of ``two_hosts``, since ssh does not pass the mark on."""
    network, found = os.readlink(host[1].removeprefix("--net=")), []
    for process in psutil.process_iter():
        with contextlib.suppress(OSError):
            if os.readlink(f"/proc/{process.pid}/ns/net") == network:
                found.append(process)
    return found


def require_namespaces():
    if not all(map(shutil.which, ["unshare", "nsenter", "ip"])):
        pytest.skip("needs unshare, nsenter and ip (Debian: util-linux, iproute2)")
    if subprocess.run(["unshare", "--net", "--mount", "true"], capture_output=True).returncode:
        pytest.skip("needs the right to make network namespaces, as root has")


@contextlib.contextmanager
def open_runner(folder):
    runner = Runner(folder)
    try:
        yield runner
    finally:
        for run in runner.runs:
            run.kill()


@pytest.fixture
def run(tmp_path):
    with open_runner(tmp_path) as runner:
        yield runner


@pytest.fixture(scope="module")
def module_run(tmp_path_factory):
    with open_runner(tmp_path_factory.mktemp("runs")) as runner:
        yield runner


@pytest.fixture
def two_hosts(run, tmp_path):
    """Put ``run`` on one of two network namespaces, with a real sshd on the other.

    Yields the commands that enter the near and the far host. The far one is named "far".
    """
    require_namespaces()
    sshd, ssh = shutil.which("sshd", path=f"{os.defpath}:/usr/sbin"), shutil.which("ssh")
    if not (sshd and ssh):
        pytest.skip("needs ssh and sshd (Debian: openssh-client, openssh-server)")

    def shell(prefix, script):
        subprocess.run([*prefix, "sh", "-ec", script], check=True, cwd=tmp_path)

    holders = [
        run.command("unshare", "--net", "sh", "-c", "echo up; exec sleep 600") for _ in range(2)
    ]
    wait_until(lambda: all(holder.out for holder in holders))
    near, far = (["nsenter", f"--net=/proc/{holder.process.pid}/ns/net"] for holder in holders)
    shell(near, f"ip link add wire type veth peer name wire netns {holders[1].process.pid}")
    for host, address in ((near, "10.77.0.1"), (far, "10.77.0.2")):
        shell(host, f"ip addr add {address}/24 dev wire; ip link set wire up; ip link set lo up")
    shell([], "for key in host user; do ssh-keygen -q -t ed25519 -N '' -f $key; done")
    (tmp_path / "known").write_text("10.77.0.2 " + (tmp_path / "host.pub").read_text())
    (tmp_path / "ssh_config").write_text(
        f"HostName 10.77.0.2\nIdentityFile {tmp_path}/user\nUserKnownHostsFile {tmp_path}/known\n"
    )
    (tmp_path / "sshd_config").write_text(
        f"ListenAddress 10.77.0.2\nHostKey {tmp_path}/host\nPidFile none\nStrictModes no\n"
        f"AuthorizedKeysFile {tmp_path}/user.pub\nPasswordAuthentication no\n"
    )
    wrapper = tmp_path / "bin" / "ssh"
    wrapper.parent.mkdir()
    wrapper.write_text(f'#!/bin/sh\nexec {ssh} -F {tmp_path}/ssh_config "$@"\n')
    wrapper.chmod(0o755)
    serve = f"mount -t tmpfs none /run; mkdir /run/sshd; exec {sshd} -De -f {tmp_path}/sshd_config"
    server = run.command(*far, "unshare", "--mount", "sh", "-ec", serve)
    wait_until(lambda: "listening" in server.err)

    run.prefix, run.environment = near, {"PATH": f"{wrapper.parent}:{os.environ['PATH']}"}
    yield near, far
    for process in processes_on(far):
        with contextlib.suppress(psutil.Error):
            process.kill()
