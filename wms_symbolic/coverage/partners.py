"""Says how the partners fail an occurrence that its agent does offer.

There is none, or none is ever offered, or they offer other values, or never at the same time:

    its partner never offers those values: it offers `put(3)`, and `get` (4:9) only `get(1)`
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from wms_symbolic.coverage.findings import Finding, cited, listed, quoted, where
from wms_symbolic.coverage.occurrences import Instance, Occurrences
from wms_symbolic.coverage.offers import Offers
from wms_symbolic.coverage.passage import Meeting, Passage
from wms_symbolic.coverage.text_flow import Flow, Operators
from wms_symbolic.data.values.representation import ordered
from wms_symbolic.errors import Position
from wms_symbolic.language.trees.processes import Action, MultiAction
from wms_symbolic.network.labels import action_text
from wms_symbolic.network.programs.summand_programs import Row

_PHRASE = "its partner never offers those values"


class _Party(NamedTuple):
    """One action of an occurrence, by its index there."""

    occurrence: MultiAction
    place: int

    @property
    def action(self) -> Action:
        return self.occurrence.actions[self.place]


class Need(NamedTuple):
    """An action gets through a meeting only with one of the `partners`, which have these names."""

    party: _Party
    meeting: Meeting
    names: list[str]
    partners: list[_Party]


class Partners:
    def __init__(self, occurrences: Occurrences, flow: Flow, passage: Passage) -> None:
        self._occurrences = occurrences
        self._passage = passage
        self._parties: dict[tuple[Position, str], dict[tuple[Position, int], _Party]] = {}
        """By an operator, and the name that they may have there."""
        for at, occurrence in occurrences.written.items():
            site = flow.sites[at]
            for operators in flow.contexts(site):
                for place, action in enumerate(occurrence.actions):
                    for meeting in passage.meetings(action.signature.name, operators):
                        parties = self._parties.setdefault((meeting.operator.at, meeting.name), {})
                        parties[at, place] = _Party(occurrence, place)

    def needs(self, occurrence: MultiAction, operators: Operators) -> list[Need]:
        """From the inside out. The entries of one `allow` are alternatives."""
        needs: list[Need] = []
        for place, action in enumerate(occurrence.actions):
            own = Counter([a.signature.name for a in occurrence.actions if a is not action])
            seen: set[tuple[Position, str]] = set()
            for meeting in self._passage.meetings(action.signature.name, operators):
                operator, _, name, outer = meeting
                entries = self._passage.entries(operator, name)
                others = [list(entry.names) for entry in entries]
                for names in others:
                    names.remove(name)
                if operator.kind == "comm":
                    choices = [[other] for other in dict.fromkeys(others[0])]
                    is_needed = not self._passage.admits((name,), outer)
                else:
                    choices = [list(dict.fromkeys(n for names in others for n in names))]
                    is_needed = all(Counter(names) - own for names in others)
                    is_needed &= self._passage.admits((name,), (operator, *outer))
                if is_needed and (operator.at, name) not in seen:
                    seen.add((operator.at, name))
                    for names in choices:
                        found = (self._parties.get((operator.at, n), {}).values() for n in names)
                        partners = [party for parties in found for party in parties]
                        needs.append(Need(_Party(occurrence, place), meeting, names, partners))
        return needs

    def finding(
        self,
        needs: Sequence[Need],
        own: Sequence[Instance],
        offered: Mapping[Position, list[Instance]],
        offers: Offers,
    ) -> Finding:
        """`own` are the instances that offer it, and `offered` has those of its partners."""
        ready: list[list[_Party]] = []
        for need in needs:
            partners, reason = self._possible(need, own)
            if reason is not None:
                return Finding("partner", f"{_PHRASE}: {reason}")
            ready.append([party for party in partners if offered.get(party.occurrence.at)])
            if not ready[-1]:
                verb = "is" if len(partners) == 1 else "are"
                reason = f"{_cited(partners, 'and')} {verb} never offered{_through(need)}"
                return Finding("partner", f"{_PHRASE}: {reason}", partners[0].occurrence.at)
        for need, partners in zip(needs, ready, strict=True):
            if reason := self._mismatch(need, own, partners, offered, offers):
                return Finding("partner", f"{_PHRASE}: {reason}")
        if not needs:
            return Finding("partner", f"{_PHRASE} in a way that the operators around it let pass")
        groups = dict.fromkeys(_cited(partners, "or") for partners in ready)
        when = f"it is never ready together with {' and with '.join(groups)}{_through(needs[0])}"
        return Finding("partner", f"{_PHRASE} at the same time: {when}")

    def _possible(self, need: Need, own: Sequence[Instance]) -> tuple[list[_Party], str | None]:
        """The partners that the text does not rule out, or why there are none."""
        party, (operator, entry, name, _), names, partners = need
        wanted = quoted(names, "or")
        demand = f"`{operator.kind}` ({where(entry.at)}) needs {wanted} beside `{name}`"
        partners = [other for other in partners if self._is_apart(party, other, own)]
        if not partners:
            which = "only the same agent has" if need.partners else "nothing inside it has"
            return [], f"{demand}, and {which} that"
        if operator.kind == "comm":
            sorts = party.action.signature.sorts
            if not (fitting := [p for p in partners if p.action.signature.sorts == sorts]):
                return [], f"{demand}, and {_cited(partners, 'or')} has arguments of other sorts"
            partners = fitting
        return partners, None

    def _is_apart(self, party: _Party, other: _Party, own: Sequence[Instance]) -> bool:
        """Whether it is in the same multi-action, or may be in another agent."""
        if other.occurrence is party.occurrence and other.place != party.place:
            return True
        instances = self._occurrences.instances[other.occurrence.at]
        first = own[0].agent
        return not instances or any(one.agent != first for one in (*own[-1:], *instances))

    def _mismatch(
        self,
        need: Need,
        own: Sequence[Instance],
        partners: Sequence[_Party],
        offered: Mapping[Position, list[Instance]],
        offers: Offers,
    ) -> str | None:
        """The values of one side, if they are few and the other side never has any of them."""
        if need.meeting.operator.kind != "comm" or not need.party.action.arguments:
            return None
        mine = [(instance, need.party) for instance in own]
        theirs = [(one, party) for party in partners for one in offered[party.occurrence.at]]
        if own[0].agent == own[-1].agent:
            same = need.party.occurrence
            theirs = [t for t in theirs if t[0].agent != own[0].agent or t[1].occurrence is same]
        given, taken = self._values(mine, offers), self._values(theirs, offers)
        names = _cited(partners, "or")
        if given is not None and not self._may_take(theirs, given, offers):
            text = f"it offers {self._text(need.party, given, 'or')}"
            if not taken:
                return f"{text}, which {names} never accepts"
            return f"{text}, and {names} only {self._text(partners[0], taken, 'or')}"
        if given is None and taken and not self._may_take(mine, taken, offers):
            return f"{names} offers only {self._text(partners[0], taken, 'or')}, which it refuses"
        return None

    def _values(self, side: Sequence[tuple[Instance, _Party]], offers: Offers) -> list[Row] | None:
        found: dict[Row, None] = {}
        for instance, party in side:
            action = instance.summand.actions[party.place]
            if not offers.has_time or (values := offers.values(instance, action)) is None:
                return None
            found.update(dict.fromkeys(values))
        return list(ordered(list(found)))

    def _may_take(
        self, side: Sequence[tuple[Instance, _Party]], values: Sequence[Row], offers: Offers
    ) -> bool:
        return not values or any(
            not offers.has_time or offers.may_take(one, one.summand.actions[party.place], values)
            for one, party in side
        )

    def _text(self, party: _Party, values: Sequence[Row], word: str) -> str:
        evaluator = self._occurrences.network.evaluator
        return quoted([action_text(party.action.signature, row, evaluator) for row in values], word)


def _cited(parties: Sequence[_Party], word: str) -> str:
    occurrences = {party.occurrence.at: party.occurrence for party in parties}
    return listed([cited(occurrence) for occurrence in occurrences.values()], word)


def _through(need: Need) -> str:
    operator, entry, _, _ = need.meeting
    return f", as `allow` ({where(entry.at)}) demands" if operator.kind == "allow" else ""
