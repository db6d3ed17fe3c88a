"""Seeded random linear-time formulas on random networks, against the tests' own tableau."""

import random
from collections import Counter
from functools import cache
from itertools import product

import pytest

from tests.support.explicit_system import Explicit
from tests.support.modes import MODES
from tests.support.networks import network_of, random_network
from tests.support.statements import assert_true_explanation, assert_true_notes
from tests.support.tableaux import Runs, Tableau
from tests.support.temporal import FAIRNESS, text
from tests.support.temporal_samples import TemporalWriter, rivals, verdicts
from tests.support.tuning import tune
from wms_symbolic.symbolic.space import Space

SEEDS = range(24)
_NEAR = {"first_turn": 1, "early_share": 10**7, "near_nodes": 1}
WAYS = {
    "symbolic": {},
    "listed": MODES["listed"],
    "cudd": {},
    "near": _NEAR,
    "in a hurry": {"lasso_work": 0, "unfair_prefixes": 0, "nearest_work": -1, "homeward_nodes": 0},
    "with many agents": {"halfway_agents": 0, "lasso_work": 300, "sieve_work": -(10**9)},
    "as if large": MODES["cells"] | {"rank_work_per_node": 0, "far_layers": 1, "wide_nodes": 0},
    "lazily": {"few_obligations": 0},
    "lazily and near": _NEAR | {"few_obligations": 0},
    "without BDDs": _NEAR,
}


@cache
def sample(seed):
    """A model's text, its runs, and some formulas, each with its tableau."""
    model = rivals(seed) if seed % 3 else random_network(seed, max_transitions=80)
    runs = Runs(network_of(model))
    trees = TemporalWriter(random.Random(seed), runs).samples(2)
    return model, runs, {tree: Tableau(runs, tree) for tree in trees}


def space_of(network, way):
    if way == "cudd":
        pytest.importorskip("dd.cudd", reason="this build of dd has no CUDD")
        return Space(network, engine="cudd")
    return Explicit(network) if way == "without BDDs" else Space(network)


def assert_refutes(runs, tree, fairness, verdict):
    """It is a fair run that violates the formula. Only a near arena may give just its start."""
    stem, loop = verdict.steps, verdict.loop
    end = stem[-1].target if stem else runs.network.initial
    if not loop and runs.steps[end][0].label is None:
        loop = runs.steps[end]
    elif not loop:
        assert Tableau(runs, ("!", tree), stem).holds(""), verdict
        assert not Tableau(runs, tree, stem).holds(fairness), verdict
        return
    assert runs.is_run(stem, loop), verdict
    assert not runs.starved(loop, fairness), verdict
    assert not runs.satisfies(tree, stem, loop), verdict
    assert_true_explanation(runs, tree, verdict, loop)


def agree(seed, way):
    _, runs, tableaux = sample(seed)
    cases = list(product(tableaux, FAIRNESS))
    found = verdicts(space_of(runs.network, way), [text(*case) for case in cases])
    for (tree, fairness), verdict in zip(cases, found, strict=True):
        assert verdict.holds is tableaux[tree].holds(fairness), verdict
        if not verdict.holds:
            assert_refutes(runs, tree, fairness, verdict)
        assert_true_notes(runs, tree, fairness, verdict, "first_turn" not in WAYS[way])


@pytest.mark.parametrize("way", WAYS)
def test_verdicts_agree_and_each_counterexample_is_one(way, monkeypatch):
    tune(monkeypatch, **WAYS[way])
    for seed in SEEDS[list(WAYS).index(way) % 6 :: 6]:
        agree(seed, way)


def test_the_samples_have_each_outcome_and_each_kind_of_step():
    outcomes, kinds = Counter(), Counter()
    for model, runs, tableaux in map(sample, SEEDS):
        outcomes.update(sum(map(tableau.holds, FAIRNESS)) for tableau in tableaux.values())
        steps = [step for steps in runs.steps.values() for step in steps]
        has = {
            "no allow": "allow" not in model,
            "companions": any(rule.companions for rule in runs.network.exact_rules()),
            "deadlock": any(step.label is None for step in steps),
            "termination": any(step.label == ((runs.network.terminate, ()),) for step in steps),
            "no change": any(s.source[a] == s.target[a] for s in steps for a in s.agents),
        }
        kinds.update(has)
    never, strong, weak, always = (outcomes[number] for number in range(4))
    assert min(never, always) >= 40 and weak >= 15 and strong >= 5, outcomes
    assert min(kinds.values()) >= 2, kinds
