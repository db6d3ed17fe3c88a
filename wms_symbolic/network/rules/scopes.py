"""Finds the joints of the whole network, by applying each operator to those of its parts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, product

from wms_symbolic.errors import Position
from wms_symbolic.graphs import grouped
from wms_symbolic.language.trees.processes import Entry, Operator, Signature
from wms_symbolic.network.parts import Scope
from wms_symbolic.network.rules.communication import Communication
from wms_symbolic.network.rules.demands import Allowing, Communicating, Demand, Names, Relabelling
from wms_symbolic.network.rules.joints import Budget, Joint

_DEEP = 32  # operators round a part; only recursion tends to nest them further


class Derivation:
    """The joints of the whole network.

    Unless `exact`, those are left out whose parts can step one after the other; `complete` tells
    whether there was none. `idle` are the entries of `allow` that can never occur.
    """

    def __init__(
        self,
        scope: Scope,
        singles: Sequence[Sequence[Joint]],
        exact: bool,
        limit: int | None = None,
    ) -> None:
        self._singles = singles
        self._limit = limit
        self._exact = exact
        self._next_resource = len(singles)
        self._entries: dict[tuple[Position, Names], Entry | None] = {}  # None once it occurs
        self._found: list[list[Joint]] = []  # so far, in each scope that is open
        self._watchers: dict[str | None, list[int]] = {}  # their depths, by `_watched`
        self.complete = True
        self.joints = self._of(scope, Demand())
        self.idle = [entry for entry in self._entries.values() if entry]

    def _of(self, scope: Scope, outer: Demand) -> list[Joint]:
        operator = scope.operator
        if operator is None:
            return self._of_parts(scope, outer)
        if operator.kind == "allow":
            allowing = Allowing(operator.entries, outer)
            return self._allow(self._of_parts(scope, allowing), operator, allowing, outer)
        if operator.kind == "comm":
            demand = Communicating(operator.entries, outer)
            body = self._of_parts(scope, demand)
            communication = Communication(
                body, demand, Budget(operator.at, self._limit), self._exact
            )
            self.complete &= communication.complete
            return communication.joints()
        relabelling = Relabelling(operator, outer)
        return [_relabelled(joint, relabelling) for joint in self._of_parts(scope, relabelling)]

    def _of_parts(self, scope: Scope, demand: Demand) -> list[Joint]:
        """Every joint that is returned is one that `demand` admits."""
        joints: list[Joint] = []
        depth, watched = len(self._found), _watched(scope.operator)
        self._found.append(joints)
        for name in watched:
            self._watchers.setdefault(name, []).append(depth)
        for part in scope.parts:
            if isinstance(part, int):
                joints += [joint for joint in self._singles[part] if demand.admits(joint.names)]
            elif depth < _DEEP:
                joints += self._of(part, demand)
            else:
                for joint in self._of(part, demand):
                    self._found[self._next_stop(joint)].append(joint)
        for name in watched:
            self._watchers[name].pop()
        return self._found.pop()

    def _next_stop(self, joint: Joint) -> int:
        """The innermost open scope that may change the joint. It skips those in between."""
        names = (None, *joint.names) if joint.actions else ()
        return max([depths[-1] for n in names if (depths := self._watchers.get(n))], default=0)

    def _allow(
        self, body: list[Joint], operator: Operator, demand: Allowing, outer: Demand
    ) -> list[Joint]:
        passed = frozenset((self._next_resource,))
        self._next_resource += 1
        by_names = grouped(body, lambda joint: joint.names)
        joints = by_names.pop((), [])
        starting = _by_first(by_names)

        budget = Budget(operator.at, self._limit)
        occurring = set()
        for names in demand.allowed:
            may_split = not self._exact and len(names) > 1 and all(map(outer.is_free, names))
            for parts in _partitions(names, starting, budget):
                leaders = (joint.ports[0].agent for part in set(parts) for joint in by_names[part])
                if len(parts) > 1 and len(set(leaders)) < len(parts):  # too few agents
                    continue
                if may_split and _splits(parts, demand, budget):
                    self.complete = False
                    occurring.add(names)
                    continue
                for joint in _merged(parts, by_names, budget):
                    joints.append(joint._replace(resources=joint.resources | passed))
                    occurring.add(names)

        for entry in operator.entries:
            names = tuple(sorted(entry.names))
            if names in occurring:
                self._entries[entry.at, names] = None
            elif names in demand.allowed:
                self._entries.setdefault((entry.at, names), entry)
        return joints


def _watched(operator: Operator | None) -> list[str | None]:
    """The names of the actions that the operator looks at; None stands for all."""
    if operator is None:
        return []
    if operator.kind == "allow":
        return [None]
    return [name for entry in operator.entries for name in entry.names]


def _relabelled(joint: Joint, demand: Relabelling) -> Joint:
    shown, hidden = [], []
    for action in joint.actions:
        name, sorts = action.signature
        if name in demand.hidden:
            hidden.append(action)
        elif name in demand.renamed:
            shown.append(action._replace(signature=Signature(demand.renamed[name], sorts)))
        else:
            shown.append(action)
    if not hidden and not demand.renamed:
        return joint
    return joint._replace(actions=tuple(shown), hidden=(*joint.hidden, *hidden))


def _without(names: Names, part: Names) -> Names | None:
    rest = list(names)
    for name in part:
        if name not in rest:
            return None
        rest.remove(name)
    return tuple(rest)


def _by_first(multisets: Iterable[Names]) -> dict[str, list[Names]]:
    return grouped(multisets, lambda names: names[0])


def _partitions(
    names: Names, starting: Mapping[str, Sequence[Names]], budget: Budget
) -> Iterator[tuple[Names, ...]]:
    """Each way to make `names` of the multisets in `starting`, which has them by first name."""
    pending: list[tuple[tuple[Names, ...], Names]] = [((), names)]
    while pending:
        parts, rest = pending.pop()
        if not rest:
            yield parts
            continue
        for part in starting.get(rest[0], ()):
            smaller = _without(rest, part)
            if smaller is not None and (not parts or part >= parts[-1]):
                budget.attempt()
                pending.append(((*parts, part), smaller))


def _splits(parts: tuple[Names, ...], demand: Allowing, budget: Budget) -> bool:
    """Whether the parts can be dealt into two or more groups that are each allowed."""
    if len(parts) == 1:
        return False
    whole = tuple(sorted(chain.from_iterable(parts)))
    smaller = [n for n in demand.allowed if n != whole and _without(whole, n) is not None]
    starting = _by_first(dict.fromkeys(parts))
    for groups in _partitions(whole, _by_first(smaller), budget):
        for dealt in product(*(_partitions(group, starting, budget) for group in groups)):
            budget.attempt()
            if tuple(sorted(chain.from_iterable(dealt))) == parts:
                return True
    return False


def _merged(
    parts: tuple[Names, ...], by_names: Mapping[Names, Sequence[Joint]], budget: Budget
) -> Sequence[Joint]:
    if len(parts) == 1:
        return by_names[parts[0]]
    from wms_symbolic.network.rules.combinations import combined

    return combined(parts, by_names, budget)
