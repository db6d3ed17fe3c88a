import pytest

from tests.language.samples import model
from wms_symbolic.errors import Source
from wms_symbolic.language.reading import read_term
from wms_symbolic.language.trees.printing import term_text
from wms_symbolic.language.trees.terms import NAT, TRUE, Variable
from wms_symbolic.language.trees.traversal import (
    children,
    conjunction,
    conjuncts,
    free_variables,
    negation,
    substitute,
    with_children,
)

X, Y = Variable("x", NAT), Variable("y", NAT)


def term(text):
    return read_term(Source("t", text), model("map f: Nat -> Nat; init tau;"), {"x": X, "y": Y})


@pytest.mark.parametrize(
    ("text", "free"),
    [
        ("f(x) + y", {X, Y}),
        ("exists x: Nat. x < y", {Y}),
        ("y whr y = x end", {X}),
        ("f(1)", set()),
    ],
)
def test_binders_hide_their_variables(text, free):
    assert free_variables(term(text)) == free
    assert with_children(term(text), children(term(text))) == term(text)


@pytest.mark.parametrize(
    ("text", "swapped"),
    [
        ("x - f(y)", "y - f(x)"),
        ("exists y: Nat. x < y", "exists y': Nat. y < y'"),
        ("exists y, y': Nat. x < y + y'", "exists y'': Nat, y': Nat. y < y'' + y'"),
        ("x + y whr x = y end", "x' + x whr x' = x end"),
        ("{ x: Nat | x > 0 }", "{ x: Nat | x > 0 }"),
    ],
)
def test_substitution_is_simultaneous_and_avoids_capture(text, swapped):
    assert term_text(substitute(term(text), {X: Y, Y: X})) == swapped


def test_conjunctions_come_apart_and_together_in_order():
    parts = [term(f"x < {number}") for number in range(50)]
    assert conjuncts(conjunction([TRUE, *parts])) == parts
    assert conjunction([]) == TRUE


@pytest.mark.parametrize(
    ("text", "negated"),
    [("true", "false"), ("!(x < y)", "x < y"), ("x == y", "x != y"), ("x < y", "!(x < y)")],
)
def test_negation_folds(text, negated):
    assert negation(term(text)) == term(negated)
