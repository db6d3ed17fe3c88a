"""A map without equations has no value: it is passed on, but never compared by guess.

The labels, counts and verdicts are those of mCRL2 202607, which stops where these expect an error.
"""

import pytest

from wms_symbolic import EvaluationError, InputError, loads

DATA = """
    sort K = struct k1 | k2 | k3?is3; S = struct box(size: Nat, key: K) | none;
    map db: K; z: Nat; flag: Bool; rest: List(Nat); secret: Nat -> Nat; some: Set(Nat);
        rank: K -> Nat; next: Nat -> Nat; first: List(Nat) -> Nat;
    var n: Nat; l: List(Nat);
    eqn rank(k1) = 5; rank(k2) = 6; rank(k3) = 7; next(n) = n + 1;
        first([]) = 0; first(n |> l) = n;
"""


def holds(model, formula):
    return loads(DATA + model).explore().check(formula).holds


def guard(term, equations=""):
    return holds(f"{equations} act a; init ({term}) -> a;", "<a>true")


@pytest.mark.parametrize(
    "term",
    [
        *("db == db", "db <= db", "z + 1 == z + 1", "flag == flag", "0 |> rest == 0 |> rest"),
        *("[db, k1] != [k2, k2]", "box(z, k1) != box(1, k2)", "box(z, db) != none"),
        *("db in [k1, db]", "k1 in {db, k1}", "0 in 0 |> rest", "1 in [head([]), 1]"),
        *(
            "0 |> rest != []",
            "0 |> rest != [1]",
            "first(4 |> rest) == 4",
            "([0, 1] ++ rest).1 == 1",
        ),
        *(
            "rank[db -> 1](db) == 1",
            "next[1 -> head([])](2) == 3",
            "secret[1 -> secret(1)] == secret",
        ),
        *("next[1 -> head([])][1 -> 4](1) == 4", "if(flag, z, z) == z", "z >= 0", "max(z, z) == z"),
    ],
)
def test_what_holds_of_any_value_is_true(term):
    assert guard(term)


@pytest.mark.parametrize(
    "term",
    [
        *("db == k1", "db != k1", "db < k2", "is3(db)", "db in [k1, k2]", "k1 in {db}", "flag"),
        *("[db] == [k1]", "box(z, k1) == box(1, k1)", "{db} == {k1}", "rest == []", "1 in some"),
        *("rank(db) == 1", "head([rank])(db) == 1", "rank[db -> 1](k1) == 5"),
        *("next[z -> 1][3 -> 2](z) == 1", "next[3 -> 2][z -> 1](3) == 2", "3 in (!{3} + {z})"),
        *("count(k1, {db: 1, k1: 1}) == 1", "count(k1, Set2Bag({db, k1})) == 1"),
        *("pick({db, k1}) == k1", "exists k: K. k == db && is3(k)", "exists n: Nat. n < z"),
        *("z / 2 > 1", "sqrt(z) > 1", "exp(z, 2) > 1", "[1, 2].z > 1", "-z < -1", "z mod 2 == 1"),
    ],
)
def test_a_guard_that_depends_on_the_value_is_an_error(term):
    with pytest.raises(EvaluationError, match=r"\b(db|z|flag|rest|some)\b"):
        guard(term)


@pytest.mark.parametrize(
    ("equations", "term"),
    [
        ("eqn db == k1 = false;", "db != k1 && [k1] != [db]"),
        ("eqn 3 < z = true;", "3 < z"),
        ("var n: Nat; eqn head([]) = k2;", "head(tail([k1])) == k2"),
        ("eqn size(none) = 9;", "size(none) == 9 && size(box(1, k1)) == 1"),
        ("map f: Bool -> Nat; eqn f(flag) = 2;", "f(flag) == 2"),
        ("map f: List(Nat) -> Nat; var n: Nat; eqn f(n |> rest) = n;", "f(3 |> rest) == 3"),
    ],
)
def test_the_models_equations_complete_the_builtin_ones(equations, term):
    assert guard(term, equations)


SYSTEMS = [
    "init allow({{c, bad}}, comm({{s | r -> c}}, s({0}) || r({1}) . bad));",
    """proc P(x: {2}) = s(x) . P({1}); Q(y: {2}) = r(y) . bad . Q({0});
       init allow({{c, bad}}, comm({{s | r -> c}}, P({0}) || Q({1})));""",
    """proc Q = sum x: {2}. r(x) . (x == {1}) -> bad;
       init allow({{c, bad}}, comm({{s | r -> c}}, s({0}) || Q));""",
    """proc Q = sum x: {2}. (x == {0}) -> r(x) . bad;
       init allow({{c, bad}}, comm({{s | r -> c}}, s({1}) || Q));""",
    """act s, r, c: Nat # {2};
       proc P = sum i: Nat. s(i, [{0}, {1}].i) . P; Q = sum i: Nat. (i < 1) -> r(i, {1}) . bad;
       init allow({{c, bad}}, comm({{s | r -> c}}, P || Q));""",
]


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize(
    ("one", "other", "sort", "equal"),
    [
        ("db", "k1", "K", None),
        ("z + 1", "2", "Nat", None),
        ("flag", "true", "Bool", None),
        ("0 |> rest", "[0]", "List(Nat)", None),
        ("box(z, k1)", "box(1, k1)", "S", None),
        ("{db}", "{k1}", "Set(K)", None),
        ("db", "db", "K", True),
        ("0 |> rest", "0 |> rest", "List(Nat)", True),
        ("(lambda m: Nat. 1 + m)", "next", "Nat -> Nat", True),
        ("0 |> rest", "[]", "List(Nat)", False),
        ("box(z, k1)", "box(1, k2)", "S", False),
    ],
)
def test_partners_communicate_as_a_guard_compares(system, one, other, sort, equal):
    model = f"act s, r, c: {sort}; bad; {system.format(one, other, f'({sort})')}"
    if equal is None:
        with pytest.raises(EvaluationError, match=r"\b(db|z|flag|rest)\b"):
            holds(model, "<true* . bad>true")
    else:
        assert holds(model, "<true* . bad>true") is equal


def test_actions_stay_apart_only_if_their_arguments_are_known_to_differ():
    model = "act s, r, c: S; init block({{c}}, comm({{s | r -> c}}, s(box(z, k1)) || r({})));"
    assert holds(model.format("none"), "<s(box(z, k1)) | r(none)>true")
    with pytest.raises(EvaluationError, match="z"):
        loads(DATA + model.format("box(1, k1)")).explore().transitions()


@pytest.mark.parametrize(
    ("sort", "term"),
    [
        *[("List(Nat)", term) for term in ("0 |> rest", "[0, secret(0)]", "rest <| 1", "tail([])")],
        *[("Nat", term) for term in ("if(flag, 1, 2)", "first(rest)", "secret(1) + 1", "#rest")],
        ("Bool", "is3(db)"),
        ("Set(Nat)", "some"),
        ("S", "box(head([]), db)"),
        ("Nat -> Nat", "next[1 -> head([])]"),
    ],
)
def test_a_label_shows_a_term_that_does_not_reduce(sort, term, tmp_path):
    model = loads(f"{DATA} act a: {sort}; b; init a({term}) . b . delta;")
    space = model.explore()
    space.export(tmp_path / "space.aut")
    assert f'"a({term})"' in (tmp_path / "space.aut").read_text()
    assert space.check(f"<a({term}) . b>true").holds
    assert model.replay([f"a({term})", "b"]).complete


POSTS = """act post: List(Nat); show: Nat; tell: K;
    proc P = post([0, secret(0)]) . P + post([0, 1]) . P + post(2 |> rest) . P
           + show(head([])) . P + tell(db) . P;
    init P;"""


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("<post([0, 1])>true", True),
        ("[post([0, 1])]false", False),
        ("[post([1, 1])]false", True),
        ("[post([])]false", True),
        ("[post([0, 2])]<true>true", True),
        ("forall n: Nat. [show(n)]false", False),
        ("exists n: Nat. <post([0, n])>true", True),
        ("exists l: List(Nat). <post(l)>val(l != [] && head(l) == 2)", True),
        ("exists n: Nat. val(n == z)", True),
        ("forall k: K. [tell(k) . tell(k)]false", False),
        ("map m: Nat; eqn m = 0; form <post([m, 1])>true && [post([m])]false;", True),
        ("[post([0, 2])]false", None),
        ("[post([2])]false", None),
        ("[show(1)]false", None),
        ("[tell(k1)]false", None),
        ("forall p: Pos. [show(p)]false", None),
        ("forall n: Nat. [show(n)]val(n > 3)", None),
        ("map m: Nat; eqn m = 1; form [show(m)]false;", None),
    ],
)
def test_a_formula_is_refused_only_if_its_verdict_needs_the_value(formula, expected):
    if expected is None:
        with pytest.raises(InputError, match=r"secret|rest|head|db"):
            holds(POSTS, formula)
    else:
        assert holds(POSTS, formula) is expected


@pytest.mark.parametrize("term", ["is3(db)", "forall x: Nat . exists y: Nat . y < secret(x)"])
def test_a_stuck_operation_that_the_tool_wrote_is_reported_at_its_call(term):
    with pytest.raises(EvaluationError, match=r"^<model>:\d+:\d+: error"):
        guard(term)
