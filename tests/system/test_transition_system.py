"""The users of a space give the same answers on any other system that has its protocol."""

import inspect
import os
import random

import pytest

from tests.support.command import QUEUE
from tests.support.explicit_system import Explicit
from tests.support.formulas import FormulaWriter, Naive
from tests.support.networks import random_network
from tests.support.tuning import tune
from wms_symbolic import StateSpace, loads
from wms_symbolic.symbolic.partial import PartialSpace
from wms_symbolic.symbolic.space import Space
from wms_symbolic.system.transition_system import PartialSystem, TransitionSystem

SEEDS = range(8)


class Substituted(StateSpace):
    system = None

    def __init__(self, model, *automaton):
        super().__init__(model)
        self.system, self.symbolic = Explicit(model.network, *automaton), None


def both(seed):
    model = loads(random_network(seed, max_transitions=150))
    return model, model.explore(), Substituted(model)


@pytest.mark.parametrize(
    ("system", "protocol"), [(Space, TransitionSystem), (PartialSpace, PartialSystem)]
)
def test_a_space_has_each_method_with_the_protocols_parameters(system, protocol):
    for name, method in inspect.getmembers(protocol, inspect.isfunction):
        if not name.startswith("_") and name not in ("pick", "deadlocks"):
            own = getattr(system, name)
            assert own is not method, name
            assert [*inspect.signature(own).parameters] == [*inspect.signature(method).parameters]


@pytest.mark.parametrize("seed", SEEDS)
def test_verdicts_and_traces_agree(seed, monkeypatch):
    if seed % 2:  # the ways to early answers, and those for quantifiers with many values
        tune(monkeypatch, first_turn=10, early_share=1000, few_values=0)
    model, symbolic, _ = both(seed)
    writer = FormulaWriter(random.Random(seed), Naive(model.network))
    paths = [f"[true*.{writer.path(2)}.{writer.multi_action(())}]false" for _ in range(4)]
    texts = [*paths, *[writer.state(2 + n % 3) for n in range(10)], writer.alternating(3)]
    explicit = Substituted(model)
    results = zip(texts, symbolic.check_all(texts), explicit.check_all(texts), strict=True)
    for text, one, other in results:
        assert one.holds == other.holds, text
        assert model.replay([*other.trace, *other.loop]).complete, text
        if text in paths:
            assert (len(one.trace), one.notes) == (len(other.trace), other.notes), text
    for text in paths:
        assert set(symbolic.satisfying(text)) == set(explicit.satisfying(text)), text


@pytest.mark.parametrize("seed", SEEDS)
def test_lifecycles_sets_and_counts_agree(seed):
    model, *spaces = both(seed)
    names = list(model.network.names.variables)

    def answers(space):
        lifecycles = [space.lifecycle(name, os.devnull) for name in names]
        near = space.post(space.initial, "true.true")
        return (
            [(one.initial, one.values, one.changes) for one in lifecycles],
            [{ends: len(trace) for ends, trace in one.traces.items()} for one in lifecycles],
            space.states.project(*model.agents, *names),
            set(space.pre(near, "true*") ^ near),
            len(space.trace_to(~space.initial) or ()),
            (space.count(), space.transitions(), space.deadlocks()),
        )

    assert answers(spaces[0]) == answers(spaces[1])


def test_samples_formulas_and_files_come_from_the_system(tmp_path):
    model = loads(QUEUE)
    symbolic, explicit = model.explore(), Substituted(model)
    assert set(explicit.states.sample(symbolic.count())) == set(symbolic.states)
    formula = symbolic.states.where("Worker.job == 1").to_sympy("Worker.job")
    assert set(explicit.states.where(formula)) == set(symbolic.states.where(formula))
    assert explicit.export(tmp_path / "queue.aut") == symbolic.transitions()


LIFT = """
act up, down;
proc Lift(n: Nat) = (n < 2) -> up . Lift(n + 1) + (n > 0) -> down . Lift(Int2Nat(n - 1));
init Lift(0);
"""
# The same, with the automaton below written into it.
WORN = """
act up, down;
proc Lift(n, k: Nat) = (n < 2) -> up . Lift(n + 1, k)
                     + (n > 0 && k < 3) -> down . Lift(Int2Nat(n - 1), k + 1);
init Lift(0, 0);
"""


def three_descents(count, label):
    count += label[0][0].name == "down"
    return count if count <= 3 else None


def test_a_product_with_an_automaton_stands_in_for_a_space():
    product, written = Substituted(loads(LIFT), three_descents), loads(WORN).explore()
    texts = ["[true*]<true>true", "mu X. [true]X", "<true*.down.true*.down>[down.up.down]false"]

    def answers(space):
        results = [(r.holds, len(r.trace), r.explanation) for r in space.check_all(texts)]
        return results, len(space.deadlock_trace()), space.count(), space.lifecycle("n").changes

    assert answers(product) == answers(written)
    assert len(product.deadlock_trace()) == 8
