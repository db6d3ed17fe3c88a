"""What the searches of a product have in common. They look for a step that the specification lacks.

A *pair* is a state of the model, and the subset of the specification after a trace to that state.
"""

from typing import NamedTuple, Protocol

from wms_symbolic.errors import EvaluationError
from wms_symbolic.network.parts import Step


class ProductSearch(Protocol):
    """It ends with a proof, or with a `run` that is a shortest one to a flaw.

    A *flaw* is a step that the specification lacks, or a term without a value on either side.
    """

    work: int = 0
    """What it has taken so far."""
    has_flaw: bool = False
    """Whether it knows that there is one."""
    run: "Run | None" = None

    def advance(self, amount: int) -> bool:
        """Go on for about so much work, and tell whether it has done all that it can."""


class Run(NamedTuple):
    """The steps of the model. `error` is the model's own, in the state where they end."""

    steps: tuple[Step, ...]
    error: EvaluationError | None = None
