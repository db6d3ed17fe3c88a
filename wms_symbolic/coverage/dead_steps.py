"""Gives each occurrence that never happens its cause: the first of these that applies.

    unreached      control never arrives at it
    allow, block   that operator removes it, whatever its guard says
    guard          its agent never offers it
    partner        its agent offers it, and no partner takes part

An occurrence that is unreached because of another, or whose partner is never offered, *follows*.
"""

from functools import cached_property

from wms_symbolic.coverage.findings import Finding, cited, listed, quoted, where
from wms_symbolic.coverage.guard_reasons import evidence, guards_text
from wms_symbolic.coverage.leftovers import process_name
from wms_symbolic.coverage.occurrences import Instance, onward
from wms_symbolic.coverage.offers import Offers
from wms_symbolic.coverage.partners import Partners
from wms_symbolic.coverage.passage import Passage, Removal, names_of
from wms_symbolic.coverage.text_flow import Flow
from wms_symbolic.coverage.watching import Watch
from wms_symbolic.errors import Position
from wms_symbolic.language.trees.processes import Call, MultiAction

_UNREACHED = "its control point is never reached"


class Causes:
    def __init__(self, watch: Watch) -> None:
        self._watch = watch
        self._occurrences = occurrences = watch.occurrences
        self._network = network = occurrences.network
        self._check = watch.space.monitor.check
        self._dead = [at for at in occurrences.written if at not in watch.happened]
        self._flow = Flow(network.specification, watch.happened)
        self._passage = Passage(network.scope)
        self._points: dict[int, set[int]] = {}
        self._leaders: dict[object, Position] = {}
        self._solitary = {
            summand
            for port in {
                rule.ports[0]
                for rule in network.rules
                if len(rule.ports) == 1
                and not rule.apart
                and len(set(rule.columns[0])) == len(rule.columns[0])
            }
            for summand in port.summands
        }
        """The summands that step whenever their guards are true."""

    def findings(self) -> dict[Position, Finding]:
        """In the order of the text. Each that `follows` names a first cause."""
        flow = self._flow
        arrived = [at for at in self._dead if flow.arrives(flow.sites[at])]
        self._locate(arrived)
        written, happened = self._occurrences.written, self._watch.happened
        passing = {at: self._passing(at) for at in arrived}
        unsure = {at: [i for i in passing[at] if i.summand not in self._solitary] for at in arrived}
        waiting = [(written[at], own[0].agent) for at, own in unsure.items() if own]
        others = list(self._partners.of(waiting) & happened) if waiting else []
        self._locate(others)
        offered = {at: self._present(at) for at in others}
        asked = {i.agent for own in (*passing.values(), *offered.values()) for i in own}
        offers = Offers(self._watch.space, sorted(asked))
        for at, own in unsure.items():
            self._check()
            offered[at] = list(filter(offers.may_offer, own))
        for at, site in flow.sites.items():
            if at in happened or offered.get(at):
                flow.note_offered(site)

        offers.hurry()
        found = {}
        for at in self._dead:
            self._check()
            if at not in passing:
                found[at] = self._unreached(at)
            elif offered[at]:
                agent = unsure[at][0].agent
                found[at] = self._partners.finding(written[at], agent, offered, offers)
            else:
                found[at] = self._not_offered(at, passing[at], offers)
        return _rooted(found)

    @cached_property
    def _partners(self) -> Partners:
        return Partners(self._occurrences, self._flow, self._passage)

    def _locate(self, occurrences: list[Position]) -> None:
        """Find the control points that their agents reach."""
        instances, agents = self._occurrences.instances, self._network.agents
        new = sorted({one.agent for at in occurrences for one in instances[at]} - {*self._points})
        moving = [s for agent in new for s in agents[agent].summands if s.source != s.target]
        used = self._watch.used(moving)
        for index in new:
            targets = [summand.target for summand in onward(agents[index], used)]
            self._points[index] = {agents[index].initial[0], *targets}

    def _present(self, at: Position) -> list[Instance]:
        instances = self._occurrences.instances[at]
        return [one for one in instances if one.summand.source in self._points[one.agent]]

    def _passing(self, at: Position) -> list[Instance]:
        """Those that are present, and that the operators around their agents may let out."""
        names = names_of(self._occurrences.written[at])
        return [one for one in self._present(at) if self._passage.lets_out(names, one.agent)]

    def _unreached(self, at: Position) -> Finding:
        site = self._flow.sites[at]
        obstacle = self._flow.obstacle(site)
        if isinstance(obstacle, MultiAction):
            reason = f"{_UNREACHED}: it comes after {cited(obstacle)}, which never happens"
            return Finding("unreached", reason, obstacle.at)
        if isinstance(obstacle, Call):
            why = f"it comes after {_call_text(obstacle)}, which never ends"
        elif obstacle is not None:
            why = f"it comes after `delta` ({where(obstacle.at)})"
        else:
            assert site.process is not None
            why = f"`init` leads to no call of `{process_name(site.process)}`"
        leader = self._leader(obstacle.at if obstacle else site.process, at)
        return Finding("unreached", f"{_UNREACHED}: {why}", leader)

    def _not_offered(self, at: Position, passing: list[Instance], offers: Offers) -> Finding:
        """Control arrives at it as far as the text tells."""
        flow, site = self._flow, self._flow.sites[at]
        names = names_of(self._occurrences.written[at])
        removals = [self._passage.removal(names, context) for context in flow.contexts(site)]
        removal = next(filter(None, removals), None)
        guards, calls = flow.guards(site), flow.call_guards(site)
        is_guarded = bool(passing or guards or calls)
        if removal and (all(removals) or not is_guarded or (self._present(at) and not passing)):
            return self._removed(names, removal)
        is_ruled_out = not self._occurrences.instances[at]
        before = None if self._present(at) else flow.call_before(site)
        if not is_guarded or (before and not is_ruled_out):
            why = f"{_UNREACHED}: {_call_text(before)} never ends there"
            return Finding("unreached", why, self._leader(before.at if before else at, at))
        reason = "its guard is never true"
        if guards:
            reason += f": {guards_text(guards)}"
        if calls:
            assert site.process is not None
            earlier = listed(calls, "or", guards_text)
            reason += f"{', together with' if guards else ':'} {earlier} before"
            reason += f" a call of `{process_name(site.process)}`"
        if is_ruled_out:
            reason += "; the constants and the arguments of calls rule it out"
            reason += f", or keep {_call_text(before)} from ending" if before else ""
        reason += evidence(guards, passing, offers, self._network)
        return Finding("guard", reason, self._leader(guards[-1] if guards else at, at))

    def _leader(self, cause: object, at: Position) -> Position | None:
        """An earlier occurrence with the very same cause."""
        leader = self._leaders.setdefault(cause, at)
        return None if leader == at else leader

    def _removed(self, names: tuple[str, ...], removal: Removal) -> Finding:
        operator, forms, meetings, outer = removal
        entries = {form: self._passage.entries(operator, form) for form in forms}
        reason = f"`{operator.kind}` ({where(operator.at)}) removes it: "
        if operator.kind == "block":
            reason += f"it lists {quoted([form for form in forms if entries[form]], 'and')}"
        elif len(names) > 1 and any(entries.values()):
            reason += f"it lists nothing that `{'|'.join(names)}` can become or be part of"
        else:
            reason += f"it does not list {quoted(forms, 'or')}"
        late = [
            o for o in outer if o.kind == "comm" and any(self._passage.entries(o, f) for f in forms)
        ]
        if late:
            reason += f", and the `comm` ({where(late[0].at)}) is outside it"
        elif not any(meeting.operator.kind == "comm" for meeting in meetings):
            reason += ", and no `comm` inside it has that"
        return Finding("block" if operator.kind == "block" else "allow", reason)


def _call_text(call: Call | None) -> str:
    if call is None:
        return "a call before it"
    return f"the call of `{process_name(call.signature)}` ({where(call.at)})"


def _rooted(findings: dict[Position, Finding]) -> dict[Position, Finding]:
    """Where agents wait for each other in a circle, each wait is a first cause."""
    roots: dict[Position, Position] = {}
    for start in findings:
        path: dict[Position, None] = {}
        at = start
        while at not in roots and at not in path:
            path[at] = None
            if (follows := findings[at].follows) is None:
                roots[at] = at
            else:
                at = follows
        if at not in roots:
            circle = list(path)[list(path).index(at) :]
            waits = [one for one in circle if findings[one].cause == "partner"]
            roots.update({one: one for one in waits or circle[:1]})
        for one in reversed([*path, *path]):  # twice, for those in a circle
            if one not in roots and (follows := findings[one].follows) in roots:
                roots[one] = roots[follows]
    return {
        at: finding._replace(follows=None if roots[at] == at else roots[at])
        for at, finding in findings.items()
    }
