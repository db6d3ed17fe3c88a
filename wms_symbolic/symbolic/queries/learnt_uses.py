"""Reads from the search on BDDs what `coverage` asks, and takes no image for that.

    a sender's summand can give 1 in x=1, and the receiver can take 1 in y=0

That summand is used if some reached state has x=1 and y=0. Such a test is made on the states'
projection on the few variables that it mentions.
"""

from collections.abc import Collection, Iterator, Sequence, Set
from functools import reduce
from itertools import islice
from operator import and_
from typing import TypeAlias

from wms_symbolic.data.values.representation import Value
from wms_symbolic.graphs import grouped
from wms_symbolic.language.trees.terms import BOOL, TRUE, Term, Variable
from wms_symbolic.network.parts import Summand
from wms_symbolic.symbolic.bdd.engine import Bdd, union
from wms_symbolic.symbolic.encoding.relations import Part
from wms_symbolic.symbolic.encoding.slots import Owner, Slot, assignments, bits_of, top_down
from wms_symbolic.symbolic.learning.halving import Halving
from wms_symbolic.symbolic.learning.joins import Entry
from wms_symbolic.symbolic.learning.lessons import Lesson
from wms_symbolic.symbolic.search.exploration import Exploration
from wms_symbolic.system.transition_system import Expression

_Owners: TypeAlias = frozenset[Owner]
_Chance: TypeAlias = tuple[Part, Entry]
"""Steps of a summand, and the entry of its port that they are in."""


def used_summands(run: Exploration, summands: Set[Summand]) -> set[Summand]:
    """Those that have a learnt step, with their partners', in a reached state."""
    chances, reads = _chances(run, summands)
    alike = grouped(chances, lambda summand: frozenset(reads[summand]))
    engine, used = run.engine, set()
    for owners, states in _projections(run, alike):
        meets = engine.product(bits_of(_slots(run, owners)))
        for summand in alike[owners]:
            conditions, count = _conditions(run, chances[summand]), 1
            # Mostly the first is enough, and a test costs far more than a union.
            while batch := list(islice(conditions, count)):
                run.tick()
                if meets(states, union(engine.false, batch)) != engine.false:
                    used.add(summand)
                    break
                count *= 8
    return used


def _chances(
    run: Exploration, summands: Set[Summand]
) -> tuple[dict[Summand, list[_Chance]], dict[Summand, set[Owner]]]:
    """For each summand the steps that have partners, and the places on which all those depend."""
    chances: dict[Summand, list[_Chance]] = {}
    reads: dict[Summand, set[Owner]] = {}
    joins = set(run.joins.values())
    for entry in (entry for table in run.learner.tables for entry in table.entries.values()):
        own = joins.intersection([match.join for match in entry.matches])
        for (lesson, _), part in entry.parts.items() if own else ():
            assert isinstance(lesson, Lesson)
            if (summand := lesson.program.summand) in summands:
                chances.setdefault(summand, []).append((part, entry))
                agent, owners = lesson.view.agent, reads.setdefault(summand, set())
                owners.update([(agent, 1 + index) for index in (-1, *lesson.program.reads)])
                for join in own:
                    if len(join.agents) > 1:
                        owners.update([owner for owner in join.reads if owner[0] != agent])
    return chances, reads


def _conditions(run: Exploration, chances: Sequence[_Chance]) -> Iterator[Bdd]:
    engine = run.engine
    for part, entry in chances:
        domain = part.domain(engine)
        for match in entry.matches:
            if run.joins.get(match.join.rule) is match.join:
                others = (other.domain(engine) for other in match.entries if other is not entry)
                yield reduce(and_, others, domain)


def _slots(run: Exploration, owners: _Owners) -> list[Slot]:
    return top_down(slot for owner in owners for slot in run.encoding.place(owner).slots)


def _projections(run: Exploration, groups: Collection[_Owners]) -> Iterator[tuple[_Owners, Bdd]]:
    slots = {owners: _slots(run, owners) for owners in groups}
    order = sorted(groups, key=lambda owners: slots[owners][-1].position)
    halving = Halving(run.encoding, lambda: run.encoding.slots, order, slots.__getitem__)
    return halving.of(run.reached & run.learner.mask)


class DiagramLocals:
    """The protocol's `LocalStates`."""

    def __init__(self, run: Exploration, agent: int, states: Bdd) -> None:
        self._run = run
        self._agent = agent
        self._states = states

    def rows(
        self, point: int, condition: Term, variables: Sequence[Variable], limit: int
    ) -> list[tuple[Value, ...]]:
        run, agent = self._run, self._agent
        encoding, indices = run.encoding, run.encoding.network.agents[agent].indices
        own = encoding.slots_of(agent)
        states = self._states & encoding.places[agent][0].holds(point)
        if condition != TRUE:
            from wms_symbolic.symbolic.queries.observations import Observer

            owners = {variable: (agent, 1 + index) for variable, index in indices.items()}
            observer = Observer(encoding, run.monitor, Expression("", condition, BOOL, owners))
            states &= observer.parts(condition, states, own).get(True, run.engine.false)
        places = [encoding.places[agent][1 + indices[variable]] for variable in variables]
        slots = top_down(slot for place in places for slot in place.slots)
        states = run.engine.exists(states, encoding.cube(set(own).difference(slots)))
        rows = islice(assignments(run.engine, states, slots), limit)
        codes = (dict(zip(slots, row, strict=True)) for row in rows)
        return [tuple([place.root.decode(each) for place in places]) for each in codes]


def local_states(run: Exploration, agents: Collection[int]) -> dict[int, DiagramLocals]:
    places = run.encoding.places
    owned = {frozenset([(a, index) for index in range(len(places[a]))]): a for a in agents}
    found = _projections(run, owned)
    return {owned[own]: DiagramLocals(run, owned[own], states) for own, states in found}
