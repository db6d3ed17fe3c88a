"""Draws a random step without trying all rules.

It draws a port, a rule which that port leads, and a step by that rule. A rule that has no step
sleeps until an agent that was in its way moves. So a step costs about as much among 4,000 agents as
among four.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from random import Random
from typing import Generic, TypeVar

from wms_symbolic.errors import Position
from wms_symbolic.explicit.simulating.addressees import Addressees
from wms_symbolic.explicit.simulating.bounded_firing import Unlisted
from wms_symbolic.explicit.simulating.state_offers import Offers
from wms_symbolic.explicit.stepper import Move
from wms_symbolic.network.parts import Local, Port, Rule

_MANY_RULES = 16  # of one port, past which it pays to ask that port whom it addresses

_Item = TypeVar("_Item")


class _Urn(Generic[_Item]):
    """A set to draw from, in an order that depends on no address."""

    __slots__ = ("_members", "items")

    def __init__(self, items: Iterable[_Item]) -> None:
        self.items = list(items)
        self._members = set(self.items)

    def add(self, item: _Item) -> None:
        if item not in self._members:
            self._members.add(item)
            self.items.append(item)

    def remove(self, index: int) -> None:
        self._members.remove(self.items[index])
        self.items[index] = self.items[-1]
        self.items.pop()


class RandomSteps:
    """`moved` must be told of each agent that has a new local state."""

    def __init__(self, offers: Offers, chance: Random) -> None:
        self._offers = offers
        self._chance = chance
        self._readiness = offers.widest.readiness
        self._ports = _Urn(self._readiness.led)
        self._rules = {port: _Urn(rules) for port, rules in self._readiness.led.items()}
        self._hubs = {
            port: Addressees(offers.firing, port, rules)
            for port, rules in self._readiness.led.items()
            if len(rules) > _MANY_RULES
        }
        # By agent and port, the rules that wait for it, each with its leader. A port that has left
        # the urn has an entry too.
        self._sleeping: dict[int, dict[Port, dict[Rule, Port]]] = defaultdict(dict)
        self.unlisted: dict[tuple[str, Position | None], Unlisted] = {}
        """The sums that were met, and of whose values not all could be drawn."""

    def moved(self, agent: int, local: Local) -> None:
        if not (sleeping := self._sleeping.get(agent)):
            return
        ready = self._readiness.ports(agent, local)
        few, many = (ready, sleeping) if len(ready) < len(sleeping) else (sleeping, ready)
        for port in [port for port in few if port in many]:
            if port in self._rules:
                self._ports.add(port)
            for rule, leader in sleeping.pop(port).items():
                self._rules[leader].add(rule)
                self._ports.add(leader)

    def draw(self, state: Sequence[Local]) -> Move | None:
        """None if no step can be found. Raises EvaluationError if a rule that it tries does."""
        ports, random = self._ports.items, self._chance.random
        while ports:
            port = ports[index := int(random() * len(ports))]
            is_ready = port in self._readiness.ports(port.agent, state[port.agent])
            if is_ready and (move := self._led_by(state, port)):
                return move
            self._sleeping[port.agent].setdefault(port, {})
            self._ports.remove(index)
        return None

    def _led_by(self, state: Sequence[Local], leader: Port) -> Move | None:
        offers, urn, random = self._offers, self._rules[leader], self._chance.random
        if leader in self._hubs and (addressed := self._hubs[leader].at(state)) is not None:
            urn = _Urn(addressed)
        while urn.items:
            rule = urn.items[index := int(random() * len(urn.items))]
            obstacle = self._readiness.obstacle(state, rule.ports) if len(rule.ports) > 1 else None
            if obstacle is None:
                moves = offers.moves(state, rule, self._chance)
                for gap in offers.firing.gaps:
                    if not isinstance(gap, Unlisted):
                        raise gap.with_traceback(None)
                    self.unlisted.setdefault((gap.message, gap.at), gap)
                if moves:
                    return moves[int(random() * len(moves))].in_order()
            for port in rule.ports if obstacle is None else (obstacle,):
                self._sleeping[port.agent].setdefault(port, {})[rule] = leader
            urn.remove(index)
        return None
