"""Determinises a specification, as far as the model's labels lead.

    S = a . b . S + a . c . S          {S} -a-> {b . S, c . S} -b-> {S}

A *subset* has the states that some weak trace may lead to. It leaves out those without a visible
step, since their silent successors are in it too. A trace that the specification lacks leads to
no subset.
"""

from itertools import islice

from wms_symbolic.checking.refining.open_inputs import OpenInputs
from wms_symbolic.errors import EvaluationError
from wms_symbolic.graphs import components
from wms_symbolic.network.weak_rules import WeakRules
from wms_symbolic.system.monitor import Monitor
from wms_symbolic.system.weak_graphs import GraphMaker, WeakSteps

_FEW_LABELS = 4
_BETWEEN_CHECKS = 256  # new nodes, since silent steps alone may lead to any number of them


class Subset:
    """`after` has the moves that are known. A subset allows all that a smaller one does."""

    __slots__ = ("after", "members", "offers")

    def __init__(self, members: frozenset[int]) -> None:
        self.members = members
        self.after: dict[str, Subset] = {}
        self.offers: dict[str, list[int]] | None = None


class SubsetAutomaton:
    """Raises EvaluationError where a subset has a state whose steps cannot be computed."""

    def __init__(
        self, weak: WeakRules, model: WeakRules, make: GraphMaker, monitor: Monitor
    ) -> None:
        """It is asked for the labels of the `model`."""
        self._monitor = monitor
        self._meter = meter = monitor.meter
        self._inputs = OpenInputs(weak, model, meter.tuning)
        listed = [rule for rule in weak.visible if rule not in self._inputs.rules]
        self._graph = make(weak, listed, True, meter)
        self._known: dict[int, WeakSteps] = {}
        self._ahead: dict[int, WeakSteps] = {}
        """The steps of nodes that are not `_known` yet, as the graph gave them."""
        self._hops = range(0 if self.has_inputs else meter.tuning.local_run)
        self._subsets: dict[frozenset[int], Subset] = {}
        self._closures: dict[frozenset[int], Subset] = {}
        self.initial = self._closure(frozenset([0]))

    def __len__(self) -> int:
        return len(self._subsets)

    @property
    def has_inputs(self) -> bool:
        """Whether it may allow labels that are not among its `offers`."""
        return bool(self._inputs.rules)

    def offers(self, subset: Subset) -> dict[str, list[int]]:
        """The targets of its members' steps by label, but for those of open inputs."""
        if subset.offers is None:
            offers: dict[str, list[int]] = {}
            known = self._known
            for member in subset.members:
                for label, target in known[member][1]:
                    if label in offers:
                        offers[label].append(target)
                    else:
                        offers[label] = [target]
            self._meter.work += 2 + len(subset.members)
            subset.offers = offers
        return subset.offers

    def after(self, subset: Subset, label: str) -> Subset | None:
        if label not in subset.after:
            targets = self._targets(subset, label)
            for rule in self._inputs.instances(label):
                self._monitor.check()
                steps = (s for node in subset.members for s in self._graph.steps_by(node, rule))
                targets = targets + [target for own, target in steps if own == label]
            if not targets:
                return None
            subset.after[label] = self._closure(frozenset(targets))
        return subset.after[label]

    def sound(self, subset: Subset, label: str) -> Subset | None:
        """As `after`, but None also in place of an error."""
        try:
            return self.after(subset, label)
        except EvaluationError:
            return None

    def allowed(self, subset: Subset) -> list[str]:
        """All labels that may come next. An open input has `_` for its arguments."""
        states = map(self._graph.state, subset.members)
        return sorted({*self.offers(subset), *self._inputs.patterns(states)})

    def _targets(self, subset: Subset, label: str) -> list[int]:
        """Most subsets are asked for few labels, and then need no `offers`."""
        if subset.offers is not None or len(subset.after) >= _FEW_LABELS:
            return self.offers(subset).get(label, [])
        known = self._known
        self._meter.work += 1 + len(subset.members) // 2
        return [to for node in subset.members for own, to in known[node][1] if own == label]

    def _closure(self, start: frozenset[int]) -> Subset:
        if (subset := self._closures.get(start)) is not None:
            return subset
        before = len(self._known)
        members = self._members(start)
        if (
            count := len(self._known) - before
        ) >= self._meter.tuning.merged_nodes and not self.has_inputs:
            self._merge_cycles(list(islice(reversed(self._known), count)))
            members = self._members(start)
        if (key := frozenset(members)) not in self._subsets:
            self._subsets[key] = Subset(key)
        subset = self._closures[start] = self._subsets[key]
        return subset

    def _members(self, start: frozenset[int]) -> list[int]:
        known, keeps_all = self._known, self.has_inputs
        found, seen, members, arcs = [*start], {*start}, [], 0
        for node in found:
            silent, visible = known.get(node) or self._expand(node)
            if visible or keeps_all:
                members.append(node)
            for target in silent:
                if target not in seen:
                    seen.add(target)
                    found.append(target)
            arcs += len(silent)
        self._meter.work += 4 + len(found) + arcs // 4
        return members

    def _merge_cycles(self, nodes: list[int]) -> None:
        """New nodes that reach each other silently leave all their steps to one of them."""
        known = self._known
        cycles = [own for own in components(nodes, lambda node: known[node][0]) if len(own) > 1]
        leader = {node: cycle[0] for cycle in cycles for node in cycle}.get
        self._meter.work += len(nodes) * self._meter.tuning.pair_price
        for cycle in cycles:
            silent = {leader(to, to): None for node in cycle for to in known[node][0]}
            visible = {(a, leader(to, to)): None for node in cycle for a, to in known[node][1]}
            known.update(dict.fromkeys(cycle, ((cycle[0],), ())))
            known[cycle[0]] = tuple(silent), tuple(visible)

    def _expand(self, node: int) -> WeakSteps:
        """Its silent steps go on past the nodes that have just one step, which is silent too."""
        known, ahead, steps, meter = self._known, self._ahead, self._graph.steps, self._meter
        if not len(known) % _BETWEEN_CHECKS:
            self._monitor.check()
        silent, visible = ahead.pop(node) if node in ahead else steps(node)
        ends, count = [], 1
        for end in silent:
            for _ in self._hops:
                if end in known or end in ahead:
                    break
                onwards, own = found = steps(end)
                if own or len(onwards) != 1:
                    ahead[end] = found
                    break
                (end,), count = onwards, count + 1
            ends.append(end)
        meter.work += count * meter.tuning.pair_price + len(visible) // 2
        found = known[node] = tuple(ends), tuple(visible)
        return found
