"""A complement is a state of its own, as in mCRL2, and yet equals the set of its elements."""

import pytest

from tests.data.workbench import Workbench
from wms_symbolic import loads

SORT = "sort E = struct a | b | c;\n"
KNOWN = {"s: Set(E)": "!{a}", "t: Set(E)": "{b, c}"}


@pytest.fixture(scope="module")
def bench():
    return Workbench(SORT + "map size: Set(E) -> Nat; eqn size = lambda s: Set(E). 0;")


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("s", "!{a}"),
        ("!s", "{a}"),
        ("!t", "!{b, c}"),
        ("s + t", "!{a}"),
        ("s * t", "{b, c}"),
        ("s * !{b}", "!{a, b}"),
        ("s - t", "!{a, b, c}"),
        ("s - !{b}", "{b}"),
        ("Bag2Set(Set2Bag(s) + {a: 2})", "!{}"),
        ("Bag2Set(Set2Bag(s) - Set2Bag(!{b}))", "{b}"),
    ],
)
def test_operations_give_the_form_that_mcrl2_gives(bench, text, printed):
    assert bench.text(text, KNOWN) == printed


@pytest.mark.parametrize(
    "text",
    [
        "s == t && !(s != t) && s != !t",
        "s <= t && t <= s && !(s < t) && !(t > s) && {b} < s",
        "b in s && !(a in s)",
        "[s, t] == [t, s] && s in [t] && [s] <= [t]",
        "s in {t} && t in {s} && {s} == {t} && #{s, t} == 1",
        "count(t, {s: 1, t: 2}) == 3",
        "Set2Bag(s) == Set2Bag(t) && !(Set2Bag(s) < Set2Bag(t))",
        "size[s -> 1](t) == 1 && size[t -> 1](s) == 1 && size[s -> 1] == size[t -> 1]",
        "(lambda x: E. s) == (lambda x: E. t)",
        "exists u: Set(E). u == s && u <= t",
        "forall x: E. x in s => x != a",
    ],
)
def test_the_form_changes_no_answer(bench, text):
    assert bench.value(text, KNOWN) is True


# The counts are those of lps2lts.
@pytest.mark.parametrize(
    ("text", "states", "transitions"),
    [
        (
            "act f; g: E; proc P(s: Set(E)) = f.P(!s) + sum x: E. g(x).P(s + {x}); init P({});",
            16,
            64,
        ),
        (
            "act p, q, r: Set(E); init allow({r}, comm({p|q -> r}, p(!{a}) || q({b, c})));",
            3,
            2,
        ),
        (
            "act p, q, r: Set(E); proc P(s: Set(E)) = p(!s).P(!s); Q = q({b, c}).Q;"
            "init allow({r}, comm({p|q -> r}, P({a}) || Q));",
            2,
            1,
        ),
        (
            "act p, q, r: Set(E); init allow({p|q}, comm({p|q -> r}, p(!{a}) || q({b, c})));",
            1,
            0,
        ),
        (
            "act p, q, r: Set(E); f; proc R(s: Set(E)) = f.R(s);"
            "init allow({r, f}, comm({p|q -> r},"
            "  (p(!{a}) + p({b, c})) || sum s: Set(E). q(s).R(s)));",
            3,
            4,
        ),
    ],
)
def test_states_are_told_apart_by_form_and_partners_are_not(text, states, transitions):
    space = loads(SORT + text).explore()
    assert (space.count(), space.transitions()) == (states, transitions)


def test_a_formula_matches_a_label_in_either_form():
    space = loads(SORT + "act p: Set(E); init p(!{a}).p({b, c});").explore()
    assert space.check("<p({b, c}).p(!{a})>true && [p({a})]false").holds
