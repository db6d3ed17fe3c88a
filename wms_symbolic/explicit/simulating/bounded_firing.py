"""Fires a rule in bounded time and without raising: what it cannot give, it notes in `gaps`.

For `sum n: Nat. read(n) . P` it gives `read(0)` to `read(4)`, and notes that `n` has other values.
It gives such examples only if the label shows their values, since `replay` could not find them.
"""

from collections.abc import Sequence
from functools import cache, partial
from math import inf
from random import Random

from wms_symbolic.data.plans import SEARCH
from wms_symbolic.data.values.sort_values import MOST_VALUES
from wms_symbolic.data.values.stuck import GaveUp, Stuck
from wms_symbolic.errors import EvaluationError
from wms_symbolic.explicit.firing import Answer, Changes, Columns, Firing, Outcomes
from wms_symbolic.explicit.simulating.wide_sums import (
    MOST_STEPS,
    WideSum,
    is_searched,
    is_told,
    narrowed,
)
from wms_symbolic.language.syntax.diagnostics import listed
from wms_symbolic.network.guard_index import GuardIndex
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import Local, Rule
from wms_symbolic.network.programs.summand_programs import Program, Query, Row

_FEW = 16  # summands that are quicker tried than indexed, or values quicker listed than drawn
_REMEMBERED = 1 << 18  # answers
_PROBED = 2000  # candidates, from which the number of solutions is guessed


class Unlisted(EvaluationError):
    """Not all steps by a summand are given. `is_typable` if a label can ask for each of them."""

    is_typable = True


class BoundedFiring(Firing):
    """With a `chance`, it takes one random solution of a wide sum, and then sets `has_drawn`."""

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        self.gaps: list[EvaluationError] = []
        """Of the last rule: terms without a value, and what is Unlisted."""
        self.chance: Random | None = None
        self.has_drawn = False
        self._hides = False
        self._listed: dict[tuple[Query | Program, Local, Row, bool], list[Answer]] = {}
        self._kept = 0
        self._open: dict[Program, list[WideSum]] = {}  # parts of the sums that have no bound
        self._indices: dict[Query, GuardIndex[Program]] = {}
        self._wide: dict[Program, WideSum | None] = {}
        self._told = cache(partial(is_told, network.evaluator))
        self._may_draw = cache(_has_wide_sum)

    def fire(
        self, state: Sequence[Local], rule: Rule, labelled: bool
    ) -> list[tuple[Columns, Changes]]:
        self.gaps, self.has_drawn = [], False
        self._hides = bool(rule.hidden) and _hides_data(rule)
        return super().fire(state, rule, labelled)

    def _fail(self, error: EvaluationError) -> None:
        self.gaps.append(error)

    def _ask(self, query: Query, local: Local, inputs: Row) -> list[Answer]:
        if self.chance is None or not self._may_draw(query):
            return self._listing(query, None, local, inputs)
        found = []
        for program in self._programs_in(query, local):
            if program.cost >= SEARCH and program not in self._open:
                self._listing(query, program, local, inputs)  # which finds out whether it is open
            rows = self._drawn(query, program, _arguments(program, local, inputs), self.chance)
            self.has_drawn |= bool(rows)
            drawn = self._placed(query, program, local, rows)
            found += drawn or self._listing(query, program, local, inputs)
        return found

    def _is_enough(self, rows: int, rule: Rule) -> bool:
        if rows > MOST_STEPS:
            message = f"the agents can combine their data in more than {MOST_STEPS:,} ways"
            self.gaps.append(rest := Unlisted(message, rule.ports[0].summands[0].at))
            rest.is_typable = not self._hides
        return rows > MOST_STEPS

    def _listing(
        self, query: Query, only: Program | None, local: Local, inputs: Row
    ) -> list[Answer]:
        key = only or query, local, inputs, self._hides
        if (answers := self._listed.get(key)) is None:
            programs = [only] if only else self._programs_in(query, local)
            answers = [a for each in programs for a in self._some(query, each, local, inputs)]
            answers = list(dict.fromkeys(answers)) if len(answers) > 1 else answers
            if self._kept > _REMEMBERED:
                self._listed, self._kept = {}, 0
            self._listed[key] = answers
            self._kept += 1 + len(answers)
        return answers

    def _programs_in(self, query: Query, local: Local) -> Sequence[Program]:
        programs = self._programs_at(query, local[0])
        if len(programs) <= _FEW:
            return programs
        if query not in self._indices:
            entries = [(program.summand, program) for program in query.programs]
            agent = self._network.agents[query.port.agent]
            self._indices[query] = GuardIndex(agent, self._evaluator, entries)
        return self._indices[query].at(local)

    def _some(self, query: Query, program: Program, local: Local, inputs: Row) -> list[Answer]:
        """All answers of one program, or a few and one that stands for the rest."""
        if not program.cost:
            return self._run(query, program, local, inputs)
        arguments, wide = _arguments(program, local, inputs), self._wide_sum(query, program)
        if wide and (candidates := wide.candidates(arguments)) > MOST_STEPS:
            is_finite = candidates <= MOST_VALUES  # as it is for `replay`
            hits = len(wide.first(arguments, _PROBED, _PROBED))
            if not is_finite or hits * candidates > _PROBED * MOST_STEPS:
                rows = wide.first(arguments) if is_finite or self._is_told(program) else []
                return self._placed(query, program, local, [*rows, self._rest(program)])
        answers = self._run(query, program, local, inputs)
        if not any(_is_unbounded(program, error) for _, _, error in answers):
            return answers
        if program not in self._open:
            agent = self._network.agents[query.port.agent]
            self._open[program] = narrowed(self._evaluator, agent, program)
        parts = self._open[program] if self._is_told(program) else []
        rows = next(filter(None, (part.first(arguments) for part in parts)), [])
        return self._placed(query, program, local, [*rows, self._rest(program)])

    def _drawn(self, query: Query, program: Program, arguments: Row, chance: Random) -> Outcomes:
        """Empty if the program's sum is narrow, or if no solution was hit."""
        if wide := self._wide_sum(query, program):
            return wide.drawn(arguments, chance, inf if self._is_told(program) else MOST_VALUES)
        for part in self._open.get(program, ()):
            if self._is_told(program) and (rows := part.drawn(arguments, chance, inf)):
                return [*rows, self._rest(program)]
        return []

    def _wide_sum(self, query: Query, program: Program) -> WideSum | None:
        if program not in self._wide:
            agent, plan = self._network.agents[query.port.agent], program.plan
            is_wide = _is_wide(program) and not is_searched(plan)
            self._wide[program] = (
                WideSum(self._evaluator, agent, program, plan) if is_wide else None
            )
        return self._wide[program]

    def _rest(self, program: Program) -> tuple[Row, EvaluationError]:
        """Stands for the solutions that are left out. As an error, it counts if partners agree."""
        variables = program.problem.variables if program.problem else ()
        names = listed(variable.name.rstrip("'") for variable in variables)
        rest = Unlisted(f"the sum over {names} has too many values to list", program.summand.at)
        rest.is_typable = self._is_told(program)
        return (None,) * (len(program.outputs) + len(program.updates)), rest

    def _is_told(self, program: Program) -> bool:
        """Whether the label tells the values that the summand chooses."""
        return not self._hides and self._told(program)


def _arguments(program: Program, local: Local, inputs: Row) -> Row:
    return (*[local[index + 1] for index in program.reads], *inputs)


def _is_wide(program: Program) -> bool:
    return program.cost > _FEW or program.plan.is_varying


def _has_wide_sum(query: Query) -> bool:
    return any(program.cost and _is_wide(program) for program in query.programs)


def _is_unbounded(program: Program, error: EvaluationError | None) -> bool:
    variables = program.problem.variables if program.problem else ()
    if error is None or (isinstance(error, Stuck) and not isinstance(error, GaveUp)):
        return False
    return any(error.at == variable.at for variable in variables)


def _hides_data(rule: Rule) -> bool:
    shown = {column for _, columns in rule.actions for column in columns}
    return any(column not in shown for _, columns in rule.hidden for column in columns)
