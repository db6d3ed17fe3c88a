"""Finds the ways to step by one rule in one state, by running its stages one after the other."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from wms_symbolic.data.values.representation import Value
from wms_symbolic.errors import EvaluationError
from wms_symbolic.graphs import grouped
from wms_symbolic.language.trees.terms import Term
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import Local, Rule
from wms_symbolic.network.programs.parties import Stage
from wms_symbolic.network.programs.summand_programs import Program, Query, Row

Columns: TypeAlias = dict[int, Value]
Group: TypeAlias = tuple[tuple[int, ...], ...]
# The agents that take part in a step, each with its next local state.
Changes: TypeAlias = tuple[tuple[int, Local], ...]
_Partial: TypeAlias = list[tuple[Columns, Changes, EvaluationError | None]]
Outcomes: TypeAlias = list[tuple[Row, EvaluationError | None]]


class Answer(NamedTuple):
    """One way in which a port takes part in a step."""

    outputs: Row
    target: Local
    error: EvaluationError | None


class Firing:
    """Remembers the answer of each query for each local state and inputs."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._evaluator = network.evaluator
        self._programs: dict[Query, dict[int, list[Program]]] = {}
        self._answers: dict[tuple[Query, Local, Row], list[Answer]] = {}

    def fire(
        self, state: Sequence[Local], rule: Rule, labelled: bool
    ) -> list[tuple[Columns, Changes]]:
        """Each way to step by the rule, without companions.

        An error travels with its row, and is raised only if every other port accepts that row.
        """
        rows: _Partial = [({}, (), None)]
        stages = self._network.stages(rule, labelled)
        for planned in stages:
            agent = planned.port.agent
            grown: _Partial = []
            for columns, changes, error in rows:
                if grown and self._is_enough(len(grown), rule):
                    break
                stage = planned
                if error is not None and not all(column in columns for column in stage.inputs):
                    stage = self._network.staging.probe(rule, labelled, stage.port, columns.keys())
                inputs = tuple([columns[column] for column in stage.inputs])
                for outputs, target, failure in self._ask(stage.query, state[agent], inputs):
                    joined = _joined(columns, stage.outputs, outputs)
                    if joined is None and self._evaluator.carrier.is_active:
                        joined, doubt = self._possibly_joined(columns, stage, outputs)
                        failure = failure or doubt
                    if joined is not None:
                        made = (*changes, (agent, target)) if stage.query.final else changes
                        grown.append((joined, made, error or failure))
            if not grown:
                return []
            rows = grown

        found = []
        for columns, changes, error in rows:
            if all(_differ(group, columns) for group in rule.apart):
                for group in rule.apart:
                    error = error or self._doubt_apart(group, columns, stages)
                if error is None:
                    found.append((columns, changes))
                else:
                    self._fail(error)
        return found

    def _is_enough(self, rows: int, rule: Rule) -> bool:
        """Whether a stage is to go on with only the rows that it has so far."""
        return False

    def _fail(self, error: EvaluationError) -> None:
        if self._network.strict:
            raise error.with_traceback(None)

    def _possibly_joined(
        self, columns: Columns, stage: Stage, values: Row
    ) -> tuple[Columns | None, EvaluationError | None]:
        """For values that look different from their columns: a stuck term may yet be equal."""
        told = {
            c: value for c, value in zip(stage.outputs, values, strict=True) if value is not None
        }
        terms = _arguments([stage])
        doubt = self._doubt([(columns[c], told[c], terms[c]) for c in told if c in columns])
        return (None if doubt is None else told | columns), doubt

    def _doubt_apart(
        self, group: Group, columns: Columns, stages: Sequence[Stage]
    ) -> EvaluationError | None:
        """Why actions that look different might yet communicate."""
        if self._evaluator.comparison.are_canonical(columns.values()):
            return None
        terms, (first, *others) = _arguments(stages), group
        pairs = [pair for other in others for pair in zip(first, other, strict=True)]
        return self._doubt([(columns[a], columns[b], terms[a]) for a, b in pairs])

    def _doubt(self, pairs: Sequence[tuple[Value, Value, Term]]) -> EvaluationError | None:
        """Why the pairs might all be equal, though they do not look so; None if one differs."""
        doubt = None
        for one, other, term in pairs:
            if one == other:
                continue
            try:
                if not self._evaluator.equal(one, other, term.sort, term.at):
                    return None
            except EvaluationError as error:
                doubt = error
            else:
                message = "this equals its partner's argument, but is written in another way"
                hint = "keep it from occurring beside its partner with `allow` or `block`"
                doubt = doubt or EvaluationError(message, term.at, hint)
        return doubt

    def _ask(self, query: Query, local: Local, inputs: Row) -> list[Answer]:
        key = (query, local, inputs)
        answers = self._answers.get(key)
        if answers is None:
            programs = self._programs_at(query, local[0])
            found = (a for p in programs for a in self._run(query, p, local, inputs))
            answers = self._answers[key] = list(dict.fromkeys(found))
        return answers

    def _programs_at(self, query: Query, point: int) -> Sequence[Program]:
        if query not in self._programs:
            self._programs[query] = grouped(query.programs, lambda program: program.summand.source)
        return self._programs[query].get(point, ())

    def _run(self, query: Query, program: Program, local: Local, inputs: Row) -> list[Answer]:
        arguments = (*[local[index + 1] for index in program.reads], *inputs)
        rows: Outcomes
        effort = self._evaluator.interpreter.effort
        effort.subject = program
        try:
            rows = [(row, None) for row in program.run(*arguments)]
        except EvaluationError:
            rows = program.salvage(*arguments)
        effort.subject = None
        return self._placed(query, program, local, rows)

    def _placed(self, query: Query, program: Program, local: Local, rows: Outcomes) -> list[Answer]:
        if not rows:
            return []
        point = program.summand.target
        live = self._network.agents[query.port.agent].points[point].live
        target = [point, *[value if i in live else None for i, value in enumerate(local[1:])]]
        updated = [(at, index) for at, (index, _) in enumerate(program.updates) if index in live]
        width = len(program.outputs)
        answers = []
        for row, error in rows:
            for at, index in updated:
                target[index + 1] = row[width + at]
            answers.append(Answer(row[:width], tuple(target), error))
        return answers


def _joined(columns: Columns, outputs: tuple[int, ...], values: Row) -> Columns | None:
    if not outputs:
        return columns
    joined = dict(columns)
    for column, value in zip(outputs, values, strict=True):
        if value is not None and joined.setdefault(column, value) != value:
            return None
    return joined


def _arguments(stages: Sequence[Stage]) -> dict[int, Term]:
    """For each column that is an output, a term that gives it."""
    return {
        column: term
        for stage in stages
        for column, term in zip(stage.outputs, stage.query.programs[0].outputs, strict=True)
    }


def _differ(group: Group, columns: Columns) -> bool:
    """A column that an error left unknown counts as different."""
    first, *others = [[columns.get(column) for column in action] for action in group]
    return None in first or any(other != first for other in others)
