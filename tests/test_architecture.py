import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import evo

ROOT = Path(evo.__file__).parent
# Each part may import the parts of earlier layers only.
LAYERS = [
    {"errors", "fold_result", "task"},
    {"space", "backends", "data"},
    {"engine", "objective"},
    {"models"},
    {"method"},
    {"search"},
    {"assessment"},
    {"report"},
    {"comparison"},
    {"runs"},
    {"cli"},
    {"__main__", "__init__"},
]
LEVEL = {part: level for level, parts in enumerate(LAYERS) for part in parts}
STRANGERS = {"space": "sklearn", "engine": "sklearn", "objective": "deap", "backends": "deap"}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize("path", sorted(p.relative_to(ROOT) for p in ROOT.rglob("*.py")), ids=str)
def test_imports_run_one_way_and_use_only_scikit_learns_public_api(path):
    part = path.parts[0].removesuffix(".py")
    for library, *names in imports(ROOT / path):
        assert library != STRANGERS.get(part)
        if library == "sklearn":
            assert not any(name.startswith("_") for name in names)
        if library == "evo" and names and names[0] not in (part, "__version__"):
            public = names[0] in evo.__all__
            assert part == "cli" if public else LEVEL[names[0]] < LEVEL[part]


def test_no_modules_import_each_other_in_a_circle():
    def name(path):
        return ".".join(path.relative_to(ROOT.parent).with_suffix("").parts)

    paths = {name(path).removesuffix(".__init__"): path for path in ROOT.rglob("*.py")}
    graph = {}
    for module, path in paths.items():
        # `from a import b` needs the module a.b if there is one, and else the module a.
        needs = {
            next((n for n in (".".join(p), ".".join(p[:-1])) if n in paths), "")
            for p in imports(path)
        }
        graph[module] = needs - {"", "evo", module}  # evo's own names load on first use
    TopologicalSorter(graph).prepare()  # raises CycleError, with the circle
