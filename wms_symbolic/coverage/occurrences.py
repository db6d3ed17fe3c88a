"""Ties each summand to the multi-action in the text that it performs: its *occurrence*.

The front end makes one control point of the two `b . P` in `c -> a . b . P + d . b . P`, though
the first `b` may never happen. So each occurrence gets a *mark*, an action that no other has, and
the agents are derived again. Without their marks, these agents behave as the model's own do.
"""

from collections.abc import Container, Hashable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from wms_symbolic.errors import Position
from wms_symbolic.graphs import grouped, reachable
from wms_symbolic.language.trees.processes import (
    Action,
    Call,
    Composition,
    Condition,
    MultiAction,
    Process,
    Signature,
)
from wms_symbolic.network.agents.decomposition import derive
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import Agent, Summand


class Instance(NamedTuple):
    """A summand that performs an occurrence, and its agent."""

    agent: int
    summand: Summand


class Occurrences:
    """They go by their positions. The `ignored` ones get no mark, and so have no instances."""

    def __init__(self, network: Network, ignored: Container[Position] = ()) -> None:
        self.written: dict[Position, MultiAction] = {}
        """All of them, in the order of the text."""
        self._ignored = ignored
        self._marks: dict[str, Position] = {}
        specification = network.specification
        processes = {
            signature: definition._replace(body=self._marked(definition.body))
            for signature, definition in specification.processes.items()
        }
        initial = self._marked(specification.initial)
        self.written = dict(sorted(self.written.items(), key=lambda item: item[0].offset))
        marked, scope = derive(
            specification._replace(processes=processes, initial=initial), network.evaluator
        )
        self.is_merged = list(map(self._text, marked)) != list(map(self._text, network.agents))
        """Whether the given network has merged some."""
        self.agents = tuple(map(self._unmarked, marked)) if self.is_merged else network.agents
        self._given, self._scope = network, scope
        self.instances: dict[Position, list[Instance]] = {at: [] for at in self.written}
        self.of: dict[Summand, Position] = {}
        for index, (agent, twin) in enumerate(zip(self.agents, marked, strict=True)):
            for summand, other in zip(agent.summands, twin.summands, strict=True):
                if at := self._mark(other):
                    self.of[summand] = at
                    self.instances[at].append(Instance(index, summand))

    @cached_property
    def network(self) -> Network:
        """That of the `agents`."""
        if not self.is_merged:
            return self._given
        return Network(self._given.specification, self._given.evaluator, (self.agents, self._scope))

    @cached_property
    def ported(self) -> dict[Summand, list[Summand]]:
        """For each summand that is in a rule, those in its ports which stand for it.

        That is mostly the summand itself. A port may have a copy with its actions ranked.
        """
        found: dict[Summand, list[Summand]] = {}
        own = {summand for agent in self.agents for summand in agent.summands}
        for port in dict.fromkeys(port for rule in self.network.rules for port in rule.ports):
            for summand in port.summands:
                originals = (
                    [summand] if summand in own else self._alike[port.agent, _place(summand)]
                )
                for original in originals:
                    found.setdefault(original, []).append(summand)
        return found

    def possible(self) -> dict[Summand, list[Summand]]:
        """The instances in `ported` that others there lead to. No other can have a step."""
        ported, agents = self.ported, self.agents
        return {s: ported[s] for agent in agents for s in onward(agent, ported) if s in self.of}

    @cached_property
    def _alike(self) -> dict[tuple[int, Hashable], list[Summand]]:
        return {
            (index, place): summands
            for index, agent in enumerate(self.agents)
            for place, summands in grouped(agent.summands, _place).items()
        }

    def _marked(self, process: Process) -> Process:
        match process:
            case MultiAction(actions, at):
                name = f"@{at.offset}"  # no model can have it
                self.written[at], self._marks[name] = process, at
                if at in self._ignored:
                    return process
                return MultiAction((*actions, Action(Signature(name, ()), ())), at)
            case Call():
                return process
            case Composition(operator, parts, at):
                return Composition(operator, tuple([self._marked(part) for part in parts]), at)
            case Condition(guard, then, otherwise, at):
                branches = self._marked(then), otherwise and self._marked(otherwise)
                return Condition(guard, *branches, at)
        return replace(process, body=self._marked(process.body))

    def _mark(self, summand: Summand) -> Position | None:
        return self._marks.get(summand.actions[-1].signature.name) if summand.actions else None

    def _shown(self, summand: Summand) -> tuple[Action, ...]:
        return summand.actions[:-1] if self._mark(summand) else summand.actions

    def _unmarked(self, agent: Agent) -> Agent:
        summands = [replace(summand, actions=self._shown(summand)) for summand in agent.summands]
        return replace(agent, summands=tuple(summands))

    def _text(self, agent: Agent) -> object:
        summands = [
            (s.source, s.variables, s.guard, self._shown(s), s.target, s.updates)
            for s in agent.summands
        ]
        return agent.variables, agent.initial, [point.live for point in agent.points], summands


def _place(summand: Summand) -> Hashable:
    """What ranking leaves as it is."""
    return summand.source, summand.target, summand.at, id(summand.guard), id(summand.updates)


def onward(agent: Agent, summands: Container[Summand]) -> Iterator[Summand]:
    """Those of these summands that others of them lead to, from the agent's start."""
    at = grouped((s for s in agent.summands if s in summands), lambda summand: summand.source)
    points = reachable(agent.initial[0], lambda point: [s.target for s in at.get(point, ())])
    return (summand for point in points for summand in at.get(point, ()))
