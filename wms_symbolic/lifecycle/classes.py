"""The reachable states, sorted by the value of an expression."""

from functools import reduce
from operator import or_

from wms_symbolic.data.values.representation import Value, ordered
from wms_symbolic.symbolic.bdd.engine import Bdd
from wms_symbolic.symbolic.images.moves import Moves
from wms_symbolic.symbolic.queries.observations import Expression, conditions, slots_for
from wms_symbolic.symbolic.space import Space


class Classes:
    """Class `i` has the states of a complete space that satisfy `conditions[i]`: `values[i]`.

    There may be very many classes, so they lie in a binary tree of unions, and nothing tries them
    one by one.
    """

    def __init__(self, space: Space, expression: Expression) -> None:
        self._space = space
        self.slots = slots_for(space, expression.places.values())
        found = conditions(space, expression, space.reached)
        self.values: list[Value | None] = [None] if None in found else []
        self.values += ordered(value for value in found if value is not None)
        self.conditions = [found[value] for value in self.values]
        self._levels = [self.conditions]
        while len(last := self._levels[-1]) > 1:
            self._levels.append([reduce(or_, last[i : i + 2]) for i in range(0, len(last), 2)])
        self._bits = [reduce(or_, level[1::2]) for level in self._levels[:-1]]

    def meeting(self, states: Bdd) -> list[int]:
        """The classes of these reachable states."""
        self._space.monitor.check()
        seen, empty = self._space.encoding.project(states, self.slots), self._space.empty
        indices = [0]
        for level in reversed(self._levels):
            children = (child for index in indices for child in (2 * index, 2 * index + 1))
            indices = [i for i in children if i < len(level) and level[i] & seen != empty]
        return indices

    def leaving(self, moves: Moves) -> Bdd:
        """The reachable states with a step to another class: some bit of its index differs."""
        found, reached = self._space.empty, self._space.reached
        for bit in self._bits:
            found |= moves.pre(~bit, reached & bit) | moves.pre(bit, reached & ~bit)
        return found
