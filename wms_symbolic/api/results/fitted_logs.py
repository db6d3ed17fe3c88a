"""From a user's log, and the names of its actions, to how far it fits a model."""

from collections.abc import Callable, Iterable

from wms_symbolic.api.given_actions import given_actions
from wms_symbolic.api.results.replay_results import GivenTrace, Replay, TraceLike
from wms_symbolic.checking.logs.fitting import Fitting
from wms_symbolic.errors import InputError
from wms_symbolic.explicit.sights import Sight
from wms_symbolic.system.transition_system import TransitionSystem


def fitted(
    space: TransitionSystem,
    log: TraceLike,
    observe: str | Iterable[str],
    interim: Callable[[int], None],
) -> Replay:
    network = space.network
    observed = given_actions(observe, "--observe", network)
    if not observed:
        raise InputError("--observe needs the name of an action", hint="for example --observe a,b")
    given = GivenTrace(network, log, observed)
    return given.result(Fitting(space, Sight(network, observed), given.labels).result(interim))
