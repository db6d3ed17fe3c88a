"""Decides one formula in one arena, as far as its game is built.

What is unknown (a term without a value, a quantifier's untried values, an instance or a state not
reached yet) is taken once as false and once as true. There is an answer only where both agree.
"""

from collections.abc import Iterator
from functools import cache, cached_property
from math import inf

from wms_symbolic.checking.formulas.normal_form import Call
from wms_symbolic.checking.game.fixpoints import Solution
from wms_symbolic.checking.game.instantiation import Game
from wms_symbolic.checking.game.needed_values import NeededValue, needed_value
from wms_symbolic.checking.game.vertices import Vertex
from wms_symbolic.errors import InputError, Undecided
from wms_symbolic.graphs import reachable
from wms_symbolic.system.transition_system import States


class Estimate:
    """The game as far as it is built. Each bound is solved when it is first needed."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.vertices = list(reachable(game.root, Vertex.successors))
        self._exact = all(vertex.asked == vertex.done for vertex in self.vertices)
        self._solutions: dict[bool, Solution] = {}

    def proving(self, truth: bool) -> Solution:
        """The solution in which the states with this truth value certainly have it."""
        unknown = not truth and not self._exact
        if unknown not in self._solutions:
            self._solutions[unknown] = Solution(self.game.arena, self.vertices, unknown)
        return self._solutions[unknown]

    def truth(self) -> bool | None:
        """In the initial state."""
        arena, root = self.game.arena, self.game.root
        for truth in (False, True):
            if self.proving(truth).states(root, truth) & arena.initial != arena.empty:
                return truth
        return None

    def open(self, vertex: Vertex) -> bool:
        """Whether its truth is unknown in a state where it is wanted."""
        return vertex.wanted & self._unknown(vertex) != self.game.arena.empty

    def _unknown(self, vertex: Vertex) -> States:
        true, false = (self.proving(truth).states(vertex, truth) for truth in (True, False))
        return self.game.arena.minus(vertex.asked, true | false)

    def doubts(self) -> list[Vertex]:
        """The vertices with an error, or without a value, that may keep the root open."""
        needed = [] if self._needed is None else [self._needed.predicate]
        return needed + [vertex for vertex in self._undone if vertex.error is not None]

    @cached_property
    def _undone(self) -> list[Vertex]:
        """Those that are wanted where they are not done, nearest first."""
        is_open = cache(self.open)
        kept = reachable(self.game.root, lambda vertex: filter(is_open, vertex.successors()))
        arena = self.game.arena
        return [v for v in kept if arena.minus(v.wanted & arena.inner, v.done) != arena.empty]

    @cached_property
    def _needed(self) -> NeededValue | None:
        predicates = [v for v in self._undone if v.holds is not None]
        return needed_value(self.game, predicates, self._unknown) if predicates else None

    def missing_value(self) -> InputError | None:
        """The error of a predicate that keeps the root open, if one does."""
        if all(v.holds is None or v.asked == v.done for v in self.vertices):
            return None
        return self._needed and self._needed.error(self.game)

    def obstacle(self) -> InputError:
        """Why the root is open, if that is not for lack of states."""
        if (error := self.missing_value()) is not None:
            return error
        for vertex in self.doubts():
            assert vertex.error is not None
            return vertex.error
        nodes = (vertex.node for vertex in reversed(self.vertices))
        growing = next(node for node in nodes if isinstance(node, Call) and node.arguments)
        return Undecided(
            "cannot decide the formula: the parameters of this fixpoint keep taking new values "
            f"({self.game.instances:,} so far)",
            growing.origin.formula.at,
            "bound them with a `val(...)` guard, or with `min` or `max`",
        )


def estimates(game: Game) -> Iterator[Estimate]:
    """Ever better ones, until the game is whole or has too many instances."""
    tuning = game.arena.tuning
    instances, most = tuning.first_instances, None
    # But for the last time, a few instances with very many vertices end the growth too.
    while not game.grow(instances, inf if instances == most else 32 * instances):
        yield Estimate(game)
        states = game.arena.space.count(game.arena.states)
        most = min(tuning.base_instances + 16 * states, tuning.most_instances)
        if instances >= most:
            return
        instances = min(8 * instances, most)
    yield Estimate(game)
