"""Gives each agent a lane and a colour, which it keeps in all the diagrams of a page.

    lanes = Lanes()
    lanes.of(first), lanes.of(second)     # Store, User; and Store, (User), Pilot

Agents are numbered as they first move, so a later trace changes nothing in an earlier diagram.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from wms_symbolic.reports.text.story import Event

KEPT = 12  # lanes that stay in place where their agents are idle; also the colours in picture.css


class Lane(NamedTuple):
    agent: str
    colour: str
    is_idle: bool


class Lanes:
    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def of(self, steps: Sequence[Event]) -> list[Lane]:
        """From left to right. The agent that meets most others, such as a store, is numbered first.

        Past the first KEPT agents, only those that move have a lane, in their order.
        """
        meetings = Counter(agent for step in steps if len(step.agents) > 1 for agent in step.agents)
        hub = [agent for agent, _ in meetings.most_common(1)]
        moving = dict.fromkeys([*hub, *(agent for step in steps for agent in step.agents)])
        numbers = self._numbers
        for agent in moving:
            numbers.setdefault(agent, len(numbers))
        last = max((numbers[agent] for agent in moving if numbers[agent] < KEPT), default=-1)
        return [
            Lane(agent, _colour(number), agent not in moving)
            for agent, number in numbers.items()
            if number <= last or agent in moving
        ]


def _colour(number: int) -> str:
    """The first agent's grey does not come again."""
    return f"c{number and 1 + (number - 1) % (KEPT - 1)}"
