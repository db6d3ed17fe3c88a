"""A value in cells is the same value, also where most of it is left to defaults."""

import pytest

from tests.support.networks import explicit, network_of
from wms_symbolic.symbolic.space import Space

TABLE = """sort D = struct d0 | d1; Box = struct box(members: FSet(Nat));
    act a: Nat; b;
    proc P(f: Nat -> {sort}) = sum k: Nat . (k < 3) -> a(k) . P(f[k -> {other}])
                             + ({test}) -> b . P(f[3 -> {other}]);
    init P(lambda n: Nat . {default});"""


def explored(text):
    network = network_of(text)
    space = Space(network)
    space.explore()
    return space, explicit(network)


@pytest.mark.parametrize(
    ("sort", "default", "other", "test"),
    [
        ("FSet(Nat)", "{n}", "{}", "1 in f(1)"),
        ("List(FSet(Nat))", "[{n}]", "[{}]", "1 in head(f(1))"),
        ("Box", "box({n})", "box({})", "1 in members(f(1))"),
        ("(D -> Nat)", "(lambda d: D . n + 1)", "(lambda d: D . 0)", "f(1)(d0) == 2"),
    ],
)
def test_the_default_of_an_entry_may_have_entries_itself(mode, sort, default, other, test):
    space, expected = explored(TABLE.format(sort=sort, default=default, other=other, test=test))
    assert space.count(space.reached) == 16
    assert set(space.states(space.reached)) == set(expected.states)
    assert space.transitions() == len(expected.transitions)


def test_every_state_has_one_rank_when_an_enumeration_holds_a_stuck_term():
    space, expected = explored(
        """sort D = struct d0 | d1 | d2;
        act a: D;
        proc P(d: D, q: List(D)) = (q != []) -> a(d) . P(head(tail(q)), tail(q));
        init P(d0, [d0, d1, d2]);"""
    )
    ranked = space.ranked(space.reached, range(len(expected.states)))
    assert set(ranked) == set(expected.states)


def test_membership_follows_the_equality_of_the_model(mode):
    space, expected = explored(
        """sort C; cons c0, c1: C; eqn c0 == c1 = true; c1 == c0 = true;
        act a, b;
        proc P(q: List(C), n: Nat) = (n < 2) -> a . P([c0], n + 1)
                                   + (n < 3 && q in {[c1], []}) -> b . P(q, n + 5);
        init P([c0, c0], 0);"""
    )
    assert len(expected.states) == 5
    assert set(space.states(space.reached)) == set(expected.states)


def test_a_label_is_not_taken_for_one_that_the_model_calls_equal(mode):
    space, expected = explored(
        """sort C; cons c0, c1: C; eqn c0 == c1 = true; c1 == c0 = true;
        act a: List(C);
        proc P(q: List(C), n: Nat) = (n < 4) -> a(q) . P(tail(q) <| head(q), n + 1);
        init P([c0, c1], 0);"""
    )
    [rule] = space.network.exact_rules()
    for label in {label for _, label, _ in expected.transitions}:
        targets = space.join([space.steps_with(rule, label)]).post(space.reached)
        wanted = {target for _, other, target in expected.transitions if other == label}
        assert set(space.states(targets)) == wanted


@pytest.mark.parametrize(
    "summand", ["(n < 3) -> a . P(y, x, n + 1)", "(n < 3 && x != y) -> a . P(x, y, n + 1)"]
)
def test_relating_two_long_lists_cell_by_cell_is_given_up_in_time(mode, summand):
    ones, twos = (str([number] * 40) for number in (1, 2))
    space, expected = explored(
        f"""act a;
        proc P(x, y: List(Nat), n: Nat) = {summand} + (n == 0) -> a . P({twos}, {ones}, 1);
        init P({ones}, {twos}, 0);"""
    )
    assert set(space.states(space.reached)) == set(expected.states)
