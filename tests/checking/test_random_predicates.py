"""Seeded random formulas with state predicates on random networks, against the naive evaluator."""

import random
from itertools import count
from math import inf

import pytest

from tests.support.modes import MODES
from tests.support.networks import random_network
from tests.support.predicate_formulas import PredicateWriter, ReadingNaive
from tests.support.tuning import tune
from wms_symbolic.checking.arenas.alphabet import Alphabet
from wms_symbolic.checking.arenas.arena import Layers
from wms_symbolic.checking.formulas.normalising import NormalForm
from wms_symbolic.checking.game.estimates import estimates
from wms_symbolic.checking.game.instantiation import Game
from wms_symbolic.checking.model_checker import satisfying
from wms_symbolic.errors import EvaluationError, Undecided
from wms_symbolic.system.transition_system import Restart

SEEDS = range(15)
WAYS = [{}, {"strategy": "bfs"}, {"strategy": "saturation", "engine": "cudd"}]


def arrange(model, seed, monkeypatch):
    options = WAYS[seed % 3]
    if "engine" in options:
        pytest.importorskip("dd.cudd", reason="this build of dd has no CUDD")
    if seed % 5 > 2:
        tune(monkeypatch, **MODES[("cells", "binary in cells")[seed % 5 - 3]])
    if seed % 2:
        tune(monkeypatch, few_values=0, leap_rounds=0, leap_work_per_node=0)
    subject = model(random_network(seed, max_transitions=150), **options)
    naive = ReadingNaive(subject.network)
    return subject, naive, PredicateWriter(random.Random(seed), naive)


@pytest.mark.parametrize("seed", SEEDS)
def test_verdicts_agree_and_only_a_needed_value_is_missed(model, seed, monkeypatch):
    subject, naive, writer = arrange(model, seed, monkeypatch)
    initial, refused = subject.network.initial, 0
    for number in range(14):
        text = "[true*]" * (number % 2) + writer.state(1 + number % 3)
        parsed = subject.read(text)
        sure, possible = naive.bounds(parsed.formula)
        ((_, verdict),) = subject.verdicts(text)
        if isinstance(verdict.error, Undecided):
            refused += 1
            continue
        expected = initial in sure if (initial in sure) == (initial in possible) else None
        assert verdict.holds is expected, text
        assert expected is not None or verdict.error.trace is not None, text
        assert naive.is_path((*(verdict.steps or ()), *verdict.loop)), text
        try:
            found = set(subject.space.states(satisfying(subject.space, parsed)))
        except EvaluationError:
            assert sure != possible, text
        except Undecided:
            refused += 1
        else:
            assert sure == found == possible, text
    assert refused <= 4


@pytest.mark.parametrize("seed", SEEDS)
def test_answer_on_part_of_the_states_is_right(model, seed, monkeypatch):
    subject, naive, writer = arrange(model, seed, monkeypatch)
    layers = Layers(subject.space)
    while layers.count <= seed % 2:
        try:
            layers.add(layers.frontier)
        except Restart:
            layers = Layers(subject.space)
    alphabet, answers = Alphabet(layers.arena(seed % 2)), 0
    for number in range(15):
        parsed = subject.read(text := writer.state(1 + number % 3))
        form = NormalForm(parsed.formula, naive.evaluator, places=parsed.places)
        truth = next(estimates(Game(form, alphabet, alphabet.arena.initial))).truth()
        if truth is not None:
            answers += 1
            for bound in naive.bounds(parsed.formula):
                assert (subject.network.initial in bound) is truth, text
    assert answers


@pytest.mark.parametrize("seed", SEEDS)
def test_an_invariant_has_a_shortest_trace_to_its_violation_or_error(model, seed, monkeypatch):
    subject, naive, writer = arrange(model, seed, monkeypatch)
    depths, layer = {}, {subject.network.initial}
    for depth in count():
        depths |= dict.fromkeys(layer, depth)
        if not (layer := {to for state in layer for _, to in naive.steps[state]} - depths.keys()):
            break
    for _ in range(8):
        text = f"[true*]val({writer.predicate()} || {writer.predicate()})"
        term = subject.read(text).formula.body.term
        nearest = {naive.value(term, {}, state): depths[state] for state in reversed(depths)}
        ((_, verdict),) = subject.verdicts(text)
        if verdict.holds is False:
            end = verdict.steps[-1].target if verdict.steps else subject.network.initial
            assert (verdict.holds, naive.value(term, {}, end)) == (False, False), text
            assert len(verdict.steps) == nearest[False] <= nearest.get(None, inf), text
        elif verdict.holds is None:
            assert len(verdict.error.trace) == nearest[None] <= nearest.get(False, inf), text
        else:
            assert [*nearest] == [True], text
