"""Following labels with the stepper alone, as a check on traces from BDDs."""

from wms_symbolic.explicit.following import Follower
from wms_symbolic.explicit.sights import Sight


def replay(network, labels):
    return Follower(Sight(network), labels).follow(10**7)


def steps_of(network, found):
    steps = []
    for move in found.moves:
        steps.append(move.step(steps[-1].target if steps else network.initial))
    return steps
