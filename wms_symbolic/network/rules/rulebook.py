"""Turns the joints of the whole network into rules, by numbering the arguments that are equal."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from wms_symbolic.errors import Undecided
from wms_symbolic.language.trees.processes import Signature
from wms_symbolic.network.parts import Port, Rule, Scope
from wms_symbolic.network.rules.joints import (
    Joint,
    Occurrence,
    Place,
    clashes,
    equal_places,
    single,
)
from wms_symbolic.network.rules.scopes import Derivation

if TYPE_CHECKING:
    from wms_symbolic.network.rules.repertoire import Repertoire


class Rulebook:
    """Makes each rule once. `idle` are the entries of `allow` that can never occur.

    Termination passes every operator: all agents end together, and no other step joins that one.
    """

    def __init__(
        self, scope: Scope, agents: int, ports: Sequence[Port], terminate: Signature
    ) -> None:
        self._scope = scope
        self._made: dict[tuple[object, ...], Rule] = {}
        self._singles: list[list[Joint]] = [[] for _ in range(agents)]
        for port in ports:
            if not port.profile.terminates:
                self._singles[port.agent].append(single(port))
        ends = tuple(port for port in ports if port.profile.terminates)
        ending = Rule(ends, ((),) * agents, ((terminate, ()),), (), (), ())
        self._ending = (ending,) if len(ends) == agents else ()
        self._derivation = Derivation(scope, self._singles, exact=False)
        self._joints = self._distinct(self._derivation.joints)
        self.idle = self._derivation.idle
        self.rules = (*self._joints, *self._ending)

    def repertoire(self, limit: int | None = None) -> "Repertoire":
        """Raises Undecided if an operator has more than `limit` joints."""
        from wms_symbolic.network.rules.concurrency import Concurrency
        from wms_symbolic.network.rules.repertoire import Repertoire

        joints = self._joints
        if not self._derivation.complete:
            joints = self._distinct(Derivation(self._scope, self._singles, True, limit).joints)
        if not joints or frozenset.intersection(*(joint.resources for joint in joints.values())):
            return Repertoire(Concurrency((*joints, *self._ending), {}, self._rule))
        return Repertoire(Concurrency(self._ending, joints, self._rule))

    def _distinct(self, joints: Iterable[Joint]) -> dict[Rule, Joint]:
        return {rule: joint for joint in joints if (rule := self._rule(joint)) is not None}

    def _rule(self, joint: Joint) -> Rule | None:
        """None if leftovers that must differ are equal."""
        ports = tuple(sorted(joint.ports, key=lambda port: port.agent))
        equal = equal_places(joint)
        numbers: dict[Place, int] = {}

        def column(place: Place) -> int:
            return numbers.setdefault(equal[place][0] if place in equal else place, len(numbers))

        columns = tuple(
            tuple([column((port, at)) for at in range(len(port.profile.constants))])
            for port in ports
        )

        def listed(actions: Iterable[Occurrence]) -> tuple[tuple[Signature, tuple[int, ...]], ...]:
            pairs = [(action.signature, tuple(map(column, action.places))) for action in actions]
            return tuple(sorted(pairs, key=lambda pair: (pair[0].name, pair[1])))

        groups = clashes(joint)
        for group in groups:
            self._check_comparable(group[0])
        apart = {tuple(sorted({tuple(map(column, a.places)) for a in group})) for group in groups}
        if any(len(group) == 1 for group in apart):
            return None
        key = (ports, columns, listed(joint.actions), listed(joint.hidden), tuple(sorted(apart)))
        return self._made.setdefault(key, Rule(*key, ()))

    def _check_comparable(self, action: Occurrence) -> None:
        for port, position in action.places:
            if position in port.profile.equated:
                raise Undecided(
                    f"cannot tell when `{action.signature.name}` does not communicate: the model's "
                    "own equations compare its arguments",
                    port.summands[0].at,
                    "keep it from occurring beside its partner with `allow` or `block`",
                )
