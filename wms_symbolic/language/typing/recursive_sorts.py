"""Finds the sorts that mCRL2 rejects, since they recur through a function, a set or a bag.

    sort Tree = struct leaf | node(Nat -> Tree);      gets a warning at the second `Tree`

As in mCRL2, only what is nearest around a name counts: `Set(List(Tree))` passes.
"""

from collections.abc import Iterator, Mapping

from wms_symbolic.errors import Position, Source
from wms_symbolic.graphs import components
from wms_symbolic.language.syntax.diagnostics import Errors, quoted
from wms_symbolic.language.syntax.untyped import Syntax

_THROUGH = {"Set": "a set", "Bag": "a bag"}


def warn_of_recursion(aliases: Mapping[str, Syntax], source: Source, errors: Errors) -> None:
    uses = {
        alias: [(node, through) for node, through in _names(definition) if node[2] in aliases]
        for alias, definition in aliases.items()
    }
    found_cycles = components(uses, lambda alias: [node[2] for node, _ in uses[alias]])
    cycles = {alias: cycle[0] for cycle in found_cycles for alias in cycle}
    for alias, found in uses.items():
        for (_, offset, name, _), through in found:
            if through and cycles[name] == cycles[alias]:
                message = f"mCRL2 rejects the sort {quoted(name)}: it recurs through {through}"
                hint = "a sort may recur through a List, an FSet or an FBag"
                errors.warn(message, Position(source, offset), hint)


def _names(definition: Syntax) -> Iterator[tuple[Syntax, str | None]]:
    """The names in a sort, each with the function, set or bag that is nearest around it."""
    pending: list[tuple[Syntax, str | None]] = [(definition, None)]
    while pending:
        node, through = pending.pop()
        kind, _, text, parts = node
        if kind == "name":
            yield node, through
        elif kind == "arrow":
            through = "a function"
        elif kind == "container":
            through = _THROUGH.get(text)
        elif kind == "constructor":
            parts = tuple([field for field in parts if field[0] == "typed"])
        pending += [(part, through) for part in reversed(parts)]
