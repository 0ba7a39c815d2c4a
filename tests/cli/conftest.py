import json

import pytest

from evo.cli.app import main
from evo.report import figures, page

QUICK = ["--max-evaluations", 12, "--jobs", 1, "--outer-cv", 2, "--cv", 2]


@pytest.fixture
def evo(capsys, tmp_path, monkeypatch):
    """Run a command in an empty folder; give its exit status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EVO_QUIET", "")  # so that what --quiet sets is undone

    def run(*args):
        with pytest.raises(SystemExit) as end:
            main([str(arg) for arg in args])
        return end.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def result_of(evo, monkeypatch):
    """Run a command and give its JSON. For speed, it has no plots, page or baselines but chance."""
    monkeypatch.setattr("evo.assessment.nested.BASELINES", {})
    monkeypatch.setattr(figures, "draw_run", lambda result: {})
    monkeypatch.setattr(page, "render_report", lambda *args: "")

    def run(*args):
        status, out, err = evo(*args, "--json")
        assert status == 0, err
        return json.loads(out)

    return run


@pytest.fixture
def search(result_of):
    """The same, for a quick search."""
    return lambda command, data, *args: result_of(command, data, *QUICK, *args)
