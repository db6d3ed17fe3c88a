"""The steps that can come next in a simulation, as users get them.

[0] Queue, Pilot: claim(0)   Queue.next: 0 -> 1; Pilot.job = 0
[1] Clock: tick
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, overload

from wms_symbolic.api.loaded_models import LoadedModel
from wms_symbolic.api.user_calls import Answer, guarded
from wms_symbolic.explicit.simulating.bounded_firing import Unlisted
from wms_symbolic.explicit.simulating.state_offers import Offer
from wms_symbolic.explicit.stepper import Move
from wms_symbolic.network.parts import State
from wms_symbolic.reports.text.story import Change, Teller, heading

PAGE = 20
_WIDTH = 100


class Choice(NamedTuple):
    """A step as in a trace, with its `number`. `points` are the control points that it enters."""

    number: int
    label: str
    hidden: tuple[str, ...]
    agents: tuple[str, ...]
    changes: tuple[Change, ...]
    points: tuple[str, ...]

    @property
    def heading(self) -> str:
        return heading(self.label, self.hidden, self.agents)

    @property
    def effects(self) -> list[str]:
        return [*map(str, self.changes), *self.points]

    def __str__(self) -> str:
        return f"[{self.number}] {self.heading}   {'; '.join(self.effects)}".rstrip()


class Choices(Sequence[Choice]):
    """Those of one state, numbered from 0. The first `basic` do not fall apart into others.

    `left_out` has a sentence for each reason why the state has more steps, and `errors` are the
    terms without a value that keep a step from being computed.
    """

    def __init__(self, model: LoadedModel, teller: Teller, state: State, offer: Offer) -> None:
        self._model, self._teller, self._state = model, teller, state
        self._moves = offer.moves
        self.basic = offer.basic
        self.left_out = [left_out(gap) for gap in offer.gaps if isinstance(gap, Unlisted)]
        self.errors = [gap for gap in offer.gaps if not isinstance(gap, Unlisted)]

    def call(self, work: Callable[[], Answer]) -> Answer:
        return self._model.call(work)

    def __len__(self) -> int:
        return len(self._moves)

    @overload
    def __getitem__(self, index: int) -> Choice: ...
    @overload
    def __getitem__(self, index: slice) -> list[Choice]: ...
    @guarded
    def __getitem__(self, index: int | slice) -> Choice | list[Choice]:
        numbers = range(len(self))[index]
        return self._told(numbers) if isinstance(numbers, int) else [*map(self._told, numbers)]

    def __iter__(self) -> Iterator[Choice]:
        return iter(self[:])

    def matching(self, text: str) -> list[Choice]:
        """Those with each of its words in their label, agents or changes, in whatever case."""
        words = text.casefold().split()
        return [choice for choice in self if all(w in str(choice).casefold() for w in words)]

    def __repr__(self) -> str:
        more = [f"and {len(self) - PAGE:,} more"] if len(self) > PAGE else []
        return "\n".join([*choice_lines(self[:PAGE]), *more, *self.left_out]) or "no choices"

    def _told(self, number: int) -> Choice:
        move, agents = self._moves[number], self._model.network.agents
        before = tuple([(agent, self._state[agent]) for agent, _ in move.changes])
        points = [
            f"{agents[agent].name}@{agents[agent].points[local[0]].name}"
            for agent, local in move.changes
            if local[0] != self._state[agent][0]
        ]
        return Choice(number, *self._teller.event(move, before), tuple(points))


def move_of(choices: Choices, number: int) -> Move:
    return choices._moves[number]


def numbered(choices: Choices, moves: Iterable[Move]) -> list[Choice]:
    """The choices for these moves of the same state. Any that is not yet listed is added."""
    numbers = {move: number for number, move in enumerate(choices._moves)}
    found = [numbers.setdefault(move, len(numbers)) for move in moves]
    choices._moves = list(numbers)
    return [choices[number] for number in found]


def left_out(
    gap: Unlisted, typable: str = "a step that is left out can be chosen by its label"
) -> str:
    outcome = typable if gap.is_typable else "no label shows the value, so those steps are left out"
    return f"{gap.at}: {gap.message}; {outcome}" if gap.at else f"{gap.message}; {outcome}"


def undrawn(gap: Unlisted) -> str:
    return left_out(gap, "random steps take only some of the values")


def choice_lines(choices: Sequence[Choice], width: int = _WIDTH) -> Iterator[str]:
    """A line or two for each. Long changes are cut, but not what tells like steps apart."""
    headings = Counter(choice.heading for choice in choices)
    uses = Counter((choice.heading, effect) for choice in choices for effect in choice.effects)
    margin = 4 + max((len(str(choice.number)) for choice in choices), default=0)
    column = max((len(text) for text in headings if len(text) <= width // 2), default=0)
    for choice in choices:
        start = f"{f'[{choice.number}]':>{margin}} {choice.heading:{column}}   "
        telling = [e for e in choice.effects if uses[choice.heading, e] < headings[choice.heading]]
        text = "; ".join(dict.fromkeys([*telling, *map(str, choice.changes)]))
        if not text or len(start + text) <= width:
            yield (start + text).rstrip()
            continue
        yield start.rstrip()
        room = max(width - margin - 3 - len(" ..."), len("; ".join(telling)))
        yield " " * (margin + 3) + (
            text if len(text) <= room + len(" ...") else f"{text[:room]} ..."
        )
