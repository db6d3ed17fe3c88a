import gc

import pytest


@pytest.fixture(autouse=True, scope="module")
def earlier_objects_are_not_walked():
    """Dropping a state space collects garbage, which would walk all that earlier tests keep."""
    gc.collect()
    gc.freeze()
