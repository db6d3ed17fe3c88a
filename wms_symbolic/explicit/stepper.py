"""Gives the transitions of one state, without BDDs. It replays traces, and is the tests' oracle."""

from collections.abc import Callable, Iterator, Sequence, Set
from typing import NamedTuple, TypeAlias

from wms_symbolic.explicit.firing import Changes, Firing
from wms_symbolic.network.labels import label
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import Label, Local, Rule, State, Step, agents_of

Groups: TypeAlias = tuple[tuple[Rule, ...], ...]
_Moves: TypeAlias = Callable[[Sequence[Local], Rule], list["Move"]]


class Move(NamedTuple):
    """A step without the states around it, whose size is that of its own agents."""

    label: Label
    hidden: Label
    changes: Changes

    @classmethod
    def of(cls, step: Step) -> "Move":
        return cls(step.label, step.hidden, tuple([(a, step.target[a]) for a in step.agents]))

    def beside(self, other: "Move") -> "Move":
        shown, hidden = label(self.label + other.label), label(self.hidden + other.hidden)
        return Move(shown, hidden, self.changes + other.changes)

    def in_order(self) -> "Move":
        """With its changes by agent, so that equal steps are equal moves."""
        if len(self.changes) == 1:
            return self
        return Move(self.label, self.hidden, tuple(sorted(self.changes)))

    def step(self, source: State) -> Step:
        agents = tuple(sorted(agent for agent, _ in self.changes))
        return Step(source, self.label, self.hidden, agents, _after(source, self.changes))


class RuleIndex:
    """Finds the rules whose ports all have a summand at their agent's control point."""

    def __init__(self, network: Network, rules: Sequence[Rule]) -> None:
        self._rules: dict[tuple[int, int], list[tuple[Rule, list[tuple[int, frozenset[int]]]]]] = {}
        for rule in rules:
            needs = [(port.agent, port.points) for port in rule.ports]
            needs.sort(key=lambda need: len(need[1]) / len(network.agents[need[0]].points))
            (agent, points), *others = needs
            for point in points:
                self._rules.setdefault((agent, point), []).append((rule, others))
        self._agents = sorted({agent for agent, _ in self._rules})

    def at(self, state: Sequence[Local]) -> list[Rule]:
        return [
            rule
            for agent in self._agents
            for rule, others in self._rules.get((agent, state[agent][0]), ())
            if all(state[other][0] in points for other, points in others)
        ]


class Stepper:
    """Raises EvaluationError only for a value that a step of the given state needs."""

    def __init__(self, network: Network, firing: Firing | None = None) -> None:
        self.network = network
        self._firing = firing or Firing(network)
        self._indices: dict[bool, RuleIndex] = {}
        self._members: dict[int, frozenset[int]] = {}

    def steps(self, state: State) -> list[Step]:
        """The exact transitions. Two may differ only in their agents or in what is hidden."""
        steps = (s for rule in self.rules_at(state) for s in self.steps_by(state, rule))
        return list(dict.fromkeys(steps))

    def successors(self, state: State, rule: Rule | None = None) -> Set[State]:
        """By `network.rules`, or by one rule, without companions."""
        rules = self.rules_at(state, exact=False) if rule is None else (rule,)
        fired = (self._firing.fire(state, each, labelled=False) for each in rules)
        # The keys of a dict, unlike a set, have the same order in every run.
        return {_after(state, changes): None for moves in fired for _, changes in moves}.keys()

    def rules_at(self, state: State, exact: bool = True) -> list[Rule]:
        """Those of `exact_rules()`, or of `rules`, that the control points do not rule out."""
        if exact not in self._indices:
            rules = self.network.exact_rules() if exact else self.network.rules
            self._indices[exact] = RuleIndex(self.network, rules)
        return self._indices[exact].at(state)

    def steps_by(
        self,
        state: State,
        rule: Rule,
        accept: Callable[[Label], bool] | None = None,
        alone: bool = False,
    ) -> Iterator[Step]:
        """Lazily, the rule's steps with an accepted label: each by itself, then with companions."""
        for move in self.moves(state, rule):
            if accept is None or accept(move.label):
                for joined in self.accompanied(state, move, () if alone else rule.companions):
                    step = joined.step(state)
                    if rule.escort is None or rule.escort[1] in step.agents:
                        yield step

    def between(self, source: State, target: State, rule: Rule) -> Iterator[Step]:
        """The rule's steps to `target`, without trying all the sets of companions."""
        changed = {agent for agent, local in enumerate(source) if local != target[agent]}
        changed.update(rule.escort[1:] if rule.escort else ())
        return (move.step(source) for move in self._towards(source, target, rule, changed))

    def moves(self, state: Sequence[Local], rule: Rule) -> list[Move]:
        """The rule's own, without companions."""
        return [
            Move(
                label([(s, tuple([columns[c] for c in at])) for s, at in rule.actions]),
                label([(s, tuple([columns[c] for c in at])) for s, at in rule.hidden]),
                changes,
            )
            for columns, changes in self._firing.fire(state, rule, labelled=True)
        ]

    def accompanied(
        self, state: Sequence[Local], move: Move, groups: Groups, moves: _Moves | None = None
    ) -> Iterator[Move]:
        """The move by itself, and then with each set of these companions, by their `moves`."""
        yield move
        for index, group in enumerate(groups):
            for rule in group:
                for silent in (moves or self.moves)(state, rule):
                    rest = rule.companions + groups[index + 1 :]
                    yield from self.accompanied(state, move.beside(silent), rest, moves)

    def _towards(
        self, source: State, target: State, rule: Rule, changed: set[int]
    ) -> Iterator[Move]:
        """Moves that take the `changed` agents, and no other, to where they are in `target`."""
        missing = changed.difference(port.agent for port in rule.ports)
        shares = [(group, missing & self._agents_of(group)) for group in rule.companions]
        if sum(len(share) for _, share in shares) < len(missing):
            return
        moves = self.moves(source, rule)
        moves = [m for m in moves if all(target[agent] == local for agent, local in m.changes)]
        for group, share in shares:
            if share and moves:
                movers = (r for r in group if any(port.agent in share for port in r.ports))
                ways = (m for r in movers for m in self._towards(source, target, r, share))
                silent = next(ways, None)
                moves = [] if silent is None else [move.beside(silent) for move in moves]
        yield from moves

    def _agents_of(self, group: tuple[Rule, ...]) -> frozenset[int]:
        if id(group) not in self._members:
            self._members[id(group)] = agents_of(group)
        return self._members[id(group)]


def _after(state: State, changes: Changes) -> State:
    target = list(state)
    for agent, local in changes:
        target[agent] = local
    return tuple(target)
