"""A comparison gives one table, wherever it runs and however it is interrupted."""

import pytest


@pytest.fixture(scope="module")
def serial(module_run):
    return module_run.start("1", "compared.py").result()


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["3", "-1", "launch", "stock", "dask"])
def test_every_backend_gives_the_serial_table(serial, run, backend):
    assert run.start(backend, "compared.py").result()["table"] == serial["table"]


def test_a_comparison_that_was_killed_outright_resumes_on_scoop(serial, run):
    (run.folder / "hold").touch()
    job = run.start("1", "compared.py")
    run.wait_until(lambda: (run.folder / "held").exists() or job.process.poll() is not None)
    job.kill()
    finished = (run.folder / "scored").stat().st_size
    assert 0 < finished < serial["scored"]
    (run.folder / "hold").unlink()
    resumed = run.launch("compared.py", "launch", flags=["-n", 5]).result()
    assert resumed == {"table": serial["table"], "scored": serial["scored"] - finished}
