"""Sets of states of random models against the explicit stepper, whole and in cells."""

import random

import pytest
import sympy

from tests.support.command import ENGINES
from tests.support.sets import random_model
from tests.support.tuning import CELLS, tune
from wms_symbolic.api.states.python_values import to_python
from wms_symbolic.api.states.state_expressions import read_expression
from wms_symbolic.data.values.stuck import Stuck
from wms_symbolic.language.trees.printing import sort_text
from wms_symbolic.network.labels import label_text

SEEDS = range(8)

READINGS = {
    "Bool": ["$", "!$"],
    "D": ["next($)", "$ < d2"],
    "Nat": ["$", "$ mod 3 == 1", "[1, 2] . $ > 1"],
    "Int": ["$ * $", "$ < 0"],
    "Job": ["owner($)", "done($)"],
    "List(D)": ["#$", "head($) == d1", "d0 in $", "tail($)"],
    "List(Job)": ["finished($)", "done($ . 1)", "forall k: Nat . k < #$ => owner($ . k) != d1"],
    "Set(D)": ["d0 in $"],
    "FSet(Nat)": ["#$", "1 in $"],
    "FBag(D)": ["count(d0, $) > 0"],
    "D -> Bool": ["$(d1)", "exists y: D . $(y)"],
    "Nat -> Nat": ["$(0) + $(1)"],
}


@pytest.fixture(params=SEEDS, scope="module")
def seed(request):
    return request.param


@pytest.fixture(params=ENGINES, scope="module")
def world(request, seed):
    """One engine has the model's structured variables in cells, and the other whole."""
    known = random_model(seed)
    with pytest.MonkeyPatch.context() as patch:
        if seed % 2 == (request.param == "cudd"):
            tune(patch, **CELLS)
        return known, known.model.explore(engine=request.param), random.Random(seed)


def expressions(model):
    """Variables, terms over one of them, and conditions over several."""
    found = []
    for agent in model.network.agents:
        found.append(f"{agent.name}@{agent.points[-1].name}")
        for name, variable in zip([v.name for v in agent.qualified], agent.variables, strict=False):
            readings = READINGS.get(sort_text(variable.sort), [])
            found += [name, *(reading.replace("$", name) for reading in readings)]
    return list(dict.fromkeys(found))


def values_of(known, text):
    """By the plain evaluator; None also if any variable that is mentioned is dead."""
    network = known.model.network
    expression, evaluator = read_expression(network, text), network.evaluator

    def at(state):
        values = {v: state[agent][index] for v, (agent, index) in expression.places.items()}
        try:
            found = None if None in values.values() else evaluator.value(expression.term, values)
        except Stuck:
            return None
        return to_python(evaluator, found, expression.sort)

    return {shown: at(plain) for plain, shown in known.shown.items()}


def some(space, known, chance):
    chosen = chance.sample(list(known.shown.values()), len(known.states) // 3 + 1)
    states = space.states - space.states
    for state in chosen:
        states |= space.post(state, "false*")
    return states, set(chosen)


def test_sets_behave_as_frozensets(world):
    known, space, chance = world
    assert sorted(map(hash, space.states)) == sorted(map(hash, known.states))
    assert set(space.states) == known.states
    assert list(space.initial) == [known.shown[known.model.network.initial]]
    (a, x), (b, y) = some(space, known, chance), some(space, known, chance)
    pairs = [(a & b, x & y), (a | b, x | y), (a - b, x - y), (a ^ b, x ^ y), (~a, known.states - x)]
    for ours, right in pairs:
        assert (set(ours), ours.count(), bool(ours)) == (right, len(right), bool(right))
        assert {state for state in known.states if state in ours} == right
        assert (ours <= a, ours < a, ours >= a, ours > a, ours == a) == (
            (right <= x, right < x, right >= x, right > x, right == x)
        )


def test_filters_and_projections_agree_with_plain_evaluation(world):
    known, space, chance = world
    states, chosen = some(space, known, chance)
    values = {text: values_of(known, text) for text in expressions(known.model)}
    for text, by_state in values.items():
        found = states.project(text)
        assert len(found) == len(set(found))
        assert set(found) == {by_state[state] for state in chosen}, text
    values.update({name: {s: s[name] for s in known.states} for name in known.model.agents})
    for _ in range(3):
        texts = chance.choices(list(values), k=3)
        rows = {tuple(values[text][state] for text in texts) for state in chosen}
        assert set(states.project(*texts)) == rows, texts
    tests = [t for t, v in values.items() if any(type(each) is bool for each in v.values())]
    for p, q in (chance.choices(tests, k=2) for _ in range(4)):
        true, false = (
            [{s for s in chosen if values[t][s] is v} for t in (p, q)] for v in (True, False)
        )
        assert set(states.where(f"({p}) || !({q})")) == true[0] | false[1], (p, q)
        assert set(states.where(f"!(({p}) && ({q}))")) == false[0] | false[1], (p, q)
        # Below an operator, connectives are left to the guarded and the plain evaluator.
        nested = f"if(({p}) && ({q}), 1, 2) + 1 == 3"
        assert set(states.where(nested)) == false[0] | false[1], nested


def test_images_and_traces_agree_with_the_stepper(world):
    known, space, chance = world
    states, chosen = some(space, known, chance)
    evaluator = known.model.network.evaluator
    steps = [(s, label_text(label, evaluator), t) for s, label, t in known.transitions]
    label = chance.choice(sorted({label for _, label, _ in steps} - {"Terminate"}))
    name = label.partition("(")[0].partition("|")[0]
    for action, fits in [
        (None, lambda other: True),
        (f"({label})", label.__eq__),
        (f"!({label})", label.__ne__),
        (name, lambda other: "|" not in other and other.partition("(")[0] == name),
    ]:
        arcs = {(s, t) for s, other, t in steps if fits(other)}
        assert set(space.post(states, action)) == {t for s, t in arcs if s in chosen}, action
        assert set(space.pre(states, action)) == {s for s, t in arcs if t in chosen}, action
    enabled = {s for s, other, _ in steps if other == label}
    assert set(space.satisfying(f"<{label}>true")) == enabled
    target = chance.choice(list(known.shown.values()))
    near, distance = set(space.initial), 0
    while target not in near:
        near, distance = near | {t for s, _, t in steps if s in near}, distance + 1
    trace = space.trace_to(target)
    assert len(trace) == distance
    assert known.model.replay(trace).complete


def test_a_seed_draws_the_same_states_however_they_are_encoded(world):
    known, space, _ = world
    drawn = space.states.sample(len(known.states), seed=5)
    assert set(drawn) == known.states
    assert drawn == known.model.explore(strategy="bfs").states.sample(len(drawn), seed=5)


def test_a_dd_function_has_a_solution_for_each_state(world):
    known, space, chance = world
    states, chosen = some(space, known, chance)
    function, everything = states.to_dd(), space.states.to_dd()
    assert function.count(len(function.bdd.vars)) == len(chosen)
    assert (~states).to_dd() == everything & ~function


def test_a_sympy_formula_selects_the_states_with_the_same_projection(world):
    known, space, chance = world
    states, chosen = some(space, known, chance)
    values = {text: values_of(known, text) for text in expressions(known.model)}
    values.update({name: {s: s[name] for s in known.states} for name in known.model.agents})
    for size in 1, 2, 4:
        texts = chance.choices(list(values), k=size)
        row = {state: tuple(values[text][state] for text in texts) for state in known.states}
        rows = {row[state] for state in chosen}
        formula = states.to_sympy(texts)
        selected = space.states.where(formula)
        assert set(selected) == {state for state in known.states if row[state] in rows}, texts
        assert space.states.where(~formula) == ~selected
        if len(formula.atoms(sympy.Rel, sympy.Symbol)) <= 7:
            assert space.states.where(sympy.simplify(formula)) == selected, formula
