"""On random models, `coverage` agrees with a search of all exact transitions by the stepper.

For that search each multi-action gets an action of its own, which is hidden before any `allow`.
"""

import gc
import random
from dataclasses import replace
from functools import cache

import pytest

from tests.support.command import ENGINES
from tests.support.modes import MODES
from tests.support.networks import random_network
from tests.support.tuning import tune
from wms_symbolic import StateSpace, loads
from wms_symbolic.errors import NOWHERE
from wms_symbolic.explicit.stepper import Stepper
from wms_symbolic.language.trees.processes import (
    Action,
    Call,
    Composition,
    Condition,
    Entry,
    MultiAction,
    Operator,
    Signature,
    subprocesses,
)
from wms_symbolic.language.trees.terms import BOOL, Binder
from wms_symbolic.network.network import Network


def witnessed(specification):
    """The network with those actions, and the places of the written ones that each stands for."""
    bodies = [specification.initial, *(one.body for one in specification.processes.values())]
    steps = [p for body in bodies for p in subprocesses(body) if isinstance(p, MultiAction)]
    places = {
        f"w{step.at.offset}": {(one.at.line, one.at.column) for one in step.actions or [step]}
        for step in steps
    }
    hidden = tuple(Entry((name,), None, NOWHERE) for name in places)

    def changed(part):
        match part:
            case MultiAction(actions, at):
                return MultiAction((Action(Signature(f"w{at.offset}", ()), ()), *actions), at)
            case Call() | None:
                return part
            case Composition(_, parts):
                return replace(part, parts=tuple(map(changed, parts)))
            case Condition(_, then, otherwise):
                return replace(part, then=changed(then), otherwise=changed(otherwise))
            case Operator("allow", _, body):
                return replace(part, body=Operator("hide", hidden, changed(body)))
        return replace(part, body=changed(part.body))

    processes = {k: d._replace(body=changed(d.body)) for k, d in specification.processes.items()}
    initial = Operator("hide", hidden, changed(specification.initial))
    return Network(specification._replace(processes=processes, initial=initial)), places


def offered(network, states):
    """The names of the actions whose guards are true in some state."""
    for index, agent in enumerate(network.agents):
        for point, *values in {state[index] for state in states}:
            known = dict(zip(agent.variables, values, strict=True))
            for summand in (one for one in agent.summands if one.source == point):
                guard = summand.guard
                if summand.variables:
                    guard = Binder("exists", summand.variables, guard, BOOL)
                if network.evaluator.value(guard, known):
                    yield summand.actions[0].signature.name


def repetitive_network(seed):
    """With so few actions that much of the text is equal, and is merged by the front end."""
    pick = random.Random(seed).choice

    def step(depth):
        guard = pick(["(n == 0)", "(n > 0)", "(n > 1)", "(n > 2)", "false"])
        if not depth:
            return pick(["a", "a", "b", "tau", "s(n)", "r(1)", "r(n)", "a|b", "Once(n)"])
        one, other = step(depth - 1), step(pick([0, depth - 1]))
        forms = [f"{one} . {other}"] * 3 + [f"({one} + {other})", one, one]
        return pick([*forms, f"({guard} -> {one} <> {other})", f"({guard} -> {one})"])

    tails = [step(1), step(0)]

    def body(name):
        ends = [f"{name}(n)", f"{name}((n + 1) mod 2)", f"{name}((n + 1) mod 3)", "P(0)", "delta"]
        return " + ".join(f"{step(pick([0, 1, 2]))} . {pick(tails)} . {pick(ends)}" for _ in "abc")

    first = body("P")
    second = pick([first.replace("P(", "Q("), body("Q"), body("Q")])
    parts = f"P(0) || {pick(['Q(0)', 'Q(1)', 'block({b}, Q(0))', 'Q(0) || P(1)'])}"
    outer = pick(["allow({a, b, c}", "allow({a, c, a|b}", "block({s, r}", "allow({c, b, r}"])
    return (
        "act a, b; s, r, c: Nat;\nproc Once(n: Nat) = (n < 2) -> a . b + r(n) . b;\n"
        f"P(n: Nat) = {first};\nQ(n: Nat) = {second};\n"
        f"init {outer}, comm({{s | r -> c}}, {parts}));"
    )


@cache
def expected(text, limit=1500):
    """The places of the actions that never happen, and of those that are offered."""
    network, places = witnessed(loads(text).network.specification)
    stepper, states, seen, happened = Stepper(network), [network.initial], {network.initial}, set()
    for state in states:
        for step in stepper.steps(state):
            happened.update(signature.name for signature, _ in step.hidden)
            if step.target not in seen:
                seen.add(step.target)
                states.append(step.target)
            if (limit := limit - 1) < 0:
                return None
    never = [place for name in places.keys() - happened for place in places[name]]
    return sorted(never), {p for name in offered(network, states) for p in places.get(name, ())}


def compare(text, engine="oxidd", is_thorough=True):
    """Whether the model was small enough. A search that ends early knows less about guards."""
    if expected(text) is None:
        return False
    never, offers = expected(text)
    found = StateSpace(loads(text), engine=engine).coverage().never
    assert [(one.line, one.column) for one in found] == never, text
    first = {(one.line, one.column) for one in found if one.follows is None}
    for one in found:
        assert one.follows is None or one.follows in first, text
        if one.cause == "guard" or (one.cause == "partner" and is_thorough):
            assert ((one.line, one.column) in offers) == (one.cause == "partner"), (text, one)
    return True


def models(seeds):
    return [make(seed) for seed in seeds for make in (random_network, repetitive_network)]


@pytest.fixture(autouse=True)
def _without_collecting(monkeypatch):
    monkeypatch.setattr(gc, "collect", lambda *_: 0)  # it walks all of pytest's objects


def test_listed_spaces():
    assert sum(map(compare, models(range(30)))) > 40


@pytest.mark.parametrize("engine", ENGINES)
def test_spaces_on_diagrams(engine, monkeypatch):
    tune(monkeypatch)
    assert sum(compare(text, engine) for text in models(range(10))) > 12


@pytest.mark.parametrize(
    "mode", ["cells", "on demand", "in turns", "binary", "learnt ahead", "listed without tables"]
)
def test_each_way_of_searching(mode, monkeypatch):
    tune(monkeypatch, **MODES[mode])
    assert sum(map(compare, models(range(10, 15)))) > 5


def test_looks_at_a_search_that_is_under_way(monkeypatch):
    tune(monkeypatch, **MODES["in turns"], first_watch=300, watch_growth=2, merging_bits=0)
    assert sum(compare(text, is_thorough=False) for text in models(range(15, 30))) > 20
