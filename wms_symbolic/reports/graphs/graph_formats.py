"""The text of a state space for other tools, in pieces."""

from collections.abc import Iterator

from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import State
from wms_symbolic.system.transition_system import Graph


def aut(graph: Graph, transitions: int) -> Iterator[str]:
    """The Aldebaran format, which mCRL2's tools read."""
    yield f"des (0,{transitions},{len(graph)})\n"
    for label, pairs in graph.transitions():
        yield "".join([f'({source},"{label}",{target})\n' for source, target in pairs])


def dot(graph: Graph, network: Network) -> Iterator[str]:
    """For Graphviz. A state shows its number, and its tooltip has its variables."""
    yield "digraph states {\n  node [shape=circle];\n  0 [peripheries=2];\n"
    for number, state in enumerate(graph.states()):
        yield f"  {number} [tooltip={dot_string(_state_text(network, state))}];\n"
    for label, pairs in graph.transitions():
        text = dot_string(label)
        yield "".join([f"  {source} -> {target} [label={text}];\n" for source, target in pairs])
    yield "}\n"


def dot_string(text: str) -> str:
    """Quoted, so that Graphviz shows it as it is."""
    for plain, escaped in ("\\", "\\\\"), ('"', '\\"'), ("&", "&amp;"), ("\n", "\\n"):
        text = text.replace(plain, escaped)
    return f'"{text}"'


def _state_text(network: Network, state: State) -> str:
    lines = []
    for agent, (point, *values) in zip(network.agents, state, strict=True):
        live = [
            f"{name} = {network.evaluator.text(value, variable.sort)}"
            for name, variable, value in zip(agent.names, agent.variables, values, strict=True)
            if value is not None
        ]
        lines.append(", ".join([f"{agent.name} at {agent.points[point].name}", *live]))
    return "\n".join(lines)
