"""The text of a verdict with its evidence, and of a way into a deadlock."""

from collections.abc import Sequence
from typing import NamedTuple

from wms_symbolic.reports.text.story import Event, story
from wms_symbolic.reports.wording import counted

VERDICTS = {True: "holds", False: "fails", None: "no answer"}


class Finding(NamedTuple):
    """A verdict and its evidence."""

    name: str
    holds: bool | None
    steps: Sequence[Event]
    loop: Sequence[Event]
    explanation: str
    notes: Sequence[str]


def headline(name: str, holds: bool | None) -> str:
    return f"{name}: {VERDICTS[holds]}"


def evidence_name(holds: bool | None) -> str:
    return "Witness" if holds else "Counterexample"


def verdict_text(finding: Finding) -> str:
    name, holds, steps, loop, explanation, notes = finding
    lines = [headline(name, holds)]
    if steps:
        lines += [f"  {evidence_name(holds)}, {counted(len(steps), 'step')}:", *story(steps)]
    if loop:
        start = "Then" if steps else "From the initial state,"
        lines.append(f"  {start} a loop of {counted(len(loop), 'step')}, for ever:")
        lines += story(loop, len(steps) + 1)
    if explanation:
        lines.append(f"  {explanation}")
    return "\n".join([*lines, *(f"  note: {note}" for note in notes)])


def deadlock_text(steps: Sequence[Event]) -> str:
    if not steps:
        return "The initial state is a deadlock."
    heading = f"A shortest trace to a deadlock, {counted(len(steps), 'step')}:"
    return "\n".join([heading, *story(steps)])
