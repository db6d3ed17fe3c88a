"""Sums and quantifiers over the subsets of a set, and over the sub-bags of a bag."""

from itertools import product

import pytest

from tests.data.workbench import Workbench
from wms_symbolic.data.values.representation import Bag
from wms_symbolic.data.values.subsets import Subsets
from wms_symbolic.errors import EvaluationError

KNOWN = {
    "w: FSet(Nat)": "{0, 2, 3}",
    "v: FSet(Nat)": "{1, 2}",
    "s: Set(Nat)": "{1, 3}",
    "big: Set(Nat)": "!{1}",
    "stock: FBag(Tint)": "{red: 2, blue: 1}",
}


@pytest.fixture(scope="module")
def bench():
    return Workbench("sort Tint = struct red | blue;")


def by_trying(bench, sort, guard, candidates):
    found = [c for c in candidates if bench.value(guard, KNOWN | {f"x: {sort}": c})]
    return sorted(bench.text("x", {f"x: {sort}": candidate}) for candidate in found)


def sets_of(elements):
    picks = product(*[[[], [str(element)]] for element in elements])
    return ["{" + ", ".join(e for part in pick for e in part) + "}" for pick in picks]


@pytest.mark.parametrize(
    ("sort", "guard"),
    [
        ("FSet(Nat)", "x <= w"),
        ("FSet(Nat)", "w > x"),
        ("Set(Nat)", "s >= x"),
        ("Set(Nat)", "x <= big && x <= s"),
        ("Set(Nat)", "x * !s == {}"),
        ("FSet(Nat)", "x * w == x"),
        ("FSet(Nat)", "x - w == {}"),
        ("FSet(Nat)", "w + x == w"),
        ("FSet(Nat)", "#(x - v) == 0"),
        ("FSet(Nat)", "x - v < w && #x == 2"),
        ("FSet(Nat)", "v <= x && x <= w + v"),
        ("FSet(Nat)", "v <= x && x <= w"),
        ("FSet(Nat)", "x <= w || x <= v"),
        ("FSet(Nat)", "if(#v > 1, x < w, x <= v)"),
        ("FSet(Nat)", "forall n: Nat. n in x => n in w && n > 0"),
        ("FSet(Nat)", "exists y: FSet(Nat). x + y == w && #y == 1"),
        ("FSet(Pos)", "x <= w || x <= v"),
    ],
)
def test_subsets_are_those_that_brute_force_finds(bench, sort, guard):
    candidates = sets_of(range("Pos" in sort, 5))
    assert bench.solutions(f"x: {sort}", guard, KNOWN) == by_trying(bench, sort, guard, candidates)


@pytest.mark.parametrize("sort", ["FBag(Tint)", "Bag(Tint)"])
@pytest.mark.parametrize(
    "guard",
    [
        "x <= stock",
        "stock > x",
        "x - stock == {:}",
        "x * stock == x && count(red, x) > 0",
        "x + x <= stock",
        "{red: 1} < x && x <= stock + stock",
        "count(red, x) <= 2 && count(blue, x) < 2",
        "forall t: Tint. count(t, x) <= count(t, stock)",
        "forall t: Tint. count(t, x) < count(t, stock)",
    ],
)
def test_sub_bags_are_those_that_brute_force_finds(bench, sort, guard):
    candidates = [f"{{red: {r}, blue: {b}}}" for r in range(6) for b in range(4)]
    assert bench.solutions(f"x: {sort}", guard, KNOWN) == by_trying(bench, sort, guard, candidates)


def test_the_number_of_sub_bags_is_known_before_they_are_listed():
    upper, lower = Bag(enumerate([3, 1, 2, 2])), Bag([(0, 1)])
    every = [Bag(enumerate(counts)) for counts in product(range(1, 4), range(2), *[range(3)] * 2)]
    for start, stop in product(range(10), repeat=2):
        expected = {bag for bag in every if start <= sum(bag.counts.values()) < stop}
        subsets = Subsets(upper, lower, start, stop)
        assert len(subsets) == len(list(subsets)) == len(expected)
        assert set(subsets) == expected


def test_quantifiers_range_over_subsets(bench):
    assert bench.value("forall x: FSet(Nat). x < w => #x < 3", KNOWN)
    assert not bench.value("exists x: FBag(Tint). x <= stock && #x == 4", KNOWN)


@pytest.mark.parametrize(
    ("unknown", "upper", "pairs"),
    [
        ("x: FSet(Nat)", "{n: Nat | n < 40}", 780),
        ("x: FBag(Tint)", "{red: 1000000000, blue: 1000000000}", 3),
    ],
)
def test_too_many_are_refused_unless_their_size_is_bounded(bench, unknown, upper, pairs):
    assert len(bench.solutions(unknown, f"x <= {upper} && #x == 2")) == pairs
    with pytest.raises(EvaluationError, match="more than 4,194,304 values"):
        bench.solutions(unknown, f"x <= {upper}")


def test_the_subsets_of_an_infinite_set_are_unbounded(bench):
    with pytest.raises(EvaluationError, match=r"x of sort Set\(Nat\) is unbounded"):
        bench.solutions("x: Set(Nat)", "x <= big", KNOWN)


def test_an_equation_gives_no_list_with_elements_outside_the_sort(bench):
    assert bench.solutions("x: List(Nat)", "x == l", {"l: List(Int)": "[1, -1]"}) == []
    assert bench.solutions("x: List(Nat)", "x == l", {"l: List(Int)": "[1]"}) == ["[1]"]
