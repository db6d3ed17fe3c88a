"""The text of a verdict with its evidence, and of a way into a deadlock."""

from collections.abc import Sequence
from textwrap import indent
from typing import NamedTuple

from wms_symbolic.errors import InputError
from wms_symbolic.reports.text.story import Event, story
from wms_symbolic.reports.wording import counted

VERDICTS = {True: "holds", False: "fails", None: "no answer"}


class Finding(NamedTuple):
    """A verdict and its evidence.

    `formula` is the text after the leading `comment`. It is empty if the name says as much.
    """

    name: str
    holds: bool | None
    steps: Sequence[Event]
    loop: Sequence[Event]
    explanation: str
    notes: Sequence[str]
    expected: bool | None
    refusal: InputError | None
    kind: str
    formula: str
    comment: str
    broken_at: int | None

    @property
    def is_good(self) -> bool | None:
        """Whether the verdict is the expected one. Without an expectation, whether it holds."""
        return None if self.holds is None else self.holds == (self.expected is not False)


def judgement(finding: Finding) -> str:
    verdict = VERDICTS[finding.holds]
    if finding.expected is None or finding.holds is None:
        return verdict
    if finding.is_good:
        return verdict if finding.holds else f"{verdict}, as expected"
    return f"{verdict}, UNEXPECTED (it should {'hold' if finding.expected else 'fail'})"


def headline(finding: Finding) -> str:
    return f"{finding.name}: {judgement(finding)}"


def summary(findings: Sequence[Finding]) -> str:
    """How many verdicts are as expected. The others are named."""
    unexpected = [finding for finding in findings if finding.is_good is False]
    missing = sum(finding.holds is None for finding in findings)
    counts = [f"{len(findings) - len(unexpected) - missing:,} as expected"]
    counts.append(f"{len(unexpected):,} unexpected")
    counts += [f"{missing:,} without an answer"] if missing else []
    lines = [f"unexpected: {finding.name} {VERDICTS[finding.holds]}" for finding in unexpected]
    return "\n".join([*lines, f"{counted(len(findings), 'formula')}: {', '.join(counts)}"])


def evidence_name(holds: bool | None) -> str:
    return "Witness" if holds else "Counterexample"


def evidence_text(finding: Finding) -> str:
    """As in `Counterexample, 3 steps and a loop of 2 steps`. Empty if there are no steps."""
    lengths = [counted(len(finding.steps), "step")] if finding.steps else []
    if finding.loop:
        lengths.append(f"a loop of {counted(len(finding.loop), 'step')}")
    return f"{evidence_name(finding.holds)}, {' and '.join(lengths)}" if lengths else ""


def verdict_text(finding: Finding) -> str:
    lines, steps, loop = [headline(finding)], finding.steps, finding.loop
    if steps:
        lines.append(f"  {evidence_name(finding.holds)}, {counted(len(steps), 'step')}:")
        lines += story(steps)
    if loop:
        start = "Then" if steps else "From the initial state,"
        lines.append(f"  {start} a loop of {counted(len(loop), 'step')}, for ever:")
        lines += story(loop, len(steps) + 1)
    if finding.explanation:
        lines.append(indent(finding.explanation, "  "))
    return "\n".join([*lines, *(f"  note: {note}" for note in finding.notes)])


def deadlock_text(steps: Sequence[Event]) -> str:
    if not steps:
        return "The initial state is a deadlock."
    heading = f"A shortest trace to a deadlock, {counted(len(steps), 'step')}:"
    return "\n".join([heading, *story(steps)])
