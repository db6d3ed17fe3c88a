"""Finds the moves of a state that have a given label, also those that no list of choices has.

`read(7)` gives its value to `sum n: Nat. read(n)`, and `a|b` is found though the agents can step at
once in too many ways to list.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

from wms_symbolic.caches import Cache
from wms_symbolic.errors import InputError, Undecided
from wms_symbolic.explicit.sights import Sight
from wms_symbolic.explicit.simulating.state_offers import Offers, in_order
from wms_symbolic.explicit.stepper import Move
from wms_symbolic.network.parts import Label, Local, Rule, shape_of
from wms_symbolic.network.rules.instances import dealt

Order: TypeAlias = Callable[[list[Rule]], list[Rule]]


class LabelledMoves:
    """`fault` is the first reason why a move with a wanted label may be missing."""

    def __init__(self, offers: Offers) -> None:
        self._offers = offers
        self._sight = Sight(offers.network)
        self.fault: InputError | None = None
        self.tried = 0
        """Rules so far."""
        joints = offers.widest.joints
        names = frozenset([signature.name for rule in joints for signature, _ in rule.actions])
        self._singly = Sight(offers.network, names, joints)  # whose rules have no companions
        self._wide: set[Rule] = set()
        self._instances: Cache[tuple[Rule, Label], list[Rule]] = Cache()

    def rules(self, wanted: Label) -> Sequence[Rule]:
        """Those that `alone` tries first."""
        if len(wanted) > 1:
            return self._exact_rules(wanted)
        return self._singly.rules(wanted) if wanted else self._singly.unseen

    def alone(self, state: Sequence[Local], wanted: Label, order: Order = list) -> Iterator[Move]:
        """Those without silent companions."""
        rules = self.rules(wanted)
        if not rules and not self._offers.widest.is_exact:
            rules = self._exact_rules(wanted)
        for rule in order(self._ready(state, rules)):
            yield from self._by(state, rule, wanted)

    def accompanied(self, state: Sequence[Local], wanted: Label, order: Order) -> Iterator[Move]:
        """Those of `alone`, and then all."""
        yield from self.alone(state, wanted, order)
        for rule in self._ready(state, self._exact_rules(wanted)):
            for move in self._by(state, rule, wanted):
                yield move
                yield from self._offers.accompanied(state, move, rule)

    def _ready(self, state: Sequence[Local], rules: Sequence[Rule]) -> list[Rule]:
        basic = self._offers.basic
        self.tried += len(rules)
        return [r for r in rules if not basic.obstacle(state, filter(basic.uses.get, r.ports))]

    def _exact_rules(self, wanted: Label) -> Sequence[Rule]:
        try:
            return self._sight.rules(wanted)
        except Undecided as refusal:
            self.fault = self.fault or refusal
            return []

    def _by(self, state: Sequence[Local], rule: Rule, wanted: Label) -> Iterable[Move]:
        offers, event = self._offers, self._sight.event
        if rule in self._wide and (instances := self._instances_of(rule, wanted)):
            return [move for each in instances for move in self._by(state, each, wanted)]
        moves, gaps = offers.moves(state, rule), offers.firing.gaps
        if gaps and self._instances_of(rule, wanted):
            self._wide.add(rule)
            return self._by(state, rule, wanted)
        self.fault = self.fault or next(iter(gaps), None)
        same = [move for move in moves if move.label == wanted]
        return map(in_order, same or [m for m in moves if event(m.label) == event(wanted)])

    def _instances_of(self, rule: Rule, wanted: Label) -> list[Rule]:
        if rule.given or rule.shape != shape_of(signature for signature, _ in wanted):
            return []
        if (known := self._instances.get((rule, wanted))) is not None:
            return known
        made = [replace(rule, given=given) for given in dict.fromkeys(dealt(rule, wanted)) if given]
        return self._instances.keep((rule, wanted), made)
