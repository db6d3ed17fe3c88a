"""Quantifiers over infinite sorts are decided exactly, or refused."""

import pytest

from wms_symbolic.errors import EvaluationError, Undecided
from wms_symbolic.system.monitor import Monitor

DESK = """
sort Job = struct none | job(size: Nat, urgent: Bool) | both(Job, Job);
act take, give: Nat; run: Job; batch: List(Nat); level: Int; keep: Set(Nat);
map valid: Nat -> Bool; square: Nat -> Nat;
var n: Nat;
eqn valid(n) = 1 <= n && n <= 2; square(n) = n * n;
proc Desk = sum n: Nat . (n < 3) -> take(n) . run(job(n, n == 1)) . give(n) . Desk
          + batch([4, 5]) . level(-2) . keep({7}) . Desk;
init Desk;
"""


@pytest.mark.parametrize(
    ("formula", "holds"),
    [
        ("forall n: Nat. [true*.take(n).true]<give(n)>true", True),
        ("forall n: Nat. <take(n)>true", False),
        ("exists n: Nat. [true*.take(n)]false", True),
        ("forall n: Nat. val(n < 3) => <take(n)>true", True),
        ("forall n: Nat. val(valid(n)) => <take(square(n))>true", False),
        ("forall n: Nat. val(valid(n)) => <take(square(n) mod 3)>true", True),
        ("forall m, n: Nat. val(m < n && n < 3) => <take(square(m))>true", True),
        ("forall n: Nat. val(n in []) => <take(square(n))>true", True),
        ("forall n: Nat. val(n in [0, 2]) => <take(n mod 3)>true", True),
        ("forall n: Nat. val(n < 1000000000000) => [take(n)]<true>true", True),
        ("forall n: Nat. val(n < 1000000000000) => <take(n)>true", False),
        ("exists n: Pos. <take(n)><run(job(0, false))>true", False),
        ("exists n: Nat. <true*.level(n)>true", False),
        ("exists n: Int. <true*.level(n)>true", True),
        ("exists n: Nat. <take(n + 2)>true", True),
        ("exists n: Nat. <take(n + 3)>true", False),
        ("forall i: Int. val(i > -2) || val(i < -2) || <true*.level(i)>true", True),
        ("forall r: Real. val(r >= 1) || val(r <= 0)", False),
        ("forall i: Int. val(i >= 1) || val(i <= 0)", True),
        ("forall j: Job. [true*.run(j)]val(size(j) < 3)", True),
        ("forall j: Job. val(j == none) || <true*.run(j)>true", False),
        ("forall n: Nat. [true*.run(job(n, true))]val(n == 1)", True),
        ("[true*.exists n: Nat, b: Bool. val(n > 2) && run(job(n, b))]false", True),
        ("exists l: List(Nat). <batch(l)>val(#l == 2)", True),
        ("forall l: List(Nat). val(l == []) || <batch(l)>true", False),
        ("exists s: FSet(Nat). <true*.keep(s)>val(7 in s)", True),
        ("forall s: Set(Nat). val(s == {}) || <true*.keep(s)>true", False),
        ("exists n: Nat. [true*]forall m: Nat. [give(m)]val(m <= n)", True),
        ("forall n: Nat. <true*>exists m: Nat. <give(m)>val(m >= n)", False),
        ("forall n: Nat. <true*>exists m: Nat. <give(m)>val(m != n)", True),
        ("exists i: Int. forall n: Nat. val(n == -2) => val(i > n && i < n)", True),
        ("forall m: Nat. exists n: Nat. val(m != n) && [take(n)]false", True),
        ("exists m: Nat. forall n: Nat. val(m == n) || <take(n)>true", False),
        ("forall n: Nat. nu X(k: Nat = n). [true]X(k) && [take(k)]<true.give(k)>true", True),
        ("forall n: Nat. mu X(k: Nat = n). val(k >= 3) || <true>X(k) || <give(k)>true", True),
        ("forall n: Nat. mu X(k: Nat = n). val(k >= 4) || <true>X(k) || <give(k)>true", False),
        ("forall n: Nat. mu X(k: Nat = n). <true>X(k) || <give(k)>true", False),
        ("nu X(k: Nat = 0). forall n: Nat. val(n == k) || [true]X(n)", True),
        ("forall n: Nat. exists m: Nat. (val(m > n) && <take(0)>true)", True),
        ("exists n: Nat. forall m: Nat. val(m != n + 1)", False),
        ("exists n: Nat. val(square(n) == 144) && [take(n)]false", True),
    ],
)
def test_values_that_nothing_singles_out_count_too(model, formula, holds):
    assert model(DESK).check(formula).holds is holds


@pytest.mark.parametrize(
    "formula",
    [
        "<true> forall n: Nat. mu X(k: Nat = square(n)). [give(k)]false",
        "<true> exists n: Nat. <take(square(n) + 3)>true",
        "<true><exists n: Nat. take(square(n) + 3)>true",
    ],
)
def test_what_cannot_be_shown_is_refused_at_the_quantifier(model, formula):
    with pytest.raises(Undecided, match="quantifier over `n`") as refusal:
        model(DESK).check(formula)
    assert refusal.value.at.column == 8


def test_undecidable_part_does_not_matter_if_the_rest_decides(model):
    assert model(DESK).check("<take(0)>true || exists n: Nat. <take(square(n) + 3)>true").holds


QUEUE = """
sort D = struct d1 | d2 | d3;
act put, get: D;
map weight: D -> Nat; eqn weight(d1) = 1; weight(d2) = 2;
proc Q(l: List(D)) = sum d: D . (#l < 2 && d != d3) -> put(d) . Q(l <| d)
                   + (l != []) -> get(head(l)) . Q(tail(l));
init Q([]);
"""


@pytest.mark.parametrize(
    ("formula", "holds"),
    [
        ("nu X(q: List(D) = []). [get(head(q))]X(tail(q)) && forall d: D. [put(d)]X(q <| d)", True),
        ("[true*.exists d: D. put(d) && val(weight(d) > 2)]false", True),
        ("[true*.exists d: D. put(d) && val(weight(d) > 1)]false", False),
        ("<forall d: D. put(d) => val(weight(d) == 2)>true", True),
        ("<get(head([]))>true", False),
    ],
)
def test_action_formula_needs_a_value_only_for_steps_that_can_happen(model, formula, holds):
    assert model(QUEUE).check(formula).holds is holds


@pytest.mark.parametrize("formula", ["<put(head([]))>true", "[true][get(head([]))]false"])
def test_step_that_an_action_formula_cannot_judge_is_no_verdict(model, formula):
    with pytest.raises(EvaluationError):
        model(QUEUE).check(formula)


TICKETS = """
act a, b: Nat; c;
proc P(n: Nat) = a(n) . b(n) . P((n + 1) mod 400) + c . P(n);
init P(0);
"""
OTHERS = "[!exists n: Nat. a(n)]X(k)"


@pytest.mark.parametrize(
    ("body", "length"),
    [
        (f"{OTHERS} && forall n: Nat. [a(n)](val(n == k) && X((k + 1) mod 400))", None),
        (f"{OTHERS} && forall n: Nat. [a(n)](val(n == k) && X((k + 1) mod 50))", 101),
        ("forall n: Nat. [a(n)]X(n) && [b(n)](val(n == k) && X(k)) && [c]X(k)", None),
        (
            f"{OTHERS} && [exists n: Nat. b(n) && val(n < k)]false && forall n: Nat. [a(n)]X(n)",
            None,
        ),
        ("forall n: Nat. [true*.a(n).(!b(n))*.a(n)]false", None),
        ("forall n: Nat. [true*.a(n).(!b(n + 1))*.b(30)]val(n != 30)", 62),
        ("[true*] forall n: Nat. [a(n)] mu Y. ([!b(n)]Y && <true>true)", None),
    ],
)
def test_many_instances_meet_many_labels(model, body, length):
    verdict = model(TICKETS, monitor=Monitor(timeout=20)).check(f"nu X(k: Nat = 0). ({body})")
    assert (verdict.holds, verdict.steps and len(verdict.steps)) == (length is None, length)
