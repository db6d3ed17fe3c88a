"""The steps that a state offers, as far as they can be listed, and what is left out.

Basic steps come first. Those that fall apart, such as `a|b` of two agents, come after them.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import compress, count
from operator import is_not
from random import Random
from typing import NamedTuple

from wms_symbolic.errors import EvaluationError, Undecided
from wms_symbolic.explicit.simulating.bounded_firing import BoundedFiring, Unlisted
from wms_symbolic.explicit.simulating.readiness import Readiness
from wms_symbolic.explicit.stepper import Move, Stepper
from wms_symbolic.graphs import grouped
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import Local, Rule, State

# Without `allow`, n agents can step together in about 2^n ways. So many rules for those, and so
# many such steps of one state, are found in a few tenths of a second.
_JOINT_RULES = 2000
_JOINT_STEPS = 4000
_REDRAWS = 5000  # from a sum that cannot be listed, for a value that the partners accept

TOO_MANY_JOINT = "the agents can step at once in too many ways"


class Offer(NamedTuple):
    """The first `basic` moves do not fall apart. `gaps` are errors, and what is Unlisted."""

    moves: list[Move]
    basic: int
    gaps: list[EvaluationError]


class Widest(NamedTuple):
    """`readiness` is for all transitions if `is_exact`, and otherwise for the joints alone.

    If even those are too many, it is for the basic rules.
    """

    readiness: Readiness
    is_exact: bool


class Offers:
    """Its long loops call `check`."""

    def __init__(self, network: Network, check: Callable[[], None]) -> None:
        self.network = network
        self.check = check
        self.firing = BoundedFiring(network)
        self.stepper = Stepper(network, self.firing)
        self.basic = Readiness(network, network.rules)
        self._parts: dict[int, Offer] = {}
        self._last: State | None = None  # of which those are the parts

    @cached_property
    def widest(self) -> Widest:
        rules: Sequence[Rule] = self.network.rules
        is_exact = False
        with suppress(Undecided):
            repertoire = self.network.modest_repertoire(_JOINT_RULES)
            rules = repertoire.joints()
            rules, is_exact = repertoire.concurrency.everything(_JOINT_RULES), True
        is_basic = set(rules) == set(self.network.rules)
        return Widest(self.basic if is_basic else Readiness(self.network, rules), is_exact)

    def moves(self, state: Sequence[Local], rule: Rule, chance: Random | None = None) -> list[Move]:
        """The rule's own. Afterwards `firing.gaps` has what they lack."""
        self.firing.chance = chance
        moves = self.stepper.moves(state, rule)
        if moves or not self.firing.has_drawn:
            return moves
        # A partner has refused the value that was drawn.
        if (moves := self.moves(state, rule)) or not (gaps := self.firing.gaps):
            return moves
        self.firing.chance = chance
        moves = next(filter(None, (self.stepper.moves(state, rule) for _ in range(_REDRAWS))), [])
        self.firing.gaps = gaps
        return moves

    def at(self, state: State) -> Offer:
        parts = [part for part in self._basic_parts(state) if part.moves or part.gaps]
        moves = [move for part in parts for move in part.moves]
        gaps = [gap for part in parts for gap in part.gaps]
        basic = len(moves)
        if len(parts) > 1:
            wider, is_exact = self.widest
            joint = [] if wider is self.basic else self._joint(state, wider, set(moves))
            moves += sorted(
                joint, key=lambda move: (len(move.label), len(move.changes), _agents(move))
            )
            if not is_exact or len(joint) == _JOINT_STEPS:
                gaps.append(Unlisted(TOO_MANY_JOINT))
        return Offer(moves, basic, list({(gap.message, gap.at): gap for gap in gaps}.values()))

    def is_deadlock(self, state: Sequence[Local]) -> bool:
        """False also if a step cannot be computed or listed."""
        rules, chance = self.basic.rules(state), Random(0)  # to draw is quicker than to list
        return not any(self.moves(state, rule, chance) or self.firing.gaps for rule in rules)

    def _basic_parts(self, state: State) -> Iterable[Offer]:
        """One for the rules of each first agent. It is kept until one of their agents moves."""
        last, self._last = self._last, None
        stale: Iterable[int] = self._by_first
        if last is not None:
            moved = compress(count(), map(is_not, last, state))
            stale = sorted({first for agent in moved for first in self._firsts.get(agent, ())})
        for first in stale:
            found: dict[Move, None] = {}
            gaps: list[EvaluationError] = []
            for rule in self._by_first[first]:
                if self.basic.obstacle(state, rule.ports) is None:
                    self.check()
                    found.update(dict.fromkeys(map(Move.in_order, self.moves(state, rule))))
                    gaps += self.firing.gaps
            self._parts[first] = Offer(sorted(found, key=_agents), len(found), gaps)
        self._last = state
        return self._parts.values()

    @cached_property
    def _by_first(self) -> dict[int, list[Rule]]:
        return dict(sorted(grouped(self.network.rules, lambda rule: rule.ports[0].agent).items()))

    @cached_property
    def _firsts(self) -> dict[int, set[int]]:
        """For each agent, the first agents of its rules."""
        firsts: dict[int, set[int]] = {}
        for rule in self.network.rules:
            for port in rule.ports:
                firsts.setdefault(port.agent, set()).add(rule.ports[0].agent)
        return firsts

    def _joint(self, state: State, wider: Readiness, basic: set[Move]) -> list[Move]:
        found: dict[Move, None] = {}
        for rule in wider.rules(state):
            self.check()
            for own in self.moves(state, rule):
                for each in self.stepper.accompanied(state, own, rule.companions):
                    if (move := each.in_order()) not in basic:
                        found[move] = None
                    if len(found) == _JOINT_STEPS:
                        return list(found)
        return list(found)


def _agents(move: Move) -> list[int]:
    return [agent for agent, _ in move.changes]
