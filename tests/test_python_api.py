"""The top level is the Python API."""

import ast
import graphlib
import re
import sys
from collections import defaultdict
from pathlib import Path

import pytest

import evalverdict
from tests.helpers import output_of


@pytest.mark.parametrize("name", evalverdict.__all__)
def test_every_export_has_a_docstring_of_its_own(name):
    exported = getattr(evalverdict, name)
    # A dataclass without one is given its signature.
    assert not (exported.__doc__ or f"{name}(").startswith(f"{name}(")


def test_the_packages_docstring_maps_its_folders():
    folders = {path.parent.name for path in Path(evalverdict.__file__).parent.glob("*/__init__.py")}
    mapped = {
        name
        for line in evalverdict.__doc__.splitlines()
        if line.startswith(" ")
        for name in line[:24].replace(",", " ").split()
    }
    assert mapped == folders


def test_an_analysis_loads_no_server():
    program = """if True:
        import sys
        from evalverdict import judge, mean_interval, plan_means
        print(sorted({"fastapi", "polars"} & set(sys.modules)))
    """
    assert output_of(sys.executable, "-c", program).strip() == "[]"


def imports_of(path, package):
    """The modules of the package that a file imports, at any depth of it."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = "evalverdict." * node.level + node.module
            yield from (inner if (inner := f"{module}.{each.name}") in package else module for each in node.names)


def test_no_import_runs_in_a_circle():
    root, paths = Path(evalverdict.__file__).parent, defaultdict(list)
    # The stub counts, since the top level imports what it lists.
    for path in (*root.rglob("*.py"), root / "__init__.pyi"):
        paths[".".join(path.relative_to(root.parent).with_suffix("").parts).removesuffix(".__init__")].append(path)
    graph = {name: {each for path in own for each in imports_of(path, paths)} for name, own in paths.items()}
    assert "evalverdict.api.app" in graph["evalverdict"]
    graphlib.TopologicalSorter(graph).prepare()


def test_docstrings_name_their_subject():
    for path in Path(evalverdict.__file__).parent.rglob("*.py"):
        text = path.read_text()
        assert re.findall(r'"""(?:Of|That|Those|Also) .*', text) == [], path
        named = [node for node in ast.parse(text).body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
        lacking = [node.name for node in named if not node.name.startswith("_") and not ast.get_docstring(node)]
        assert path.parent.name != "stats" or lacking == [], path
