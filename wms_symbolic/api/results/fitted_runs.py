"""From a user's trace, or a log and the names of its actions, to how far it fits a model."""

from collections.abc import Callable, Iterable

from wms_symbolic.api.given_actions import given_actions
from wms_symbolic.api.results.replay_results import GivenTrace, Replay, TraceLike
from wms_symbolic.checking.logs.fitting import Fitting
from wms_symbolic.errors import InputError
from wms_symbolic.explicit.following import Follower
from wms_symbolic.explicit.sights import Sight
from wms_symbolic.system.transition_system import TransitionSystem


def fitted(
    space: TransitionSystem,
    trace: TraceLike,
    observe: str | Iterable[str] | None,
    interim: Callable[[int], None],
) -> Replay:
    network = space.network
    observed = None if observe is None else given_actions(observe, "--observe", network)
    if observed == frozenset():
        raise InputError("--observe needs the name of an action", hint="for example --observe a,b")
    given = GivenTrace(network, trace, observed)
    follower = Follower(Sight(network, observed), given.labels)
    return given.result(Fitting(follower, space.monitor, lambda: space).result(interim))
