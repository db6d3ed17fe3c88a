"""The text of counts, verdicts and replays."""

from __future__ import annotations

from collections.abc import Sequence

from wms_symbolic.reports.text.story import Event, story
from wms_symbolic.reports.wording import counted

_ALTERNATIVES = 20
VERDICTS = {True: "holds", False: "fails", None: "no answer"}


def headline(name: str, holds: bool | None) -> str:
    return f"{name}: {VERDICTS[holds]}"


def evidence_name(holds: bool | None) -> str:
    return "Witness" if holds else "Counterexample"


def verdict_text(
    name: str,
    holds: bool | None,
    steps: Sequence[Event] | None,
    loop: Sequence[Event],
    explanation: str,
    notes: Sequence[str],
) -> str:
    lines = [headline(name, holds)]
    if steps:
        lines += [f"  {evidence_name(holds)}, {counted(len(steps), 'step')}:", *story(steps)]
    if loop:
        start = "Then" if steps else "From the initial state,"
        lines.append(f"  {start} a loop of {counted(len(loop), 'step')}, for ever:")
        lines += story(loop, len(steps or ()) + 1)
    if explanation:
        lines.append(f"  {explanation}")
    return "\n".join([*lines, *(f"  note: {note}" for note in notes)])


def deadlock_text(steps: Sequence[Event]) -> str:
    if not steps:
        return "The initial state is a deadlock."
    heading = f"A shortest trace to a deadlock, {counted(len(steps), 'step')}:"
    return "\n".join([heading, *story(steps)])


def replay_headline(done: int, length: int, stuck: str | None) -> str:
    if stuck is None:
        return f"The whole trace is possible: {counted(length, 'step')}."
    return f"Step {done + 1} of {length} is not possible: {stuck}"


def replay_text(
    steps: Sequence[Event], length: int, stuck: str | None, possible: Sequence[str]
) -> str:
    return "\n".join([*story(steps), replay_outcome(len(steps), length, stuck, possible)])


def replay_outcome(done: int, length: int, stuck: str | None, possible: Sequence[str]) -> str:
    lines = [replay_headline(done, length, stuck)]
    if stuck is not None:
        lines.append("Possible instead:" if possible else "No step is possible there.")
        lines += [f"  {label}" for label in possible[:_ALTERNATIVES]]
        if len(possible) > _ALTERNATIVES:
            lines.append(f"  and {len(possible) - _ALTERNATIVES:,} more")
    return "\n".join(lines)
