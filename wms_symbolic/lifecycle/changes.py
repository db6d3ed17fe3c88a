"""The reachable transitions, projected on the value of an expression."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import reduce
from operator import or_
from typing import NamedTuple, TypeAlias

from wms_symbolic.data.values.representation import Value
from wms_symbolic.explicit.stepper import Stepper
from wms_symbolic.language.trees.processes import Signature
from wms_symbolic.lifecycle.classes import Classes
from wms_symbolic.network.parts import Rule
from wms_symbolic.symbolic.bdd.engine import Bdd
from wms_symbolic.symbolic.images.moves import Moves
from wms_symbolic.symbolic.queries.observations import Expression
from wms_symbolic.symbolic.space import Space

Pair: TypeAlias = tuple[int, int]  # the classes before and after a step


class Cause(NamedTuple):
    """A kind of step: who takes it, the names of its actions, and those that `hide` took out."""

    agents: tuple[str, ...]
    actions: tuple[str, ...]
    hidden: tuple[str, ...]


class Changes:
    """`causes` has each pair of different classes that a step of a complete space connects.

    Independent steps that merely coincide are a cause only of what fewer of their agents cannot do.
    For that, the expression has to read several agents.
    """

    def __init__(self, space: Space, expression: Expression) -> None:
        self._space = space
        self.classes = Classes(space, expression)
        self.causes: dict[Pair, set[Cause]] = {}
        self._moves: dict[Pair, list[Moves]] = {}
        read = {agent for agent, _ in expression.places.values()}
        for rule in space.network.rules:
            agents = [port.agent for port in rule.ports]
            if not read.isdisjoint(agents):
                cause = self._cause(agents, rule.actions, rule.hidden)
                alone = replace(rule, companions=()) if rule.companions else rule
                for pair, moves in self._made_by(alone):
                    self.causes.setdefault(pair, set()).add(cause)
                    self._moves.setdefault(pair, []).append(moves)
        if len(read) > 1:
            self._add_coincidences()

    def sources(self, pair: Pair) -> Bdd:
        """The reachable states in which this change can happen."""
        return reduce(or_, (self._sources(pair, moves) for moves in self._moves[pair]))

    def targets(self, pair: Pair, states: Bdd) -> Bdd:
        """Where the change leads from some of its sources."""
        found = reduce(or_, (moves.post(states) for moves in self._moves[pair]))
        return found & self.classes.conditions[pair[1]]

    def _sources(self, pair: Pair, moves: Moves) -> Bdd:
        before, after = (self.classes.conditions[index] for index in pair)
        return moves.pre(after, self._space.reached & before)

    def _made_by(self, rule: Rule) -> Iterator[tuple[Pair, Moves]]:
        classes = self.classes
        parts = [p for p in self._space.moves(rule) if not p.writes.isdisjoint(classes.slots)]
        if not parts:
            return
        moves = self._space.join([tuple(parts)])
        leaving = classes.leaving(moves)
        for before in classes.meeting(leaving):
            targets = moves.post(leaving & classes.conditions[before])
            for after in classes.meeting(targets):
                if after != before:
                    yield (before, after), moves

    def _add_coincidences(self) -> None:
        """Where silent companions are needed, one example step stands for all its rule's."""
        space = self._space
        stepper, basic = Stepper(space.network), set(space.network.rules)
        found: list[tuple[Pair, Moves, Cause]] = []
        for rule in space.network.exact_rules():
            if rule in basic and not rule.companions:
                continue
            for pair, moves in self._made_by(rule):
                source = space.pick(self._sources(pair, moves))
                targets = moves.post(space.singleton(source)) & self.classes.conditions[pair[1]]
                steps = stepper.between(source, space.pick(targets), rule)
                step = min(steps, key=lambda step: len(step.agents))
                found.append((pair, moves, self._cause(step.agents, step.label, step.hidden)))
        for pair, moves, cause in sorted(found, key=lambda each: len(each[2].agents)):
            self._moves.setdefault(pair, []).append(moves)
            causes = self.causes.setdefault(pair, set())
            if not any(set(other.agents) < set(cause.agents) for other in causes):
                causes.add(cause)

    def _cause(
        self,
        agents: Iterable[int],
        actions: Iterable[tuple[Signature, tuple[Value, ...]]],
        hidden: Iterable[tuple[Signature, tuple[Value, ...]]],
    ) -> Cause:
        return Cause(
            tuple(self._space.network.agents[agent].name for agent in sorted(agents)),
            tuple(sorted(signature.name for signature, _ in actions)),
            tuple(sorted(signature.name for signature, _ in hidden)),
        )
