"""Runs ahead of the search state by state, to save rounds.

A round of learning and images has a fixed cost, which a handful of new states does not repay.
"""

from collections import deque

from wms_symbolic.errors import EvaluationError
from wms_symbolic.explicit.stepper import Stepper
from wms_symbolic.network.parts import State
from wms_symbolic.symbolic.bdd.engine import Bdd
from wms_symbolic.symbolic.search.exploration import Exploration


def novel_states(run: Exploration, hub: int) -> list[State]:
    """Reachable states that show most local states of all agents, if the hub has only few.

    Only a state with a local state that is new is followed further. Around a hub, each round of
    learning disturbs every agent, so it pays to learn from these states first.
    """
    network, tuning = run.encoding.network, run.meter.tuning
    stepper = Stepper(network)
    seen = [{local} for local in network.initial]
    found = [network.initial]
    for source in found:
        run.monitor.check()
        try:
            successors = stepper.successors(source)
        except EvaluationError:
            return []
        for state in successors:
            if any(local not in known for local, known in zip(state, seen, strict=True)):
                found.append(state)
                for local, known in zip(state, seen, strict=True):
                    known.add(local)
        tries = len(found) * len(network.rules)
        if len(seen[hub]) > 2 * tuning.narrow_states or tries > tuning.ahead_tries:
            run.meter.decide(f"end the walk at {len(seen[hub])} states of the hub, {tries:,} tries")
            return []
    run.meter.decide(f"learn first from {len(found):,} states: the hub has only {len(seen[hub])}")
    return found


class Scout:
    """For a search that is deep and narrow."""

    def __init__(self, run: Exploration) -> None:
        self._run = run
        self._narrow_rounds = 0
        self._length = run.meter.tuning.narrow_states

    def ahead_of(self, known: Bdd) -> list[State]:
        """Reachable states beyond the reached ones, of which those in `known` lead nowhere new."""
        run, tuning = self._run, self._run.meter.tuning
        fresh, few = run.reached & ~known, tuning.narrow_states
        self._narrow_rounds = self._narrow_rounds + 1 if run.count(fresh) <= few else 0
        if self._narrow_rounds <= tuning.narrow_rounds:
            return []
        if self._narrow_rounds == tuning.narrow_rounds + 1:
            run.meter.decide(
                f"run ahead state by state: {self._narrow_rounds} rounds found at most {few} each"
            )
        stepper = Stepper(run.encoding.network)
        queue = deque(run.encoding.states(fresh))
        found = dict.fromkeys(queue)
        while queue and len(found) < self._length and len(queue) <= 4 * few:
            run.monitor.check()
            try:
                successors = stepper.successors(queue.popleft())
            except EvaluationError:
                break  # learning meets it too, and reports it with a trace
            queue += (state for state in successors if state not in found)
            found.update(dict.fromkeys(successors))
        self._length = min(2 * self._length, tuning.ahead_states)
        return list(found)
