"""Asks the stepper whether a loop is fair to the agents, and says why.

"The loop is weakly fair: Lock and User_1 take part; User_0 cannot move after step 1."
"""

from collections.abc import Sequence

from wms_symbolic.checking.linear.runs import Run
from wms_symbolic.explicit.stepper import Stepper
from wms_symbolic.language.trees.formulas import Fairness
from wms_symbolic.network.parts import State
from wms_symbolic.system.transition_system import TransitionSystem

_LISTED = 4  # agents in one clause


class LoopFairness:
    """Who moves in the loop of an endless run. A deadlock is a loop in which nobody does."""

    def __init__(self, space: TransitionSystem, run: Run) -> None:
        self._run = run
        self._names = [agent.name for agent in space.network.agents]
        self._stepper = Stepper(space.network)
        self._moving = {agent for step in run.loop for agent in step.agents}
        idle = set(range(len(self._names))) - self._moving
        able: set[int] = set()
        self._waiting: dict[int, int] = {}
        """For an idle agent, after how many steps of the run it first cannot move in the loop."""
        for index, state in enumerate([step.source for step in run.loop] or [run.end]):
            space.monitor.check()
            asked = idle - (able & self._waiting.keys())
            if not asked:
                break
            found = self._able(state, asked)
            able |= found
            self._waiting = dict.fromkeys(asked - found, len(run.stem) + index) | self._waiting
        self._stuck = idle - able
        self._starved = able - self._waiting.keys()
        self._passed_over = able - self._starved

    def _able(self, state: State, asked: set[int]) -> set[int]:
        """An agent that has any step has a basic one."""
        found: set[int] = set()
        for rule in self._stepper.rules_at(state, exact=False):
            agents = asked.intersection(port.agent for port in rule.ports)
            if not agents <= found and self._stepper.successors(state, rule):
                found |= agents
        return found

    def is_fair(self, fairness: Fairness) -> bool:
        if fairness == "strong" or not self._run.loop:
            return not self._starved and not self._passed_over
        return fairness is None or not self._starved

    def reason(self, fairness: Fairness) -> str:
        """Why it is fair, or nothing if it need not be."""
        if not self._run.loop:
            return "The run stays in the deadlock for ever" + (
                ", which is fair." if fairness else "."
            )
        if fairness is None:
            return ""
        moving = self._listed(sorted(self._moving))
        if len(self._moving) == len(self._names) > _LISTED:
            moving = f"all {len(self._names):,} agents"
        clauses = [f"{moving} {'takes' if len(self._moving) == 1 else 'take'} part"]
        if self._stuck:
            clauses.append(f"{self._listed(sorted(self._stuck))} cannot move anywhere in it")
        moments = sorted({self._waiting[agent] for agent in self._passed_over})
        for moment in moments[:_LISTED]:
            agents = [one for one in sorted(self._passed_over) if self._waiting[one] == moment]
            clauses.append(f"{self._listed(agents)} cannot move {after(moment)}")
        if rest := [one for one in self._passed_over if self._waiting[one] in moments[_LISTED:]]:
            clauses.append(f"{self._listed(sorted(rest))} cannot move at some later point")
        return f"The loop is {fairness}ly fair: {'; '.join(clauses)}."

    def hint(self) -> str:
        """At the fairness that would rule the loop out, if any would."""
        agents, when, kind = self._starved, "all the time", "weak"
        if not agents:
            agents, when, kind = self._passed_over, "again and again", "strong"
        if not agents:
            return ""
        return (
            f"The loop starves {self._listed(sorted(agents))}, which could move {when}. "
            f"To leave such runs out, start the formula with `fair {kind};`."
        )

    def _listed(self, agents: Sequence[int]) -> str:
        names = [self._names[agent] for agent in agents]
        if len(names) > _LISTED:
            names[_LISTED - 1 :] = [f"{len(names) - _LISTED + 1:,} others"]
        return f"{', '.join(names[:-1])} and {names[-1]}" if names[1:] else names[0]


def after(steps: int) -> str:
    return f"after step {steps:,}" if steps else "in the initial state"
