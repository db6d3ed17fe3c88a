"""Runs the command as a user does, and small models whose answers can be worked out by hand."""

import json
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "wms_symbolic"]
ENGINES = [
    "oxidd",
    pytest.param("cudd", marks=pytest.mark.skipif(not find_spec("dd.cudd"), reason="no CUDD")),
]

# With n = 0..size and the worker idle or busy, there are 2 * size + 1 states on one path.
QUEUE = """\
map size: Pos;
eqn size = 2;
act give, take, hand, finish: Nat;
    other;
proc Queue(n: Nat) = (n < size) -> give(n) . Queue(n + 1);
     Worker = sum job: Nat . take(job) . finish(job) . Worker;
init hide({hand}, allow({hand, finish}, comm({give | take -> hand}, Queue(0) || Worker)));
"""
QUEUE_TRACE = ["tau", "finish(0)", "tau", "finish(1)"]

ENDLESS = """\
act tick: Nat;
proc Clock(hours: Nat) = tick(hours) . Clock(hours + 1);
init Clock(0);
"""


def switches(number):
    """2 ** number states, each with `number` transitions."""
    agents = " || ".join(f"Switch({index}, false)" for index in range(number))
    return (
        "act flip: Nat;\n"
        "proc Switch(id: Nat, on: Bool) = flip(id) . Switch(id, !on);\n"
        f"init allow({{flip}}, {agents});\n"
    )


def run(*arguments, model=None, **options):
    """`model` is the standard input. No run may show a traceback."""
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=model or "",
        text=True,
        timeout=60,
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert "internal error" not in done.stderr, done.stderr
    return done


def answer(*arguments, model=None, code=0):
    done = run(*arguments, "--json", model=model)
    assert done.returncode == code, done.stderr
    return json.loads(done.stdout)


def tool(name, *arguments):
    """The output of another project's program; the test is skipped without it."""
    if shutil.which(name) is None:
        pytest.skip(f"{name} is not on PATH")
    done = subprocess.run([name, *arguments], capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr
