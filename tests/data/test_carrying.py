"""A stuck term is an error only where its value is needed. The counts are mCRL2's."""

import pytest

from wms_symbolic import loads
from wms_symbolic.errors import EvaluationError

DECLARATIONS = "sort M = struct some(v: Nat) | none; D = struct d1 | d2; act a: Nat; b; c: D;"


@pytest.mark.parametrize(
    ("states", "transitions", "model"),
    [
        (
            3,
            3,
            """proc P(l: List(Nat), h: Nat) =
                (l != []) -> a(h).P(tail(l), head(tail(l))) <> b.P([1, 2], 1);
            init P([1, 2], 1);""",
        ),
        (
            3,
            3,
            """proc P(n, m: Nat) = (n > 0) -> a(m).P(Int2Nat(n - 1), Int2Nat(n - 2)) <> b.P(2, 1);
            init P(2, 1);""",
        ),
        (
            2,
            2,
            """proc P(m: M, x: Nat) = (m != none) -> a(x).P(none, v(none)) <> b.P(some(1), 1);
            init P(none, v(none));""",
        ),
        (
            2,
            2,
            """proc P(l: List(D), h: D) =
                (l == []) -> b.P([d2], d2) <> c(h).P(tail(l), head(tail(l)));
            init P([], head([]));""",
        ),
        (
            2,
            3,
            """proc P(ok: Bool, x: Nat) =
                !ok -> b.P(true, 1) + sum n: Nat. (ok && n < 2) -> a(x + n).P(false, [n, x] . 5);
            init P(true, 1);""",
        ),
    ],
)
def test_a_stuck_term_that_is_only_stored_is_part_of_the_state(states, transitions, model):
    space = loads(DECLARATIONS + model).explore()
    assert (space.count(), space.transitions()) == (states, transitions)


@pytest.mark.parametrize(
    ("term", "model"),
    [
        (r"Int2Nat\(-1\)", "proc P(n: Nat) = b.P(Int2Nat(n - 1)); init P(1);"),
        (r"head\(\[\]\)", "proc P(n: Nat) = (n < 3) -> b.P(head([])); init P(1);"),
        (r"head\(\[\]\)", "proc P(x: Bool) = x -> b.P(head([])); init P(true);"),
        (r"head\(\[\]\)", "proc P(x: Bool) = x -> b.P(!x); init P(head([]));"),
        (
            r"head\(\[\]\)",
            """proc P(d: D) = c(d).P(if(head(tail([1])) > 0, d1, d))
              + b.P(if(head(tail([1])) > 1, d, d2));
            init P(d2);""",
        ),
        (r"tail\(\[\]\)", "proc P(l: List(D)) = b.P(tail(l)); init P([d1]);"),
    ],
)
def test_testing_a_stuck_term_or_computing_on_with_it_names_the_first_cause(term, model):
    with pytest.raises(EvaluationError, match=f"{term} has no value"):
        loads(DECLARATIONS + model).explore()


EXCHANGE = """
    sort D = struct d1 | d2; act s, r, c: {sort}; b;
    proc Stored(x: {sort}) = s(x).Stored({value});
         Sender(l: List({sort})) = s(head(l)).Sender([{value}]);
         Any = sum x: {sort}. r(x).Any;
         Only = r({value}).Only;
    init allow({{b, c}}, comm({{s | r -> c}}, {sender} || {receiver}));"""


@pytest.mark.parametrize("sender", ["Sender([])", "Stored(head([]))"])
@pytest.mark.parametrize(("sort", "value"), [("D", "d1"), ("Nat", "1"), ("Bool", "true")])
def test_a_stuck_term_can_be_received_but_not_compared_with_a_partners_value(sender, sort, value):
    given = {"sender": sender, "sort": sort, "value": value}
    assert loads(EXCHANGE.format(receiver="Any", **given)).explore().transitions() == 2
    with pytest.raises(EvaluationError, match=r"head\(\[\]\) has no value"):
        loads(EXCHANGE.format(receiver="Only", **given)).explore()


def test_a_state_can_hold_a_long_computation_on_a_map_without_equations():
    model = "map t0: Nat; proc P(t, k: Nat) = (k < 20) -> a(t).P(t + 1, k + 1); init P(t0, 0);"
    assert loads(DECLARATIONS + model).explore().count() == 21


@pytest.mark.parametrize("steps", ["a(t).P(t + 1)", "a(t).P(t + 1) + b.P(2 * t)"])
def test_computing_on_a_map_without_equations_for_ever_is_an_error(steps):
    with pytest.raises(EvaluationError, match=r"t0.* has no value"):
        loads(f"{DECLARATIONS} map t0: Nat; proc P(t: Nat) = {steps}; init P(t0);").explore()
