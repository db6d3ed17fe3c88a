"""Sums that a guard bounds through fractions, quotients and rounding."""

import math
import random
from fractions import Fraction

import pytest

from tests.data.workbench import Workbench
from wms_symbolic.errors import EvaluationError

KNOWN = {"k: Nat": "3", "p: Pos": "3", "z: Int": "-2", "q: Real": "-2/3"}


@pytest.mark.parametrize(
    ("unknown", "guard", "expected"),
    [
        ("x: Nat", "3 == x / 4000000", "12000000"),
        ("x: Pos", "1 / 3 >= x / 10", "1; 2; 3"),
        ("x: Int", "x * q <= 1 && x * q > -1", "-1; 0; 1"),
        ("x: Int", "ceil(x / 2) == z", "-4; -5"),
        ("x: Int", "x div p == z", "-4; -5; -6"),
        ("x: Nat", "x - floor(x * 2 / 3) < 2", "0; 1; 2; 3"),
        ("x: Pos", "12 / x == k", "4"),
        ("x: Pos", "12 div x > k", "1; 2; 3"),
        ("x: Nat", "x / (x + 1) <= 2 / 3", "0; 1; 2"),
        ("x: Nat", "exp(1 / 2, x) > 1 / 5", "0; 1; 2"),
        ("x: Real", "x / q + x == 1", "-2"),
        ("x: Real", "k / x == 2", "3 / 2"),
        ("x: Real", "abs(x) == 1 / 2", "-1 / 2; 1 / 2"),
        ("x, y: Real", "x + y == 1 && x - y == 1 / 2", "3 / 4 1 / 4"),
        ("x: Real, y: Nat", "2 * x == y && x < 1", "0 0; 1 / 2 1"),
        ("x, y: Nat", "x / 2 + y / 3 < 2 / 3", "0 0; 0 1; 1 0"),
    ],
)
def test_the_solutions_of_a_guard(unknown, guard, expected):
    assert "; ".join(Workbench().solutions(unknown, guard, KNOWN)) == expected


@pytest.mark.parametrize("guard", ["x / 7 < k", "round(x / 1000) == k", "x div 5 + 1 / 2 < q"])
def test_constant_factors_need_no_search(guard):
    assert Workbench().plan("x: Nat", guard, KNOWN)[0].cost < 10_000


def test_a_divisor_of_zero_is_still_an_error():
    with pytest.raises(EvaluationError, match="0 / 0 has no value"):
        Workbench().solutions("x: Nat", "x / (k - 3) < 2", KNOWN)


FACTORS = {"2": 2, "3": 3, "-2": -2, "p": 3, "z": -2, "q": Fraction(-2, 3), "(3/4)": Fraction(3, 4)}
ROUNDINGS = {
    "floor": math.floor,
    "ceil": math.ceil,
    "round": lambda value: math.floor(value + Fraction(1, 2)),
}


def random_slope(chance, depth):
    """A term that rises or falls with `x`, as text and as a function."""
    if not depth:
        return "x", Fraction
    text, inner = random_slope(chance, depth - 1)
    name, factor = chance.choice([*FACTORS.items()])
    rounding, rounded = chance.choice([*ROUNDINGS.items()])
    return chance.choice(
        [
            (f"({text} / {name})", lambda x: inner(x) / factor),
            (f"({name} * {text})", lambda x: inner(x) * factor),
            (f"({name} - {text})", lambda x: factor - inner(x)),
            (f"{rounding}({text} / 2)", lambda x: Fraction(rounded(inner(x) / 2))),
            (f"(floor({text} / 1) div p)", lambda x: Fraction(math.floor(inner(x)) // 3)),
        ]
    )


def check_random_guard(seed):
    chance = random.Random(seed)
    text, value = random_slope(chance, chance.randint(1, 3))
    sort, least = chance.choice([("Pos", 1), ("Nat", 0), ("Int", -250)])
    name, bound = chance.choice([*FACTORS.items()])
    guard, holds = chance.choice(
        [
            (f"{text} == {name}", lambda v: v == bound),
            (f"{name} < {text} && {text} <= 3", lambda v: bound < v <= 3),
            (f"{name} >= {text} && !({text} <= -3)", lambda v: -3 < v <= bound),
            (f"abs({text}) < 3 / 2", lambda v: abs(v) < 1.5),
        ]
    )
    expected = sorted(str(x) for x in range(least, 250) if holds(value(x)))
    assert Workbench().solutions(f"x: {sort}", guard, KNOWN) == expected, (sort, guard)


def test_random_guards_have_the_solutions_that_brute_force_finds():
    for seed in range(80):
        check_random_guard(seed)
