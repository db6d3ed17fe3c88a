"""Which overload a call means. Each outcome is the one that mCRL2's type checker gives."""

import pytest

from tests.language.samples import error_of, formula, model
from wms_symbolic.errors import Source
from wms_symbolic.language.reading import read_multi_action
from wms_symbolic.language.trees.printing import sort_text
from wms_symbolic.language.trees.terms import Symbol
from wms_symbolic.language.trees.traversal import children

TWO_RESULTS = """
map h: Pos -> Nat; h: Pos -> Int; test: Int -> Bool; all: List(Int) -> Bool;
act a: Int; b: Bool;
"""


def chosen(term):
    if isinstance(term, Symbol):
        return [sort_text(term.sort)] if term.name == "h" else []
    return [sort for part in children(term) for sort in chosen(part)]


@pytest.mark.parametrize(
    "text",
    [
        "init b(test(^h(1)));",
        "init a(^h(1) + 1);",
        "init a(if(true, ^h(1), -1));",
        "init (^h(1) == -1) -> a(0);",
        "init b(all([^h(1)]));",
        "init a(#{0, ^h(1)});",
        "init b(test(^h(1) whr k = 1 end));",
        "init a(k whr k = ^h(1) end);",
        "init b(test((lambda k: Pos. ^h(k))(1)));",
        "proc P(k: Int) = a(k) . P(k = -^h(1)); init P(0);",
        "var p: Pos; eqn ^h(p) = -1; init a(0);",
        "var i: Int; eqn test(i) = i < ^h(1); init a(0);",
    ],
)
def test_a_call_that_no_needed_sort_reaches_is_ambiguous(text):
    error = error_of(model, TWO_RESULTS + text)
    assert "which `h`" in error.message
    assert "Pos -> Nat; Pos -> Int" in error.hint


def test_an_ambiguous_call_is_refused_in_a_formula():
    error_of(lambda text: formula(text, TWO_RESULTS + "init a(0);"), "<b(test(^h(1)))>true")


def test_a_projection_with_two_sorts_is_ambiguous_in_an_operand():
    sorts = "sort T = struct one(part: Nat) | two(part: Bool); act a: Bool;"
    error_of(model, f"{sorts} init a(!^part(two(true)));")


@pytest.mark.parametrize(
    ("declared", "needed", "text", "sorts"),
    [
        ("h: Pos -> Nat; h: Pos -> Int;", "Int", "h(1)", ["Pos -> Int"]),
        ("h: Pos -> Nat; h: Pos -> Int;", "Real", "h(1)", ["Pos -> Nat"]),
        ("h: Pos -> Nat; h: Pos -> Int;", "List(Int)", "[h(1)]", ["Pos -> Int"]),
        ("h: Pos -> Nat; h: Pos -> Int;", "Int", "h(k) whr k = 1 end", ["Pos -> Int"]),
        ("h: Pos -> Nat; h: Pos -> Int;", "Pos -> Int", "lambda k: Pos. h(k)", ["Pos -> Int"]),
        ("h: Pos -> Nat; h: Pos -> Int;", "Int", "(lambda k: Pos. h(k))(1)", ["Pos -> Int"]),
        ("h: Pos -> Nat; h: Nat -> Int;", "Int", "h(1)", ["Nat -> Int"]),
        ("h: Pos -> Nat; h: Nat -> Int;", "Int", "if(true, h(1), -1)", ["Pos -> Nat"]),
        ("h: Pos -> Nat; h: Nat -> Int;", "List(Int)", "tail([h(1)])", ["Nat -> Int"]),
        ("h: Pos -> Nat; h: Pos -> Int;", "Nat", "#[-1, h(1)]", ["Pos -> Int"]),
        ("h: Pos -> Nat; h: Nat -> Int;", "Nat", "#{h(1), -1}", ["Nat -> Int"]),
        (
            "h: Int -> List(Int); h: Nat -> List(Real);",
            "Nat",
            "#([1 / 2] ++ h(1))",
            ["Int -> List(Int)"],
        ),
        ("h: Pos -> Int; h: Nat -> Nat;", "Bool", "[true] . h(1)", ["Nat -> Nat"]),
        ("h: Nat -> Bool; h: Int -> Nat;", "Bool", "h(1) == h(1)", ["Nat -> Bool"] * 2),
        (
            "h: Pos -> Bool -> Nat; h: Pos -> Pos -> Nat;",
            "Nat",
            "h(1)(1) + h(1)(true)",
            ["Pos -> Pos -> Nat", "Pos -> Bool -> Nat"],
        ),
    ],
)
def test_the_same_overload_is_chosen(declared, needed, text, sorts):
    (action,) = model(f"map {declared} act a: {needed}; init a({text});").initial.actions
    assert chosen(action.arguments[0]) == sorts


@pytest.mark.parametrize("text", ["head(l)", "l . 0", "f(true)"])
def test_what_comes_from_a_variable_tells_overloaded_actions_apart(text):
    process = f"proc P(l: List(Nat), f: Bool -> Nat) = a({text});"
    (definition,) = model(f"act a: Int; a: Nat; {process} init delta;").processes.values()
    assert sort_text(definition.body.actions[0].signature.sorts[0]) == "Nat"


def test_a_label_is_read_back_though_a_model_could_not_spell_it():
    sorts = "sort A = struct h(Nat); B = struct h(Nat) | none; C = struct wrap(B);"
    specification = model(f"{sorts} act a: C; init delta;")
    (action,) = read_multi_action(Source("trace", "a(wrap(h(0)))"), specification)
    assert chosen(action.arguments[0]) == ["Nat -> B"]


def test_nested_operands_are_not_read_in_every_combination():
    declared = "h: List(Int) -> Nat; h: List(Real) -> Int; h: Bool -> Bool;"
    text = "h(tail([" * 100 + "0" + "]))" * 100
    (action,) = model(f"map {declared} act a: Nat; init a({text});").initial.actions
    assert len(chosen(action.arguments[0])) == 100
