"""Finds the local states in which a partner really sends a lesson's inputs.

As a rule, a port is learnt for all its inputs on all its local states, which needs no look at the
states of the whole network. With very many of both, most of these pairs may never occur.
"""

from collections.abc import Iterable, Iterator

from wms_symbolic.symbolic.bdd.engine import Bdd
from wms_symbolic.symbolic.encoding.layout import Encoding
from wms_symbolic.symbolic.learning.lessons import Lesson


def demands(
    encoding: Encoding, lessons: Iterable[Lesson], states: Bdd
) -> Iterator[tuple[Lesson, Bdd]]:
    """What each lesson has to do for these reachable states."""
    engine = encoding.engine
    meetings: dict[frozenset[int], tuple[Bdd, dict[int, Bdd]]] = {}
    for lesson in lessons:
        agent = lesson.view.agent
        for waiter in lesson.table.waiters:
            agents = waiter.join.agents
            if agents not in meetings:
                slots = [slot for each in agents for slot in encoding.slots_of(each)]
                cubes = {a: encoding.cube(s for s in slots if s.owner[0] != a) for a in agents}
                meetings[agents] = encoding.project(states, slots), cubes
            together, cubes = meetings[agents]
            asked = together & waiter.condition(engine)
            if asked != engine.false:
                yield (
                    lesson,
                    lesson.view.project(engine.exists(asked, cubes[agent]), lesson.missing),
                )
