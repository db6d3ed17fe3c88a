"""Says how the partners fail an occurrence that its agent does offer.

There is none, or none is ever offered, or they offer other values, or never at the same time:

    its partner never offers those values: it offers `put(3)`, and `get(n)` (4:9) only `get(1)`
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

from wms_symbolic.coverage.findings import Finding, cited, listed, quoted, shortened, where
from wms_symbolic.coverage.occurrences import Instance, Occurrences
from wms_symbolic.coverage.offers import Offers
from wms_symbolic.coverage.passage import Meeting, Passage
from wms_symbolic.coverage.text_flow import Flow
from wms_symbolic.data.values.representation import ordered
from wms_symbolic.errors import Position
from wms_symbolic.graphs import grouped
from wms_symbolic.language.trees.processes import Action, MultiAction, Signature
from wms_symbolic.network.labels import action_text
from wms_symbolic.network.programs.summand_programs import Row

_PHRASE = "its partner never offers those values"

_Offered: TypeAlias = Mapping[Position, Sequence[Instance]]


class _Party(NamedTuple):
    """One action of an occurrence, by its index there."""

    occurrence: MultiAction
    place: int

    @property
    def signature(self) -> Signature:
        return self.occurrence.actions[self.place].signature


class _Side:
    """Some parties, and the actions of those of their instances that are offered."""

    def __init__(self, parties: list[_Party], offered: _Offered, without: int | None) -> None:
        """The instances in the agent `without` do not count."""
        self.parties = parties
        self.ready = [party for party in parties if offered.get(party.occurrence.at)]
        self._actions: list[tuple[Instance, Action]] = [
            (one, one.summand.actions[party.place])
            for party in self.ready
            for one in offered[party.occurrence.at]
            if one.agent != without
        ]
        self.values_text = ""
        self._values: list[list[Row] | None] = []

    @cached_property
    def text(self) -> str:
        """Of those that are offered, or if none is of all."""
        parties = self.ready or self.parties
        occurrences = list({party.occurrence.at: party.occurrence for party in parties}.values())
        if len(occurrences) == 1:
            return cited(occurrences[0])
        places = listed([where(occurrence.at) for occurrence in occurrences], "and")
        return f"{quoted([party.signature.name for party in parties], 'or')} ({places})"

    def values(self, offers: Offers) -> list[Row] | None:
        """All that it offers, if each instance has few."""
        if not self._values:
            self._values.append(self._gathered(offers))
        return self._values[0]

    def _gathered(self, offers: Offers) -> list[Row] | None:
        found: dict[Row, None] = {}
        for instance, action in self._actions:
            if (values := offers.values(instance, action)) is None:
                return None
            found.update(dict.fromkeys(values))
        return list(ordered(list(found)))

    def may_take(self, values: Sequence[Row], offers: Offers) -> bool:
        return not values or any(
            not offers.has_time or offers.may_take(instance, action, values)
            for instance, action in self._actions
        )


class _Need(NamedTuple):
    """The action at a `place` gets through a meeting only with one of the `partners`."""

    place: int
    meeting: Meeting
    names: list[str]
    partners: list[_Party]


class Partners:
    """Occurrences with the same actions share all work, since there may be thousands of them."""

    def __init__(self, occurrences: Occurrences, flow: Flow, passage: Passage) -> None:
        self._occurrences = occurrences
        self._passage = passage
        self._doubts = occurrences.network.evaluator.sorts.doubts
        self._parties: dict[tuple[Position, str], dict[tuple[Position, int], _Party]] = {}
        """By an operator, and the name that they may have there."""
        self._needs: dict[Hashable, list[_Need]] = {}
        self._sides: dict[Hashable, _Side | str] = {}
        for at, occurrence in occurrences.written.items():
            for operators in flow.contexts(flow.sites[at]):
                for place, action in enumerate(occurrence.actions):
                    for meeting in passage.meetings(action.signature.name, operators):
                        parties = self._parties.setdefault((meeting.operator.at, meeting.name), {})
                        parties[at, place] = _Party(occurrence, place)

    def of(self, asked: Sequence[tuple[MultiAction, int]]) -> set[Position]:
        """The possible partners of these occurrences, each in an agent."""
        needs = {id(need): need for one in asked for need in self._needs_of(*one)}
        return {party.occurrence.at for need in needs.values() for party in need.partners}

    def finding(
        self, occurrence: MultiAction, agent: int, offered: _Offered, offers: Offers
    ) -> Finding:
        """`offered` has the instances that offer it, and those of its partners in that agent."""
        agents = {instance.agent for instance in offered[occurrence.at]}
        # Within one agent, only the actions of one multi-action can meet.
        without = agent if agents == {agent} and len(occurrence.actions) == 1 else None
        needs, sides = self._needs_of(occurrence, agent), []
        for need in needs:
            if (id(need), without) not in self._sides:
                signature = occurrence.actions[need.place].signature
                self._sides[id(need), without] = self._side(need, signature, offered, without)
            if isinstance(side := self._sides[id(need), without], str):
                return Finding("partner", f"{_PHRASE}: {side}")
            if not side.ready:
                reason = f"{_PHRASE}: {side.text} is never offered{_through(need)}"
                return Finding("partner", reason, side.parties[0].occurrence.at)
            sides.append(side)
        for need, side in zip(needs, sides, strict=True):
            party = _Party(occurrence, need.place)
            is_joined = need.meeting.operator.kind == "comm" and party.signature.sorts
            if is_joined and (text := self._mismatch(_Side([party], offered, None), side, offers)):
                return Finding("partner", f"{_PHRASE}: {text}")
        if not needs:
            return Finding("partner", f"{_PHRASE} in a way that the operators around it let pass")
        others = " and with ".join(dict.fromkeys(side.text for side in sides))
        when = f"it is never ready together with {others}{_through(needs[0])}"
        return Finding("partner", f"{_PHRASE} at the same time: {when}")

    def _needs_of(self, occurrence: MultiAction, agent: int) -> list[_Need]:
        key = agent, *[action.signature for action in occurrence.actions]
        if key not in self._needs:
            names = [action.signature.name for action in occurrence.actions]
            places = range(len(names))
            self._needs[key] = [need for at in places for need in self._find(names, at, agent)]
        return self._needs[key]

    def _find(self, actions: list[str], place: int, agent: int) -> Iterator[_Need]:
        """From the inside out. The entries of one `allow` are alternatives."""
        passage, beside = self._passage, Counter(actions) - Counter([actions[place]])
        meetings = passage.meetings(actions[place], passage.around(agent))
        for meeting, *_ in grouped(meetings, lambda one: (one.operator.at, one.name)).values():
            operator, _, name, outer = meeting
            others = [Counter(e.names) - Counter([name]) for e in passage.entries(operator, name)]
            if operator.kind == "comm":
                choices = [] if passage.admits((name,), outer) else [[n] for n in others[0]]
            elif passage.admits((name,), (operator, *outer)) and all(o - beside for o in others):
                choices = [list(dict.fromkeys(n for names in others for n in names))]
            else:
                choices = []
            for names in choices:
                found = (self._parties.get((operator.at, other), {}) for other in names)
                yield _Need(place, meeting, names, [p for own in found for p in own.values()])

    def _side(
        self, need: _Need, signature: Signature, offered: _Offered, without: int | None
    ) -> _Side | str:
        """The partners that the text does not rule out, or why there are none."""
        _, (operator, entry, name, _), names, partners = need
        demand = (
            f"`{operator.kind}` ({where(entry.at)}) needs {quoted(names, 'or')} beside `{name}`"
        )
        partners = [party for party in partners if self._is_elsewhere(party, without)]
        if not partners:
            which = "only the same agent has" if need.partners else "nothing inside it has"
            return f"{demand}, and {which} that"
        if operator.kind == "comm":
            if not (fitting := [p for p in partners if p.signature.sorts == signature.sorts]):
                return f"{demand}, and {_Side(partners, {}, None).text} has other sorts"
            partners = fitting
        return _Side(partners, offered, without)

    def _is_elsewhere(self, party: _Party, agent: int | None) -> bool:
        instances = self._occurrences.instances[party.occurrence.at]
        return not instances or any(instance.agent != agent for instance in instances)

    def _mismatch(self, own: _Side, other: _Side, offers: Offers) -> str | None:
        """The values of one side, if they are few and the other side never has any of them."""
        given, taken = own.values(offers), other.values(offers)
        if given and taken and not any(map(self._doubts, own.parties[0].signature.sorts)):
            if not set(given).isdisjoint(taken):
                return None
            mine, theirs = self._text(own, given), self._text(other, taken)
            return f"it offers {mine}, and {other.text} only {theirs}"
        if given is not None and not other.may_take(given, offers):
            return f"it offers {self._text(own, given)}, which {other.text} never accepts"
        if given is None and taken and not own.may_take(taken, offers):
            return f"{other.text} offers only {self._text(other, taken)}, which it refuses"
        return None

    def _text(self, side: _Side, values: Sequence[Row]) -> str:
        """Of all its values."""
        signature, evaluator = side.ready[0].signature, self._occurrences.network.evaluator
        side.values_text = side.values_text or listed(
            values, "or", lambda row: f"`{shortened(action_text(signature, row, evaluator))}`"
        )
        return side.values_text


def _through(need: _Need) -> str:
    operator, entry, _, _ = need.meeting
    return f", as `allow` ({where(entry.at)}) demands" if operator.kind == "allow" else ""
