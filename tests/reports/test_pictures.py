"""Sequence diagrams and matrices, read back from their SVG."""

import os
import random
import re
from itertools import pairwise
from xml.etree import ElementTree

import pytest

from tests.support.command import QUEUE, run
from wms_symbolic import InputError, Trace, invariant, loads, ltl
from wms_symbolic.reports.pictures.canvas import wrapped
from wms_symbolic.reports.pictures.lanes import Lanes
from wms_symbolic.reports.pictures.scenes import Scene
from wms_symbolic.reports.pictures.sequence_diagrams import Diagram
from wms_symbolic.reports.text.story import Change, Event

HOSTILE = "<script>&amp;\"']]></svg>"


def of_class(svg, name):
    root = ElementTree.fromstring(svg) if isinstance(svg, str) else svg
    return [each for each in root.iter() if name in each.get("class", "").split()]


def texts(svg, name):
    return ["".join(each.itertext()) for each in of_class(svg, name)]


def marked(svg):
    return [int(texts(step, "number")[0]) for step in of_class(svg, "marked")]


def step(*agents):
    return Event("a", (), agents, ())


def automaton(arcs):
    """From triples of a state, an action and a state. It starts in 0."""
    summands = " + ".join(f"(n == {old}) -> {action} . P({new})" for old, action, new in arcs)
    return loads(f"act a, b, c; proc P(n: Nat) = {summands}; init P(0);")


@pytest.mark.parametrize("seed", range(25))
def test_the_mark_is_at_the_first_step_after_which_the_property_is_broken(seed):
    chance = random.Random(seed)
    arcs = {(n, "c", n + 1) for n in range(3)}
    arcs |= {(chance.randrange(6), chance.choice("abc"), chance.randrange(7)) for _ in range(8)}
    sources, hopeful = {old for old, _, _ in arcs}, {old for old, x, _ in arcs if x == "a"}
    for _ in arcs:
        hopeful |= {old for old, _, new in arcs if new in hopeful}
    broken = [
        (invariant("P.n != 3"), lambda _, n: n == 3),
        (ltl("G val(P.n != 3)"), lambda _, n: n == 3),
        ("[true*]<true>true", lambda _, n: n not in sources),
        ("[true*]<true*.a>true", lambda _, n: n not in hopeful),
        ("[true*.a.true*.b]false", lambda word, _: re.search("a.*b", word)),
        (ltl("G ({a} => G !{b})"), lambda word, _: re.search("a.*b", word)),
        (ltl("G ({c} => X !{c})"), lambda word, _: "cc" in word),
    ]
    results = automaton(sorted(arcs)).explore().check_all([formula for formula, _ in broken])
    for result, (_, is_broken) in zip(results, broken, strict=True):
        word, states = "".join(result.evidence), [0]
        for each in result.evidence.steps:
            states.append(int(each.changes[0].after) if each.changes else states[-1])
        first = next((i for i, n in enumerate(states) if is_broken(word[:i], n)), 0)
        assert result.broken_at == (None if result.holds else first or None)
        assert marked(result.svg()) == [result.broken_at] * bool(result.broken_at)


@pytest.mark.parametrize(
    "formula",
    ["<a.b>true", "[a]mu X.[true]X", "[a.b]false || [a.b.c]false", ltl("G ({a} => F {a && b})")],
)
def test_no_step_is_blamed_for_a_witness_a_lasso_or_one_of_several_cases(formula):
    result = automaton([(0, "a", 1), (1, "b", 2), (2, "c", 1)]).check(formula)
    assert result.evidence and (result.broken_at, marked(result.svg())) == (None, [])
    assert len(of_class(result.svg(), "loop")) == bool(result.loop)


def test_the_step_that_a_specification_lacks_is_marked():
    model = automaton([(0, "a", 1), (1, "b", 0)])
    assert marked(model.refines(automaton([(0, "a", 0)])).svg()) == [2]
    assert marked(model.refines(model).svg()) == []


def test_a_long_run_keeps_its_ends_its_mark_and_the_start_of_its_loop():
    scene = Scene("long", [step("A")] * 60_000, [step("B")] * 40_000, 30_000)
    svg = Diagram(scene).wide().file()
    numbers = list(map(int, texts(svg, "number")))
    assert len(numbers) <= 400 and {1, 30_000, 60_000, 60_001, 100_000} < set(numbers)
    gaps = [(a + 1, b - 1) for a, b in pairwise(numbers) if b > a + 1]
    told = [text for text in texts(svg, "banner") if "left out" in text]
    assert told == [f"⋮ Steps {first:,} to {last:,} are left out" for first, last in gaps]
    assert marked(svg) == [30_000] and len(svg) < 300_000


def test_a_huge_step_is_cut_short_and_says_so():
    changes = tuple(Change("A", f"x{n}", "1, " * 9999, "new") for n in range(100))
    svg = Trace([Event("a" * 99_999, (), tuple(map(str, range(999))), changes)]).svg()
    assert texts(svg, "action")[-1].endswith("…") and len(svg) < 30_000
    *shown, rest = texts(svg, "change")
    assert ("".join(shown).count("new"), rest) == (12, "and 88 more changes")


@pytest.mark.parametrize(
    ("before", "after", "shown"),
    [
        ("job(New, 1)", "job(Done, 1)", "job(New → Done, 1)"),
        ("[-1, 2, 1 / 2]", "[-2, -2, 1 / 3]", "[-1 → -2, 2 → -2, 1 / 2 → 1 / 3]"),
        (
            "job(New, {1}, f[1 -> 2])",
            "job(Done, {1}, f[1 -> 2])",
            "job(New → Done, {1}, f[1 -> 2])",
        ),
        ("-1", "-2", None),
        ("1 / 2", "1 / 3", None),
        ("-1 / 2", "3", None),
        ("[busy(1), free]", "[free, busy(1)]", None),
        ("[busy(1)]", "[idle(1)]", None),
        ("[[1], []]", "[[], [1]]", None),
        ("{1, 2}", "{2, 3}", None),
        ("!{job(1)}", "!{job(2)}", None),
        ("{a: 1, b: 2}", "{b: 2, c: 2}", None),
        ("f[1 -> 2]", "f[3 -> 2]", None),
        ("f[1 -> 2]", "f[1 -> 3]", None),
        ("f[job(1) -> 2]", "f[job(3) -> 2]", None),
        ("[t0 + 1]", "[t0 + 2]", None),
    ],
)
def test_an_arrow_stands_inside_a_value_only_between_two_fields(before, after, shown):
    svg = Trace([Event("a", (), ("A",), (Change("A", "x", before, after),))]).svg()
    assert texts(svg, "change") == [f"A.x = {shown or f'{before} → {after}'}"]


def test_a_picture_keeps_text_as_text():
    event = Event(HOSTILE, (), (HOSTILE,), (Change("A", "x", None, HOSTILE),))
    svg = Diagram(Scene(f"{HOSTILE}\x01\udc80é", [event])).wide().file().encode().decode()
    assert texts(svg, "action") == [HOSTILE] and texts(svg, "change") == [f"A.x = {HOSTILE}"]
    assert texts(svg, "banner") == [f"{HOSTILE}\ufffd\ufffdé"]


def test_wrapping_loses_nothing_and_fills_no_line_too_far():
    chance = random.Random(0)
    for _ in range(300):
        parts = ["a", "bbbbbbb", " ", "(", " → "]
        spans = [("".join(chance.choices(parts, k=5)), chance.choice("xy")) for _ in range(4)]
        lines = wrapped(spans, room := chance.randrange(3, 30), 200)
        letters = [(letter, kind) for line in lines for text, kind in line for letter in text]
        assert letters == [(letter, kind) for text, kind in spans for letter in text]
        assert all(len("".join(text for text, _ in line).rstrip()) <= room for line in lines)


def test_of_many_agents_only_the_first_keep_an_idle_lane():
    lanes = Lanes()
    every = lanes.of([step(str(n), "Hub") for n in range(300)])
    few = lanes.of([step("200"), step("2"), step("100")])
    assert [lane.agent for lane in few] == ["Hub", "0", "1", "2", "100", "200"]
    assert [lane.agent for lane in few if lane.is_idle] == ["Hub", "0", "1"]
    assert {lane[:2] for lane in few} < {lane[:2] for lane in every}


def cells(svg):
    """The sign at each pair of a row's name and a column's, by where it stands."""
    rows, heads, found = texts(svg, "old"), texts(svg, "new"), {}
    left = float(of_class(svg, "rule")[0].get("d")[1:].split()[0])
    for sign in of_class(svg, "sign"):
        x, y = map(float, re.findall(r"[\d.]+", sign.get("transform")))
        found[rows[int(y // 22)], heads[int((x - left) // 22)]] = sign[-1].get("class").split()[0]
    return found


def test_a_dense_lifecycle_is_a_matrix_with_three_signs(tmp_path):
    arcs = [(old, "a", new) for old in range(6) for new in range(6) if (old - new) % 6 > 1]
    (table := tmp_path / "allowed.txt").write_text("0, 1 -> 2, 5, 9")
    life = automaton(arcs).explore().lifecycle("P.n", table, traces=False)
    permitted = {(old, new) for old in "01" for new in "259"}
    expected = dict.fromkeys(permitted, "ring")
    for ends in ((str(old), str(new)) for old, _, new in arcs):
        expected[ends] = "solid" if ends in permitted else "link"
    assert life.is_dense and cells(life.svg()) == expected
    assert "is not permitted (21)" in life.svg() and life.svg() == life.svg("matrix")
    for _ in range(2):
        life.save(tmp_path / "life.svg")
    assert (tmp_path / "life.svg").read_text(encoding="utf-8") == life.svg()


def test_a_sparse_one_is_a_matrix_on_request_or_without_graphviz(tmp_path):
    command = "lifecycle", "-", "--of", "Queue.n", "--format", "svg"
    asked = run(*command, "--layout", "matrix", model=QUEUE).stdout
    assert cells(asked) == {("0", "1"): "solid", ("1", "2"): "solid"}
    assert run(*command, model=QUEUE, env={**os.environ, "PATH": str(tmp_path)}).stdout == asked


def test_long_values_go_by_number_in_the_columns():
    life = loads(QUEUE).explore().lifecycle("[Queue.n" + ", 1000000" * 9 + "]")
    assert "".join(texts(life.svg("matrix"), "old")) == "".join(life.values)
    assert texts(life.svg("matrix"), "new") == ["1", "2", "3"]


def test_a_wrong_layout_and_too_many_values_are_refused():
    space = loads("act up; proc P(n: Nat) = (n < 200) -> up . P(n + 1); init P(0);").explore()
    with pytest.raises(InputError, match="'grid' is no layout"):
        space.lifecycle("P.n", layout="grid")
    with pytest.raises(InputError, match="201 values are too many"):
        space.lifecycle("P.n").svg("matrix")
