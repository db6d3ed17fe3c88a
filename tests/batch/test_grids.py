"""Reading the values of a sweep."""

from itertools import count

import pytest

from wms_symbolic.batch.sweeps.grids import axes, points
from wms_symbolic.errors import InputError


@pytest.mark.parametrize(
    ("given", "values"),
    [
        ("1..3", ["1", "2", "3"]),
        ("-1 .. 0, 5,0", ["-1", "0", "5"]),
        ("true,false", ["true", "false"]),
        ("[1, 2],[],f(1, {2, 3})", ["[1, 2]", "[]", "f(1, {2, 3})"]),
        (range(2), ["0", "1"]),
        ([True, "[1, 2]"], ["true", "[1, 2]"]),
        (7, ["7"]),
    ],
)
def test_values_become_distinct_texts(given, values):
    assert axes({"x": given}) == {"x": values}


def test_the_last_constant_varies_fastest():
    found = points(axes({"a": "1..2", "b": "x,y"}))
    assert ["".join(point.values()) for point in found] == ["1x", "1y", "2x", "2y"]


@pytest.mark.parametrize(
    ("grid", "said"),
    [
        ({}, "no constant"),
        ({"x": []}, "no values"),
        ({"x": "4..1"}, "is empty"),
        ({"x": "1,,2"}, "cannot read"),
        ({"x": "1..n"}, "cannot read"),
        ({"x": [0.5]}, "cannot be a float"),
        ({"x": "1..99999999999999999999"}, "limit"),
        ({"x": count()}, "limit"),
        ({"x": "1..100", "y": "1..100"}, "limit"),
    ],
)
def test_a_bad_grid_is_refused(grid, said):
    with pytest.raises(InputError, match=said):
        axes(grid)
