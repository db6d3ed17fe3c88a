"""Finds a trace in a near arena by a search from both ends, without solving the game.

That works where the loser never has a real choice, as in `[true* . kill . true* . run]false`: any
play that comes to an end is then won. Solving would close sets of states within the neighbourhood,
which costs many times as much as its layers.
"""

from collections.abc import Sequence

from wms_symbolic.checking.arenas.alphabet import Alphabet
from wms_symbolic.checking.formulas.normal_form import (
    Call,
    Junction,
    Modal,
    Node,
    Quantified,
    Test,
    descendants,
)
from wms_symbolic.checking.game.fixpoints import Solution
from wms_symbolic.checking.game.instantiation import Game
from wms_symbolic.checking.game.vertices import Vertex
from wms_symbolic.checking.modal.evidence import Evidence, Plays, is_immediate
from wms_symbolic.graphs import reachable
from wms_symbolic.system.paths.shortest_paths import shortest
from wms_symbolic.system.transition_system import States


class FinitePlays(Plays):
    """The plays that may show a formula to have this truth value. Use it only if it `is_linear`."""

    def __init__(self, alphabet: Alphabet, game: Game, truth: bool) -> None:
        super().__init__(alphabet, game.root, truth)
        self._form = game.form
        self._tests = dict.fromkeys(filter(is_immediate, self._arcs))
        self._inner = [vertex for vertex in self._arcs if vertex not in self._tests]
        self._ranks = [vertex.rank for vertex in self._inner if vertex.rank is not None]
        self.loops = len(self._ranks)
        self.is_linear = self.loops > 0 and all(
            vertex.conjunctive != truth or self._arcs[vertex] for vertex in self._inner
        )
        self._within: dict[Vertex, States] = {}

    def shortest_won(self) -> Evidence | None:
        """If there is one that is short enough for this arena, or the next, to prove it so."""
        arena = self._arena
        guards = [test for vertex in self._inner for test in self._guards(vertex)]
        tested = dict.fromkeys(v for test in (*self._tests, *guards) for v in _below(test))
        solution = Solution(arena, list(tested), unknown=not self._truth)
        self._within = {vertex: self._hopeful(vertex, solution) for vertex in self._arcs}
        won, arcs, ends = self._among(self._within)
        if not ends or self._root not in won:
            return None
        path = shortest(arena.space, arcs, won, self._start, ends, arena.radius + 2)
        if path is None:
            return None
        # All of a shorter path's steps start within the radius, and its end does with one less.
        slack = 2 if _ends_with_a_step(self._form.root) else 1
        return Evidence(path, path.end, final=self._final(path.length, slack))

    @property
    def are_all(self) -> bool:
        """After `shortest_won` found none: whether no other way can decide the formula here.

        An endless play may win. And if all plays stay in the arena, the other side wins.
        """
        arena = self._arena
        if any(rank % 2 != self._truth for rank in self._ranks):
            return False
        chosen = reachable(self._root, lambda v: v.parts if v.conjunctive != self._truth else ())
        if any(self._goes_everywhere(vertex) for vertex in chosen):
            return True
        beyond = {v: arena.minus(v.asked, v.done) for v in self._inner}
        won, arcs, _ = self._among(self._within | {v: self._within[v] | beyond[v] for v in beyond})
        goal = {vertex: beyond[vertex] for vertex in beyond if vertex in won}
        most = 2 * arena.radius + 2
        return self._root in won and bool(shortest(arena.space, arcs, won, self._start, goal, most))

    def _goes_everywhere(self, vertex: Vertex) -> bool:
        loop = vertex.steps.get(vertex)
        return vertex.conjunctive != self._truth and loop is not None and loop.everything

    def _guards(self, vertex: Vertex) -> list[Vertex]:
        """The loser's ways out at a vertex."""
        is_losers = vertex.conjunctive == self._truth
        return [*filter(is_immediate, vertex.parts), *vertex.steps] if is_losers else []

    def _hopeful(self, vertex: Vertex, solution: Solution) -> States:
        """Where a test is won, or where the winner can go on."""
        if vertex in self._tests:
            return solution.states(vertex, self._truth)
        if vertex.conjunctive != self._truth:
            return vertex.done
        tests = [*filter(is_immediate, vertex.parts)]
        return self._arena.minus(vertex.done, solution.decided(vertex, tests, [*vertex.steps]))


def _below(vertex: Vertex) -> list[Vertex]:
    return list(reachable(vertex, Vertex.successors))


def _ends_with_a_step(root: Node) -> bool:
    """Whether all that it says is that some steps happen, or all that some do not.

    No state is then looked at, but for the initial one and the sources of steps.
    """
    starts = [node for node in descendants(root) if isinstance(node, Modal | Call)]

    def onwards(node: Node | None) -> Sequence[Node]:
        if isinstance(node, Modal):
            return () if isinstance(node.body, Test) else (node.body,)
        return starts if node is None else node.parts

    later = [node for node in reachable(None, onwards) if not isinstance(node, Call | None)]
    kinds = {n.conjunctive if isinstance(n, Modal | Junction | Quantified) else None for n in later}
    return not root.reads and kinds in ({True}, {False})
