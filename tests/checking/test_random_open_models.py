"""Seeded random formulas on models with open inputs and unknown guards.

A verdict must be that of the naive evaluator on each finite model that fills in what is missing.
Those bound the inputs, beyond all values that the model or a formula can tell apart.
"""

import random

import pytest

from tests.support.formulas import FormulaWriter, Naive
from tests.support.tuning import tune
from wms_symbolic.errors import EvaluationError, Undecided

INPUTS = 7
SUMMANDS = [
    "sum n: Nat . OPEN -> a(n) . P(min(n, 2))",
    "sum n: Nat . OPEN -> a(n) . P(k)",
    "sum n: Nat . (OPEN && (n != k || k > 2)) -> b(n) . c . P(min(n, 1))",
    "(k == 1) -> sum n: Nat . OPEN -> b(n) . P(if(n == 2, 0, 2))",
    "(k == 2) -> sum n: Nat . OPEN -> s(n) . P(min(n, 1))",
    "sum n: Nat . OPEN -> r(n) . P(min(n, 2))",
    "(k == 2 && UNKNOWN) -> c . P(0)",
    "(k == 1 && UNKNOWN) -> tau . P(2)",
    "(k > 0 && UNKNOWN) -> a(k) . delta",
    "a(k) . P((k + 1) mod 3)",
    "(k < 2) -> c . P(k + 1)",
    "(k > 0) -> b(k) . P(0)",
    "s(k) . P(k)",
    "(k == 0) -> tau . P(1)",
]
SYSTEMS = [
    "P(0)",
    "allow({a, b, c, t}, comm({s|r -> t}, P(0) || Q(0)))",
    "hide({t}, allow({a, b, c, t, a|c}, comm({s|r -> t}, P(0) || Q(1))))",
    "block({s, r, b}, comm({s|r -> t}, P(0) || Q(0)))",
]


def template(chance):
    first, second = (" + ".join(chance.sample(SUMMANDS, count)) for count in (4, 3))
    return f"""act a, b, s, r, t: Nat; c;
        proc P(k: Nat) = {first}; Q(k: Nat) = {second.replace("P(", "Q(")};
        init {chance.choice(SYSTEMS)};"""


class Bounded(Naive):
    def domain(self, sort):
        return [value for value in super().domain(sort) if 0 <= value < INPUTS]


@pytest.mark.parametrize("seed", range(8))
def test_verdict_holds_however_the_model_is_completed(model, monkeypatch, seed):
    tune(monkeypatch, input_samples=8, few_values=4)
    chance = random.Random(seed)
    text = template(chance)
    bounded = text.replace("OPEN", f"(n < {INPUTS})")
    finite = [Bounded(model(bounded.replace("UNKNOWN", t)).network) for t in ("true", "false")]
    for naive in finite:
        naive.largest = INPUTS
    subject = model(text.replace("OPEN", "true").replace("UNKNOWN", "head([])"))
    writer = FormulaWriter(chance, finite[0])
    writer.labels = [
        label for label in writer.labels if all(v <= 2 for _, values in label for v in values)
    ] or [()]
    answers = 0
    for number in range(20):
        formula = writer.state(2 + number % 3)
        try:
            verdict = subject.check(formula)
        except (EvaluationError, Undecided):
            continue
        answers += 1
        for naive in finite:
            holding = naive.satisfying(subject.read(formula).formula)
            assert verdict.holds is (naive.network.initial in holding), f"{formula}\n{text}"
    assert answers >= 8
