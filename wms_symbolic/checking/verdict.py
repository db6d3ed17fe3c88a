"""What checking a property gives."""

from typing import NamedTuple

from wms_symbolic.network.parts import Step


class Verdict(NamedTuple):
    """Whether a property holds in the initial state, and why.

    `holds` is None if a limit stopped the run. `steps` lead from the initial state, and are None
    if there is no trace; `loop` is the cycle that follows them in a lasso. `explanation` says in a
    sentence or two what the trace shows, and `notes` are warnings about the verdict's worth.
    """

    name: str
    holds: bool | None
    steps: tuple[Step, ...] | None = None
    loop: tuple[Step, ...] = ()
    explanation: str = ""
    notes: tuple[str, ...] = ()
