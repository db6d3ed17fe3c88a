"""A run as a sequence diagram: a row for each step, and a lane for each agent.

    Diagram(scene, lanes).wide()      # named lanes; the variables that change stand beside them
    Diagram(scene, lanes).narrow()    # for a phone: each step names its agents, and all is stacked

A line joins the agents that step together, and a filled dot is one whose variables change.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from wms_symbolic.reports.pictures.canvas import (
    LEADING,
    LETTER,
    MARGIN,
    Line,
    Picture,
    box,
    extent,
    lines_at,
    plain,
    text_at,
    wrapped,
)
from wms_symbolic.reports.pictures.change_spans import change_spans
from wms_symbolic.reports.pictures.lanes import KEPT, Lanes
from wms_symbolic.reports.pictures.scenes import MOST_STEPS, Scene
from wms_symbolic.reports.text.story import Event
from wms_symbolic.reports.wording import counted

_PITCH, _CLOSE_PITCH = 78, 24  # pixels from lane to lane
_MOST_APART = KEPT + 2  # lanes; more are drawn close together at any width
_PHONE, _DESK = 340, 900  # pixels, of a stacked diagram
_LABEL, _CHANGE, _NAME, _UPRIGHT_NAME = 60, 54, 10, 20  # characters on a line
_MOST_CHANGES = 12  # of one step
_HEAD_AGAIN = 25  # steps, after which the names of the lanes have left the screen
_GAP = 8
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=_)|(?=\()")


class _Layout(NamedTuple):
    """In pixels. Labels lie from `left` to `right`; changes beyond that, or else under them."""

    left: int
    right: int
    width: int
    pitch: float
    is_stacked: bool


class Diagram:
    """`lanes` are those of its page, if it has one. It shows at `most` so many steps."""

    def __init__(self, scene: Scene, lanes: Lanes | None = None, most: int = MOST_STEPS) -> None:
        self.scene = scene
        self.steps = scene.shown(most)
        self.lanes = (lanes or Lanes()).of(list(self.steps.values()))
        self.places = {lane.agent: place for place, lane in enumerate(self.lanes)}
        self._left = _GAP + round(LETTER * max(len(str(max(self.steps, default=0))), 3)) + _GAP

    def wide(self) -> Picture:
        if len(self.lanes) > _MOST_APART:
            return self._stacked(_DESK)
        steps, left = set(self.steps.values()), self._left
        labels = max((extent(_label(step, _LABEL)) for step in steps), default=0)
        changes = max((extent(_changes(step, _CHANGE, "")) for step in steps), default=0)
        right = left + max(_PITCH * len(self.lanes), _PITCH // 2 + 2 * _GAP + labels)
        width = max(right + (changes and changes + _GAP) + MARGIN, _PHONE)
        return _Drawing(self, _Layout(left, right, width, _PITCH, False)).picture()

    def narrow(self) -> Picture:
        return self._stacked(_PHONE)

    def _stacked(self, width: int) -> Picture:
        left, right = self._left, width - MARGIN
        pitch = min(_CLOSE_PITCH, (right - left) / max(len(self.lanes), 1))
        return _Drawing(self, _Layout(left, right, width, pitch, True)).picture()


class _Drawing:
    """Goes down the picture once. The grounds lie under the lanes' lines, and the rest on top."""

    def __init__(self, diagram: Diagram, layout: _Layout) -> None:
        self._diagram = diagram
        self._layout = layout
        self._y = MARGIN
        self._grounds: list[str] = []
        self._parts: list[str] = []
        self._lives: list[tuple[int, int]] = []  # the heights between which the lanes have lines

    def picture(self) -> Picture:
        scene, steps = self._diagram.scene, self._diagram.steps
        self._banner(scene.title, "strong")
        stem, headless = len(scene.steps), _HEAD_AGAIN
        for is_loop, numbers in groupby(steps, lambda number: number > stem):
            top = None
            for number in numbers:
                if number > 1 and number - 1 not in steps:
                    first = max(n for n in steps if n < number) + 1
                    self._banner(f"⋮ Steps {first:,} to {number - 1:,} are left out", "faint")
                if headless >= _HEAD_AGAIN and (number == 1 or not self._layout.is_stacked):
                    self._heads()
                    headless = 0
                if is_loop and top is None:
                    top = self._y
                    words = f"Loop of {counted(len(scene.loop), 'step')}, for ever"
                    self._banner(words, "again strong", "looping")
                self._step(number, "looping" if is_loop else "band" if number % 2 else "ground")
                headless += 1
            if top is not None:
                words = f"↺ After step {number:,}, the state is as before step {stem + 1:,}"
                self._banner(words, "again strong", "looping")
                frame = box(4, top, self._layout.width - 8, self._y - top, "link again loop", 4)
                self._parts.append(frame)
        body = "\n".join([*self._grounds, *self._lines(), *self._parts])
        return Picture("sequence", scene.title, self._layout.width, self._y + _GAP, body)

    def _x(self, place: int) -> float:
        return round(self._layout.left + self._layout.pitch * (place + 0.5), 1)

    def _advance(self, height: int, ground: str) -> None:
        if ground != "ground":
            self._grounds.append(box(4, self._y, self._layout.width - 8, height, ground))
        self._y += height

    def _banner(self, words: str, kind: str, ground: str = "ground") -> None:
        lines = wrapped([(words, "")], int((self._layout.width - 2 * MARGIN) / LETTER), 4)
        above = 0 if self._y == MARGIN else 4
        self._parts.append(lines_at(MARGIN, self._y + above, lines, f"banner {kind}"))
        self._advance(LEADING * len(lines) + _GAP, ground)

    def _lines(self) -> Iterator[str]:
        for place, lane in enumerate(self._diagram.lanes):
            if not lane.is_idle and self._layout.pitch >= 4:
                path = "".join(f"M{self._x(place):g} {top}V{end}" for top, end in self._lives)
                yield f'<path class="life {lane.colour}" d="{path}"/>'

    def _live(self, top: int, end: int) -> None:
        if self._lives and self._lives[-1][1] == top:
            top = self._lives.pop()[0]
        self._lives.append((top, end))

    def _heads(self) -> None:
        """A name lies across a lane that is wide enough, and otherwise stands along it."""
        lanes, pitch, is_upright = self._diagram.lanes, self._layout.pitch, self._layout.is_stacked
        if pitch < LEADING:
            return
        names = [_name_lines(lane.agent, is_upright) for lane in lanes]
        longest = max(len(name[0]) for name in names)
        height = 10 + (7 * longest if is_upright else 12 * max(map(len, names)))
        top = self._y + 4 * (len(self._lives) > 0)
        for place, (lane, name) in enumerate(zip(lanes, names, strict=True)):
            x, middle = self._x(place), top + height / 2
            first = middle + 10 - 6 * len(name)
            words = "".join(
                text_at(x, first + 12 * n, s, "name middle") for n, s in enumerate(name)
            )
            if is_upright:
                words = f'<g transform="rotate(-90 {x:g} {middle:g})">{words}</g>'
            self._parts.append(
                f'<g class="head {lane.colour}{" idle" * lane.is_idle}">'
                f"<title>{plain(lane.agent)}</title>"
                f"{box(x - pitch / 2 + 2, top, pitch - 4, height, 'tint', 4)}{words}</g>"
            )
        self._y = top + height + 4
        self._live(top + height, self._y)

    def _step(self, number: int, ground: str) -> None:
        """It has the colour of its last lane, so that agents which take turns stand out."""
        diagram, (left, right, _, _, is_stacked) = self._diagram, self._layout
        step, top, is_marked = diagram.steps[number], self._y, number == diagram.scene.marked
        places = sorted(diagram.places[agent] for agent in step.agents)
        colour = diagram.lanes[places[-1]].colour
        ground = "broken" if is_marked else ground
        if is_stacked:
            room = int((right - left) / LETTER)
            lanes = (diagram.lanes[place] for place in places)
            names = [s for a in lanes for s in ((", ", "faint"), (a.agent, f"strong {a.colour}"))]
            agents, label = wrapped(names[1:], room), _label(step, room)
            changes, level = _changes(step, room, colour), top + 10
            below = top + 18 + LEADING * len(agents)
            parts = [
                lines_at(left, top + 18, agents, "agents"),
                lines_at(left, below, label, "action"),
            ]
            below += LEADING * len(label)
            parts.append(lines_at(left, below, changes, "change"))
            height = below + LEADING * len(changes) + 5 - top
            self._live(top, top + 18)
        else:
            label = _label(step, _LABEL)
            changes, length = _changes(step, _CHANGE, colour), extent(label)
            tall = LEADING * len(label)
            height = max(tall + 17, LEADING * len(changes) + 4)
            level = top + (height + tall) // 2
            x, y = min(self._x(places[0]) + _GAP, right - _GAP - length), level - tall - 5
            parts = [box(x - 2, y, length + 4, tall, ground), lines_at(x, y, label, "action")]
            above = (height - LEADING * len(changes)) // 2
            parts.append(lines_at(right + _GAP, top + above, changes, "change"))
            self._live(top, top + height)
        kind = "wrong strong" if is_marked else "faint"
        parts.append(text_at(left - _GAP, level + 4, str(number), f"number end {kind}"))
        parts.append(f'<g class="{colour}">{"".join(self._meeting(step, places, level))}</g>')
        self._parts.append(f'<g class="step{" marked" * is_marked}">{"".join(parts)}</g>')
        self._advance(height, ground)
        if is_marked:
            self._banner(f"▲ {diagram.scene.remark}", "wrong strong", ground)

    def _meeting(self, step: Event, places: list[int], y: int) -> Iterator[str]:
        """Where lanes are too close to tell apart, only the outer two have a dot."""
        if len(places) > 1:
            yield f'<path class="link" d="M{self._x(places[0]):g} {y}H{self._x(places[-1]):g}"/>'
        changed = {change.agent for change in step.changes}
        for place in places if self._layout.pitch >= 4 else sorted({places[0], places[-1]}):
            is_changed = self._diagram.lanes[place].agent in changed
            look = 'class="solid" r="5"' if is_changed else 'class="ring" r="4"'
            yield f'<circle {look} cx="{self._x(place):g}" cy="{y}"/>'


def _label(step: Event, room: int) -> list[Line]:
    """What was hidden follows on the same line only if all fits there."""
    label, hidden = (step.label, ""), f"hidden: {'|'.join(step.hidden)}"
    if not step.hidden:
        return wrapped([label], room)
    if len(step.label) + len(hidden) < room:
        return [[label, (f" {hidden}", "faint")]]
    return wrapped([label], room) + wrapped([(hidden, "faint")], room)


def _changes(step: Event, room: int, colour: str) -> list[Line]:
    lines: list[Line] = []
    for change in step.changes[:_MOST_CHANGES]:
        first, *rest = wrapped(change_spans(change, colour), room - 2)
        lines += [first, *([("  ", ""), *line] for line in rest)]
    if (more := len(step.changes) - _MOST_CHANGES) > 0:
        lines.append([(f"and {counted(more, 'more change')}", "faint")])
    return lines


def _name_lines(agent: str, is_upright: bool) -> list[str]:
    """`JobPathAgent` is broken between its words. Of a very long name the middle is left out."""
    most = _UPRIGHT_NAME if is_upright else 4 * _NAME
    name = agent if len(agent) <= most else f"{agent[: most - 8]}…{agent[-7:]}"
    if is_upright:
        return [name]
    lines = [""]
    for part in _WORD_START.split(name):
        for piece in [part] if len(part) <= _NAME else part:
            if len(lines[-1] + piece) > _NAME:
                lines.append("")
            lines[-1] += piece
    return lines
