"""Imports point one way at every level, folders stay small, and a command loads what it uses."""

import ast
import subprocess
import sys
from collections import Counter
from functools import cache
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

import pytest

from tests.support.command import QUEUE, ROOT

PACKAGE = ROOT / "wms_symbolic"
FILES = sorted(PACKAGE.rglob("*.py"))
FOLDERS = sorted({file.parent.relative_to(PACKAGE).parts for file in FILES})
LAYERS = [
    "language",
    "data",
    "network",
    "explicit",
    "system",
    "symbolic",
    "checking",
    "lifecycle",
    "coverage",
    "reports",
    "api",
    "batch",
    "cli",
]


def imported(text):
    """The names imported from the package, also inside functions or only for type checking."""
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, "imports are absolute"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        for package, *parts in (name.split(".") for name in names):
            if package == "wms_symbolic" and parts != ["__version__"]:
                is_module = parts and any(PACKAGE.glob(f"{parts[0]}*"))
                yield tuple(parts) if is_module else ("api",)


@cache
def imports():
    """Pairs of a module and a name that it imports. The package's own names are left out."""
    return [
        (file.relative_to(PACKAGE).with_suffix("").parts, name)
        for file in FILES
        if file.parent != PACKAGE or not file.name.startswith("__")
        for name in imported(file.read_text(encoding="utf-8"))
    ]


def circle(pairs, folder):
    """Among the files and folders directly in a folder, each with the import that leads on."""
    depth, graph, reasons = len(folder), {}, {}
    for source, target in pairs:
        if source[:depth] == target[:depth] == folder and source[depth] != target[depth]:
            graph.setdefault(target[depth], []).append(source[depth])
            reasons[source[depth], target[depth]] = f"{'.'.join(source)} -> {'.'.join(target)}"
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        nodes = error.args[1]
        return [reasons[pair] for pair in pairwise(nodes)]
    return []


def test_imports_are_found_wherever_they_stand():
    text = "import wms_symbolic.cli.x\ndef f():\n    from wms_symbolic import load, data"
    assert list(imported(text)) == [("cli", "x"), ("api",), ("data",)]


def test_a_circle_between_folders_is_found_though_their_files_have_none():
    pairs = [(("p", "a", "x"), ("p", "b", "y")), (("p", "b", "z"), ("p", "a", "x"))]
    assert sorted(circle(pairs, ("p",))) == ["p.a.x -> p.b.y", "p.b.z -> p.a.x"]
    assert circle(pairs, ("p", "a")) == circle(pairs[:1], ("p",)) == []


@pytest.mark.parametrize("folder", FOLDERS, ids=".".join)
def test_a_folder_has_no_import_circle(folder):
    assert circle(imports(), folder) == []


def test_a_layer_imports_no_later_one():
    """The single modules beside the layers serve them all."""
    assert sorted(LAYERS) == [folder[0] for folder in FOLDERS if len(folder) == 1]
    rank = {layer: number for number, layer in enumerate(LAYERS, 1)}
    assert [(s, t) for s, t in imports() if rank.get(s[0], 0) < rank.get(t[0], 0)] == []


@pytest.mark.parametrize("layer", ["checking", "lifecycle", "coverage"])
def test_users_of_a_state_space_know_only_its_protocol(layer):
    assert [(s, t) for s, t in imports() if (s[0], t[0]) == (layer, "symbolic")] == []


def test_a_folder_can_be_seen_at_once():
    sizes = Counter(file.parent for file in FILES if not file.name.startswith("__"))
    assert [folder for folder, size in sizes.items() if size > 13] == []


def test_no_file_name_is_used_twice():
    names = Counter(file.name for file in FILES if file.name != "__init__.py")
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize(
    ("arguments", "used", "unused"),
    [
        (
            ["-m", "wms_symbolic", "--help"],
            "typer",
            ["rich", "oxidd", "wms_symbolic.language", "wms_symbolic.api"],
        ),
        (
            ["-m", "wms_symbolic", "reach", "-"],
            "wms_symbolic.symbolic.packed.packed_search",
            [
                "oxidd",
                "wms_symbolic.symbolic.encoding",
                "rich",
                "pydantic",
                "dd",
                "sympy",
                "wms_symbolic.checking",
                "wms_symbolic.symbolic.queries.numbered_graph",
            ],
        ),
        (
            ["-m", "wms_symbolic", "reach", "--strategy", "bfs", "-"],
            "oxidd.bcdd",
            ["importlib.metadata"],
        ),
        (["-c", "import wms_symbolic"], "wms_symbolic", ["typer", "wms_symbolic.language"]),
    ],
)
def test_start_up_imports_only_what_is_needed(arguments, used, unused):
    command = [sys.executable, "-X", "importtime", *arguments]
    done = subprocess.run(command, input=QUEUE, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert used in imported
    assert imported.isdisjoint(unused), imported.intersection(unused)
