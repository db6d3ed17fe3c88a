"""Small models never meet the thresholds at which the search adapts, so tests can lower them."""

import gc

import pytest

from wms_symbolic.symbolic import (
    attempt,
    demand,
    driver,
    methods,
    scouting,
    sifting,
    sizing,
    splitting,
)

_CELLS = {
    (splitting, "LEAST"): 0,
    (splitting, "PER_ROUND"): 0,
    (splitting, "PER_DENSE_CELL"): 0,
    (splitting, "PER_SPARSE_CELL"): 0,
    (methods, "FIRST_ROWS"): 0,
    (attempt, "LEARNING_TO_IMAGES"): 0,
    (sizing, "CACHES"): (1 << 14, 1 << 14),
}
_REORDERING = {
    (attempt, "LOOK_SECONDS"): 0,
    (sifting, "LEAST_NODES"): 8,
    (sifting, "SECONDS_PER_NODE"): 0,
    (sifting, "LEAST_SECONDS"): 0.02,
    (sifting, "GAIN"): 1,
}
MODES = {
    "default": {},
    "guarded": {(methods, "FIRST_ROWS"): 0},
    "cells": _CELLS | {(driver, "FIRST_TURN"): 1000},
    "cells reordered": _CELLS | _REORDERING | {(driver, "FIRST_TURN"): 1000},
    "cells on trial": _CELLS | {(driver, "FIRST_TURN"): 0.001},
    "on demand": {(demand, "MANY_JOBS"): 0, (demand, "MANY_ROWS"): 0},
    "scouted": {(scouting, "NARROW_ROUNDS"): 0},
    "enlarged": {
        (attempt, "LOOK_SECONDS"): 0,
        (attempt, "IMAGES_TO_LEARNING"): -1000,
        (sizing, "CACHES"): (64, 1 << 14),
        (gc, "collect"): lambda: 0,  # it walks all of pytest's objects
    },
}


@pytest.fixture(params=MODES)
def mode(request, monkeypatch):
    for (module, name), value in MODES[request.param].items():
        monkeypatch.setattr(module, name, value)
    return request.param
