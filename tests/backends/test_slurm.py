"""Jobs on a real Slurm of two nodes, with no sshd."""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from sklearn.datasets import load_wine

JOB_SCRIPT = Path(__file__).parents[2] / "scripts" / "slurm_job.sh"
PROGRAMS = Path(__file__).parent / "programs"


class Job:
    """A submitted batch job."""

    def __init__(self, run, *arguments):
        self._run = run
        self.id = run.ask("sbatch", "--parsable", *arguments).strip()

    @property
    def log(self):
        path = self._run.folder / f"slurm-{self.id}.out"
        return path.read_text() if path.exists() else ""

    def states(self):
        query = ["squeue", "--noheader", "--states=all", "--format=%T", f"--jobs={self.id}"]
        return set(self._run.ask(*query).split())

    def wait_for(self, condition):
        """Wait for something that is to happen before the job ends."""

        def has_happened():
            is_over, happened = self._is_over(), condition()
            assert happened or not is_over, self.log
            return happened

        return self._run.wait_until(has_happened)

    def finish(self):
        self._run.wait_until(self._is_over)
        return self.states()

    def _is_over(self):
        return not self.states() & {"PENDING", "CONFIGURING", "RUNNING", "COMPLETING"}


@pytest.fixture(autouse=True)
def evo_command(run):
    run.install("evo", f'exec {shlex.quote(sys.executable)} -m evo "$@"')


def listening(host):
    lines = subprocess.check_output([*host, "ss", "-Hltun"], text=True).splitlines()
    return {line.split()[4] for line in lines}


def test_the_job_script_admits_no_stranger_and_resumes_after_scancel(slurm, run):
    X, y = load_wine(return_X_y=True, as_frame=True)
    X.assign(kind=y).to_csv(run.folder / "wine.csv", index=False)
    flags = ["--model", "svc", "--max-evaluations", 100, "--outer-cv", 3, "--json"]
    serial = run.evo("select", "wine.csv", "--target", "kind", *flags, "--jobs", 1).result()
    # The test learns the keys as an agent does, from what srun is given to read.
    run.install("srun", f'exec {shutil.which("srun")} "$@" < <(tee orders)')
    slurms_own_ports = listening(slurm[1])

    job = Job(run, JOB_SCRIPT, "wine.csv", "kind", *flags)
    results = run.folder / "results" / "slurm-run"
    origin = job.wait_for(lambda: run.processes_on(slurm[0], "evo.backends.cluster.origin"))[0]
    job.wait_for(lambda: "2 of 2 workers answered (1 on localhost, 1 on n2)" in job.log)
    run.wait_until(lambda: list(results.glob("checkpoint/*.gz")) or not origin.is_running())
    origin.suspend()  # holds the job where it is, until scancel wakes it
    for node in slurm:
        _, worker = sorted(run.agents_on(node), key=lambda process: not process.children())
        job.wait_for(lambda worker=worker: worker.cpu_times().user > 0.1)

    knock = run.command(*slurm[1], sys.executable, PROGRAMS / "knock.py", "orders")
    assert knock.result() == {
        "no key": [False, False],
        "a key of its own": [False, False],
        "the job's key": [True, True],
    }
    assert listening(slurm[1]) == slurms_own_ports
    keys = json.loads((run.folder / "orders").read_text().splitlines()[0])["route"][2]
    command_lines = subprocess.check_output(["ps", "axeww"], text=True)  # environments too
    assert "evo.backends.cluster.agent" in command_lines
    assert not any(key in command_lines for key in keys.values())

    run.ask("scancel", job.id)
    assert job.finish() == {"CANCELLED"}
    run.wait_until(lambda: not run.agents_on(slurm[0]) + run.agents_on(slurm[1]))
    assert not (results / "report.html").exists()

    job = Job(run, JOB_SCRIPT, "wine.csv", "kind", *flags)
    assert job.finish() == {"COMPLETED"}, job.log
    assert "srun: error" not in job.log
    resumed = json.loads((results / "summary.json").read_text())
    for key in ("selected", "search_score", "outer_score", "baselines"):
        assert resumed[key] == serial[key]


@pytest.mark.slow
def test_a_heterogeneous_job_gets_a_worker_for_each_cpu_and_the_serial_results(slurm, run):
    serial = run.start("1", "searches.py").result()
    (run.folder / "go").touch()
    (run.folder / "job.sh").write_text(
        "#!/bin/sh\n#SBATCH --nodelist=n1 --cpus-per-task=1\n#SBATCH hetjob\n"
        "#SBATCH --nodelist=n2 --ntasks=3\n"
        f"exec evo launch {PROGRAMS}/searches.py launch two-hosts >result\n"
    )
    job = Job(run, "job.sh")
    assert job.finish() == {"COMPLETED"}, job.log
    assert "4 of 4 workers answered (1 on localhost, 3 on n2)" in job.log
    assert "srun: error" not in job.log
    assert json.loads((run.folder / "result").read_text()) == serial
    assert len(list(run.folder.glob("host-*"))) == 2


@pytest.mark.slow
def test_salloc_starts_every_worker_through_srun(slurm, light_run):
    command = ["evo", "launch", PROGRAMS / "observe.py", "launch"]
    job = light_run.command("salloc", "--nodes=2", "--ntasks-per-node=2", *command)
    assert len(job.result()["pids"]) == 4
    assert "(2 on n1, 2 on n2)" in job.err
    assert "srun: error" not in job.err


@pytest.mark.slow
def test_a_requeued_job_scores_no_fold_twice(slurm, run):
    whole = run.start("1", "resumable.py").result()
    shutil.rmtree(run.folder / "checkpoint")
    (run.folder / "holding").unlink()
    (run.folder / "hold").touch()
    command = f"exec evo launch {PROGRAMS}/resumable.py launch >result"
    job = Job(run, "--nodes=2", "--requeue", f"--wrap={command}")
    job.wait_for(lambda: len(list(run.folder.glob("busy-*"))) == 2)
    finished = (run.folder / "folds").stat().st_size
    run.ask("scontrol", "requeue", job.id)
    run.wait_until(lambda: job.states() == {"PENDING"})
    (run.folder / "hold").unlink()
    assert job.finish() == {"COMPLETED"}, job.log
    resumed = json.loads((run.folder / "result").read_text())
    assert resumed == {"outcome": whole["outcome"], "folds": whole["folds"] - finished}
