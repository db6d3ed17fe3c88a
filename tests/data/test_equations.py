"""Users' equations: patterns, laziness, stuck terms and recursion."""

import tracemalloc

import pytest

from tests.data.workbench import Workbench
from wms_symbolic import loads, recursion
from wms_symbolic.data.compiling import compiler
from wms_symbolic.errors import EvaluationError

DECLARATIONS = """
sort Tree = struct leaf | node(left: Tree, key: Nat, right: Tree);
     Pair = struct pair(fst: Nat, snd: Nat);
map  insert: Nat # Tree -> Tree; keys: Tree -> List(Nat); fib, fact, half: Nat -> Nat;
     total: List(Nat) -> Nat; upto: Nat -> List(Nat); sums: List(Nat) -> List(Nat);
     xor: Bool # Bool -> Bool; same: Nat # Nat -> Bool; add: Nat -> Nat -> Nat; inc: Nat -> Nat;
     keep: Nat # Nat -> Nat; sign: List(Nat) -> Nat; halves: List(Nat) -> List(Nat);
     skip: Nat # Nat -> Nat; each: (Nat -> Nat) # List(Nat) -> List(Nat); endless, spin: Nat -> Nat;
     loop: Nat; even, odd: Nat -> Bool;
var  n, m: Nat; l: List(Nat); s, t: Tree; b: Bool; f: Nat -> Nat;
eqn  insert(n, leaf) = node(leaf, n, leaf);
     n < m -> insert(n, node(s, m, t)) = node(insert(n, s), m, t);
     n > m -> insert(n, node(s, m, t)) = node(s, m, insert(n, t));
     insert(n, node(s, n, t)) = node(s, n, t);
     keys(leaf) = []; keys(node(s, n, t)) = keys(s) ++ (n |> keys(t));
     fib(0) = 0; fib(1) = 1; n > 1 -> fib(n) = fib(Int2Nat(n - 1)) + fib(Int2Nat(n - 2));
     fact(0) = 1; n > 0 -> fact(n) = n * fact(Int2Nat(n - 1));
     n mod 2 == 0 -> half(n) = n div 2;
     total([]) = 0; total(n |> l) = n + total(l);
     total(l ++ l) = 2 * total(l); total(upto(n)) = 0; n + 0 = n;
     upto(n) = if(n == 0, [], n |> upto(Int2Nat(n - 1)));
     sums([]) = []; sums([n]) = [n]; sums(n |> m |> l) = (n + m) |> sums(l);
     xor(true, b) = !b; xor(false, b) = b;
     same(n, n) = true; n != m -> same(n, m) = false;
     add(n)(m) = n + m; inc = add(1);
     keep(n, m) = n;
     head(l) > 0 -> sign(l) = 1; #l < 5 -> sign(l) = 0;
     halves([]) = []; halves(n |> l) = half(n) |> halves(l);
     skip(n, m) = if(n == 0, 7, skip(Int2Nat(n - 1), m));
     each(f, []) = []; each(f, n |> l) = f(n) |> each(f, l);
     endless(n) = 1 + endless(n + 1); spin(n) = spin(n + 1); loop = loop + 1;
     even(n) = n == 0 || odd(Int2Nat(n - 1)); odd(n) = n != 0 && even(Int2Nat(n - 1));
"""

EMPTY = {"e: List(Nat)": "[]", "k: Nat": "3"}


@pytest.fixture(scope="module")
def bench():
    return Workbench(DECLARATIONS)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("keys(insert(k, insert(5, insert(1, insert(k, leaf)))))", "[1, 3, 5]"),
        ("fib(30 * k)", "2880067194370816120"),
        ("fact(k + 2)", "120"),
        ("total(upto(k))", "6"),
        ("sums(upto(k + 2))", "[9, 5, 1]"),
        ("[xor(k > 1, true), xor(k > 5, true)]", "[false, true]"),
        ("[same(k, 3), same(k, 4)]", "[true, false]"),
        ("add(k)(4) + inc(k)", "11"),
        ("each(add(k), upto(2)) ++ each(lambda x: Nat. x * k, [5])", "[5, 4, 15]"),
        ("even(1000 * k)", "true"),
    ],
)
def test_patterns_select_the_equation(bench, text, expected):
    assert bench.text(text, EMPTY) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("e != [] && head(e) > 0", "false"),
        ("head(e) > 0 && e != []", "false"),
        ("head(e) > 0 || k == 3", "true"),
        ("head(e) > 0 => k == 3", "true"),
        ("if(head(e) > 0, k, 3)", "3"),
        ("keep(k, head(e))", "3"),
        ("skip(100 * k, half(k))", "7"),
        ("if(k > 0, 1, x + x) whr x = head(e) end", "1"),
        ("fst(pair(k, half(k)))", "3"),
        ("sign(e)", "0"),
        ("half(k) == half(k)", "true"),
        ("[#halves([2, k, 4]), halves([2, k, 4]).2]", "[3, 2]"),
        ("exists i: Nat. i < 3 && half(k + i) == 2", "true"),
    ],
)
def test_a_stuck_term_that_is_not_needed_is_no_error(bench, text, expected):
    assert bench.text(text, EMPTY) == expected


@pytest.mark.parametrize(
    ("text", "message", "place"),
    [
        ("1 + half(k)", "no equation reduces half(3)", "half(k)"),
        ("halves([2, k])", "no equation reduces half(3)", "half(n) |>"),
        ("key(left(insert(k, leaf)))", "no equation reduces key(leaf)", "key(left"),
        ("head(e) > 0 && k == 3", "head([]) has no value", "head(e)"),
        ("even(head(e))", "head([]) has no value", "head(e)"),
        ("upto(k).k", "[3, 2, 1] . 3 has no value", ""),
    ],
)
def test_a_stuck_term_is_shown_with_its_values_and_place(bench, text, message, place):
    with pytest.raises(EvaluationError) as caught:
        bench.value(text, EMPTY)
    assert caught.value.message == message
    at = caught.value.at
    assert at.source.text[at.offset :].startswith(place)


def test_deep_recursion_over_a_list_takes_linear_memory(bench):
    tracemalloc.start()
    try:
        assert bench.value("total(upto(k))", {"k: Nat": "2500"}) == 2500 * 2501 // 2
        assert tracemalloc.get_traced_memory()[1] < 5e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("text", ["endless(k)", "spin(k)", "loop + k"])
def test_endless_recursion_is_an_error(monkeypatch, text):
    monkeypatch.setattr(compiler, "MOST_ROUNDS", 10_000)
    monkeypatch.setattr(recursion, "FRAMES", 10_000)
    with pytest.raises(EvaluationError, match=r"does not end|in terms of itself"):
        Workbench(DECLARATIONS).value(text, EMPTY)


def test_long_chains_and_tables_stay_within_the_limits_of_python():
    count = 700
    table = "".join(f"f({n}) = {n * n}; g({n}, k) = k + {n};" for n in range(count))
    bench = Workbench(f"map f: Nat -> Nat; g: Nat # Nat -> Nat; var k: Nat; eqn {table}")
    known = {"k: Nat": "150"}
    assert bench.value("f(k) + g(k + 500, 1)", known) == 150 * 150 + 651
    chain = "".join(f"if(k == {n}, k + {n}, " for n in range(300)) + "0" + ")" * 300
    assert bench.value(f"1 + {chain}", known) == 301
    assert bench.value(" + ".join(["k"] * 400), known) == 400 * 150
    assert bench.value(f"#[{', '.join(['k'] * 2000)}]", known) == 2000


def test_a_recursive_lambda_over_a_small_domain():
    bench = Workbench("map f: Bool -> Nat; eqn f = lambda b: Bool. if(b, 5, 1 + f(true));")
    assert bench.text("[f(false), f[true -> 0](false)]") == "[6, 6]"


def test_names_that_mean_something_in_python_are_just_names():
    bench = Workbench("map len, fail': Nat -> Nat; var def: Nat; eqn len(def) = def; fail' = len;")
    assert bench.value("fail'(len(import))", {"import: Nat": "4"}) == 4


CLOCK = """
sort Hour; Name;
cons noon: Hour; next: Hour -> Hour;
map  anna, bert, carl: Name; owner: Hour -> Name; age: Name -> Nat; size: Nat;
var  g, h: Hour;
eqn  next(next(next(h))) = h;
     noon == next(h) = false; next(h) == noon = false; next(g) == next(h) = g == h;
     noon < next(h) = true; h < noon = false; next(g) < next(h) = g < h;
     anna == bert = false; age(anna) = 30; age(owner(h)) = 40;
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("next(next(next(next(h))))", "next(next(noon))"),
        ("[h == noon, h != next(h), noon < h, h > next(h)]", "[false, true, true, false]"),
        ("[[h, noon] == [h, h], h in [noon, next(h)]]", "[false, false]"),
        ("[owner(h), anna]", "[owner(next(noon)), anna]"),
        ("[anna == bert, carl == carl]", "[false, true]"),
        ("[age(anna), age(owner(h)), size]", "[30, 40, size]"),
    ],
)
def test_equations_on_constructors_and_uninterpreted_values(text, expected):
    assert Workbench(CLOCK).text(text, {"h: Hour": "next(noon)"}) == expected


@pytest.mark.parametrize(
    "text",
    [
        "anna == carl",
        "[anna] != [carl]",
        "anna in {carl}",
        "#{anna, carl}",
        "size == 3",
        "size + 1",
    ],
)
def test_uninterpreted_values_are_never_compared_by_guess(text):
    with pytest.raises(EvaluationError):
        Workbench(CLOCK).value(text)


def test_simplifying_inlines_a_case_function_and_keeps_what_is_stuck():
    bench = Workbench("""
        sort E = struct e0 | e1; map C: E # Nat # Nat -> Nat; N: Nat; var e: E; x, y: Nat;
        eqn C(e, x, x) = x; C(e0, x, y) = x; C(e1, x, y) = y; N = 2;""")
    variables = bench.variables("e: E, n: Nat")
    for text, expected in [
        ("C(e, n, N + 1)", "if(e == e0, n, 3)"),
        ("C(e1, head([]), n) < N && N > 1", "n < 2"),
        ("if(N > 1, [0].N, n)", "[0] . 2"),
        ("(lambda m: Nat. exists n: Nat. n < m)(n)", "exists n': Nat. n' < n"),
    ]:
        simplified = bench.evaluator.simplify(bench.term(text, variables))
        assert bench.evaluator.term_text(simplified) == expected


def test_a_stuck_term_of_a_users_sort_is_carried_until_something_needs_it():
    bench = Workbench("sort D = struct d0 | d1;")
    evaluator = bench.evaluator
    queue, d = variables = bench.variables("l: List(D), d: D")
    nothing = evaluator.plan((), bench.term("true"), ())
    results = [bench.term(text, variables) for text in ("head(l)", "[d, head(l)]")]
    packs = [evaluator.carrier.stored] * 2
    ((carried, listed),) = evaluator.solver(variables, nothing, results, packs)((), 1)
    assert evaluator.text(listed, queue.sort) == "[d1, head([])]"
    assert evaluator.compile(bench.term("l.1 == d && #l == 2", variables), variables)(
        listed, carried
    )
    assert evaluator.compile(bench.term("rhead(l)", variables), variables)(listed, 0) == carried
    test = bench.term("d == d0", variables)
    for compare in (evaluator.compile(test, [d]), lambda v: evaluator.operation(test)(v, 0)):
        with pytest.raises(EvaluationError, match=r"head\(\[\]\) has no value"):
            compare(carried)


def test_patterns_take_apart_a_function_by_the_map_that_made_it():
    bench = Workbench("""
        sort Table = Bool -> Nat;
        map empty: Table; put: Bool # Nat # Table -> Table;
            depth: Table -> Nat; pop: Table -> Table;
        var a, b: Bool; n: Nat; t: Table;
        eqn empty(b) = 0; put(a, n, t)(b) = if(a == b, n, t(b)); pop(put(a, n, t)) = t;
            depth(empty) = 0; depth(put(a, n, t)) = 1 + depth(t);""")
    known = {"t: Table": "put(true, 1, put(true, 2, empty))"}
    assert bench.text("[depth(t), t(true), t(false), pop(t)(true)]", known) == "[2, 1, 0, 2]"
    assert bench.text("pop(t)", known) == "put(true, 2, empty)"
    assert bench.value("t == put(true, 1, empty)", known)


def test_a_field_that_the_constructor_lacks_is_carried_whatever_its_sort():
    model = """
        sort Signal = struct quiet | bit(sender: Nat);
        act a;
        proc P(s: Signal, last: Nat) = (s == quiet) -> a.P(bit(1), sender(s)) + {};
        init P(quiet, 0);"""
    assert loads(model.format("(s != quiet) -> a.P(quiet, last)")).explore().count() == 3
    with pytest.raises(EvaluationError, match=r"no equation reduces sender\(quiet\)"):
        loads(model.format("(last > 0) -> a.P(quiet, last)")).explore()


TABLES = """
    sort Place = struct p1 | p2 | p3 | p4 | p5; Row = struct row(Nat, Nat, Nat, Nat);
    map at, clamped: Place # Row -> Nat; after: Place -> Place; rank: Place -> Nat;
    var a, b, c, d: Nat; p: Place;
    eqn at(p1, row(a, b, c, d)) = d; at(p2, row(a, b, c, d)) = c;
        at(p3, row(a, b, c, d)) = b; at(p4, row(a, b, c, d)) = a;
        clamped(p, row(a, b, c, d)) = if(p == p1, a, if(p == p2, b, if(p == p3, c, d)));
        after(p1) = p2; after(p2) = p3; after(p3) = p4; after(p4) = p5;
        rank(p) = if(p == p1, 0, if(p == p2, 7, if(p == p3, 8, rank(p2) + 2)));"""


@pytest.mark.parametrize(
    ("place", "expected"),
    [("p1", (13, 10, 0)), ("p2", (12, 11, 7)), ("p3", (11, 12, 8)), ("p4", (10, 13, 9))],
)
def test_cases_that_pick_a_field_or_a_constant(place, expected):
    known = {"p: Place": place, "r: Row": "row(10, 11, 12, 13)"}
    assert Workbench(TABLES).value("[at(p, r), clamped(p, r), rank(p)]", known) == expected


def test_a_missing_case_is_stuck_only_where_it_is_needed():
    bench = Workbench(TABLES)
    known = {"p: Place": "p4", "r: Row": "row(10, 11, 12, 13)"}
    assert bench.value("clamped(after(p), r)", known) == 13
    assert bench.value("at(after(p), r) > 0 || p == p4", known) is True
    with pytest.raises(EvaluationError, match=r"no equation reduces at\(p5"):
        bench.value("at(after(p), r)", known)


def test_a_map_whose_results_are_never_reused_stays_right():
    body = " + ".join(f"(n mod {k})" for k in range(1, 40))
    bench = Workbench(f"map f: Nat -> Nat; var n: Nat; eqn f(n) = {body};")
    variables = bench.variables("n: Nat")
    function = bench.evaluator.compile(bench.term("f(n)", variables), variables)
    results = [function(n) for n in range(20_000)]
    assert results[::97] == [sum(n % k for k in range(1, 40)) for n in range(0, 20_000, 97)]
