"""The sizes of engines, and reordering within them."""

import random
import sys
from functools import reduce
from itertools import compress, pairwise, product
from operator import and_, getitem

import pytest

from tests.support.command import ENGINES
from wms_symbolic import InputError, machine
from wms_symbolic.symbolic.bdd.engine import create, equality, union
from wms_symbolic.symbolic.bdd.reordering import reorder
from wms_symbolic.symbolic.bdd.sizing import sized_engine
from wms_symbolic.system.monitor import GIB, Monitor


def pairs(name, number, nodes):
    """Neighbours are equal. That takes 2 ** number nodes once the pairs are pulled apart."""
    engine, order = create(name, 1 << 10, nodes), list(range(2 * number))
    engine.arrange(order)
    return engine, order, equality(engine, order[::2], order[1::2])


@pytest.mark.parametrize("name", ENGINES)
@pytest.mark.parametrize("nodes", [1 << 12, 1 << 22])
def test_an_order_that_explodes_is_given_up(name, nodes):
    engine, order, function = pairs(name, 30, nodes)
    size = engine.size(function)
    assert not reorder(engine, order, order[::2] + order[1::2], order)
    assert (engine.size(function), engine.count(function, 60)) == (size, 1 << 30)


@pytest.mark.parametrize("name", ENGINES)
def test_any_order_that_fits_is_reached(name):
    engine, order, function = pairs(name, 6, 1 << 13)
    for seed in range(10):
        new = random.Random(seed).sample(order, len(order))
        assert reorder(engine, order, new, order)
        for upper, lower in pairwise(new):
            assert engine.top(engine.variable(upper) & engine.variable(lower)) == upper
        assert engine.count(function, 12) == 1 << 6
        order = new


@pytest.mark.parametrize("name", ENGINES)
def test_difference_and_first_solution_follow_the_truth_tables(name):
    engine, order = create(name, 1 << 10, 1 << 12), [2, 0, 1]
    engine.arrange(order)
    rows = list(product([False, True], repeat=3))

    def function(table):
        literals = [(~engine.variable(n), engine.variable(n)) for n in order]
        cubes = (reduce(and_, map(getitem, literals, row)) for row in table)
        return union(engine.false, cubes)

    for bits in range(1, 256):
        table = [row for number, row in enumerate(rows) if bits >> number & 1]
        assert engine.pick(function(table)) == set(compress(order, table[0]))
        rest = [row for row in table if row not in rows[2:5]]
        assert engine.without(function(table), function(rows[2:5])) == function(rest)


def test_the_first_engine_has_room_for_what_the_limit_allows(monkeypatch):
    monkeypatch.setattr(machine, "total_memory", lambda: 4 * GIB)
    capacities = [sized_engine("oxidd", 0, Monitor(None, gib)).capacity for gib in (1, 2, 4, 999)]
    assert capacities[0] < 1 << 25 < capacities[1] < capacities[2] == capacities[3]


def test_the_default_memory_limit_is_a_share_of_a_container(monkeypatch):
    monkeypatch.setattr(machine, "available_memory", lambda: 0)
    smallest = Monitor().memory_limit
    monkeypatch.setattr(machine, "available_memory", lambda: GIB)
    assert Monitor().memory_limit - smallest == pytest.approx(0.75 * GIB, rel=0.05)


def test_without_cudd_the_hint_names_the_pythons_that_have_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "dd.cudd", None)
    monkeypatch.delitem(sys.modules, "wms_symbolic.symbolic.bdd.engine_cudd", raising=False)
    with pytest.raises(InputError, match=rf"Python 3\.{sys.version_info.minor}") as raised:
        create("cudd", 1, 1)
    assert "3.11 to 3.13" in raised.value.hint
