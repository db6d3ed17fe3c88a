"""On random networks, a lasso enters a nearest fair component, and has a short loop."""

import random

import pytest

from tests.support.networks import random_network
from tests.support.tableaux import Runs, Tableau
from tests.support.temporal import FAIRNESS, parsed, text
from tests.support.temporal_samples import TemporalWriter, rivals, verdicts

SEEDS = range(14)
# Each with the linear-time formula that its lasso violates.
MODAL = {
    "mu X. [!A]X": "F {A}",
    "[true*] mu X. [!A]X": "G F {A}",
    "nu X. mu Y. ([A]X && [!A]Y)": "G F {A}",
    "mu X. nu Y. ([A]X && [!A]Y)": "F G !{A}",
    "nu X. mu Y. (<A>X || <!A>Y)": "F G !{A}",
    "nu X. mu Y. nu Z. ([B]X && [A && !B]Y && [!A && !B]Z)": "G F {A} => G F {B}",
}
SAFETY = {
    "G !{A}": "[true*.A]false",
    "!{A} W {B}": "[(!B)*.(A && !B)]false",
    "G ({A} => X G !{B})": "[true*.A.true*.B]false",
}


@pytest.fixture
def subjects(model):
    """Each model with its runs, and a table that puts two of its labels for `A` and `B`."""

    def subject(seed):
        made = model(rivals(seed) if seed % 4 else random_network(seed, max_transitions=60))
        runs = Runs(made.network)
        writer = TemporalWriter(random.Random(seed), runs)
        return made, runs, {ord(name): f"({writer.actions.multi_action(())})" for name in "AB"}

    return map(subject, SEEDS)


def assert_short(lassos):
    """Each has the runs, the formula that it violates, the fairness and the verdict."""
    ours = least = 0
    for runs, tree, fairness, verdict in lassos:
        stem, loop = verdict.steps, verdict.loop
        assert runs.is_run(stem, loop) and not runs.satisfies(tree, stem, loop), verdict.name
        nearest = Tableau(runs, tree).stem(fairness)
        assert Tableau(runs, tree, stem[: len(nearest)]).stem(fairness) == (), verdict.name
        shortest = Tableau(runs, tree, stem).loop(fairness)
        assert len(loop) <= 2 * len(shortest), verdict.name
        ours += len(stem) + len(loop)
        least += len(nearest) + len(Tableau(runs, tree, nearest).loop(fairness))
    assert len(lassos) >= 30 and ours <= 1.15 * least


def test_those_of_the_mu_calculus(subjects):
    lassos = []
    for subject, runs, actions in subjects:
        for modal, linear in MODAL.items():
            tree = parsed(f"G {{true}} => {linear}".translate(actions))[0]
            verdict = subject.check(modal.translate(actions))
            assert bool(verdict.loop) is not Tableau(runs, tree).holds(""), verdict.name
            lassos += [(runs, tree, "", verdict)] * bool(verdict.loop)
    assert_short(lassos)


@pytest.mark.parametrize("fairness", FAIRNESS)
def test_those_of_linear_time(subjects, fairness):
    lassos = []
    for subject, runs, actions in subjects:
        for linear in dict.fromkeys([*MODAL.values(), "G F {A} && G F {B} => F G {A}"]):
            tree = parsed(linear.translate(actions))[0]
            (verdict,) = verdicts(subject.space, [text(tree, fairness)])
            lassos += [(runs, tree, fairness, verdict)] * bool(verdict.loop)
    assert_short(lassos)


def test_a_safety_formula_is_broken_as_early_as_can_be(subjects):
    lengths = []
    for subject, _, actions in subjects:
        for linear, modal in SAFETY.items():
            (verdict,) = verdicts(subject.space, [linear.translate(actions)])
            shortest = subject.check(modal.translate(actions))
            assert verdict.holds is shortest.holds, verdict
            if not verdict.holds:
                assert f"broken at step {len(shortest.steps)}:" in verdict.explanation, verdict
                lengths.append(len(shortest.steps))
    assert len(set(lengths)) >= 4
