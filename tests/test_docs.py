import doctest
import importlib
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image
from sklearn.datasets import load_wine

import evo

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TEXTS = {page.name: page.read_text(encoding="utf-8") for page in PAGES}
SOURCES = [p for p in sorted((ROOT / "evo").rglob("*.py")) if ">>> " in p.read_text("utf-8")]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("name", [name for name, text in TEXTS.items() if "```python" in text])
def test_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = load_wine(return_X_y=True, as_frame=True)
    X.assign(kind=y).to_csv("plants.csv", index=False)
    X.to_csv("new.csv", index=False)
    Image.new("RGB", (9, 9), "red").save("apple.jpg")
    if '"run/' in TEXTS[name]:
        command = "evo select wine --max-evaluations 9 --out run"
        subprocess.run([sys.executable, "-m", *command.split()], check=True)
    scope = {"X": X, "y": y, "GeneticSelectorCV": evo.GeneticSelectorCV}
    for block in re.findall(r"```python\n(.*?)```", TEXTS[name], re.DOTALL):
        exec(block, scope)


def test_the_readmes_command_runs(tmp_path):
    command = re.search(r"bootstrap.py (evo select [^#\n]*)", TEXTS["README.md"])[1]
    printed = subprocess.check_output([sys.executable, "-m", *shlex.split(command)], cwd=tmp_path)
    assert b"Outer score" in printed
    assert list(tmp_path.glob("results/*/report.html"))


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.stem)
def test_docstring_examples_hold(source):
    name = ".".join(source.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    failed, attempted = doctest.testmod(importlib.import_module(name))
    assert attempted > failed == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", TEXTS[page.name]):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
