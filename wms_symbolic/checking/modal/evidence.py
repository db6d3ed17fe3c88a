"""Why a formula has its truth value: a play of the game, for as long as it does not branch.

The winner chooses at conjunctions if the formula is false, and at disjunctions if it is true. A
play that reaches a real choice of the loser, or a constant, is a trace. Otherwise it is a lasso.
"""

from functools import cache
from typing import NamedTuple

from wms_symbolic.checking.arenas.alphabet import Alphabet
from wms_symbolic.checking.game.fixpoints import Solution
from wms_symbolic.checking.game.vertices import Vertex
from wms_symbolic.graphs import reachable
from wms_symbolic.language.trees.deep_equality import every
from wms_symbolic.system.paths.routes import Path, Route
from wms_symbolic.system.paths.shortest_paths import shortest
from wms_symbolic.system.tracing import AnyStep, shortest_run, single_step
from wms_symbolic.system.transition_system import States

_Arcs = dict[Vertex, list[tuple[Route | None, Vertex]]]
_Positions = dict[Vertex, States]


class Evidence(NamedTuple):
    """`subject` is the vertex at the end of the path, or the fixpoint that the loop decides.

    `branch` is the part of the formula that it is about, if there are several.
    If it is not `final`, a larger game might give a shorter path. With a `detour`, steps that
    the arena lacks might.
    """

    path: Path[Vertex]
    subject: Vertex
    loop: Path[Vertex] | None = None
    branch: Vertex | None = None
    final: bool = True
    detour: bool = False

    @property
    def is_whole_reason(self) -> bool:
        """Whether the end of the path decides the formula, and no earlier point of it does."""
        return self.loop is None and self.branch is None and self.final and not self.detour


def evidence(alphabet: Alphabet, root: Vertex, solution: Solution, truth: bool) -> Evidence | None:
    """`root` has this truth value in the initial state. None if no trace shows a true formula."""

    @cache
    def best(start: Vertex) -> Evidence:
        return Plays(alphabet, start, truth).best(solution)

    def branches(start: Vertex) -> list[Vertex]:
        return best(start).subject.parts if best(start).subject.rank is None else []

    # If the evidence branches before its first step, show a branch that has steps.
    for start in reachable(root, branches):
        found = best(start)
        if found.path.routes or found.loop is not None:
            return found if start is root else found._replace(branch=start)
    return None if truth else best(root)


class Plays:
    """The winner's moves from `root`, within the positions that it wins."""

    def __init__(self, alphabet: Alphabet, root: Vertex, truth: bool) -> None:
        self._alphabet = alphabet
        self._arena = alphabet.arena
        self._root = root
        self._any: dict[bool, Route] = {}
        self._truth = truth
        self._start = {root: self._arena.initial}
        self._arcs: _Arcs = {}
        for vertex in reachable(root, lambda source: [to for _, to in self._arcs[source]]):
            self._arcs[vertex] = self._moves(vertex)

    def _moves(self, vertex: Vertex) -> list[tuple[Route | None, Vertex]]:
        if vertex.conjunctive != self._truth:
            steps = [(self._route(vertex, target), target) for target in vertex.steps]
            return [*[(None, part) for part in vertex.parts], *steps]
        # The loser has no real choice if all its options but one are tests on the present state.
        options = [part for part in vertex.parts if part.holds is None]
        if len(options) > 1:
            options = [part for part in options if not is_immediate(part)]
        if len(options) == 1 and all(target.constant for target in vertex.steps):
            return [(None, options[0])]
        return []

    def _route(self, vertex: Vertex, target: Vertex) -> Route:
        """In a loop of any steps, or where any one will do, basic steps lead to the same end."""
        selection, space = vertex.steps[target], self._arena.space
        if not selection.everything:
            return selection
        will_do = target is vertex or target.constant
        if will_do not in self._any:
            is_light = space.network.repertoire.is_light
            self._any[will_do] = AnyStep(space, is_light) if will_do else single_step(space)
        return self._any[will_do]

    def _among(self, within: _Positions) -> tuple[_Positions, _Arcs, _Positions]:
        """Those of these positions that have states, the arcs between them, and the ends."""
        won = {v: states for v, states in within.items() if states != self._arena.empty}
        arcs = {v: [arc for arc in self._arcs[v] if arc[1] in won] for v in won}
        stuck = (v for v in won if not self._arcs[v])
        ends = {v: won[v] for v in stuck if v.conjunctive == self._truth or v.holds is not None}
        return won, arcs, ends

    def best(self, solution: Solution) -> Evidence:
        won, arcs, ends = self._among({v: solution.states(v, self._truth) for v in self._arcs})
        path = shortest_run(self._arena.space, arcs, won, self._root, ends)
        if path is not None:
            length = path.length
            return Evidence(path, path.end, final=self._final(length), detour=self._detour(length))
        from wms_symbolic.checking.modal.lassos import endless_play

        stem, loop, knot = endless_play(self._alphabet, arcs, won, self._root, self._truth)
        return Evidence(stem, knot, loop)

    def _final(self, length: int, slack: int = 0) -> bool:
        """Whether no shorter path can pass through what the game has not reached yet."""
        arena = self._arena
        if length > arena.radius + slack:
            return False
        unvisited = {v: arena.minus(v.asked & arena.inner, v.done) for v in self._arcs if v.queued}
        if arena.holes is not None:
            beyond = {v: arena.minus(v.asked, arena.inner | v.done) for v in self._arcs}
            if self._reaches(beyond, length - 1):
                return False
        return not self._reaches(unvisited, length)

    def _detour(self, length: int) -> bool:
        """Without a fixpoint, the formula itself says how long a path is."""
        if self._arena.holes is None or all(vertex.rank is None for vertex in self._arcs):
            return False
        unknown = {v: self._arena.minus(v.asked, v.done) for v in self._arcs if v.error is not None}
        return self._reaches(unknown, length - 2)

    def _reaches(self, goal: dict[Vertex, States], most: int) -> bool:
        if not goal or most < 0:
            return False
        asked = {vertex: vertex.asked for vertex in self._arcs}
        return shortest(self._arena.space, self._arcs, asked, self._start, goal, most) is not None


def is_immediate(vertex: Vertex) -> bool:
    """Whether the steps that are enabled decide it."""
    return (
        vertex.rank is None
        and all(target.constant for target in vertex.steps)
        and every(is_immediate, vertex.parts)
    )
