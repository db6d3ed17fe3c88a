"""Which patterns match. The answers are those of mCRL2 202607."""

import pytest

from wms_symbolic import loads

MODEL = """
    sort K = struct k1 | k2; S = struct box(Nat) | gap(Int);
    map f: ({sort}) -> Bool; two, unknown: Nat; g: Nat -> Nat;
    var p: Pos; n: Nat; i: Int; b: Bool; l: List(Nat); few: FSet(Nat); x: {sort};
    eqn two = 2; g(0) = 0;
        f({pattern}) = true;
        x == x -> f(x) = false;
    act a; init f({value}) -> a;"""


def outcome(case):
    sort, pattern, value = case.split("; ")
    model = loads(MODEL.format(sort=sort, pattern=pattern, value=value))
    return model.explore().check("<a>true").holds, model.warnings


@pytest.mark.parametrize(
    "case",
    [
        *("Int; 0; 1 - 1", "Int; 3; 4 - 1", "Real; 2; 4 / 2", "Int; n; 2", "S; gap(n); gap(1)"),
        *("List(Nat); [1, n]; [1, 2]", "List(Int); n |> []; [1]", "Nat; unknown; unknown"),
        *("Set(K); {}; {k1} - {k1}", "Bag(Nat); {:}; {:}", "Set(Nat); few; {1}"),
        "Nat -> Nat; g; g",
    ],
)
def test_a_pattern_of_constructors_matches(case):
    assert outcome(case) == (True, [])


@pytest.mark.parametrize(
    "case",
    [
        *("Int; -1; -1", "Int; -p; -2", "Real; 1 / 2; 1 / 2", "Real; 0; 0", "Nat; 1 + 1; 2"),
        *("Nat; n + 1; 2", "Pos; succ(n); 2", "Nat; two; 2", "Nat; g(0); g(0)", "Bool; !b; true"),
        *("Nat; p; 2", "Int; p; 2", "Real; i; 2", "Int; Nat2Int(n); 2", "S; box(p); box(1)"),
        *("List(Nat); l <| n; [1]", "List(Nat); [n] ++ l; [1]", "List(Int); [-1]; [-1]"),
        *("FSet(Nat); {1}; {1}", "Set(Nat); !{}; !{}", "Bag(Nat); {1: 2}; {1: 2}"),
        "S; gap(-1); gap(-1)",
    ],
)
def test_any_other_pattern_never_matches_and_gets_a_warning(case):
    holds, (warning,) = outcome(case)
    assert not holds
    assert warning.startswith("<model>:6:") and "never applies" in warning


def test_a_constant_that_the_caller_sets_is_no_pattern_any_more():
    text = MODEL.format(sort="Nat", pattern="unknown", value="unknown")
    model = loads(text, constants={"unknown": 3})
    assert not model.explore().check("<a>true").holds
    assert len(model.warnings) == 1


@pytest.mark.parametrize("call", ["f({})", "through(q, k, j, t)"])
@pytest.mark.parametrize(
    ("case", "expected"),
    [
        *[
            (case, True)
            for case in ("Nat; p; q", "Int; p; k + 1", "Pos; n + 1; k + 1", "Int; -i; -j")
        ],
        ("List(Nat); l <| n; t <| k", True),
        *[(case, False) for case in ("Real; i; j", "Int; -p; -q", "Pos; n + 1; k + 2")],
        ("List(Nat); [n] ++ l; [k] ++ t", False),
    ],
)
def test_such_a_pattern_matches_a_call_that_is_written_like_it(call, case, expected):
    sort, pattern, value = case.split("; ")
    small = "#x < 9" if "List" in sort else "x < 9"
    model = f"""map f: {sort} -> Bool; through: Pos # Nat # Int # List(Nat) -> Bool;
        var p, q: Pos; n, k: Nat; i, j: Int; l, t: List(Nat); x: {sort};
        eqn f({pattern}) = true; {small} -> f(x) = false; through(q, k, j, t) = f({value});
        act a, b;
        proc P(q: Pos, k: Nat, j: Int, t: List(Nat)) =
            {call.format(value)} -> a + b . P(1, 1, 1, []);
        init P(2, 0, 2, [1]);"""
    assert loads(model).explore().check("<a>true").holds is expected


def test_a_lemma_for_open_terms_gets_no_warning():
    assert outcome("K; if(b, k1, k2); k1") == (False, [])
