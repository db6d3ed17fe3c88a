"""Writing a state space to a file, if it is small enough."""

from collections.abc import Iterable

from wms_symbolic.api.given_actions import given_actions
from wms_symbolic.errors import InputError
from wms_symbolic.reports.files.file_kinds import AUT, STATES_DOT
from wms_symbolic.reports.files.outputs import AnyPath, Outputs, ending
from wms_symbolic.reports.graphs.graph_formats import aut, dot
from wms_symbolic.reports.wording import counted
from wms_symbolic.system.transition_system import TransitionSystem

MOST_TRANSITIONS = {".aut": 10_000_000, ".dot": 100_000}


def export(
    space: TransitionSystem, outputs: Outputs, path: AnyPath, force: bool, hide: str | Iterable[str]
) -> int:
    """Gives the number of transitions. A bad path is refused before any exploring."""
    hidden = given_actions(hide, "--hide", space.network)
    suffix = ending(path, MOST_TRANSITIONS)
    output = outputs.claim(path, AUT if suffix == ".aut" else STATES_DOT)
    transitions = _measure(space, suffix, force, hidden)
    graph = space.graph(hidden)
    output.write(aut(graph, transitions) if suffix == ".aut" else dot(graph, space.network))
    return transitions


def _measure(space: TransitionSystem, suffix: str, force: bool, hidden: frozenset[str]) -> int:
    """Explores only until the space is known to be too large: a step leads to each later state."""
    most = MOST_TRANSITIONS[suffix]

    def refusal(size: str) -> InputError:
        return InputError(
            f"the state space is too large to write: it has {size}",
            hint=f"the limit for {suffix} is {most:,} transitions; --force (force=True) lifts it",
        )

    work = space.monitor.meter.tuning.first_turn / 4
    while True:
        complete = space.explore(work)
        states = space.found()
        if states - 1 > most and not force:
            raise refusal(("" if complete else "at least ") + counted(states, "state"))
        if complete:
            break
        work *= 1.25
    transitions = space.transitions(hidden)
    if transitions > most and not force:
        raise refusal(counted(transitions, "transition"))
    return transitions
