"""Reads users' expressions over the variables of a model's agents, such as `#Store.table < 2`."""

from wms_symbolic.errors import Source
from wms_symbolic.language.reading import read_term
from wms_symbolic.language.trees.terms import Sort
from wms_symbolic.language.trees.traversal import free_variables
from wms_symbolic.network.network import Network
from wms_symbolic.system.transition_system import Expression


def read_expression(network: Network, text: str, expected_sort: Sort | None = None) -> Expression:
    """Read an mCRL2 data expression with the names of `state_names`. Raises InputError."""
    source, names = Source("<expression>", text), network.names
    term = read_term(source, network.specification, {}, expected_sort, names=names)
    simplified = network.evaluator.simplify(term)
    places = {variable: names.places[variable] for variable in free_variables(simplified)}
    return Expression(text, simplified, expected_sort or term.sort, places)
