"""Models and formulas that are nested up to the limit give answers, on every version of Python."""

import pytest

from wms_symbolic import loads
from wms_symbolic.language.syntax.diagnostics import NESTING

DEEP = NESTING - 10
COUNTER = "act a: Nat; proc P(n: Nat) = ({guard}) -> a(n) . P({next}); init P(0);"


def nested(before, innermost, after, depth=DEEP):
    return before * depth + innermost + after * depth


MODELS = {
    "chain": (COUNTER.format(guard="n" + " - 1" * DEEP + f" < 3 - {DEEP}", next="n + 1"), 4),
    "if": (COUNTER.format(guard="n < 3", next=nested("if(n < 9, ", "n + 1", ", 0)")), 4),
    "sort": (
        f"act a: {nested('List(', 'Nat', ')')}; init a({nested('[', '1', ']')}) . delta;",
        2,
    ),
    "struct": (
        f"sort S = {''.join(f'struct c{n}(' for n in range(DEEP))}Bool{')' * DEEP};"
        "act a: S; init sum x: S. a(x) . delta;",
        2,
    ),
    "constructors": (
        "sort T = struct z | s(T); act a: T; init sum t: T."
        f"({nested('s(', 't', ')')} == {nested('s(', 'z', ')')}) -> a(t) . delta;",
        2,
    ),
    "comm": (f"act a, b, c; init {nested('comm({a|b -> c}, ', 'a . delta', ')', 60)};", 2),
}


@pytest.mark.parametrize("name", MODELS)
def test_a_deep_model_is_explored(name):
    text, states = MODELS[name]
    assert loads(text).explore().count() == states


@pytest.mark.parametrize(
    ("prefix", "innermost", "holds"),
    [("", "<a(0)>true", True), ("exists k: Nat. val(k < 2) && ", "<a(k + 1)>true", False)],
)
def test_a_deep_formula_is_checked(prefix, innermost, holds):
    space = loads(COUNTER.format(guard="n < 3", next="n + 1")).explore()
    formula = prefix + nested("((", innermost, " && <true>true) || <a(7)>true)", DEEP // 2)
    assert space.check(formula).holds == holds
