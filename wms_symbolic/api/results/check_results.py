"""The answers that users get: of checking a formula, and of replaying a trace."""

from typing import NamedTuple

from wms_symbolic.api.results.told_traces import Trace
from wms_symbolic.errors import Undecided
from wms_symbolic.reports.text.answers import replay_text, verdict_text


class Result(NamedTuple):
    """Whether a formula holds in the initial state, and why. `str(result)` tells it all.

    `holds` is None if a limit stopped the run, or if `refusal` says why the tool cannot decide.
    `trace` is a counterexample or a witness from the initial state, and `loop` is the cycle that
    follows it in a lasso. Both are empty if there is no evidence, and then `has_trace` is false.
    `notes` are warnings about what the verdict is worth.
    """

    name: str
    holds: bool | None
    trace: Trace = Trace()
    loop: Trace = Trace()
    has_trace: bool = False
    explanation: str = ""
    notes: tuple[str, ...] = ()
    refusal: Undecided | None = None

    def __bool__(self) -> bool:
        """True only if the formula is known to hold."""
        return self.holds is True

    def __str__(self) -> str:
        steps = self.trace.steps if self.has_trace else None
        return verdict_text(
            self.name, self.holds, steps, self.loop.steps, self.explanation, self.notes
        )

    def _repr_html_(self) -> str:
        from wms_symbolic.api.results.result_pages import result_html

        return result_html(self)

    @property
    def evidence(self) -> Trace:
        """The trace, and then once round the loop."""
        return self.trace.then(self.loop)

    def as_json(self) -> dict[str, object]:
        return {
            "property": self.name,
            "holds": self.holds,
            "trace": list(self.trace),
            "loop": list(self.loop),
            "has_trace": self.has_trace,
            "explanation": self.explanation,
            "notes": list(self.notes),
            "steps": [step.as_json() for step in self.evidence.steps],
        }


class Replay(NamedTuple):
    """How far a model follows a trace of `length` labels: `trace` is the longest possible prefix.

    If that is not all, `stuck` is the next label, and `possible` has those that could come instead.
    """

    trace: Trace
    length: int
    stuck: str | None
    possible: tuple[str, ...]

    @property
    def complete(self) -> bool:
        return self.stuck is None

    def __bool__(self) -> bool:
        return self.complete

    def __str__(self) -> str:
        return replay_text(self.trace.steps, self.length, self.stuck, self.possible)

    def _repr_html_(self) -> str:
        from wms_symbolic.api.results.result_pages import replay_html

        return replay_html(self)

    def as_json(self) -> dict[str, object]:
        return {
            "replayed": self.complete,
            "length": self.length,
            "trace": list(self.trace),
            "stuck": self.stuck,
            "possible": list(self.possible),
            "steps": [step.as_json() for step in self.trace.steps],
        }
