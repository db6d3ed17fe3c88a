"""Values hash alike in every process, so nothing follows the seed of Python's hashes."""

import os
import subprocess
import sys

from tests.support.command import ROOT

SCRIPT = """
from tests.data.workbench import Workbench

bench = Workbench('''
    sort K; T = struct leaf(n: Nat) | none;
    map k1, k2: K; key: Nat -> K; part: Nat -> Nat; shift: Nat -> Nat -> Nat;
        by: (Nat -> Nat) -> Nat;
    var m: Nat; eqn part(0) = 1; by(shift(m)) = m;''')
for text in [
    "{k1, k2, key(1), key(2)}",
    "{[k1]: 2, [k2]: 1}",
    "[1 / 3, 2]",
    "{lambda x: Nat. x + 1, lambda x: Nat. 2 * x, lambda x: Nat. part(x), shift(2)}",
    "lambda t: T. forall y: Nat. y < n(t) => key(y) != k1",
    "lambda t: K. by(lambda x: Nat. if(t == k1, x, 0))",
    "(lambda b: Bool. k1)[true -> k2]",
    "{x: Nat | x mod 2 == 0} + {1}",
    "!{none}",
]:
    print(hash(bench.value(text)), bench.text(text))
print(hash(bench.evaluator.shown(bench.term("head(tail([1]))"))))
guard = "x + y < z && z < 4 && t == leaf(x) && (b || y in [z, 2])"
print(bench.evaluator.plan_text(bench.plan("x, y, z: Nat, t: T, b: Bool", guard)[0]))
print(bench.solutions("l: List(Bool), x: Nat", "x * x < 5 && #l == x"))
print(bench.evaluator.interpreter.effort.spent)
"""


def test_hashes_plans_and_effort_are_the_same_under_every_seed():
    outputs = [
        subprocess.check_output(
            [sys.executable, "-c", SCRIPT], cwd=ROOT, env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "123"
    ]
    assert outputs[0] == outputs[1] == outputs[2]
