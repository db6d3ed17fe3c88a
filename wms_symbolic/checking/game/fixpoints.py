"""Finds the states in which each vertex of a game holds, by nested fixpoint iteration.

It takes one strongly connected component at a time, and closes a vertex's own loop in one go.
If a component still takes many rounds, `leaps` cut those short.
"""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from wms_symbolic.checking.arenas.arena import Arena
from wms_symbolic.checking.game.leaps import Leaps
from wms_symbolic.checking.game.vertices import Vertex
from wms_symbolic.graphs import components
from wms_symbolic.system.transition_system import States


class _Block(NamedTuple):
    """`heads` are iterated together, and `inner` is solved anew for each of their values."""

    component: dict[Vertex, None]
    heads: list[Vertex]
    greatest: bool
    inner: list["_Block"]
    dependants: dict[Vertex, list[Vertex]]


class Solution:
    """Where each vertex holds, if all that is unknown has the truth value `unknown`.

    It is exact in the states where a vertex is wanted. Elsewhere it may favour the side that
    chooses at the vertex.
    """

    def __init__(self, arena: Arena, vertices: Sequence[Vertex], unknown: bool) -> None:
        self._arena = arena
        self._unknown = unknown
        self._true: dict[Vertex, States] = {}
        self._images: dict[tuple[Vertex, Vertex], tuple[States, States]] = {}
        self._solve(_blocks(vertices))

    def states(self, vertex: Vertex, truth: bool) -> States:
        """The asked states in which the vertex has this truth value."""
        return self._true[vertex] if truth else self._arena.minus(vertex.asked, self._true[vertex])

    def decided(self, vertex: Vertex, parts: list[Vertex], targets: list[Vertex]) -> States:
        """The done states in which one of these successors decides the vertex.

        A true one decides a disjunction, and a false one a conjunction.
        """
        decisive, decided = not vertex.conjunctive, self._arena.empty
        for part in parts:
            decided |= self.states(part, decisive)
        decided &= vertex.done
        for target in targets:
            decided |= self._before(vertex, target, self.states(target, decisive))
        return decided

    def _solve(self, blocks: list[_Block]) -> None:
        for block in blocks:
            for vertex in block.heads:
                self._assign(vertex, vertex.done if block.greatest else self._arena.empty)
            self._solve(block.inner)
            leaps = Leaps(self._arena, self, block.component, block.dependants, block.greatest)
            while self._settle(block, leaps) and block.inner:
                self._solve(block.inner)

    def _assign(self, vertex: Vertex, states: States) -> bool:
        if self._unknown:
            states |= self._arena.minus(vertex.asked, vertex.done)
        changed = vertex not in self._true or states != self._true[vertex]
        self._true[vertex] = states
        return changed

    def _settle(self, block: _Block, leaps: Leaps) -> bool:
        """Iterate the heads until they are stable; tell whether they changed."""
        changed = False
        queue, queued = deque(block.heads), set(block.heads)
        alone = len(block.heads) == 1 and not block.inner
        while queue:
            self._arena.tick()
            if leaps.consider():
                queue, queued = deque(block.heads), set(block.heads)
            vertex = queue.popleft()
            queued.remove(vertex)
            true = self._evaluate(vertex, block.greatest, alone)
            if (lost := leaps.lost.get(vertex)) is not None:
                true = self._arena.minus(true, lost) if block.greatest else true | lost
            if self._assign(vertex, true):
                changed = True
                stale = [other for other in block.dependants[vertex] if other not in queued]
                queue += stale
                queued.update(stale)
        return changed

    def _evaluate(self, vertex: Vertex, greatest: bool, alone: bool) -> States:
        arena, done = self._arena, vertex.done
        if vertex.holds is not None:
            return vertex.holds
        if done == arena.empty:
            return done
        decisive = not vertex.conjunctive
        chains = vertex in vertex.steps and vertex.conjunctive == greatest
        targets = [target for target in vertex.steps if target is not vertex or not chains]
        decided = self.decided(vertex, vertex.parts, targets)
        if chains:
            decided = self._chain(vertex, decided | self.states(vertex, decisive), alone) & done
        return decided if decisive else arena.minus(done, decided)

    def _before(self, vertex: Vertex, target: Vertex, states: States) -> States:
        """The done states of the vertex with a step to `target` in `states`."""
        if states == self._arena.empty:
            return states
        selection = vertex.steps[target]
        if states == target.asked:
            return selection.enabled & vertex.done
        last = self._images.get((vertex, target))
        if last is None or last[0] != states:
            last = self._images[vertex, target] = states, selection.steps.pre(states, vertex.done)
        return last[1]

    def _chain(self, vertex: Vertex, states: States, alone: bool) -> States:
        """The states from which the vertex's own loop leads into `states`."""
        arena, loop = self._arena, vertex.steps[vertex]
        if states == arena.empty or states == vertex.asked:
            return states
        if alone and loop.everything and vertex.wanted == arena.initial:
            return vertex.asked  # The initial state reaches all others.
        last = self._images.get((vertex, vertex))
        if last is None or states not in last:
            steps = loop.basis if arena.complete else loop.steps
            last = self._images[vertex, vertex] = states, steps.backward(states, vertex.done)
        return last[1]


def _blocks(vertices: Sequence[Vertex]) -> list[_Block]:
    """The components, each after those that it depends on. Outermost fixpoints are the heads."""
    blocks = []
    for component in components(vertices, Vertex.successors):
        ranks = sorted({vertex.rank for vertex in component if vertex.rank is not None}) or [0]
        opposite = next((rank for rank in ranks if (rank - ranks[0]) % 2), None)
        heads = [
            vertex
            for vertex in component
            if opposite is None or (vertex.rank is not None and vertex.rank < opposite)
        ]
        dependants: dict[Vertex, list[Vertex]] = {vertex: [] for vertex in heads}
        for vertex in heads:
            for successor in dict.fromkeys(vertex.successors()):
                if successor in dependants:
                    dependants[successor].append(vertex)
        rest = [vertex for vertex in component if vertex not in dependants]
        inner = _blocks(rest) if rest else []
        blocks.append(_Block(dict.fromkeys(component), heads, ranks[0] % 2 == 0, inner, dependants))
    return blocks
