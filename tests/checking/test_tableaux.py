"""The tests' own algorithm for linear time is right: by the definitions, and on known cases."""

import csv
import random

import pytest

from tests.support.command import ROOT
from tests.support.networks import network_of
from tests.support.tableaux import Runs, Tableau
from tests.support.temporal import FAIRNESS, Range, parsed, text
from tests.support.temporal_samples import TemporalWriter, rivals

REFERENCE = ROOT.parent / "shared" / "reference"


@pytest.mark.parametrize("seed", range(8))
def test_it_finds_a_counterexample_just_if_there_is_one(seed):
    runs = Runs(network_of(rivals(seed, max_transitions=16)))
    lassos = list(runs.lassos(5))
    writer = TemporalWriter(random.Random(seed), runs)
    for tree in writer.samples(1) + [writer.formula() for _ in range(12)]:
        tableau = Tableau(runs, tree)
        violating = [lasso for lasso in lassos if not runs.satisfies(tree, *lasso)]
        for fairness in FAIRNESS:
            short = [(stem, loop) for stem, loop in violating if not runs.starved(loop, fairness)]
            if tableau.holds(fairness):
                assert not short, text(tree, fairness)
                continue
            stem = tableau.stem(fairness)
            loop = Tableau(runs, tree, stem).loop(fairness)
            assert runs.is_run(stem, loop) and not runs.starved(loop, fairness)
            assert not runs.satisfies(tree, stem, loop), text(tree, fairness)
            assert all(len(stem) <= len(other) for other, _ in short)
            assert all(len(loop) <= len(other) for same, other in short if same == stem)


@pytest.mark.skipif(not REFERENCE.is_dir(), reason="there is no ../shared")
def test_it_gives_the_reference_verdicts():
    with (REFERENCE / "properties.tsv").open(encoding="utf-8", newline="") as lines:
        rows = [r for r in csv.DictReader(lines, delimiter="\t") if r["query"].endswith(".ltl")]
    assert rows
    for row in rows:
        runs = Runs(network_of((REFERENCE / row["model"]).read_text("utf-8")))
        tree, fairness = parsed((REFERENCE / row["query"]).read_text("utf-8"))
        assert Tableau(runs, tree).holds(fairness) is (row["expected"] == "true"), row["query"]


def test_a_formula_is_printed_with_the_brackets_that_it_needs():
    for source in (
        "{a} => {b} => !{a} U X {b} && F G true || val(f(x))",
        "fair weak; ({a} => {b}) => !({a} U ({b} && ({a} || false)))",
        "({a} W {b}) R {a} U {b}",
    ):
        assert text(*parsed(source)) == source
    assert parsed("!{a} U {b} && true")[0] == parsed("((!{a}) U {b}) && true")[0]
    some = "exists", Range("j", "Nat", ("0",), "j < 1"), parsed("{a(j)} || {b}")[0]
    assert text(("G", some)) == "G exists j: Nat . val(j < 1) && ({a(j)} || {b})"
    assert text(("U", ("G", some), ("true",))).startswith("G (exists")
