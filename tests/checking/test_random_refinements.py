"""Each search of the product agrees with the textbook and with ltscompare, on random pairs."""

from collections import Counter

import pytest

from tests.support.command import ENGINES, tool
from tests.support.networks import aut_text, explicit
from tests.support.tuning import CELLS, tune
from tests.support.weak_traces import Graph, random_pair, shortest_excess
from wms_symbolic import loads
from wms_symbolic.checking.refining.product_turns import ProductTurns

SEEDS = range(18)
ROOM = {"listing_bytes": 1 << 30}
# The order of the turns, and changes to the tuning.
METHODS = {
    "breadth first": (["BreadthFirst"], ROOM),
    "smallest first": (["SmallestFirst", "BreadthFirst"], ROOM),
    "short runs": (
        ["SmallestFirst", "BreadthFirst"],
        ROOM | {"local_run": 1, "asked_candidates": -1},
    ),
    "no antichain": (
        ["SmallestFirst", "BreadthFirst"],
        ROOM | {"antichain_length": 0, "merged_nodes": 1},
    ),
    "sets": (["SymbolicProduct"], {}),
    "near sets": (["NearProduct", "SymbolicProduct"], {}),
    "sets of a listing": (["SymbolicProduct"], ROOM),
    "layers in cells": (["SymbolicProduct"], CELLS | {"unfolded_arcs": 0, "look_work": 50}),
}


def force(monkeypatch, method):
    order, changes = METHODS[method]
    tune(monkeypatch, **changes)

    def due(_, search):
        name = type(search).__name__
        return (
            order.index(name)
            if name in order and not getattr(search, "has_failed", False)
            else len(order)
        )

    monkeypatch.setattr(ProductTurns, "_due", due)


@pytest.mark.parametrize("seed", SEEDS)
def test_each_method_agrees_with_the_textbook(seed, monkeypatch):
    *texts, hidden = random_pair(seed)
    model, spec = map(loads, texts)
    wanted = Graph(spec.network, hidden)
    holds = shortest_excess(Graph(model.network, hidden), wanted) is None
    length = shortest_excess(Graph(model.network, hidden, single=True), wanted)
    for method in METHODS:
        with monkeypatch.context() as patch:
            force(patch, method)
            found = model.refines(spec, hidden)
        assert (found.holds, len(found.trace) or None) == (holds, length), method
        if not holds:
            assert model.replay(found.trace), method
            assert wanted.has(found.visible[:-1]), method
            assert not wanted.has(found.visible), method
            listed = [label for label in found.allowed if "_" not in label]
            assert all(wanted.has([*found.visible[:-1], label]) for label in listed), method


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("seed", range(100, 108))
def test_it_agrees_with_ltscompare(seed, engine, tmp_path, monkeypatch):
    *texts, hidden = random_pair(seed)
    models, files = list(map(loads, texts)), [tmp_path / "model.aut", tmp_path / "spec.aut"]
    for model, file in zip(models, files, strict=True):
        file.write_text(aut_text(model.network, explicit(model.network)))
    options = [f"--tau={','.join(hidden)}"] if hidden else []
    said = tool("ltscompare", "-q", "-pweak-trace", *options, *files)
    force(monkeypatch, "sets")
    assert models[0].refines(models[1], hidden, engine=engine).holds == ("true" in said.split())


@pytest.mark.parametrize("seed", range(1, 30, 3))
def test_an_export_that_hides_has_the_steppers_transitions(seed, tmp_path):
    text, _, hidden = random_pair(seed)
    model, file = loads(text), tmp_path / "model.aut"
    steps = Graph(model.network, hidden).steps.values()
    wanted = Counter(label or "tau" for own in steps for label, _ in own)
    assert model.explore().export(file, hide=hidden) == wanted.total()
    labels = (line.split('"')[1] for line in file.read_text().splitlines()[1:])
    assert Counter("|".join(sorted(label.split("|"))) for label in labels) == wanted
