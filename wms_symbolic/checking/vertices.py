"""The vertices of the game in which a formula is decided."""

from collections.abc import Iterable

from wms_symbolic.checking.alphabet import Selection
from wms_symbolic.checking.normal import Environment, Node
from wms_symbolic.errors import InputError
from wms_symbolic.symbolic.engine import Bdd


class Link:
    """A modality whose body is not instantiated until some state has one of its steps."""

    __slots__ = ("body", "environment", "selection")

    def __init__(self, selection: Selection, body: Node, environment: Environment) -> None:
        self.selection = selection
        self.body = body
        self.environment = environment


class Vertex:
    """The conjunction or disjunction of `parts` in the same state, and of `steps`' targets.

    Its truth is `wanted` by others in some states, and `asked` in at least those. In the states
    that are `done`, `parts` and `steps` are complete; in the others its truth is unknown. A vertex
    with an `error` is never done. A `constant` one has no successors, so it is true just if it is
    conjunctive. Only a fixpoint has a `rank`.
    """

    def __init__(self, node: Node, environment: Environment, conjunctive: bool, empty: Bdd) -> None:
        self.node = node
        self.environment = environment
        self.conjunctive = conjunctive
        self.wanted = self.asked = self.done = empty
        self.parts: list[Vertex] = []
        self.steps: dict[Vertex, Selection] = {}
        self.links: list[Link] = []
        self.waiting: list[Link] = []
        self.rank: int | None = None
        self.error: InputError | None = None
        self.constant = False
        self.everywhere = False
        self.queued = False

    def adopt(self, parts: Iterable["Vertex"], links: Iterable[Link]) -> None:
        self.parts = list(dict.fromkeys(parts))
        self.links = self.waiting = list(dict.fromkeys(links))

    def successors(self) -> list["Vertex"]:
        return [*self.parts, *self.steps]


def reachable(root: Vertex) -> list[Vertex]:
    """`root` and all that it leads to, nearest first."""
    found = [root]
    seen = {root}
    for vertex in found:
        for successor in vertex.successors():
            if successor not in seen:
                seen.add(successor)
                found.append(successor)
    return found
