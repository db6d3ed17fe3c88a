"""Numbers the control points and variables of a process, and turns its moves into summands."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from wms_symbolic.data.evaluator import Evaluator
from wms_symbolic.data.values.representation import Value
from wms_symbolic.language.trees.terms import Builtin, Literal, Term, Variable
from wms_symbolic.language.trees.traversal import conjunction, substitute
from wms_symbolic.network.agents.continuations import Routine, spelling, substituted
from wms_symbolic.network.agents.control import Graph, Move
from wms_symbolic.network.agents.naming import point_names
from wms_symbolic.network.agents.sums import SummandSimplifier
from wms_symbolic.network.parts import Point, Summand


class Flowchart(NamedTuple):
    """It starts at point 0. `summands` has those of each point."""

    points: tuple[Point, ...]
    variables: tuple[Variable, ...]
    summands: tuple[list[Summand], ...]


class _Place(NamedTuple):
    """A point's number, and the index of the agent's variable that holds each live parameter.

    `renamed` has that variable wherever it is not the parameter itself.
    """

    number: int
    indices: dict[Variable, int]
    renamed: dict[Variable, Variable]


def flowchart(graph: Graph, simplify: Callable[[Term], Term], evaluator: Evaluator) -> Flowchart:
    """Parameters of different points share a variable if the model spells them alike."""
    indices: dict[Variable, int] = {}
    places: dict[Routine, _Place] = {}
    for point in graph.moves:
        live = graph.live[point]
        renamed = _respelled([v for v in live if v.name != spelling(v)], set(live))
        own = {v: indices.setdefault(renamed.get(v, v), len(indices)) for v in live}
        places[point] = _Place(len(places), own, renamed)
    variables = tuple(indices)
    simplifier = SummandSimplifier(variables, evaluator)

    summands: tuple[list[Summand], ...] = tuple([] for _ in places)
    for point, source in places.items():
        for move in graph.moves[point]:
            if move.target:
                target = places[graph.merged[move.target.routine]]
                conditions = _deciding(move.conditions, evaluator)
                summand = _summand(move._replace(conditions=conditions), source, target, indices)
                summands[source.number].extend(simplifier.simplified(summand, simplify))
    points = tuple(
        Point(name, frozenset(place.indices.values()), point.origin.at)
        for name, (point, place) in zip(point_names(places), places.items(), strict=True)
    )
    return Flowchart(points, variables, summands)


def _deciding(conditions: tuple[Term, ...], evaluator: Evaluator) -> tuple[Term, ...]:
    """Drops each `x != 1` before a last `x == 2`, or a chain of `<>` would have quadratic size."""
    match conditions[1:] and conditions[-1]:
        case Builtin("==", (Variable() as subject, Literal(value))):
            if not evaluator.sorts.doubts(subject.sort):
                return tuple([c for c in conditions if not _excludes_other(c, subject, value)])
    return conditions


def _excludes_other(condition: Term, subject: Variable, value: Value) -> bool:
    match condition:
        case Builtin("!=", (Variable() as variable, Literal(excluded))):
            return excluded != value and variable == subject
    return False


def _respelled(variables: Iterable[Variable], taken: set[Variable]) -> dict[Variable, Variable]:
    """Gives each variable its name in the model, with primes where that is taken."""
    renamed = {}
    for variable in variables:
        name = spelling(variable)
        while (new := Variable(name, variable.sort, variable.at)) in taken:
            name += "'"
        taken.add(new)
        renamed[variable] = new
    return renamed


def _summand(
    move: Move, source: _Place, target: _Place, indices: Mapping[Variable, int]
) -> Summand:
    assert move.actions is not None and move.target is not None
    renamed = source.renamed
    clashing = [v for v in move.variables if v in indices or v.name != spelling(v)]
    if clashing:
        renamed = renamed | _respelled(clashing, {*indices, *move.variables})
    # A parameter without an assignment needs an update only if it lives in another variable.
    values: dict[Variable, Term] = {v: v for v in (*renamed, *target.renamed)}
    values.update((v, v) for v in move.variables)
    values.update(move.target.assignments)
    updates = {
        target.indices[parameter]: substitute(term, renamed)
        for parameter, term in values.items()
        if parameter in target.indices
    }
    return Summand(
        source.number,
        tuple([renamed.get(variable, variable) for variable in move.variables]),
        substitute(conjunction(move.conditions), renamed),
        substituted(move.actions, renamed),
        target.number,
        tuple(sorted(updates.items())),
        move.at,
    )
