"""What a log shows of a model's steps: an *event* is a label without its unobserved actions.

observing a:      a(1) and a(1)|b are the event a(1);      b and tau are *unseen*
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, partial
from heapq import merge
from itertools import chain, combinations_with_replacement, product, starmap
from math import inf
from typing import TypeAlias

from wms_symbolic.errors import Undecided
from wms_symbolic.graphs import grouped
from wms_symbolic.language.trees.processes import Signature
from wms_symbolic.network.labels import action_text
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import Label, Rule, Shape, shape_of
from wms_symbolic.network.weak_rules import WeakRules

Event: TypeAlias = tuple[str, ...]
"""The sorted texts of some actions. A text cannot tell `a(1)` of Nat from that of Int."""

_Constant: TypeAlias = tuple[int, str] | None
"""The first argument of an action that a rule fixes: its index and its text."""


class Sight:
    """Without `observed` names, each step is an event with its whole label, `tau` included."""

    def __init__(self, network: Network, observed: frozenset[str] | None = None) -> None:
        self.network = network
        self.observed = observed
        text = partial(action_text, evaluator=network.evaluator)
        self.event = cache(lambda label: tuple(sorted(starmap(text, self.shown(label)))))
        self.rules = cache(self._rules)
        self.first = cache(self._first)
        self._by_names = cache(lambda most: grouped(self._weak(most), self.names))
        self._filed = cache(self._file)

    def shown(self, label: Label) -> Label:
        return tuple([action for action in label if self.sees(action[0].name)])

    def sees(self, name: str) -> bool:
        return self.observed is None or name in self.observed

    def is_event(self, label: Label) -> bool:
        return self.observed is None or bool(self.event(label))

    @cached_property
    def unseen(self) -> tuple[Rule, ...]:
        return () if self.observed is None else tuple(self._by_names(1).get((), ()))

    @cached_property
    def seen(self) -> tuple[Rule, ...]:
        """Those of all events; if there are too many multi-actions, of the joints alone."""
        network, is_whole = self.network, self.observed is None
        try:
            rules = network.exact_rules() if is_whole else self._weak(inf)
        except Undecided:
            rules = network.repertoire.joints()
        return tuple([rule for rule in rules if is_whole or self.names(rule)])

    def _first(self, label: Label) -> tuple[Rule, ...]:
        """Those of `rules` to try first. For a trace they are the basic ones, if there are any."""
        is_single = self.observed is None and len(label) < 2
        return (self._rules(label, basic=True) if is_single else ()) or self.rules(label)

    def _rules(self, label: Label, basic: bool = False) -> tuple[Rule, ...]:
        """Those that may have this event. One of many agents is mostly told by a constant."""
        filed = self._filed(tuple([signature.name for signature, _ in label]), basic)
        keys: list[_Constant] = [None]
        if len(label) == 1 and filed.keys() != {None}:
            ((signature, values),) = label
            keys += enumerate(map(self.network.evaluator.text, values, signature.sorts))
        return tuple([rule for _, rule in merge(*[filed.get(key, ()) for key in keys])])

    def _file(self, names: tuple[str, ...], basic: bool) -> dict[_Constant, list[tuple[int, Rule]]]:
        rules = enumerate(self._basic.get(names, ()) if basic else self._named(names))
        return grouped(rules, lambda each: self._constant(each[1]) if len(names) == 1 else None)

    @cached_property
    def _basic(self) -> dict[tuple[str, ...], list[Rule]]:
        rules = sorted(self.network.rules, key=lambda rule: [port.agent for port in rule.ports])
        return grouped(rules, self.names)

    def _constant(self, rule: Rule) -> _Constant:
        fixed = {
            column: value
            for port, columns in zip(rule.ports, rule.columns, strict=True)
            for column, value in zip(columns, port.profile.constants, strict=True)
            if value is not None
        }
        signature, columns = next(each for each in rule.actions if self.sees(each[0].name))
        text = self.network.evaluator.text
        known = ((at, column) for at, column in enumerate(columns) if column in fixed)
        return next(((at, text(fixed[c], signature.sorts[at])) for at, c in known), None)

    def _named(self, names: tuple[str, ...]) -> Sequence[Rule]:
        """Those of the events with these sorted names."""
        if self.observed is not None:
            return self._by_names(len(names)).get(names, ())
        having = self.network.repertoire.having
        return [rule for shape in self._shapes(names) for rule in having(shape)]

    def _weak(self, most: float) -> Sequence[Rule]:
        """Without companions, and enough for the events of at most so many actions."""
        hidden = {s.name for s in self._signatures if not self.sees(s.name)}
        return WeakRules(self.network, hidden, most).whole

    @cached_property
    def _signatures(self) -> list[Signature]:
        network = self.network
        made = (signature for rule in network.rules for signature, _ in rule.actions)
        return [*dict.fromkeys([*network.specification.actions, network.terminate, *made])]

    def names(self, rule: Rule) -> tuple[str, ...]:
        return tuple(sorted(filter(self.sees, [signature.name for signature, _ in rule.actions])))

    def _shapes(self, names: tuple[str, ...]) -> Iterator[Shape]:
        """Those of the labels with these names, each of which may have several signatures."""
        choices = [
            combinations_with_replacement([s for s in self._signatures if s.name == name], count)
            for name, count in Counter(names).items()
        ]
        return (shape_of(chain.from_iterable(choice)) for choice in product(*choices))
