"""What a running command tells the watchdog, which alone writes to the terminal."""

from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from wms_symbolic.cli import codes
from wms_symbolic.errors import LimitReached, TimedOut

if TYPE_CHECKING:
    from wms_symbolic.reports.files.revisions import Revision
    from wms_symbolic.system.monitor import Progress


class Text(NamedTuple):
    """Lines for standard output, or if they are an `aside` for standard error."""

    text: str
    aside: bool


class Draft(NamedTuple):
    """The answer if the run ended now: its JSON object, and the text that is not yet shown.

    Where `fields` has `"states": None`, a stop puts in the count so far. After an error, only the
    `lasting` fields are shown. `code` is the exit code so far, which may outrank that of a limit.
    """

    fields: dict[str, object]
    text: str
    lasting: tuple[str, ...] = ()
    code: int = codes.DONE


class End(NamedTuple):
    """`reason` says what stopped a run that has no full answer, and `error` is its bad input."""

    code: int
    reason: str | None = None
    error: dict[str, object] | None = None
    timed_out: bool = False
    details: tuple[str, ...] = ()

    @classmethod
    def at(cls, limit: LimitReached) -> "End":
        return cls(codes.LIMIT, limit.reason, None, isinstance(limit, TimedOut), limit.details)


class Details(NamedTuple):
    """What a worker in another process would add to the message if the run were stopped now."""

    lines: tuple[str, ...]


class Halted(BaseException):
    """Raised in a command's thread from outside. Whoever does that also answers for the command."""


class Saving(Enum):
    """How it stands with a space that is to be saved before the run ends."""

    DUE = auto()
    BEGUN = auto()
    DONE = auto()
    """The search has ended, and the command goes on."""
    OVER = auto()
    """The search was stopped."""


Message: TypeAlias = "Saving | Text | Draft | Progress | Details | Revision | End"
