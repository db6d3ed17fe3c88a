"""Lambdas that stand for a function over a wider sort."""

import pytest

from tests.language.samples import error_of, model
from wms_symbolic import InputError, loads

WALK = """
map {maps} first: (Int -> Int) -> Int; var f: Int -> Int; eqn {equations} first(f) = f(0);
act visit: Int;
proc Walk(next: Int -> Int, at: Int) = (next(at) != 0) -> visit(at) . Walk(next, next(at));
init Walk({table}, 0);
"""
TABLE = "(lambda n: Nat. 0)[0 -> 2][2 -> -1][-1 -> 5]"


@pytest.mark.parametrize(
    ("table", "states"),
    [
        (TABLE, 4),
        ("(lambda n: Pos. 0)[1 -> 7][0 -> 1]", 3),
        (f"if(true, {TABLE}, lambda n: Pos. 0)", 4),
        (f"if(false, lambda n: Int. 0, {TABLE})", 4),
        (f"head([{TABLE}])", 4),
        (f"{TABLE} whr k = 1 end", 4),
        ("(lambda n: Nat. if(n < 6, n + 1, 0))[0 -> -3][-3 -> 4]", 5),
        ("(lambda n: Nat. 0)[0 -> first(lambda n: Nat. 3)]", 2),
    ],
)
def test_an_operand_may_be_a_lambda_over_a_narrower_sort(table, states):
    assert loads(WALK.format(maps="", equations="", table=table)).explore().count() == states


def test_in_an_equation_and_in_a_formula():
    text = WALK.format(maps="table: Int -> Int;", equations=f"table = {TABLE};", table="table")
    space = loads(text).explore()
    assert space.count() == 4
    assert space.check(f"<visit(0) . visit(first({TABLE}))>true").holds
    assert space.check("val(table != (lambda n: Nat. 0)[0 -> 2])").holds
    assert space.check(f"mu X(g: Int -> Int = {TABLE}). <true* . visit(g(2))>true").holds
    assert space.check("val((lambda n: Pos. 4)[0 -> 2](-1) == 4)").holds


def test_a_body_that_uses_its_argument_has_no_value_outside_its_sort():
    text = WALK.format(maps="", equations="", table="(lambda n: Nat. n + 1)[0 -> -1]")
    with pytest.raises(InputError, match=r"Int2Nat\(-1\)"):
        loads(text).explore()


@pytest.mark.parametrize(
    "text",
    [
        "act a: Int -> Bool; init a(^lambda n: Nat. true);",
        "act a: Nat -> Bool; init a((lambda n: Int. true)^[0 -> false]);",
        "map f: Nat -> Bool; act a: Int -> Bool; init a(f^[0 -> false]);",
        "act a: Bool; init a((lambda n: Nat. true)(^-1));",
    ],
)
def test_other_functions_keep_their_sorts(text):
    error_of(model, text)
