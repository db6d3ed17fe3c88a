"""A relation as the users of a space hold it. It is made ready for images when one is asked for."""

from dataclasses import dataclass, field
from functools import cached_property

from wms_symbolic.symbolic.bdd.engine import Bdd
from wms_symbolic.symbolic.encoding.relations import Relation
from wms_symbolic.symbolic.images.moves import Moves, Partitions


@dataclass(frozen=True)
class RelationSteps:
    relation: Relation
    partitions: Partitions = field(compare=False)

    @cached_property
    def _moves(self) -> Moves:
        return Moves(self.partitions, self.relation)

    def post(self, states: Bdd) -> Bdd:
        return self._moves.post(states)

    def pre(self, states: Bdd, within: Bdd) -> Bdd:
        return self._moves.pre(states, within)

    def enabled(self, within: Bdd) -> Bdd:
        return self._moves.enabled(within)

    def forward(self, states: Bdd, within: Bdd) -> Bdd:
        return self._moves.forward(states, within)

    def backward(self, states: Bdd, within: Bdd) -> Bdd:
        return self._moves.backward(states, within)
