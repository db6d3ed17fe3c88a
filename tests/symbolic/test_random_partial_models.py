"""Random models with terms without a value: rows, guarded evaluation and the stepper agree."""

import random
from collections import Counter
from contextlib import suppress
from functools import cache

import pytest

from tests.support.networks import explicit, network_of
from tests.support.partial import random_partial, random_term
from wms_symbolic import EvaluationError, loads
from wms_symbolic.api.states.state_expressions import read_expression
from wms_symbolic.data.operations import catalogue as operations
from wms_symbolic.symbolic.space import Space

sample = cache(random_partial)
guarded_modes = pytest.mark.parametrize("mode", ["default", "guarded", "cells"], indirect=True)


def written(network, states):
    """Functions of two evaluators are not compared, so their texts are."""
    text = network.evaluator.text
    return {
        tuple(
            (
                point,
                *[
                    v if v is None else text(v, x.sort)
                    for v, x in zip(values, agent.variables, strict=True)
                ],
            )
            for (point, *values), agent in zip(state, network.agents, strict=True)
        )
        for state in states
    }


@guarded_modes
@pytest.mark.parametrize("seed", range(16))
def test_the_search_finds_the_same_states_or_also_an_error(mode, seed):
    text, expected = sample(seed)
    # Guarded evaluation ends once a term is carried, so the network must be new.
    network = network_of(text)
    space = Space(network)
    if expected is None:
        with pytest.raises(EvaluationError):
            space.explore()
            space.transitions()
        return
    space.explore()
    assert written(network, space.states(space.reached)) == written(network, expected.states), text
    assert space.transitions() == len(expected.transitions), text


UPDATES = """map half: Nat -> Nat; eqn half(0) = 0; half(2) = 1; act a;
    proc P(f: Nat -> Nat, k: Nat, m: Nat) =
        (m < 3) -> a . P(f[m -> m], k, m + 1) + (k < 4) -> a . P(f[{key} -> f(k)], k + 1, m)
      + (f(0) > 9) -> a . P();
    init P(half, 0, 0);"""


@guarded_modes
def test_updating_a_function_with_its_own_missing_value_changes_nothing(mode):
    assert loads(UPDATES.format(key="k")).explore().count() == 4 * 5
    # By the time of the last update, cells hold the entry, and it keeps its cell.
    late = """map half: Nat -> Nat; eqn half(0) = 0; half(2) = 1; act a;
        proc P(f: Nat -> Nat, k, m: Nat) =
            (k < 3) -> (a . P(f[1 -> k], k + 1, 0) + a . P(f[0 -> k], k + 1, 0))
          + (k == 3) -> a . P(f[1 -> f(1)], k, 1) + (f(0) + m > 9) -> a . P();
        init P(half, 0, 0);"""
    assert loads(late).explore().count() == 16


@guarded_modes
def test_a_missing_value_under_another_key_is_carried(mode):
    text = UPDATES.format(key="5")
    assert loads(text).explore().count() == len(explicit(network_of(text)).states)


STORE = """sort D = struct d0 | d1 | d2; Job = struct idle?is_idle | job(owner: D, tries: Nat);
    map half: Nat -> Nat; rest: List(Nat); flag: Bool; first: List(Nat) -> Nat; db: D;
    var k: Nat; t: List(Nat);
    eqn half(0) = 0; half(2) = 1; first(k |> t) = k; db = head([]);
    act a; look: List(Nat) # Job # (Nat -> Nat) # Nat # D;
    proc P(l: List(Nat), j: Job, f: Nat -> Nat, n: Nat, d: D) = look(l, j, f, n, d) . P()
      + (#l < 2) -> a . P(l = l <| n) + a . P(n = (n + 1) mod 3)
      + (l != []) -> a . P(j = job(d, 1), d = d1) + (n == 1) -> a . P(f = f[1 -> 2]);
    init P([], idle, half, 0, d0);"""


@pytest.mark.parametrize("mode", ["default", "cells"], indirect=True)
def test_where_finds_the_states_in_which_a_guard_is_true(mode):
    space = loads(STORE).explore()
    network, chance = space.model.network, random.Random(0)
    states = explicit(network).states
    fixed = ["if(head(l) == 0, n + 1, n + 1) == 1", "l . 2 == l . n", "head(n |> tail(l)) == 1"]
    for text in [*fixed, *(random_term(chance, "B", 3) for _ in range(60))]:
        expression = read_expression(space.model.network, text)
        guard = network.evaluator.compile(expression.term, list(expression.places))
        truths = Counter()
        for state in states:
            with suppress(EvaluationError):
                truths[guard(*[state[agent][n] for agent, n in expression.places.values()])] += 1
        assert space.states.where(text).count() == truths[True], text
        assert space.states.where(f"!({text})").count() == truths[False], text


@pytest.mark.parametrize("bug", [TypeError, AttributeError, KeyError])
@guarded_modes
def test_a_bug_in_an_operation_is_not_taken_for_a_term_without_a_value(monkeypatch, mode, bug):
    def broken(*_):
        raise bug

    monkeypatch.setitem(operations._GENERAL, ("abs", 1), broken)
    model = "act a; proc P(i: Int) = (abs(i) > 5 || i < 2) -> a . P((i + 1) mod 2); init P(0);"
    with pytest.raises(bug):
        loads(model).explore()
