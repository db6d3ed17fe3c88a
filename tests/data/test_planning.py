"""The planner finds exactly the solutions of a guard, or says which variable it cannot bound."""

import math
from itertools import combinations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.data.workbench import Workbench
from wms_symbolic import loads
from wms_symbolic.data import plans
from wms_symbolic.data.solving.solution_search import Search
from wms_symbolic.errors import EvaluationError

DECLARATIONS = """
sort Case = struct c0 | c1 | c2;
     Cell = struct cell(row: Pos, column: Pos);
     Message = struct ping?is_ping | data(id: Nat, ok: Bool)?is_data | ack(number: Nat)?is_ack;
     Tree = struct leaf | node(Tree, Tree);
map  N: Pos; valid, small: Nat -> Bool; member: Nat # List(Nat) -> Bool; half: Nat -> Nat;
     C: Case # Bool # Bool # Bool -> Bool; differ: List(Pos) -> Bool; size: Tree -> Nat;
     rising: List(Case) -> Bool;
var  n, m: Nat; l: List(Nat); a, b, c: Bool; p: Pos; ps: List(Pos); s, t: Tree;
     u, v: Case; us: List(Case);
eqn  N = 3; valid(n) = n > 0 && n < N;
     n < 2 -> small(n) = true; n > 1 -> small(n) = false;
     member(n, []) = false; member(n, m |> l) = if(n == m, true, member(n, l));
     n mod 2 == 0 -> half(n) = n div 2;
     C(c0, a, b, c) = a; C(c1, a, b, c) = b; C(c2, a, b, c) = c;
     differ([]) = true; differ(p |> ps) = !(p in ps) && differ(ps);
     rising([]) = true; rising([u]) = true;
     rising(u |> v |> us) = u < v && rising(v |> us);
     size(leaf) = 0; size(node(s, t)) = 1 + size(s) + size(t);
"""
KNOWN = {
    "k: Nat": "3",
    "l: List(Nat)": "[4, 2, 4]",
    "e: List(Nat)": "[]",
    "m: Message": "data(5, true)",
    "s: Set(Nat)": "{1, 7}",
    "big: Set(Nat)": "!{1}",
    "g: Bag(Nat)": "{6: 2}",
}


@pytest.fixture(scope="module")
def bench():
    return Workbench(DECLARATIONS)


BOUNDED = [
    ("x: Nat", "k == x", "3"),
    ("x: Nat", "x + 1 == k", "2"),
    ("x: Nat", "x + 4 == k", ""),
    ("x: Pos", "x == #e", ""),
    ("x, y: Int", "2 * x == k + 1 && 2 * y == k", ""),
    ("x: Int", "Int2Nat(x) == 1 - k", ""),
    ("x: Real", "2 * x == k", "3 / 2"),
    ("x: Nat, b: Bool", "data(x + 2, !b) == m", "3 false"),
    ("x: Nat", "ack(x) == m", ""),
    ("x: Nat, r: List(Nat)", "x |> r == l", "4 [2, 4]"),
    ("x: Nat, r: List(Nat)", "r <| x == e", ""),
    ("x, y: Nat", "[x, y, x] == l", "4 2"),
    ("x: Nat", "x in l", "2; 4"),
    ("x: Nat", "x + 3 in l", "1"),
    ("x: Nat", "x in s", "1; 7"),
    ("x: Nat", "count(x, g) > 0", "6"),
    ("x: Pos", "x in [0, k]", "3"),
    ("x: Int", "-2 < x && 2 * x < k", "-1; 0; 1"),
    ("x: Nat", "x < k / 2", "0; 1"),
    ("x: Nat", "valid(x)", "1; 2"),
    ("x: Nat", "small(x)", "0; 1"),
    ("x: Nat", "!(x >= 2 || x == 0)", "1"),
    ("x: Nat", "x > 1 => x == k", "0; 1; 3"),
    ("x: Int", "x > 0 && if(k > 1, x < 2, x < 5)", "1"),
    ("x, y: Nat", "x < y && y < k", "0 1; 0 2; 1 2"),
    ("x, y: Nat", "x + y == 2", "0 2; 1 1; 2 0"),
    ("x, y: Nat", "x == 1 && y == x || y == k && x == y", "1 1; 3 3"),
    ("b: Bool, x: Nat", "if(b, x == 0, x <= 1 && k > 2)", "false 0; false 1; true 0"),
    (
        "c: Case, x: Nat",
        "C(c, x == 0, true, true) && C(c, true, x == k, x < 1)",
        "c0 0; c1 3; c2 0",
    ),
    ("b: Bool, x: Nat", "(b || x == 0) && if(b, x, 3) == k", "false 0; true 3"),
    ("c: Cell", "row(c) <= 2 && column(c) == k", "cell(1, 3); cell(2, 3)"),
    ("x: Message", "is_data(x) && id(x) < 1", "data(0, false); data(0, true)"),
    ("x: Message", "is_ping(x) || is_ack(x) && number(x) == k", "ack(3); ping"),
    ("x: Message, y: Nat", "x == ack(y + 1) && number(x) < k", "ack(1) 0; ack(2) 1"),
    ("r: List(Bool)", "#r < 2", "[]; [false]; [true]"),
    ("x: Nat", "exists y: Nat. y < k && x == 2 * y", "0; 2; 4"),
    ("x: Nat", "member(x, l)", "2; 4"),
    (
        "f: Bool -> Bool",
        "f(true) && f(false)",
        "lambda x0: Bool. true",
    ),
    ("r: Set(Case)", "r < {c1}", "{}"),
    ("i: Nat", "i < #e && head(e) > 0", ""),
    ("i: Nat", "head(e) > 0 && i < #e", ""),
    ("i, x: Nat", "i < #e && x == head(e)", ""),
    ("i: Nat", "i < 4 && half(i) == 1 && i mod 2 == 0", "2"),
    ("x: Nat", "x in big && x < 100 && x * x < 5", "0; 2"),
]

SEARCHED = [
    ("x: Nat", "x * x < 10 * k && x > 3", "4; 5"),
    ("x: Nat", "x div 2 == k", "6; 7"),
    ("x: Int", "abs(x - k) <= 1", "2; 3; 4"),
    ("x: Nat", "k > 5 || x < 1", "0"),
    ("r: List(Nat)", "r ++ [4] == l", "[4, 2]"),
    ("r: List(Nat)", "#r == 1 && (forall i: Nat. i < #r => r.i < 2)", "[0]; [1]"),
    ("t: Tree", "size(t) == 2", "node(leaf, node(leaf, leaf)); node(node(leaf, leaf), leaf)"),
]


@pytest.mark.parametrize(("unknown", "guard", "expected"), BOUNDED + SEARCHED)
def test_the_solutions_of_a_guard(bench, unknown, guard, expected):
    assert "; ".join(bench.solutions(unknown, guard, KNOWN)) == expected


@pytest.mark.parametrize(("unknown", "guard"), [case[:2] for case in BOUNDED])
def test_a_bounded_guard_has_a_finite_cost(bench, unknown, guard):
    assert bench.plan(unknown, guard, KNOWN)[0].cost < math.inf


def test_equations_cost_nothing_and_tests_come_first(bench):
    plan, _ = bench.plan("x: Nat, b: Bool", "data(x, b) == m", KNOWN)
    assert plan.cost == 0
    plan, _ = bench.plan("x, y: Nat", "x < k && y < x && x != 1 && k > 1", KNOWN)
    kinds = [plans.Test, plans.Each, plans.Test, plans.Each]
    assert [type(step) for step in plan.steps] == kinds


@pytest.mark.parametrize(
    ("unknown", "guard"),
    [
        ("x: Nat", "true"),
        ("x: Nat", "x > k"),
        ("x: Nat", "half(2 * x) > k"),
        ("x: Real", "0 < x && x < 1"),
        ("x: Nat", "x in big"),
    ],
)
def test_an_unbounded_variable_is_named_with_its_place(bench, unknown, guard):
    with pytest.raises(EvaluationError, match=r"x of sort \w+ is unbounded") as caught:
        bench.solutions(unknown, guard, KNOWN)
    assert caught.value.at.source.text[caught.value.at.offset] == "x"


def test_an_unbounded_variable_behind_a_false_test_is_no_error(bench):
    assert bench.plan("x: Nat", "k > 5", KNOWN)[0].cost == math.inf
    assert bench.solutions("x: Nat", "k > 5", KNOWN) == []


def test_a_variable_that_is_not_needed_only_needs_a_witness(bench):
    assert bench.solutions("x, y, z: Nat", "x < 2 && y > x + k", KNOWN, needed="x") == ["0", "1"]
    assert bench.solutions("x, y: Nat", "x < 1 && y < 5", KNOWN, needed="x") == ["0"]


def test_a_stuck_conjunct_that_matters_is_an_error(bench):
    with pytest.raises(EvaluationError, match=r"half\(1\)"):
        bench.solutions("i: Nat", "i < 2 && half(i) == 0", KNOWN)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("forall x, y: Pos. x + y > 0", True),
        ("forall x, y: Int. x < y || y <= x", True),
        ("forall x: Real. x * x >= 0", True),
        ("forall x: Nat. x mod (k + 1) < 4", True),
        ("forall x: Nat. x < 1000", False),
        ("exists x: Nat. x > 1000000 && x mod 7 == k", True),
        ("exists x, y: Pos. x * x + y * y == 25", True),
        ("exists x: Real. 0 < x && x < 1", True),
        ("exists r: List(Nat). #r > k", True),
        ("exists x: Message. !is_ping(x) && !is_data(x)", True),
        ("forall i: Nat. i < #l => exists j: Nat. j < #l && l.j >= l.i", True),
    ],
)
def test_quantifiers_over_infinite_sorts(bench, text, expected):
    assert bench.value(text, KNOWN) is expected


def test_a_quantifier_that_cannot_be_decided_is_an_error(bench):
    with pytest.raises(EvaluationError, match="cannot decide"):
        bench.value("forall x: Nat. (x * x + x) mod 2 == 0")


def test_sums_are_solved_by_propagation(bench):
    lines = ["abc", "def", "ghi", "adg", "beh", "cfi", "aei", "ceg"]
    sums = " && ".join(" + ".join(line) + " == 15" for line in lines)
    names = ", ".join("abcdefghi")
    unknown, guard = f"{names}: Pos", f"{sums} && differ([{names}])"
    assert len(bench.solutions(unknown, guard)) == 8
    assert bench.plan(unknown, guard)[0].cost < 20_000


def test_a_repeated_search_has_the_solutions_for_each_known_value(bench):
    plan, wanted = bench.plan("r: List(Case)", "rising(r) && #r != k", {"k: Nat": "0"})
    solve = bench.evaluator.solver(bench.variables("k: Nat"), plan, wanted)
    for k in range(5):
        expected = [c for n in range(4) if n != k for c in combinations(range(3), n)]
        assert sorted(row for (row,) in solve(k)) == sorted(expected)


def test_many_nested_loops_compile(bench):
    names = [f"x{n}" for n in range(45)]
    guard = " && ".join(f"{a} <= {b}" for a, b in zip(names, [*names[1:], "1"], strict=True))
    assert len(bench.solutions(f"{', '.join(names)}: Nat", guard)) == 46
    assert bench.value(f"exists {', '.join(names)}: Nat. {guard} && x0 + k == 4 * x44", KNOWN)


def _guards():
    """Pairs of mCRL2 text and Python text."""
    atoms = st.sampled_from(["x", "y", "k", "0", "1", "2", "5"]).map(lambda a: (a, a))

    def joined(forms, *parts):
        return st.tuples(st.sampled_from(forms), *parts).map(
            lambda t: tuple(t[0][side].format(*[p[side] for p in t[1:]]) for side in (0, 1))
        )

    def alike(*forms):
        return [(form, form) for form in forms]

    numbers = st.recursive(
        atoms,
        lambda n: joined(alike("({} + {})", "({} - {})", "({} * {})", "min({}, {})"), n, n),
        max_leaves=3,
    )
    relations = alike(*[f"({{}} {o} {{}})" for o in ("==", "==", "!=", "<", "<=", ">", ">=")])
    connectives = [
        ("({} && {})", "({} and {})"),
        ("({} || {})", "({} or {})"),
        ("({} => {})", "(not {} or {})"),
        ("!({} || {})", "(not ({} or {}))"),
        ("({} == {})", "({} == {})"),
        ("if({0}, {1}, {2})", "({1} if {0} else {2})"),
    ]
    tests = joined(relations, numbers, numbers) | st.just(("b", "b"))
    return st.recursive(tests, lambda g: joined(connectives, g, g, g), max_leaves=6)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(_guards(), st.sampled_from(["x < 4 && abs(y) < 4", "x < 4 && -4 < y && y < 4"]))
def test_random_guards_have_the_solutions_that_brute_force_finds(bench, guard, box):
    text, python = guard
    expected = [
        f"{x} {y} {str(b).lower()}"
        for x, y, b in product(range(4), range(-3, 4), (False, True))
        if eval(python, {"x": x, "y": y, "b": b, "k": 3})
    ]
    found = bench.solutions("x: Nat, y: Int, b: Bool", f"{text} && {box}", {"k: Nat": "3"})
    assert found == sorted(expected)


def test_a_bound_inside_a_call_on_known_values_is_searched_once(monkeypatch):
    bench = Workbench("""
        sort Belt = struct b1 | b2 | b3; Order = struct run(List(Belt), Nat);
        map rising: List(Belt) -> Bool; valid: Order -> Bool;
        var a, b: Belt; l: List(Belt); n: Nat;
        eqn rising([]) = true; rising([a]) = true;
            rising(a |> b |> l) = a < b && rising(b |> l);
            valid(run(l, n)) = rising(l) && l != [] && head(l) != b1 && n > 0;""")
    known = {"last: Belt": "b1", "n: Nat": "1"}
    plan, wanted = bench.plan("l: List(Belt)", "rhead(l) == last && valid(run(l, n))", known)
    solve = bench.evaluator.solver(bench.given(known)[0], plan, wanted)
    assert solve(1, 1) == [((1,),)]
    monkeypatch.setattr(Search, "solve", None)
    assert sorted(solve(2, 5)) == [((1, 2),), ((2,),)]
    assert solve(2, 0) == []


UNARY = """
sort U; cons z: U; s: U -> U; map size: U -> Nat; var x, y: U;
eqn z == s(x) = false; s(x) == z = false; s(x) == s(y) = x == y;
    x < z = false; z < s(y) = true; s(x) < s(y) = x < y; size(z) = 0; size(s(x)) = size(x) + 1;
"""


@pytest.mark.parametrize(
    ("guard", "solutions"),
    [("k == s(u)", ["s(z)"]), ("s(s(s(u))) == k", []), ("u < k", ["s(z)", "z"])],
)
def test_a_users_own_comparison_bounds_a_variable(guard, solutions):
    assert Workbench(UNARY).solutions("u: U", guard, {"k: U": "s(s(z))"}) == solutions


def test_the_search_through_ever_deeper_values_gives_up():
    with pytest.raises(EvaluationError, match="u of sort U is unbounded"):
        Workbench(UNARY).solutions("u: U", "u != z && u < s(u)")


@pytest.mark.parametrize("name", ["n", "n'"])
def test_an_unbounded_variable_is_spelled_as_in_the_model(name):
    model = f"act a: Nat; proc P = sum {name}: Nat. tau.a({name}).P; init P;"
    with pytest.raises(EvaluationError, match=f"error: {name} of sort Nat is unbounded"):
        loads(model).explore()
