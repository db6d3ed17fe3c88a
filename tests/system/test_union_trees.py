from itertools import combinations
from operator import or_
from types import SimpleNamespace

import pytest

from wms_symbolic.system.monitor import Monitor
from wms_symbolic.system.union_trees import UnionTree, split


@pytest.mark.parametrize("size", range(8))
def test_each_choice_of_items_is_found_and_can_be_left_out(size):
    space = SimpleNamespace(empty=frozenset(), monitor=Monitor())
    tree = UnionTree([frozenset([index]) for index in range(size)], or_)
    for count in range(size + 1):
        for chosen in combinations(range(size), count):
            assert [*split(space, tree, frozenset(chosen)).items()] == [(i, {i}) for i in chosen]
            rest = sorted(index for part in tree.without(chosen) for index in part)
            assert rest == [index for index in range(size) if index not in chosen]
