"""Puts an agent's arguments into its flowchart, and drops what is constant or can never happen.

    P(id: Pos) = (id == 1) -> a . P(id) + b(id) . P(id)      started as P(2), is      P = b(2) . P

This is conditional constant propagation (Wegman and Zadeck, TOPLAS 1991). A constant is any closed
term, so one that has no value is an error only where it is used.
"""

from collections.abc import Mapping
from dataclasses import replace

from wms_symbolic.data.evaluator import Evaluator
from wms_symbolic.data.values.building import constant_value
from wms_symbolic.data.values.representation import Value
from wms_symbolic.language.trees.terms import FALSE, Literal, Term, Variable
from wms_symbolic.language.trees.traversal import free_variables
from wms_symbolic.network.agents.flowcharts import Flowchart
from wms_symbolic.network.agents.sums import SummandSimplifier
from wms_symbolic.network.parts import Agent, Point, Summand

# For each point that can be reached, the live variables that always have the same value there.
_Known = dict[int, dict[Variable, Term]]


def instantiate(
    chart: Flowchart, arguments: Mapping[Variable, Term], name: str, evaluator: Evaluator
) -> Agent:
    """The agent that starts with `arguments`, which are closed and simplified."""
    known = _propagate(chart, arguments, evaluator)
    constants = _constants(chart, known, evaluator)
    kept = sorted(
        index
        for index in frozenset().union(*[chart.points[point].live for point in known])
        if chart.variables[index] not in constants
    )
    variables = tuple(chart.variables[index] for index in kept)
    indices = {old: new for new, old in enumerate(kept)}
    numbers = {old: new for new, old in enumerate(sorted(known))}

    simplifier = SummandSimplifier(chart.variables, evaluator)
    points = []
    summands = []
    for point, number in numbers.items():
        label, live, at = chart.points[point]
        points.append(Point(label, frozenset([indices[i] for i in live if i in indices]), at))
        values = known[point] | constants
        for general in chart.summands[point]:
            summand = simplifier.specialised(general, values) if values else general
            if summand and summand.target in numbers:
                summands.append(_moved(summand, number, numbers[summand.target], indices))

    start = 0
    if _starts_apart(chart, arguments, known, constants, summands, evaluator):
        start = len(points)
        points.append(points[0]._replace(name=f"{points[0].name}:init"))
        same = {index: index for index in range(len(kept))}
        summands += [_moved(s, start, s.target, same) for s in summands if s.source == 0]
    initial: list[Value] = [
        evaluator.stored(arguments[variable]) if index in points[0].live else None
        for index, variable in enumerate(variables)
    ]
    fixed = tuple(constants.items())
    return Agent(name, tuple(points), variables, fixed, tuple(summands), (start, *initial))


def _propagate(
    chart: Flowchart, arguments: Mapping[Variable, Term], evaluator: Evaluator
) -> _Known:
    variables, simplify = chart.variables, evaluator.simplify
    known = {0: {variables[i]: arguments[variables[i]] for i in sorted(chart.points[0].live)}}
    enabled: set[Summand] = set()
    disabled: dict[Summand, frozenset[Variable]] = {}  # with the constants that disable each
    pending = {0: None}
    while pending:
        point, _ = pending.popitem()
        here = known[point]
        for summand in chart.summands[point]:
            if here and summand not in enabled:
                if summand in disabled and here.keys() >= disabled[summand]:
                    continue
                if simplify(summand.guard, here) == FALSE:
                    disabled[summand] = free_variables(summand.guard).intersection(here)
                    continue
                enabled.add(summand)
            target = summand.target
            if target in known and not known[target]:
                continue
            updates = {variables[index]: term for index, term in summand.updates}
            if target not in known:
                known[target] = there = {}
                pending[target] = None
                for index in sorted(chart.points[target].live):
                    variable = variables[index]
                    value = simplify(updates.get(variable, variable), here)
                    if not free_variables(value):
                        there[variable] = value
                continue
            there = known[target]
            for variable in [v for v in updates if v in there] if there is here else list(there):
                if not _same(simplify(updates.get(variable, variable), here), there[variable]):
                    del there[variable]
                    pending[target] = None
    return known


def _same(one: Term, other: Term) -> bool:
    value = constant_value(one)
    return one == other if value is None else bool(value == constant_value(other))


def _constants(chart: Flowchart, known: _Known, evaluator: Evaluator) -> dict[Variable, Term]:
    """The variables that have one and the same value wherever they are live."""
    values: dict[int, Term | None] = {}
    for point, here in known.items():
        for index in chart.points[point].live:
            value = here.get(chart.variables[index]) if here else None
            earlier = values.setdefault(index, value)
            if earlier is not None and (value is None or not _same(value, earlier)):
                values[index] = None
    constants = {}
    for index in sorted(values):
        variable = chart.variables[index]
        if (value := values[index]) is not None:
            constants[variable] = value
        elif evaluator.size(variable.sort) == 1:
            constants[variable] = Literal(evaluator.values(variable.sort)[0], variable.sort)
    return constants


def _moved(summand: Summand, source: int, target: int, indices: Mapping[int, int]) -> Summand:
    """Between other points, and with only the updates of the variables that get new `indices`."""
    updates = tuple([(indices[i], term) for i, term in summand.updates if i in indices])
    return replace(summand, source=source, target=target, updates=updates)


def _starts_apart(
    chart: Flowchart,
    arguments: Mapping[Variable, Term],
    known: _Known,
    constants: Mapping[Variable, Term],
    summands: list[Summand],
    evaluator: Evaluator,
) -> bool:
    """Whether mCRL2 tells the initial state from a later visit to the same point.

    It does so if the first point has a parameter that is dead there and live elsewhere: that holds
    its argument at first, and the default value of its sort on every return.
    """
    for index, variable in enumerate(chart.variables):
        if index in chart.points[0].live or variable not in arguments:
            continue
        argument = arguments[variable]
        if (
            any(index in chart.points[point].live for point in known)
            and not (variable in constants and _same(constants[variable], argument))
            and constant_value(argument) != evaluator.default(variable.sort)
        ):
            return any(summand.target == 0 for summand in summands)
    return False
