"""What a set of states can be projected on: an expression, or an agent's control point."""

from collections.abc import Iterable
from typing import NamedTuple

from wms_symbolic.api.states.python_values import PythonValue, to_python
from wms_symbolic.api.states.state_expressions import read_expression
from wms_symbolic.data.evaluator import Evaluator
from wms_symbolic.data.values.representation import Value
from wms_symbolic.errors import InputError
from wms_symbolic.language.trees.terms import NAT, Variable
from wms_symbolic.network.network import Network
from wms_symbolic.system.transition_system import Expression


class Column(NamedTuple):
    """If the column is an agent, `points` has the name for each value of the expression."""

    expression: Expression
    points: tuple[str, ...] = ()

    def shown(self, evaluator: Evaluator, value: Value | None) -> PythonValue:
        if self.points and value is not None:
            return self.points[value]
        return to_python(evaluator, value, self.expression.sort)


def read_columns(network: Network, given: Iterable[str | Iterable[str]]) -> list[Column]:
    """Each item is one text or several."""
    columns = []
    for item in given:
        several = isinstance(item, Iterable) and not isinstance(item, str)
        columns += [read_column(network, text) for text in (item if several else [item])]
    if not columns:
        hint = 'name a variable, an expression or an agent, as in "Store.table"'
        raise InputError("there is nothing to project on", hint=hint)
    return columns


def read_column(network: Network, text: object) -> Column:
    if not isinstance(text, str):
        raise InputError(f"expected a variable's name as a str, not a {type(text).__name__}")
    name = text.strip()
    is_data = any(name == each.name for each in network.specification.data.maps)
    meant = name if is_data or name in network.names.bare else network.names.meant(name)
    for number, agent in enumerate(network.agents):
        if agent.name == meant:
            counter = Variable(name, NAT)
            expression = Expression(name, counter, NAT, {counter: (number, 0)})
            return Column(expression, tuple(point.name for point in agent.points))
    return Column(read_expression(network, name))
