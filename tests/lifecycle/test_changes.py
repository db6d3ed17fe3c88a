import os

import pytest

from tests.support.command import ENGINES, QUEUE, switches
from tests.support.lifecycles import assert_agrees
from tests.support.networks import random_network
from wms_symbolic import loads

NOTHING_PERMITTED = os.devnull


def variables(network):
    """Each one's name, and how to read its text from a state."""
    for number, agent in enumerate(network.agents):
        for index, variable in enumerate(agent.variables):

            def observe(state, at=(number, index), sort=variable.sort):
                value = state[at[0]][1 + at[1]]
                return None if value is None else network.evaluator.text(value, sort)

            yield agent.qualified[index].name, observe


def counter(network, agents):
    """An expression that counts these agents at their first control point, and its reader."""
    tests = (
        f"if({network.agents[a].name}@{network.agents[a].points[0].name}, 1, 0)" for a in agents
    )
    return " + ".join(tests), lambda state: str(sum(state[a][0] == 0 for a in agents))


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("seed", range(10))
def test_random_networks_agree_with_the_stepper(seed, engine):
    model = loads(random_network(seed, max_transitions=200))
    space, network = model.explore(engine=engine), model.network
    for text, observe in [*variables(network), counter(network, range(len(network.agents)))]:
        assert_agrees(model, space.lifecycle(text, NOTHING_PERMITTED), observe)


def test_a_dead_variable_has_no_value_and_a_hidden_action_is_named():
    found = loads(QUEUE).explore().lifecycle("Worker.job")
    assert (found.initial, found.values, found.unused) == (None, (None, "0", "1"), None)
    hand, finish = (("Queue", "Worker"), (), ("hand",)), (("Worker",), ("finish",), ())
    assert found.changes == (
        (None, "0", (hand,), None),
        (None, "1", (hand,), None),
        ("0", None, (finish,), None),
        ("1", None, (finish,), None),
    )


@pytest.mark.parametrize("step", ["a", "tau"])
def test_steps_that_coincide_cause_only_what_neither_does_alone(step):
    model = f"act a; proc P(x: Nat) = (x < 1) -> {step} . P(1); Q(y: Nat) = (y < 1) -> a . Q(1);"
    found = loads(f"{model} init P(0) || Q(0);").explore().lifecycle("x + y", NOTHING_PERMITTED)
    assert {edge.ends: [cause.agents for cause in edge.causes] for edge in found.changes} == {
        ("0", "1"): [("P",), ("Q",)],
        ("0", "2"): [("P", "Q")],
        ("1", "2"): [("P",), ("Q",)],
    }
    assert [len(trace) for trace in found.traces.values()] == [1, 1, 2]


def test_a_constant_never_changes():
    found = loads(QUEUE).explore().lifecycle("size + 1", NOTHING_PERMITTED)
    assert (found.values, found.changes, found.unused) == (("3",), (), ())
    assert str(found).startswith("size + 1: 1 value, 0 changes, all permitted")


def test_many_values_each_have_their_own_change():
    model = loads("act a; proc P(n: Nat) = a . P((n + 1) mod 600); init P(0);")
    changes = model.explore().lifecycle("n").changes
    assert [edge.ends for edge in changes] == [(str(n), str((n + 1) % 600)) for n in range(600)]


def test_the_states_are_never_listed():
    model = loads(switches(60))
    found = model.explore().lifecycle(f"{model.agents[7]}.on", NOTHING_PERMITTED)
    assert found.traces == {("false", "true"): ["flip(7)"], ("true", "false"): ["flip(7)"] * 2}
