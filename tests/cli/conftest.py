import pytest

from evo.cli.app import main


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
