"""The values that an expression over agents' variables has in a set of states.

Guarded evaluation decides most states at once. Where it leaves the value unknown, the plain
evaluator has the last word, once for each combination of the values that the expression reads.
"""

# mypy: disable-error-code="override"

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from typing import TypeAlias

from wms_symbolic.data.effort import MOST_DEFEATS
from wms_symbolic.data.plans import Plan
from wms_symbolic.data.three_valued import joined, junction
from wms_symbolic.data.values.building import is_operation
from wms_symbolic.data.values.representation import Value
from wms_symbolic.data.values.stuck import DEAD, GaveUp, Stuck
from wms_symbolic.errors import EvaluationError, InputError
from wms_symbolic.language.trees.terms import Term, Variable
from wms_symbolic.language.trees.traversal import free_variables
from wms_symbolic.symbolic.bdd.engine import Bdd, union
from wms_symbolic.symbolic.encoding.layout import Encoding
from wms_symbolic.symbolic.encoding.shapes import Shapes
from wms_symbolic.symbolic.encoding.slots import Owner, Slot, assignments, bits_of, top_down
from wms_symbolic.symbolic.guarded.alternatives import UNKNOWN, Algebra, Guarded
from wms_symbolic.symbolic.guarded.cell_access import Reading
from wms_symbolic.symbolic.guarded.evaluation import Interpreter
from wms_symbolic.symbolic.guarded.undefined import Undefined, flag
from wms_symbolic.symbolic.images.moves import Moves
from wms_symbolic.symbolic.queries.long_sums import long_sum
from wms_symbolic.system.monitor import Monitor
from wms_symbolic.system.transition_system import Expression, View

Partition: TypeAlias = dict[Value | None, Bdd]

MOST_EVALUATIONS = 1_000_000


class _Defeated(Exception):
    """Searches give up, which is slow. Guarded evaluation would go on with one for each value."""


class SlotView(View):
    """The slots that some expressions read."""

    def __init__(self, encoding: Encoding, expressions: Sequence[Expression]) -> None:
        self._encoding = encoding
        read = [_slots_for(encoding, expression.places.values()) for expression in expressions]
        self._last_use = {slot: index for index, slots in enumerate(read) for slot in slots}
        self._unread = encoding.cube(s for s in encoding.slots if s not in self._last_use)
        self._finished = [
            encoding.cube(slot for slot in slots if self._last_use[slot] == index)
            for index, slots in enumerate(read)
        ]

    def of(self, states: Bdd) -> Bdd:
        return self._encoding.engine.exists(states, self._unread)

    def past(self, index: int, states: Bdd) -> Bdd:
        return self._encoding.engine.exists(states, self._finished[index])

    def changing(self, steps: Moves) -> Moves | None:
        parts = [part for part in steps.relation if not part.writes.isdisjoint(self._last_use)]
        return Moves(tuple(parts), steps.partitions) if parts else None


def _slots_for(encoding: Encoding, owners: Iterable[Owner]) -> list[Slot]:
    """The slots of these places, and the control points that tell whether they are live."""
    wanted = set(owners)
    wanted |= {(owner[0], 0) for owner in wanted if _live(encoding, owner) != encoding.engine.true}
    return top_down(slot for owner in wanted for slot in encoding.place(owner).slots)


def _live(encoding: Encoding, owner: Owner) -> Bdd:
    """The control points at which a place has a value."""
    agent, index = owner
    points = encoding.network.agents[agent].points
    dead = (n for n, point in enumerate(points) if index and index - 1 not in point.live)
    return ~union(encoding.engine.false, map(encoding.place((agent, 0)).holds, dead))


def _holding(encoding: Encoding, slots: list[Slot], codes: tuple[int, ...]) -> Bdd:
    return encoding.holding(dict(zip(slots, codes, strict=True)))


class Observer:
    """For terms over the variables of one expression."""

    def __init__(self, encoding: Encoding, monitor: Monitor, expression: Expression) -> None:
        self._encoding = encoding
        self._evaluator = evaluator = expression.evaluator or encoding.network.evaluator
        self._monitor = monitor
        self._places = expression.places
        self._false = encoding.engine.false
        shapes = encoding.shapes if evaluator is encoding.shapes.evaluator else Shapes(evaluator)
        self._algebra = Algebra(encoding.engine, shapes, monitor.meter, self._check)
        self._effort = evaluator.interpreter.effort
        self._defeats = self._effort.defeats
        self._interpreter = Interpreter(self._algebra)

    def parts(self, term: Term, states: Bdd, among: list[Slot] | None = None) -> Partition:
        """The states by the term's value, each part projected on the slots that it reads.

        `among` are the slots on which the set may depend, if not all.
        """
        variables = sorted(free_variables(term), key=self._places.__getitem__)
        slots = _slots_for(self._encoding, [self._places[variable] for variable in variables])
        unread = set(self._encoding.slots if among is None else among).difference(slots)
        states = self._encoding.engine.exists(states, self._encoding.cube(unread))
        if states == self._false:
            return {}
        if truth := self._connective(term, states, slots) or self._summed(term, variables, states):
            true, false = truth
            found = {True: states & true, False: states & false, None: states & ~(true | false)}
        else:
            found = self._atom(term, variables, slots, states)
        return {value: part for value, part in found.items() if part != self._false}

    def solutions(self, plan: Plan, variable: Variable, states: Bdd) -> tuple[set[Value], Bdd]:
        """The variable's values in the plan's solutions, and the states that may have more."""
        algebra, found = self._algebra, set[Value]()
        variables = sorted(self._places, key=self._places.__getitem__)
        slots = _slots_for(self._encoding, self._places.values())
        seen = self._encoding.project(states, slots)
        if not self._can_guard(seen):
            return found, states
        environment = self._begin(variables, slots, seen)
        search, scope = self._interpreter.search(plan, tuple(environment), {})

        def solved(values: Sequence[Guarded], where: Bdd) -> Bdd:
            cases = algebra.within(where, algebra.cases, values[scope.index(variable)])
            where &= seen
            found.update(value for value, case in cases.items() if case & where != self._false)
            return algebra.any(cases.values())

        try:
            return found, states & search(tuple(environment.values()), solved)
        except (RecursionError, _Defeated):
            return found, states

    def _connective(self, term: Term, states: Bdd, slots: list[Slot]) -> tuple[Bdd, Bdd] | None:
        """Each side on its own, so that plain evaluation never multiplies what both read."""
        if is_operation(term, "!"):
            return self._truth(term.arguments[0], states, slots)[::-1]
        if not (sides := junction(term)):
            return None
        decisive, left, right = sides
        first = self._truth(left, states, slots)
        return joined(decisive, first, self._truth(right, states & ~first[not decisive], slots))

    def _truth(self, term: Term, states: Bdd, slots: list[Slot]) -> tuple[Bdd, Bdd]:
        parts = self.parts(term, states, slots)
        return parts.get(True, self._false), parts.get(False, self._false)

    def _summed(self, term: Term, variables: list[Variable], states: Bdd) -> tuple[Bdd, Bdd] | None:
        """Where a comparison of long sums is true, and where it is false."""
        encoding, owners = self._encoding, [self._places[variable] for variable in variables]
        if len(owners) < self._monitor.meter.tuning.long_sum or not self._can_guard(states):
            return None
        if any(_live(encoding, owner) != encoding.engine.true for owner in owners):
            return None
        cells = {v: encoding.place(self._places[v]).root for v in variables}
        found = long_sum(term, cells, self._evaluator)
        true = None if found is None else found.holding(states, self._monitor)
        return None if true is None else (true, ~true)

    def _atom(
        self, term: Term, variables: list[Variable], slots: list[Slot], states: Bdd
    ) -> Partition:
        completed = self._evaluator.equations.completed
        missing = self._guarded(Undefined(variables, completed).of(term), variables, slots, states)
        found: Partition = {None: states & missing.get(True, self._false)}
        todo = states & ~found[None]
        known = self._false
        # The values of a bare variable are listed more quickly than they are put together.
        if not isinstance(term, Variable):
            for value, where in self._guarded(term, variables, slots, todo).items():
                found[value] = where & todo
                known |= where
        for value, cube in self._plain(term, variables, slots, todo & ~known):
            found[value] = found.get(value, self._false) | cube
        return found

    def _guarded(
        self, term: Term, variables: list[Variable], slots: list[Slot], states: Bdd
    ) -> dict[Value, Bdd]:
        if not self._can_guard(states):
            return {}
        environment = self._begin(variables, slots, states)
        try:
            evaluate = self._interpreter.term(term, tuple(environment))
            return self._algebra.cases(evaluate(tuple(environment.values())))
        except (RecursionError, _Defeated):
            return {}

    def _can_guard(self, states: Bdd) -> bool:
        """A stuck term that a state holds would be taken for a value."""
        return states != self._false and not self._evaluator.carrier.is_active

    def _begin(
        self, variables: list[Variable], slots: list[Slot], states: Bdd
    ) -> dict[Variable, Guarded]:
        """Start an evaluation in these states, and give the variables' values."""
        algebra = self._algebra
        algebra.root = algebra.path = algebra.reached = algebra.wanted = states
        self._interpreter.begin()
        environment = {}
        for variable in variables:
            alive = _live(self._encoding, self._places[variable])
            environment[variable] = self._read(variable, slots, states & alive, alive)
            environment[flag(variable)] = algebra.boolean(~alive, alive)
        return environment

    def _read(self, variable: Variable, slots: list[Slot], states: Bdd, alive: Bdd) -> Guarded:
        if states == self._false:
            return UNKNOWN
        place = self._encoding.place(self._places[variable])
        reading = Reading(self._encoding, place, states, slots)
        return self._algebra.merge(variable.sort, [(alive, reading.value)])

    def _plain(
        self, term: Term, variables: list[Variable], slots: list[Slot], states: Bdd
    ) -> Iterator[tuple[Value | None, Bdd]]:
        """The value in each of these states, one by one."""
        encoding = self._encoding
        if encoding.engine.count(states, len(bits_of(slots))) > MOST_EVALUATIONS:
            names = ", ".join(f"`{variable.name}`" for variable in variables)
            message = f"more than {MOST_EVALUATIONS:,} values of {names} would have to be listed"
            hint = "ask for a part of the value, and test that it exists, as in `i < #list && ...`"
            raise InputError(message, hint=hint)
        roots = {v: encoding.place(self._places[v]).root for v in variables}
        alive = {v: _live(encoding, self._places[v]) for v in variables}
        middle = len(slots) // 2
        upper, lower = (
            cache(partial(_holding, encoding, s)) for s in (slots[:middle], slots[middle:])
        )
        for row in assignments(encoding.engine, states, slots):
            self._tick()
            codes = dict(zip(slots, row, strict=True))
            cube = upper(row[:middle]) & lower(row[middle:])
            environment = {
                v: DEAD if cube & alive[v] == self._false else roots[v].decode(codes) for v in roots
            }
            try:
                value = self._evaluator.value_with_residues(term, environment)
            except GaveUp as error:
                raise EvaluationError(error.message, error.at, error.hint) from None
            except Stuck:
                value = None
            yield value, cube

    def _check(self) -> None:
        self._tick()
        if self._effort.defeats - self._defeats >= MOST_DEFEATS:
            raise _Defeated

    def _tick(self) -> None:
        self._encoding.engine.tidy()
        self._monitor.check()
