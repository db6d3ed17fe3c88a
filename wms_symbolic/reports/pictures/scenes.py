"""What a sequence diagram shows of a run: its steps, or of a long one those that matter most.

    Scene("A lasso", steps, loop).shown(400)     # {1: the first step, 2: the second, ...}

Those are the ones at its two ends, at the start of its loop, and around its marked step.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

from wms_symbolic.reports.text.answers import VERDICTS, Finding, evidence_text
from wms_symbolic.reports.text.story import Event
from wms_symbolic.reports.wording import counted

MOST_STEPS = 400
_LONGEST_NAME = 100  # characters; a formula without a file is its own name


class Scene(NamedTuple):
    """`loop` follows `steps` for ever. `remark` stands at the step whose number is `marked`."""

    title: str
    steps: Sequence[Event]
    loop: Sequence[Event] = ()
    marked: int | None = None
    remark: str = ""

    @classmethod
    def of_trace(cls, steps: Sequence[Event]) -> Self:
        return cls(f"A trace of {counted(len(steps), 'step')}", steps)

    @classmethod
    def of_finding(cls, finding: Finding) -> Self:
        name = finding.name if len(finding.name) <= _LONGEST_NAME else "The formula"
        title = f"{name}: {VERDICTS[finding.holds]}. {evidence_text(finding) or 'No steps to show'}"
        remark = "The property breaks at this step"
        return cls(title, finding.steps, finding.loop, finding.broken_at, remark)

    def shown(self, most: int) -> dict[int, Event]:
        """At `most` so many steps, by their numbers from 1."""
        stem, length = len(self.steps), len(self.steps) + len(self.loop)
        cuts = {0, stem, self.marked or 0, length}
        reach = length if length <= most else most // (2 * len(cuts) - 2)
        near = {n for cut in cuts for n in range(max(cut - reach, 0), min(cut + reach, length))}
        return {n + 1: self.steps[n] if n < stem else self.loop[n - stem] for n in sorted(near)}
