"""Takes a BDD out of an engine and puts it into one, and spells it in the text form of DDDMP.

    b0 && !b1      1 T 1 0 0        node 1 is true
                   2 1 1 1 -1       node 2 tests b1: then true, else not true
                   3 0 0 2 1        node 3 is `b0 ? b1 : true`, and the root is -3

Both libraries read what this writes. Their own routines are not used: OxiDD numbers the nodes by
their addresses and omits what CUDD's reader needs, and either reader can end the process on bad
input. Here the text follows from the function and the order alone.
"""

import re
from array import array
from collections.abc import Iterator, Sequence

from wms_symbolic.symbolic.bdd.engine import Bdd, Engine
from wms_symbolic.symbolic.saving.snapshots import Nodes, need

_LINES = 1 << 14  # in one chunk of text
_END = b".end\n"


def nodes_of(engine: Engine, function: Bdd, variables: Sequence[int]) -> Nodes:
    """`variables` has all that it depends on, from the top down. No node is made."""
    numbers = {variable: number for number, variable in enumerate(variables)}
    edges, triples = {engine.true: 1}, array("q")
    top, children = engine.top, engine.children

    def edge(node: Bdd) -> int:
        found = edges.get(node) or -edges.get(~node, 0)
        if not found:
            high, low = children(node)
            then, otherwise = edge(high), edge(low)
            sign = 1 if then > 0 else -1
            triples.extend((numbers[top(node)], sign * then, sign * otherwise))  # type: ignore[index]
            found = edges[node] = sign * (len(triples) // 3 + 1)
        return found

    try:
        return Nodes(len(variables), triples, edge(function))
    finally:
        edges.clear()  # `edge` refers to itself, and would keep all these nodes alive


def function_of(engine: Engine, nodes: Nodes, variables: Sequence[int]) -> Bdd:
    """With these of the engine's variables for its own. Any order will do, but the same is fast."""
    tests, choose = [engine.variable(variable) for variable in variables], engine.choose
    made, numbers = [engine.false, engine.true], iter(nodes.triples)
    for variable, then, otherwise in zip(numbers, numbers, numbers, strict=True):
        low = made[otherwise] if otherwise > 0 else ~made[-otherwise]
        made.append(choose(tests[variable], made[then], low))
    return made[nodes.root] if nodes.root > 0 else ~made[-nodes.root]


def dddmp_text(nodes: Nodes) -> Iterator[bytes]:
    count = len(nodes.triples) // 3
    yield _header(nodes.variables, count + 1, nodes.root)
    for start in range(0, count, _LINES):
        some = iter(nodes.triples[3 * start : 3 * (start + _LINES)])
        rows = enumerate(zip(some, some, some, strict=True), start + 2)
        yield "".join([f"{n} {v} {v} {then} {other}\n" for n, (v, then, other) in rows]).encode()
    yield _END


def read_dddmp(text: bytes, variables: int) -> Nodes:
    """Only what `dddmp_text` writes. Raises Damaged or ValueError."""
    sizes = re.search(rb"\.nnodes (\d{1,18})\n.*?\.rootids (-?\d{1,18})\n", text, re.DOTALL)
    count, root = map(int, sizes.groups()) if sizes else (0, 0)
    header = _header(variables, count, root)
    need(text.startswith(header) and text.endswith(_END), "the diagram has a wrong header")
    triples, start, end = array("q"), len(header), len(text) - len(_END)
    while start < end:
        stop = text.index(b"\n", min(start + 32 * _LINES, end - 1)) + 1
        numbers = map(int, text[start:stop].split())
        rows = enumerate(zip(*[numbers] * 5, strict=True), len(triples) // 3 + 2)
        for at, (number, name, variable, then, otherwise) in rows:
            is_node = at == number and 0 < then < at and 0 < abs(otherwise) < at
            if not (is_node and 0 <= name == variable < variables):
                need(False, f"node {at} of the diagram is wrong")
            triples.extend((variable, then, otherwise))
        start = stop
    need(0 < abs(root) <= count == len(triples) // 3 + 1, "the diagram lacks nodes")
    return Nodes(variables, triples, root)


def _header(variables: int, nodes: int, root: int) -> bytes:
    """With the node for true."""
    numbers = "".join([f" {number}" for number in range(variables)])
    names = numbers.replace(" ", " b")
    return (
        f".ver DDDMP-2.0\n.mode A\n.varinfo 0\n.nnodes {nodes}\n.nvars {variables}\n"
        f".nsuppvars {variables}\n.suppvarnames{names}\n.orderedvarnames{names}\n"
        f".ids{numbers}\n.permids{numbers}\n.nroots 1\n.rootids {root}\n.nodes\n1 T 1 0 0\n"
    ).encode()
