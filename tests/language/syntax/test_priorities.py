"""Each pair is a text and the grouping that mCRL2 202507's own parser gives it."""

import pytest

from tests.language.samples import formula, model, term
from wms_symbolic.language.trees.formulas import Node
from wms_symbolic.language.trees.processes import Composition


@pytest.mark.parametrize(
    ("text", "grouped"),
    [
        ("b => c => d", "b => (c => d)"),
        ("b || c && d", "b || (c && d)"),
        ("n < i == b", "(n < i) == b"),
        ("i - n - p", "(i - n) - p"),
        ("n div p * p", "n div (p * p)"),
        ("-i * p", "(-i) * p"),
        ("l . 0 * p", "(l . 0) * p"),
        ("n |> l ++ l <| n", "n |> ((l ++ l) <| n)"),
        ("n in l ++ l", "n in (l ++ l)"),
        ("forall x: Bool. x && b || c", "forall x: Bool. ((x && b) || c)"),
        ("b && forall x: Bool. x && c", "b && (forall x: Bool. (x && c))"),
        ("b && forall x: Bool. x || c", "(b && (forall x: Bool. x)) || c"),
        ("!exists x: Bool. x && c", "(!(exists x: Bool. x)) && c"),
        ("u + u whr u = 2 end", "(u + u) whr u = 2 end"),
        ("n + u whr u = 2 end * 3", "n + ((u whr u = 2 end) * 3)"),
        ("-f[1 -> 2](3)", "-((f[1 -> 2])(3))"),
    ],
)
def test_terms_group_as_in_mcrl2(text, grouped):
    assert term(text) == term(grouped)


def process(text):
    return model(f"act a, b, c, d; map x, y: Bool; k: Nat -> Bool; init {text};").initial


@pytest.mark.parametrize(
    ("text", "grouped"),
    [
        ("a . b + c || d", "(a . b) + (c || d)"),
        ("a | b . c", "(a | b) . c"),
        ("x -> a + b", "(x -> a) + b"),
        ("x -> a + b <> c", "x -> (a + b) <> c"),
        ("x -> a <> b + c", "(x -> a <> b) + c"),
        ("x -> y -> a <> b", "x -> (y -> a <> b)"),
        ("x -> y -> a <> b <> c", "x -> (y -> a <> b) <> c"),
        ("x -> a + y -> b + c <> d", "(x -> a) + (y -> (b + c) <> d)"),
        ("x -> a || b", "(x -> a) || b"),
        ("a . x -> b . c + d", "(a . (x -> (b . c))) + d"),
        ("sum z: Bool. a || b + c", "(sum z: Bool. (a || b)) + c"),
        ("a . sum z: Bool. b || c", "(a . (sum z: Bool. b)) || c"),
        ("x -> sum z: Nat -> Nat. a + b <> c", "x -> ((sum z: Nat -> Nat. a) + b) <> c"),
        ("k(1) -> a", "(k(1)) -> (a)"),
        ("(k)(1) -> a", "k(1) -> a"),
        ("!x -> a", "(!x) -> a"),
        ("(a | tau) | (b | c)", "a | b | c"),
        ("a | delta", "delta"),
        ("x -> delta@0 <> delta@(1 / 2)", "x -> delta <> delta"),
    ],
)
def test_processes_group_as_in_mcrl2(text, grouped):
    assert process(text) == process(grouped)


def test_a_chain_is_one_node_and_brackets_stay():
    a, b, c = map(process, "abc")
    assert process("a + b + c") == Composition("+", (a, b, c))
    assert process("a . (b . c)") == Composition(".", (a, Composition(".", (b, c))))


def shape(node):
    if isinstance(node, Node):
        return type(node), [shape(getattr(node, field)) for field in node.__match_args__[2:]]
    return [shape(part) for part in node] if type(node) is tuple else node


@pytest.mark.parametrize(
    ("text", "grouped"),
    [
        ("true && false || true => false", "((true && false) || true) => false"),
        ("true => false => true", "true => (false => true)"),
        ("![a]true && false", "(!([a]true)) && false"),
        ("mu X. X && true || false", "mu X. ((X && true) || false)"),
        ("[a]mu X. X && true", "([a](mu X. X)) && true"),
        ("true && nu X. X && X || false", "(true && (nu X. (X && X))) || false"),
        ("[!a*]true", "[(!a)*]true"),
        ("[a && b*]true", "[(a && b)*]true"),
        ("[!a | b]true", "[!(a | b)]true"),
        ("[a + b . c+]true", "[a + (b . (c+))]true"),
        ("[a+ . b]true", "[(a+) . b]true"),
        ("[a+ + (b)]true", "[(a+) + b]true"),
        ("<a+*>true", "<a*>true"),
        ("[(a) && b]true", "[a && b]true"),
        ("[exists k: Nat. v(k) || a . b*]true", "[(exists k: Nat. (v(k) || a)) . (b*)]true"),
        ("[!exists k: Nat. v(k) && a]true", "[(!(exists k: Nat. v(k))) && a]true"),
        ("[x && a]true", "[val(x) && a]true"),
    ],
)
def test_formulas_group_as_in_mcrl2(text, grouped):
    assert shape(formula(text)) == shape(formula(grouped))
