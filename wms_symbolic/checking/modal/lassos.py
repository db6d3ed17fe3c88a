"""Finds a play that repeats for ever, as a lasso through the product of a game and its arena.

    `mu X. [!done]X` fails by a play that unfolds `X` for ever: a loop without `done`

The outermost fixpoint that recurs decides such a play. So its loop must pass a fixpoint of a rank
that is good for the winner, and none further out.
"""

from collections.abc import Hashable, Mapping
from typing import cast

from wms_symbolic.checking.arenas.alphabet import Alphabet
from wms_symbolic.checking.cycles.conditions import Arc, Constraint, everywhere
from wms_symbolic.checking.cycles.products import Product
from wms_symbolic.checking.game.vertices import Vertex
from wms_symbolic.system.paths.routes import Arcs, Path
from wms_symbolic.system.transition_system import States


def endless_play(
    alphabet: Alphabet, moves: Arcs[Vertex], won: Mapping[Vertex, States], root: Vertex, truth: bool
) -> tuple[Path[Vertex], Path[Vertex], Vertex]:
    """A stem, the loop at its end, and the fixpoint that decides it. There must be such a play."""
    arena = alphabet.arena
    ranks = sorted({v.rank for v in won if v.rank is not None and v.rank % 2 != truth})

    def states(vertex: Vertex) -> States:
        """A winner who may take any steps loses nothing by straying."""
        loop = vertex.steps.get(vertex)
        is_free = vertex.conjunctive != truth and loop is not None and loop.everything
        return vertex.done if is_free and vertex.rank not in ranks else won[vertex]

    def leaving(place: Hashable) -> list[Arc]:
        vertex = cast(Vertex, place)
        steps = ((vertex.steps[to] if step else None, to) for step, to in moves[vertex])
        return [Arc(vertex, arena.inner, route, to) for route, to in steps]

    def constraints(rank: int) -> list[Constraint]:
        def at(own: range, arc: Arc) -> States:
            return arena.inner if cast(Vertex, arc.source).rank in own else arena.empty

        return [
            Constraint(everywhere(arena.empty), raised=lambda arc: at(range(rank), arc)),
            Constraint(lambda arc: at(range(rank, rank + 1), arc)),
        ]

    product = Product(alphabet, leaving, root, within={vertex: states(vertex) for vertex in won})
    lassos = filter(None, (product.lasso(constraints(rank)) for rank in ranks))
    best = min(lassos, key=lambda lasso: (lasso.stem.length, lasso.loop.length))
    return cast(tuple[Path[Vertex], Path[Vertex], Vertex], best)
