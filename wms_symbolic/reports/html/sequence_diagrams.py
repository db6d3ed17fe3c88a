"""A trace as a sequence diagram in HTML: a row per step, and a lane per agent that takes part."""

import re
from collections import Counter
from collections.abc import Sequence
from html import escape

from wms_symbolic.reports.text.story import Change, Event
from wms_symbolic.reports.wording import counted

_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=_)|(?=\()")
_TOKEN = re.compile(r"[\w']+|.", re.DOTALL)
_COLOURS = "#44505e", "#0b7a75", "#7a4fb5", "#8a6a00", "#b03a86", "#3d7a1f", "#1f5fa8", "#c2410c"


def diagram(steps: Sequence[Event], loop: Sequence[Event] = ()) -> str:
    """`loop` follows `steps` for ever. The markup needs the style of `pages`."""
    lanes = _lanes([*steps, *loop])
    heads = "".join(_head(agent, lane) for agent, lane in lanes.items())
    rows = [_row(number, step, lanes) for number, step in enumerate(steps, 1)]
    if loop:
        first, last = len(steps) + 1, len(steps) + len(loop)
        rows += [
            '<div class="loop">',
            f'<p class="mark">Loop of {counted(len(loop), "step")}, for ever</p>',
            *(_row(number, step, lanes) for number, step in enumerate(loop, first)),
            f'<p class="mark">&#8634; After step {last}, the state is as before step {first}</p>',
            "</div>",
        ]
    return "\n".join(
        [
            f'<div class="sequence" style="--lanes:{len(lanes)}">',
            f'<div class="row head"><span></span><div class="lanes">{heads}</div>'
            '<div class="changes">Changed variables</div></div>',
            *rows,
            "</div>",
        ]
    )


def _lanes(steps: Sequence[Event]) -> dict[str, int]:
    """In order of appearance, after the agent that meets most others, such as a shared store."""
    meetings = Counter(agent for step in steps if len(step.agents) > 1 for agent in step.agents)
    hub = [agent for agent, _ in meetings.most_common(1)]
    agents = dict.fromkeys([*hub, *(agent for step in steps for agent in step.agents)])
    return {agent: lane for lane, agent in enumerate(agents)}


def _head(agent: str, lane: int) -> str:
    name = "<wbr>".join(map(escape, _WORD_START.split(agent)))
    return f'<span style="--colour:{_colour(lane)}">{name}</span>'


def _colour(lane: int) -> str:
    """A step has the colour of its last lane, so that agents which interleave stand out."""
    return _COLOURS[1 + (lane - 1) % (len(_COLOURS) - 1) if lane else 0]


def _row(number: int, step: Event, lanes: dict[str, int]) -> str:
    places = [lanes[agent] for agent in step.agents]
    left, right = min(places), max(places)
    changed = {change.agent for change in step.changes}
    dots = "".join(
        f'<i class="dot{" changed" * (agent in changed)}" style="--at:{lanes[agent]}"'
        f' title="{escape(agent)}"></i>'
        for agent in step.agents
    )
    hidden = f" <em>hidden: {escape('|'.join(step.hidden))}</em>" if step.hidden else ""
    return (
        f'<div class="row step"><span class="number">{number}</span>'
        f'<div class="lanes" style="--left:{left};--right:{right};--colour:{_colour(right)}">'
        f'<div class="label"><code>{escape(step.label)}{hidden}</code></div>'
        f'<div class="meeting">{dots}</div></div>'
        f'<div class="changes">{"".join(map(_change, step.changes))}</div></div>'
    )


def _change(change: Change) -> str:
    name = f"<var>{escape(change.agent)}.{escape(change.variable)}</var>"
    if change.before is None:
        return f"<p>{name} = <ins>{escape(change.after)}</ins></p>"
    return f"<p>{name} = {_edited(change.before, change.after)}</p>"


def _edited(before: str, after: str) -> str:
    """The new text, with what each part replaces in front of it."""
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    if len(old) != len(new):
        old, new = [before], [after]
    return "".join(
        escape(now)
        if was == now
        else f"<del>{escape(was)}</del>&#8239;&rarr;&#8239;<wbr><ins>{escape(now)}</ins>"
        for was, now in zip(old, new, strict=True)
    )
