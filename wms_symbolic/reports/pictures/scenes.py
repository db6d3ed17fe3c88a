"""What a sequence diagram shows of a run: its steps, or of a long one those that matter most.

    Scene("A lasso", steps, loop).shown(400)     # {1: the first step, 2: the second, ...}

Those are the ones at its two ends, at the start of its loop, and around its marked step.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

from wms_symbolic.reports.pictures.canvas import Span
from wms_symbolic.reports.text.answers import VERDICTS, Finding, evidence_text
from wms_symbolic.reports.text.story import Change, Event
from wms_symbolic.reports.wording import counted

MOST_STEPS = 400
_LONGEST_NAME = 100  # characters; a formula without a file is its own name
_LONGEST_OLD = 150  # characters of an old value, which must leave room for the new one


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


def change_spans(change: Change, colour: str) -> Iterator[Span]:
    """The new value, with what each part replaces in front of it: `job(New → Done, 1)`."""
    yield f"{change.agent}.{change.variable} = ", "faint"
    if change.before is None:
        yield change.after, f"strong {colour}"
        return
    old, new = (re.findall(r"[\w']+|.", text) for text in (change.before, change.after))
    if len(old) != len(new):
        old, new = [change.before], [change.after]
    for was, now in zip(old, new, strict=True):
        if was != now:
            yield f"{was[:_LONGEST_OLD]}{'…' * (len(was) > _LONGEST_OLD)} → ", "faint"
        yield now, "" if was == now else f"strong {colour}"
