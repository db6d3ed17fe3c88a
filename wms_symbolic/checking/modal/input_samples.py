"""Chooses some values for an input that nothing bounds, in search of a witness or counterexample.

Numbers are also taken near those in the input's guard, and near those that the guard reads.
"""

from collections.abc import Iterator
from contextlib import suppress
from math import inf

from wms_symbolic.checking.quantifiers.representatives import NUMBERS, between, members, others
from wms_symbolic.data.values.representation import Value
from wms_symbolic.errors import EvaluationError
from wms_symbolic.language.trees.terms import Literal, Sort
from wms_symbolic.language.trees.traversal import free_variables, subterms
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import Rule
from wms_symbolic.network.programs.summand_programs import Program
from wms_symbolic.network.rules.instances import Given
from wms_symbolic.system.transition_system import PartialSystem, States


def sample_inputs(space: PartialSystem, rule: Rule, given: Given, states: States) -> list[Given]:
    """`given`, with each of some values for one more column; none if no other column is open."""
    network, tuning = space.network, space.monitor.meter.tuning
    for column, sort, agent, program in _open_columns(network, rule):
        if column not in dict(given):
            values: list[Value] = []
            if sort in NUMBERS:
                held = [own[1 + i] for own in space.locals_of(agent, states) for i in program.reads]
                read = sorted(value for value in held if type(value) is int)
                parts = subterms(program.summand.guard)
                written = [p.value for p in parts if isinstance(p, Literal) and p.sort in NUMBERS]
                named = dict.fromkeys([*written, *read[:1], *read[-1:]])
                values = (members(named, sort) or []) + between(named, sort)
            count = tuning.own_samples if given else tuning.few_values
            with suppress(EvaluationError):
                values += others(values, sort, network.evaluator, count)
            return [tuple(sorted([*given, (column, value)])) for value in values]
    return []


def _open_columns(network: Network, rule: Rule) -> Iterator[tuple[int, Sort, int, Program]]:
    """Those of an infinite sort that a port must choose, without a bound in sight."""
    for stage in network.stages(rule, True):
        columns = rule.columns[rule.ports.index(stage.port)]
        for program in stage.query.programs:
            summand = program.summand
            sorts = [sort for action in summand.actions for sort in action.signature.sorts]
            for column, sort, term in zip(columns, sorts, summand.arguments(), strict=True):
                is_chosen = not free_variables(term).isdisjoint(summand.variables)
                is_open = program.cost == inf and network.evaluator.size(sort) is None
                if is_chosen and is_open and column not in stage.inputs:
                    yield column, sort, stage.port.agent, program
