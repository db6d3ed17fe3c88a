"""Imports point one way, and a command loads only what it uses."""

import ast
import subprocess
import sys

import pytest

from tests.support.command import QUEUE, ROOT

LAYERS = [
    "errors",
    "machine",
    "language",
    "data",
    "network",
    "system",
    "symbolic",
    "checking",
    "lifecycle",
    "reports",
    "api",
    "experiments",
    "cli",
]
PACKAGE = ROOT / "wms_symbolic"


def layers_imported(text):
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, "imports are absolute"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        for parts in (name.split(".") for name in names):
            if parts[0] == "wms_symbolic" and parts[1:] != ["__version__"]:
                yield parts[1] if parts[1:] and parts[1] in LAYERS else "api"


def test_imports_are_found_wherever_they_stand():
    text = "import wms_symbolic.cli.x\ndef f():\n    from wms_symbolic import load, data"
    assert list(layers_imported(text)) == ["cli", "api", "data"]


def test_every_part_of_the_package_has_a_layer():
    parts = {path.relative_to(PACKAGE).parts[0] for path in PACKAGE.rglob("*.py")}
    assert {part.removesuffix(".py") for part in parts} == {*LAYERS, "__init__", "__main__"}


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_no_later_one(layer):
    later = LAYERS[LAYERS.index(layer) + 1 :]
    files = [*PACKAGE.glob(f"{layer}.py"), *PACKAGE.glob(f"{layer}/**/*.py")]
    assert files
    wrong = [
        (file.name, other)
        for file in files
        for other in layers_imported(file.read_text(encoding="utf-8"))
        if other in later
    ]
    assert wrong == []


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
            "oxidd",
            [
                "rich",
                "pydantic",
                "dd",
                "sympy",
                "wms_symbolic.checking",
                "wms_symbolic.reports.graph",
            ],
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
