"""Fixtures that run programs as real processes, and find every process that they start."""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

import psutil
import pytest

from evo.backends.shipping import WIDEST_IMPORT

PROGRAMS = Path(__file__).parent / "programs"
EVO = [sys.executable, "-c", "from evo.cli.app import main; main()"]
PATIENCE = 300  # seconds; only a test that fails waits so long, however busy the machine is
# Inside a real Slurm job, the tests must not reach for its nodes.
SLURM_VARIABLES = ("SLURM", "SRUN_", "SBATCH_")


def wait_until(condition, seconds=PATIENCE):
    start = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - start
        assert waited < seconds, "waited in vain"
        time.sleep(min(0.02 + waited / 20, 0.25))
    return value


class Run:
    """A command, with a mark in its environment by which its descendants can be found."""

    def __init__(self, command, folder, environment):
        self.mark = uuid.uuid4().hex
        self._out, self._err = folder / f"{self.mark}.out", folder / f"{self.mark}.err"
        with self._out.open("w") as out, self._err.open("w") as err:
            self.process = subprocess.Popen(
                [str(part) for part in command],
                cwd=folder,
                env={**environment, "EVO_TEST_MARK": self.mark},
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

    def finish(self):
        """Return the exit status, once the command and all that it started have gone."""
        status = self.process.wait(PATIENCE)
        wait_until(lambda: not self.processes(), 60)
        return status

    def result(self):
        assert self.finish() == 0, self.err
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
        self.prefix = []
        self.environment = {
            name: text for name, text in os.environ.items() if not name.startswith(SLURM_VARIABLES)
        }

    def command(self, *command):
        self.runs.append(Run([*self.prefix, *command], self.folder, self.environment))
        return self.runs[-1]

    def ask(self, *command):
        """Run a short command, and return what it prints."""
        words = [str(part) for part in (*self.prefix, *command)]
        return subprocess.check_output(words, cwd=self.folder, env=self.environment, text=True)

    def install(self, name, script):
        """Put a shell script first on the PATH of what is started."""
        path = self.folder / "bin" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/bash\n{script}\n")
        path.chmod(0o755)
        self.environment["PATH"] = f"{path.parent}:{os.environ['PATH']}"

    def skip_preload(self):
        """Spare workers the seconds that importing scikit-learn takes, where no search runs."""
        (self.folder / "site").mkdir(exist_ok=True)
        stub = f"import sys; sys.modules[{WIDEST_IMPORT!r}] = sys"
        (self.folder / "site" / "sitecustomize.py").write_text(stub)
        paths = [self.folder / "site", *filter(None, [os.environ.get("PYTHONPATH")])]
        self.environment["PYTHONPATH"] = os.pathsep.join(map(str, paths))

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

    def processes_on(self, host, module):
        found = []
        for process in processes_on(host):
            with contextlib.suppress(psutil.Error):
                command = process.cmdline()
                found += [process] * (module in command and command[0] == sys.executable)
        return found

    def agents_on(self, host):
        """Find a host's agent, and the workers that it has forked."""
        return self.processes_on(host, "evo.backends.cluster.agent")

    def start(self, backend, program, *arguments):
        """Run a program under "launch" or "stock", or else give it the backend to choose."""
        start = {"launch": self.launch, "stock": self.stock_scoop}.get(backend, self.python)
        return start(program, backend, *arguments)


def processes_on(host):
    """Find the processes on a host of ``two_networks``, since ssh does not pass the mark on."""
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


@pytest.fixture
def light_run(run):
    run.skip_preload()
    return run


@pytest.fixture(scope="module")
def module_run(tmp_path_factory):
    with open_runner(tmp_path_factory.mktemp("runs")) as runner:
        yield runner


def shell(run, host, script):
    subprocess.run([*host, "sh", "-ec", script], check=True, cwd=run.folder)


def find_programs(packages, *names):
    paths = [shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin") for name in names]
    if not all(paths):
        pytest.skip(f"needs {', '.join(names)} (Debian: {packages})")
    return paths


@pytest.fixture
def two_networks(run):
    """Make two network namespaces with a wire between them, and yield commands that enter them."""
    require_namespaces()
    holders = [
        run.command("unshare", "--net", "sh", "-c", "echo up; exec sleep 3600") for _ in range(2)
    ]
    wait_until(lambda: all(holder.out for holder in holders))
    near, far = (["nsenter", f"--net=/proc/{holder.process.pid}/ns/net"] for holder in holders)
    shell(run, near, f"ip link add wire type veth peer name wire netns {holders[1].process.pid}")
    for host, address in ((near, "10.77.0.1"), (far, "10.77.0.2")):
        shell(run, host, f"ip addr add {address}/24 dev wire; ip link set wire up")
        shell(run, host, "ip link set lo up")
    yield near, far
    for process in processes_on(near) + processes_on(far):
        with contextlib.suppress(psutil.Error):
            process.kill()


@pytest.fixture
def two_hosts(run, two_networks, tmp_path):
    """Put ``run`` on the near one of two networks, with a real sshd on the one named "far"."""
    near, far = two_networks
    ssh, sshd = find_programs("openssh-client, openssh-server", "ssh", "sshd")
    shell(run, [], "for key in host user; do ssh-keygen -q -t ed25519 -N '' -f $key; done")
    (tmp_path / "known").write_text("10.77.0.2 " + (tmp_path / "host.pub").read_text())
    (tmp_path / "ssh_config").write_text(
        f"HostName 10.77.0.2\nIdentityFile {tmp_path}/user\nUserKnownHostsFile {tmp_path}/known\n"
    )
    (tmp_path / "sshd_config").write_text(
        f"ListenAddress 10.77.0.2\nHostKey {tmp_path}/host\nPidFile none\nStrictModes no\n"
        f"AuthorizedKeysFile {tmp_path}/user.pub\nPasswordAuthentication no\n"
    )
    serve = f"mount -t tmpfs none /run; mkdir /run/sshd; exec {sshd} -De -f {tmp_path}/sshd_config"
    server = run.command(*far, "unshare", "--mount", "sh", "-ec", serve)
    wait_until(lambda: "listening" in server.err)
    run.install("ssh", f'exec {ssh} -F {tmp_path}/ssh_config "$@"')
    run.prefix = near
    return two_networks


@pytest.fixture
def slurm(run, two_networks):
    """Start a real Slurm, with the node n1 on the near network and n2 on the far one."""
    near, far = two_networks
    packages = "munge, slurmctld, slurmd, slurm-client"
    munged, slurmctld, slurmd, _ = find_programs(packages, "munged", "slurmctld", "slurmd", "srun")
    with tempfile.TemporaryDirectory(dir="/tmp") as name:  # short enough for sockets
        folder = Path(name)
        template = (Path(__file__).parent / "slurm.conf").read_text()
        controller = socket.gethostname().partition(".")[0]
        (folder / "slurm.conf").write_text(template.format(folder=folder, controller=controller))
        (folder / "key").write_bytes(os.urandom(128))
        run.environment["SLURM_CONF"] = str(folder / "slurm.conf")
        files = [f"--{kind}-file={folder}/{kind}" for kind in ("key", "pid", "seed", "log")]
        run.command(*near, munged, "--foreground", "--force", f"--socket={folder}/munge", *files)
        wait_until((folder / "munge").exists)
        daemons = [
            run.command(*near, slurmctld, "-D"),
            run.command(*near, slurmd, "-D", "-N", "n1"),
            run.command(*far, slurmd, "-D", "-N", "n2"),
        ]
        run.prefix = near

        def is_up():
            assert [each.err for each in daemons if each.process.poll() is not None] == []
            return run.ask("sinfo", "--noheader", "--format=%D %t") == "2 idle\n"

        wait_until(is_up)
        yield two_networks
        for daemon in daemons:
            daemon.kill()
