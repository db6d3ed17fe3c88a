"""What mCRL2 rejects, and is read here with a warning."""

import pytest

from wms_symbolic import loads


def warnings_of(text, states):
    """The warnings, the first of which must be at the place that `^` marks."""
    model = loads(text.replace("^", ""))
    assert model.explore().count() == states
    if "^" in text:
        assert f":1:{text.index('^') + 1}: warning: mCRL2 rejects" in model.warnings[0]
    return model.warnings


@pytest.mark.parametrize(
    ("sorts", "through"),
    [
        ("T = struct leaf | node(Nat -> ^T);", "a function"),
        ("T = struct leaf | node(^T -> Bool);", "a function"),
        ("T = struct leaf | node(kids: Set(^T))?T;", "a set"),
        ("T = struct leaf | node(List(Bag(^T)));", "a bag"),
        ("T = struct leaf | node(Set(^L)); L = List(T);", "a set"),
        ("T = struct leaf | node(U); U = struct back(Bool -> struct in_a(^T));", "a function"),
    ],
)
def test_a_sort_that_recurs_through_a_function_set_or_bag(sorts, through):
    text = f"sort {sorts} act a: T; proc P(t: T) = a(t) . P(t); init P(leaf);"
    (warning,) = warnings_of(text, 1)
    assert f"recurs through {through}" in warning


@pytest.mark.parametrize(
    "sorts",
    [
        "T = struct leaf | node(List(T), FSet(T), FBag(T));",
        "T = struct leaf | node(Set(List(T)));",
        "T = struct leaf | node(T); U = struct wrap(Set(T), U) | none;",
        "T; cons leaf: T; node: (Nat -> T) -> T;",
    ],
)
def test_other_recursive_sorts_get_no_warning(sorts):
    assert not warnings_of(f"sort {sorts} act a: T; init a(leaf) . delta;", 2)


@pytest.mark.parametrize(
    ("more", "lacking"), [("s: Bool;", "r"), ("r: Bool; c: Bool;", "s"), ("s, r: Bool;", "c")]
)
def test_comm_over_unequal_sets_of_sorts(more, lacking):
    text = f"act s, r, c: Nat; {more} init allow({{c}}, comm({{^s|r -> c}}, s(1) || r(1)));"
    (warning,) = warnings_of(text, 3)
    assert f"`{lacking}` is not declared with Bool" in warning


def test_the_result_of_comm_may_have_more_sorts():
    text = "act s, r, c: Nat; c: Bool; init allow({c}, comm({s|r -> c}, s(1) || r(1)));"
    assert not warnings_of(text, 3)
