"""The vertices of a formula's game. Each stands for a subformula with values for its variables."""

from collections.abc import Iterable
from dataclasses import dataclass

from wms_symbolic.checking.arenas.alphabet import Selection
from wms_symbolic.checking.formulas.normal_form import Environment, Node, Quantified
from wms_symbolic.errors import InputError
from wms_symbolic.system.transition_system import States


@dataclass(eq=False, slots=True)
class Link:
    """A modality whose body is not instantiated until some state has one of its steps.

    The body is an unknown vertex if it is in doubt whether the modality is about these steps.
    """

    selection: Selection
    body: "Node | Vertex"
    environment: Environment


@dataclass(eq=False, slots=True)
class Fan:
    """A quantifier whose case for a value is not instantiated until some state triggers it."""

    quantifier: Quantified
    environment: Environment


class Vertex:
    """The conjunction or disjunction of `parts` in the same state, and of `steps`' targets.

    Its truth is `wanted` by others in some states, and `asked` in at least those. In the states
    that are `done`, `parts` and `steps` are complete; in the others its truth is unknown. A vertex
    with an `error` is never visited. A `constant` one has no successors, so it is true just if it
    is conjunctive. Only a fixpoint has a `rank`.

    A predicate has no successors either. It is done where it has a value, and `holds` where true.
    """

    def __init__(
        self, node: Node, environment: Environment, conjunctive: bool, empty: States
    ) -> None:
        self.node = node
        self.environment = environment
        self.conjunctive = conjunctive
        self.wanted = self.asked = self.done = empty
        self.parts: list[Vertex] = []
        self.steps: dict[Vertex, Selection] = {}
        self.links: list[Link | Fan] = []
        self.rank: int | None = None
        self.error: InputError | None = None
        self.holds: States | None = None
        self.constant = False
        self.everywhere = False
        self.queued = False

    def adopt(self, parts: Iterable["Vertex"], links: Iterable[Link | Fan]) -> "Vertex":
        self.parts = list(dict.fromkeys(parts))
        self.links = list(dict.fromkeys(links))
        return self

    def merges_into(self, conjunctive: bool) -> bool:
        """Whether its parts and links can stand for it in a conjunction, or a disjunction."""
        is_gate = self.rank is None and self.error is None and self.holds is None
        return is_gate and self.conjunctive == conjunctive

    def successors(self) -> list["Vertex"]:
        return [*self.parts, *self.steps]
