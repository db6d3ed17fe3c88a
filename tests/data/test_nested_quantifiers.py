"""Quantifiers over infinite sorts inside each other are decided, or refused with limited effort."""

import random
from fractions import Fraction

import pytest

from tests.data.workbench import Workbench
from wms_symbolic.data.planning.unfolding import Unfolder
from wms_symbolic.data.solving import solution_search
from wms_symbolic.data.values.stuck import GaveUp
from wms_symbolic.errors import EvaluationError

DECLARATIONS = """
sort Message = struct ping | ack(number: Nat)?is_ack; Pair = struct pair(first: Nat, second: Int);
map  follows, hard: Nat -> Bool; var n: Nat;
eqn  follows(n) = exists m: Nat. m == n + 1;
     hard(n) = forall a, b: Pos. a * a != (2 + 4 * n) * b * b;
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("forall x: Nat. exists y: Nat. y == x", True),
        ("forall x: Int. exists y: Nat. y == x", False),
        ("forall x: Nat. exists y: Nat. y + 1 == x", False),
        ("forall x: Pos. exists y: Nat. y + 1 == x", True),
        ("exists x: Nat. forall y: Nat. y != x", False),
        ("forall x: Nat. follows(x)", True),
        ("forall x: Nat. exists y, z: Int. y == x + k && z == y - 4 && z < x", True),
        ("forall x: Nat. exists y: Nat. y > x && y mod 2 == 0", True),
        ("forall x: Nat. exists y: Nat. x == 2 * y || x == 2 * y + 1", True),
        ("forall x: Nat. exists y: Nat. x == 2 * y", False),
        ("forall x: Real. exists y: Int. y == x", False),
        ("forall x: Real. exists y: Int. y <= x && x < y + 1", True),
        ("forall x, z: Real. x < z => exists y: Real. x < y && y < z", True),
        ("forall x, z: Int. x < z => exists y: Int. x < y && y < z", False),
        ("forall x: Nat. exists y: Message. is_ack(y) && number(y) == x", True),
        ("forall x: Message. exists y: Nat. x == ack(y)", False),
        ("forall x: Pair. exists a: Nat, b: Int. x == pair(a, b)", True),
        ("forall x: Pair. exists a, b: Nat. x == pair(a, b)", False),
        ("forall x: List(Nat). x != [] => exists h: Nat, t: List(Nat). x == h |> t", True),
        ("forall x: List(Nat). exists y: List(Nat). y != x", True),
        ("forall x: List(Int). exists y: List(Nat). y == x", False),
        (
            "forall x: Nat. exists y: Nat. y == x && (forall u: Nat. exists v: Nat. v == u + y)",
            True,
        ),
        ("exists x: Real. 0 < x && x < 1 / 1000", True),
        ("exists x: FSet(Nat). 3 in x && 7 in x", True),
    ],
)
def test_nested_quantifiers(text, expected):
    assert Workbench(DECLARATIONS).value(text, {"k: Nat": "3"}) is expected


def test_a_bound_without_a_value_is_not_dropped():
    with pytest.raises(EvaluationError, match=r"head\(\[\]\) has no value"):
        Workbench().value("forall x: Nat. exists y: Nat. y > x + head(l)", {"l: List(Nat)": "[]"})


@pytest.mark.parametrize(
    "text",
    [
        "forall x, y, z: Pos. x * x * x + y * y * y != z * z * z",
        "forall x: Int. exists y: Int. y * y == x * x",
        "forall x: Nat. hard(x)",
        "forall x, y: Nat. x < 1000 && y < 1000 => hard(x + y)",
        "forall x, a, b, c: Nat. a < x && b < x && c < x => a * b * c < x * x * x",
    ],
)
def test_nesting_does_not_multiply_the_effort_of_a_refusal(monkeypatch, text):
    monkeypatch.setattr(solution_search, "_FOR_ONE", 8000)
    bench = Workbench(DECLARATIONS)
    with pytest.raises(GaveUp, match="cannot decide") as caught:
        bench.evaluator.value(bench.term(text))
    assert caught.value.at.source.text[caught.value.at.offset] in "xa"
    assert bench.evaluator.interpreter.effort.spent < 4 * 8000


def random_body(chance, depth, has_remainders):
    """A condition on `x` and `y`, as mCRL2 text and as Python text."""
    if depth:
        (a, b), (c, d) = (random_body(chance, depth - 1, has_remainders) for _ in "lr")
        return chance.choice(
            [
                (f"({a} && {c})", f"({b} and {d})"),
                (f"({a} && {c})", f"({b} and {d})"),
                (f"({a} || {c})", f"({b} or {d})"),
                (f"({a} => {c})", f"(not {b} or {d})"),
            ]
        )
    factor = chance.choice([-3, -2, -1, 1, 1, 2, 3])
    form = f"({factor} * y + {chance.randint(-2, 2)} * x + {chance.randint(0, 4)})"
    if has_remainders and chance.random() < 0.2:
        test = f"{chance.choice([2, 3])} {chance.choice(['==', '!='])} 1"
        return f"{form} mod {test}", f"{form} % {test}"
    text = f"{form} {chance.choice(['==', '!=', '<', '<=', '>', '>='])} 0"
    return text, text


VALUES = {
    "Pos": range(1, 40),
    "Nat": range(40),
    "Int": range(-40, 40),
    "Real": [Fraction(n, 12) for n in range(-200, 200)],
}


def check_random_elimination(seed):
    chance = random.Random(seed)
    sort = chance.choice([*VALUES])
    text, python = random_body(chance, chance.randint(1, 2), sort != "Real")
    bench = Workbench()
    (x,) = bench.variables("x: Int")
    term = bench.term(f"exists y: {sort}. {text}", [x])
    condition = Unfolder(bench.evaluator.simplifier, {x}, 2000).simplify(term, {})
    holds = eval(f"lambda x, y: {python}")
    for value in range(-5, 6):
        expected = any(holds(value, y) for y in VALUES[sort])
        assert bench.evaluator.value(condition, {x: value}) == expected, (sort, text, value)
    return "exists" not in bench.evaluator.term_text(condition)


def test_eliminating_a_random_quantifier_keeps_its_value():
    assert sum(map(check_random_elimination, range(60))) > 55
