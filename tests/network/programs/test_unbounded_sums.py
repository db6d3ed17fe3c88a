"""Sums over infinite sorts that only the state in hand, or all partners together, make finite."""

import random

import pytest

from wms_symbolic import EvaluationError, loads
from wms_symbolic.data.solving import solution_search as search
from wms_symbolic.data.values.stuck import GaveUp
from wms_symbolic.system.transition_system import StepError

DECLARATIONS = """
map among, outside: Int # List(Int) -> Bool; climb: Nat # Nat -> Nat;
    times: Int # List(Int) -> Nat;
var x: Int; l: List(Int); a, b: Nat;
eqn among(x, l) = l != [] && (head(l) == x || among(x, tail(l)));
    outside(x, l) = l == [] || head(l) != x && outside(x, tail(l));
    times(x, l) = if(l == [], 0, if(head(l) == x, 1, 0) + times(x, tail(l)));
    climb(a, b) = if(a > 20, b, if(a == 0, 1, climb(Int2Nat(a - 1), b) + 1));
act go; s, r, t, show: Int;
"""


def space(processes, init):
    return loads(f"{DECLARATIONS} proc {processes}; init {init};").explore()


def network(processes, parts):
    return space(processes, f"allow({{t, go}}, comm({{s|r -> t}}, {parts}))")


@pytest.mark.parametrize(
    ("summand", "transitions"),
    [
        ("sum n: Nat . go . P(if(k > 10, n, k + 1))", 3),
        ("sum n: Nat . (n * n > k) -> go . P(climb(k, n))", 3),
        ("sum n: Nat . go . P(k + 1 + n * (k div 5))", 3),
        ("sum n: Nat . go . P(k + 1 + #(if(k > 5, {1}, {}) - {n}))", 3),
        ("sum n: Nat . show(if(k > 10, n, k)) . P(k + 1)", 3),
        ("sum n: Real . (k < n && n < k + 1 / 999) -> go . P(if(k > 10, Real2Nat(n), k + 1))", 3),
        ("sum l: List(Nat), f: Nat -> Nat . go . P(if(k > 10, f(#l), k + 1))", 3),
        ("sum n, m: Nat . (m * m <= k && n > m) -> show(m) . P(if(k > 10, n, k + 1))", 5),
        ("sum n: Nat, b: Bool . (b => n < 1) -> go . P(if(b, n, k + 1))", 6),
    ],
)
def test_a_variable_that_makes_no_difference_only_has_to_exist(summand, transitions):
    found = space(f"P(k: Nat) = (k < 3) -> {summand}", "P(0)")
    assert (found.count(), found.transitions()) == (4, transitions)


def test_no_value_of_an_idle_variable_means_no_step():
    assert (
        space("P(k: Nat) = sum n: Nat . (n * n + k < 2) -> go . P(climb(k, n))", "P(0)").count()
        == 3
    )


def test_a_state_that_needs_the_variable_is_an_error_with_a_trace():
    with pytest.raises(EvaluationError, match="n of sort Nat is unbounded") as caught:
        space("P(k: Nat) = sum n: Nat . go . P(if(k > 1, n, k + 1))", "P(0)")
    assert caught.value.trace == ["go", "go"]


EITHER = "among(x, a) || among(x, b)"
LISTED = "x in a || x in b"


@pytest.mark.parametrize("parts", ["R(0) || S([3, -1, 8], [4])", "S([3, -1, 8], [4]) || R(0)"])
@pytest.mark.parametrize(
    ("sender", "receiver"),
    [
        ("sum x: Int . ({0}) -> s(x) . S(b, a)", "sum y: Int . (y >= 0 && y != j) -> r(y) . R(y)"),
        ("sum x: Int . ({0}) -> s(x + 1) . S(b, a)", "sum y: Int . outside(y, [j]) -> r(y) . R(y)"),
        (
            "sum x: Int . ({0}) -> s(x) . S(b, a) + sum x: Int . ({0} || x == 9) -> s(x).go.S()",
            "sum y: Int . (y * y > j) -> r(y) . R(y) + sum y: Int . (y * y * y < j) -> r(y) . R(0)",
        ),
    ],
)
def test_recursive_tests_bound_a_value_as_membership_does(parts, sender, receiver):
    searched, listed = (
        network(f"S(a, b: List(Int)) = {sender.format(guard)}; R(j: Int) = {receiver}", parts)
        for guard in (EITHER, LISTED)
    )
    assert searched.count() == listed.count() > 3
    assert searched.transitions() == listed.transitions()


@pytest.mark.parametrize(
    ("guard", "values"),
    [("among(x, a) != among(x, b)", 2), ("times(x, a) + times(x, b) > 1", 1)],
)
def test_other_combinations_of_recursive_tests_bound_a_value(guard, values):
    found = network(
        f"""S(a, b: List(Int)) = sum x: Int . ({guard}) -> s(x) . S(b, a);
        R(j: Int) = sum y: Int . (y > j) -> r(y) . R(j)""",
        "R(0) || S([2, 3], [3, 7])",
    )
    assert (found.count(), found.transitions()) == (2, 2 * values)


def test_each_partner_bounds_one_side_through_a_fraction():
    found = network(
        """S(k: Pos) = sum x: Int . (x / k <= 1) -> s(x) . S(k mod 2 + 1);
        R(j: Pos) = sum y: Int . (y / j > -1) -> r(y) . R(j mod 2 + 1)""",
        "S(1) || R(1)",
    )
    assert (found.count(), found.transitions()) == (2, 2 + 4)


@pytest.mark.parametrize(("test", "states"), [("y > j", 4), ("y > j && y mod 2 == j", 2)])
def test_data_that_partners_only_test_need_not_be_listed(test, states):
    found = network(
        f"""S(k: Nat) = sum x: Nat . (k < 3 && x > k) -> s(2 * x) . S(k + 1);
        R(j: Nat) = sum y: Int . ({test}) -> r(y) . R(j + 1)""",
        "S(0) || R(0)",
    )
    assert found.count() == states


TESTS = [
    "{x} > k",
    "{x} != k + 1",
    "{x} mod 2 == k mod 2",
    "{x} / (k + 1) < 2",
    "{x} * {x} > k",
    "among({x}, [k, 4]) || among({x}, [1, 2 * k])",
    "outside({x}, [k])",
]


def check_random_partners(seed):
    """False for a refusal. Otherwise a window around the values must change nothing."""
    chance = random.Random(seed)
    processes = []
    for name, action in zip("SRT", ["s", "r", "show"][: chance.choice([2, 2, 3])], strict=False):
        summands = []
        for _ in range(chance.choice([1, 1, 2])):
            guard = " && ".join(f"({t})".format(x="x") for t in chance.sample(TESTS, 2))
            argument = chance.choice(["x", "x", "x", "x + 1", "2 * x"])
            after = chance.choice(["(k + 1) mod 4", "(k + 3) mod 5", "if(x > 2, 0, 3)"])
            pause = chance.choice(["", "", "go . "]) if "x" not in after else ""
            summands.append(
                f"sum x: Int . (WINDOW{guard}) -> {action}({argument}) . {pause}{name}({after})"
            )
        processes.append(f"{name}(k: Nat) = {' + '.join(summands)}")
    names = [process[0] for process in processes]
    entry = "|".join(["s", "r", "show"][: len(names)])
    init = f"allow({{t, go}}, comm({{{entry} -> t}}, {' || '.join(f'{n}(0)' for n in names)}))"
    text = "; ".join(processes)
    try:
        count = space(text.replace("WINDOW", ""), init).count()
    except StepError as error:
        assert isinstance(error.cause, GaveUp), text
        return False
    assert count == space(text.replace("WINDOW", "-40 < x && x < 40 && "), init).count(), text
    return True


def test_random_partners_reach_the_states_that_a_window_gives(monkeypatch):
    monkeypatch.setattr(search, "_FOR_ALL", 8000)
    assert sum(map(check_random_partners, range(20))) >= 10
