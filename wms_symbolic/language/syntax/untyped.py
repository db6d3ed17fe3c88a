"""Untyped syntax, which lives only between the parser and the type checker.

A node is a plain tuple `(kind, offset, text, parts)`, since a large model has many thousands.

    kind        text              parts
    name        the name          none (a term or a sort)
    literal     its spelling      none
    apply                         head, arguments
    operation   the operator      operands (also `list`, `set`, `bag` and `update`)
    binder      its keyword, `{`  variables, body
    where                         body, assignments
    assignment  the name          value
    typed       the name          its sort (for an action: one for each argument); as a term, it
                                  is the overload of that sort
    container   `List`, ...       element
    arrow                         domain, codomain
    struct      its whole text    constructors
    constructor the name          `typed` fields (unnamed if without projection), then perhaps
                                  the `name` of the recogniser
"""

from typing import TypeAlias

Syntax: TypeAlias = tuple[str, int, str, tuple["Syntax", ...]]


class Declarations:
    """The sections of a file. A body is the index of its first token: it is read afterwards."""

    def __init__(self) -> None:
        self.sorts: list[Syntax] = []  # `typed`; without parts unless it is an alias
        self.constructors: list[Syntax] = []
        self.maps: list[Syntax] = []
        self.globals: list[Syntax] = []
        self.actions: list[Syntax] = []
        # Per `eqn` section: its variables, and each equation's condition and two sides.
        self.equations: list[tuple[list[Syntax], list[tuple[Syntax | None, Syntax, Syntax]]]] = []
        self.processes: list[tuple[Syntax, list[Syntax], int]] = []  # name, parameters, body
        self.main: int | None = None  # the body of `init` or `form`
