"""Finds a state where a predicate has no value, and the formula's truth depends on that.

    `[true*](val(q != []) => [pop]val(head(q) > 0))`     the nearest `pop` that empties `q`

It follows the plays that stay among the positions whose truth is unknown.
"""

from collections.abc import Callable
from typing import NamedTuple

from wms_symbolic.checking.game.instantiation import Game
from wms_symbolic.checking.game.vertices import Vertex
from wms_symbolic.errors import InputError
from wms_symbolic.graphs import reachable
from wms_symbolic.system.paths.routes import Arcs, Path, Route
from wms_symbolic.system.tracing import AnyStep, labels_on, shortest_run, single_step
from wms_symbolic.system.transition_system import States


class NeededValue(NamedTuple):
    """The path is a shortest one from the initial state."""

    predicate: Vertex
    path: Path[Vertex | None]

    def error(self, game: Game) -> InputError:
        space, vertex = game.arena.space, self.predicate
        state, trace = space.pick(self.path.states[-1]), labels_on(space, self.path)
        return game.predicates.error_in(vertex.node, vertex.environment, state, trace)


def needed_value(
    game: Game, predicates: list[Vertex], unknown: Callable[[Vertex], States]
) -> NeededValue | None:
    """For one of these predicates. `unknown` gives the states in which a vertex is open."""
    arena, root = game.arena, game.root
    loop = AnyStep(arena.space, arena.space.network.repertoire.is_light)
    once = single_step(arena.space)

    def moves(vertex: Vertex) -> list[tuple[Route | None, Vertex | None]]:
        found: list[tuple[Route | None, Vertex | None]] = [(None, part) for part in vertex.parts]
        for target, selection in vertex.steps.items():
            anything = loop if target is vertex else once
            found.append((anything if selection.everything else selection, target))
        return [arc for arc in found if arc[1] in within]

    vertices = reachable(root, Vertex.successors)
    within: dict[Vertex | None, States] = {
        vertex: states for vertex in vertices if (states := unknown(vertex)) != arena.empty
    }
    if root not in within:
        return None
    arcs: Arcs[Vertex | None] = {vertex: moves(vertex) for vertex in within if vertex is not None}
    start: Vertex | None = root
    if game.states != arena.initial:  # The place None is on the way to where the formula is asked.
        start, within[None] = None, arena.states
        arcs = {**arcs, None: [(loop, None), (None, root)]}
    goal: dict[Vertex | None, States] = {v: within[v] for v in predicates if v in within}
    path = shortest_run(arena.space, arcs, within, start, goal)
    return None if path is None or path.end is None else NeededValue(path.end, path)
