"""The exceptions that users catch, and the source positions that they cite."""

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple


class Source(NamedTuple("Source", [("name", str), ("text", str)])):
    """A text, and the name by which messages call it."""

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]

    @property
    def plain_text(self) -> str:
        """With plain line ends and no BOM, however the text was saved."""
        return self.text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

    @property
    def sha256(self) -> str:
        """Of the plain text in UTF-8, as `sha256sum` prints it."""
        from hashlib import sha256

        return sha256(self.plain_text.encode(errors="backslashreplace")).hexdigest()

    def __repr__(self) -> str:
        return f"Source({self.name!r})"


class Position(NamedTuple):
    """A character offset in a source."""

    source: Source
    offset: int

    @property
    def line(self) -> int:
        return bisect_right(self.source.line_starts, self.offset)

    @property
    def column(self) -> int:
        return self.offset - self.source.line_starts[self.line - 1] + 1

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"


NOWHERE = Position(Source("<generated>", ""), 0)

_EXCERPT = 60  # characters shown on each side of the caret


def diagnostic(severity: str, message: str, at: Position | None, hint: str | None = None) -> str:
    """`file:line:column: severity: message`, then the source line, a caret and the hint."""
    if at is None or at == NOWHERE:
        lines = [f"{severity}: {message}"]
    else:
        before = at.source.text[at.offset - min(at.column - 1, _EXCERPT) : at.offset]
        after = at.source.text[at.offset : at.offset + _EXCERPT].partition("\n")[0]
        shown = "".join(c if c.isprintable() else " " for c in before + after).rstrip()
        lines = [f"{at}: {severity}: {message}", f"  {shown}", f"  {' ' * len(before)}^"]
    return "\n".join([*lines, f"  hint: {hint}"] if hint else lines)


class WmsError(Exception):
    """The root of the package's exceptions."""


class InputError(WmsError):
    """A model, formula, trace or option is wrong, or outside what the tool supports.

    `others` are further errors found in the same run. `trace` holds the labels of the steps that
    lead to the state in which the error shows, if it was found by exploring.
    """

    def __init__(self, message: str, at: Position | None = None, hint: str | None = None) -> None:
        super().__init__(message, at, hint)
        self.message = message
        self.at = at
        self.hint = hint
        self.others: list[InputError] = []
        self.trace: list[str] | None = None

    def __str__(self) -> str:
        return self.text()

    def text(self, traces: bool = True) -> str:
        lines = [diagnostic("error", self.message, self.at, self.hint)]
        if self.trace and not traces:
            lines.append(f"  reached by a trace of length {len(self.trace)}")
        elif self.trace:
            lines.append("  reached by:")
            lines += [f"  {number:>4}. {label}" for number, label in enumerate(self.trace, 1)]
        elif self.trace is not None:
            lines.append("  in the initial state")
        return "\n".join([*lines, *(other.text(traces) for other in self.others)])

    def as_json(self) -> dict[str, object]:
        fields: dict[str, object] = {"message": self.message, "hint": self.hint}
        fields["trace"] = self.trace
        if self.at is not None and self.at.source.text:
            fields |= {"file": self.at.source.name, "line": self.at.line, "column": self.at.column}
        return {key: value for key, value in fields.items() if value is not None}


class EvaluationError(InputError):
    """A term has no value, or a variable ranges over infinitely many."""

    def reached_by(self, trace: list[str] | None) -> "EvaluationError":
        """A plain copy with this trace."""
        error = EvaluationError(self.message, self.at, self.hint)
        error.trace = trace
        return error


class Undecided(InputError):
    """The tool cannot decide a formula; the message gives the reason."""


class LimitReached(WmsError):
    """Time, memory or BDD nodes ran out before there was an answer.

    Its text is the `reason`, and then the `details`: lines about what has cost the most.
    """

    def __init__(self, reason: str = "", details: tuple[str, ...] = ()) -> None:
        super().__init__(reason)
        self.reason = reason
        self.details = details

    def __str__(self) -> str:
        return "\n".join([self.reason, *self.details])


class TimedOut(LimitReached):
    """The time limit was reached."""


class TraceTooLong(LimitReached):
    """A trace would not fit in memory. The run can go on without it."""
