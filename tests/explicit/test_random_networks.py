"""The rules, stages and stepper against the definition of the operators, and against mCRL2."""

import math
import shutil
import subprocess
from collections import Counter
from itertools import product

import pytest
from hypothesis import HealthCheck, given, settings

from tests.support.networks import aut_text, explicit, network_of, networks, random_network
from tests.support.replays import replay, steps_of
from wms_symbolic.explicit.stepper import Stepper
from wms_symbolic.language.trees.processes import Signature
from wms_symbolic.language.trees.terms import NAT
from wms_symbolic.network.labels import label
from wms_symbolic.network.parts import TERMINATE

# The random models send no larger number.
NATURALS = range(5)


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )


class Definition:
    """Lists every multi-action of every set of agents, and applies the operators to each."""

    def __init__(self, network):
        self.network = network
        self.known = {}

    def effort(self, state):
        return math.prod(1 + len(self.local(agent, local)) for agent, local in enumerate(state))

    def transitions(self, state):
        ends = [
            [changes for actions, changes in self.local(agent, local) if (TERMINATE, ()) in actions]
            for agent, local in enumerate(state)
        ]
        steps = self.steps(self.network.scope, state)
        steps += [([(TERMINATE, ())], sum(changes, ())) for changes in product(*ends)]
        return {
            (label(actions), tuple(dict(changes).get(i, local) for i, local in enumerate(state)))
            for actions, changes in steps
        }

    def steps(self, scope, state):
        if isinstance(scope, int):
            return [s for s in self.local(scope, state[scope]) if (TERMINATE, ()) not in s[0]]
        steps = []
        for part in scope.parts:
            own = self.steps(part, state)
            steps += own + [(a + b, x + y) for a, x in steps for b, y in own]
        if scope.operator is None:
            return steps
        applied = ((self.apply(scope.operator, actions), changes) for actions, changes in steps)
        return [(actions, changes) for actions, changes in applied if actions is not None]

    def apply(self, operator, actions):
        names = sorted(signature.name for signature, _ in actions)
        listed = {entry.names[0]: entry.result for entry in operator.entries}
        match operator.kind:
            case "allow":
                allowed = [[], *(sorted(entry.names) for entry in operator.entries)]
                return actions if names in allowed else None
            case "block":
                return actions if listed.keys().isdisjoint(names) else None
            case "hide":
                return [action for action in actions if action[0].name not in listed]
            case "rename":
                return [(Signature(listed.get(s.name, s.name), s.sorts), v) for s, v in actions]
        left, results = Counter(actions), []
        for entry, (signature, values) in product(operator.entries, actions):
            group = Counter((Signature(name, signature.sorts), values) for name in entry.names)
            if group <= left:
                left -= group
                results.append((Signature(entry.result, signature.sorts), values))
        return [*results, *left.elements()]

    def local(self, index, local):
        if (index, local) not in self.known:
            self.known[index, local] = list(self.enumerate(index, local))
        return self.known[index, local]

    def enumerate(self, index, local):
        agent, evaluator = self.network.agents[index], self.network.evaluator
        state = {v: x for v, x in zip(agent.variables, local[1:], strict=True) if x is not None}
        for summand in agent.summands:
            if summand.source != local[0]:
                continue
            sorts = [variable.sort for variable in summand.variables]
            for chosen in product(*(NATURALS if s == NAT else evaluator.values(s) for s in sorts)):
                known = state | dict(zip(summand.variables, chosen, strict=True))
                if not evaluator.value(summand.guard, known):
                    continue
                values = dict(enumerate(local[1:]))
                values |= {i: evaluator.value(term, known) for i, term in summand.updates}
                live = agent.points[summand.target].live
                target = (summand.target, *(x if i in live else None for i, x in values.items()))
                actions = [
                    (a.signature, tuple(evaluator.value(term, known) for term in a.arguments))
                    for a in summand.actions
                ]
                yield actions, ((index, target),)


@seeded(40)
@given(networks(300))
def test_steps_are_those_that_the_operators_define(text):
    network = network_of(text)
    stepper, definition = Stepper(network), Definition(network)
    for state in explicit(network).states[:12]:
        if definition.effort(state) > 300:
            continue
        found = {(step.label, step.target) for step in stepper.steps(state)}
        assert found == definition.transitions(state)


@seeded(30)
@given(networks(300))
def test_the_smaller_rules_keep_states_and_deadlocks(text):
    network = network_of(text)
    space, stepper = explicit(network), Stepper(network)
    reached, pending = {network.initial}, [network.initial]
    while pending:
        new = stepper.successors(pending.pop()) - reached
        reached |= new
        pending += new
    assert reached == set(space.states)
    assert {state for state in reached if not stepper.successors(state)} == space.deadlocks
    for state in space.states:
        for rule in network.rules:
            steps = list(stepper.steps_by(state, rule))
            assert {(state, step.label, step.target) for step in steps} <= space.transitions
            assert {step.target for step in steps} == stepper.successors(state, rule)


@seeded(20)
@given(networks(300))
def test_every_transition_is_found_from_its_ends_and_every_walk_replays(text):
    network = network_of(text)
    space, stepper = explicit(network), Stepper(network)
    for source in space.states[:6]:
        for target in space.states[:25]:
            steps = [
                s for r in stepper.rules_at(source) for s in stepper.between(source, target, r)
            ]
            expected = {t for t in space.transitions if (t[0], t[2]) == (source, target)}
            assert {(step.source, step.label, step.target) for step in steps} == expected

    state, walk = network.initial, []
    while len(walk) < 12 and (steps := stepper.steps(state)):
        step = steps[len(walk) % len(steps)]
        state = step.target
        walk.append(step.label)
    steps = steps_of(network, replay(network, walk))
    assert [step.label for step in steps] == walk
    assert all((s.source, s.label, s.target) in space.transitions for s in steps)


@pytest.mark.skipif(
    not all(map(shutil.which, ("mcrl22lps", "lps2lts", "ltscompare"))),
    reason="mCRL2 is not on PATH",
)
@pytest.mark.parametrize("seed", range(6))
def test_state_space_is_bisimilar_to_that_of_mcrl2(seed, tmp_path):
    text = random_network(seed)
    network = network_of(text)
    (tmp_path / "model.mcrl2").write_text(text)
    (tmp_path / "ours.aut").write_text(aut_text(network, explicit(network)))
    for command in (
        ["mcrl22lps", "model.mcrl2", "model.lps"],
        ["lps2lts", "model.lps", "theirs.aut"],
        ["ltscompare", "-ebisim", "ours.aut", "theirs.aut"],
    ):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
        assert done.returncode == 0, done.stderr
    assert done.stdout.strip() == "true", text
