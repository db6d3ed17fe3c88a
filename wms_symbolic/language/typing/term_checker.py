"""Gives data terms their sorts, and resolves their names.

For `n: Nat`, `n + 1` becomes `Builtin("+", (Variable("n", NAT), Literal(1, POS)), POS)`.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, cast

from wms_symbolic.errors import InputError, Position, Source
from wms_symbolic.language.syntax.diagnostics import (
    NESTING,
    TOO_DEEP,
    Ambiguity,
    AmbiguousCall,
    Mismatch,
    UnknownName,
    counted,
    nearest,
    quoted,
)
from wms_symbolic.language.syntax.untyped import Syntax
from wms_symbolic.language.trees.printing import sort_text
from wms_symbolic.language.trees.terms import (
    BOOL,
    FALSE,
    NAT,
    POS,
    TRUE,
    Apply,
    Arrow,
    Binder,
    Builtin,
    Container,
    Literal,
    Sort,
    Term,
    Variable,
    Where,
)
from wms_symbolic.language.trees.upcasts import (
    ANY,
    domain_of,
    fits,
    is_open,
    is_settled,
    join,
    rank,
)
from wms_symbolic.language.typing.builtin_sorts import FIXED, FUNCTIONS, RULES
from wms_symbolic.language.typing.overloads import (
    choose_function,
    choose_value,
    insists,
    is_operand,
    shows_overload,
    undoes_an_upcast,
)
from wms_symbolic.language.typing.readings import Readings, conversion_hint
from wms_symbolic.language.typing.vocabulary import Vocabulary
from wms_symbolic.language.typing.widening import widened

BRACKET_HINT = "put brackets round the binder and all that it should cover"

_TRANSPARENT: Syntax = ("operation", 0, "list", ())  # an outer term whose parts are no operands


class TermChecker(Readings):
    """`scope` has the visible variables by name; a binder replaces it and puts it back.

    A use of a variable or a symbol is the declared object itself. `uses` has the offset at which
    each variable, by identity, was last used.

    `printed` is for the text of values, such as a label. It has lost the sorts that the model gave,
    so the sort that is needed chooses among overloads at any depth.
    """

    def __init__(self, source: Source, vocabulary: Vocabulary, printed: bool = False) -> None:
        super().__init__(source, set() if printed else vocabulary.overloaded())
        self.vocabulary = vocabulary
        self.scope: dict[str, Variable] = {}
        self.uses: dict[int, int] = {}
        self.bound: dict[str, Variable] = {}  # by any binder of the present declaration
        self.on_unknown: Callable[[str, Position], None] = lambda *_: None
        """May raise a better error, for a name that is unknown only where it stands."""
        self._outer: Syntax | None = None  # the term whose part is being read
        self._symbols = vocabulary.symbols
        self._depth = 0

    def variables(
        self, declared: Iterable[Syntax], repeatable: bool = False
    ) -> dict[str, Variable]:
        found: dict[str, Variable] = {}
        for node in declared:
            sort = self.vocabulary.sort(node[3][0])
            if not (repeatable and found.get(node[2]) == Variable(node[2], sort)):
                self._add(found, node, sort)
        return found

    def _add(self, variables: dict[str, Variable], node: Syntax, sort: Sort) -> None:
        name = node[2]
        if name in variables:
            raise InputError(f"the variable {quoted(name)} is declared twice", self.at(node))
        variables[name] = Variable(name, sort, self.at(node))

    def bind(self, variables: dict[str, Variable]) -> dict[str, Variable]:
        """Makes the variables visible, and gives the scope to put back afterwards."""
        outer = self.scope
        self.scope = outer | variables
        self.bound |= variables
        return outer

    def infer(self, node: Syntax, hint: Sort) -> Term:
        kind, offset, text, parts = node
        if kind == "name":
            variable = self.scope.get(text)
            if variable is not None:
                self.uses[id(variable)] = offset
                return variable
            symbols = self._symbols.get(text)
            if not symbols:
                return self._builtin_value(node, hint)
            return symbols[0] if len(symbols) == 1 else choose_value(self, node, symbols, hint)
        at = Position(self.source, offset)
        if kind == "literal":
            if text.isdigit():
                return Literal(int(text), NAT if text == "0" else POS, at)
            return TRUE if text == "true" else FALSE
        if kind == "typed":
            sort = self.vocabulary.sort(parts[0])
            symbols = [symbol for symbol in self._symbols.get(text, ()) if symbol.sort == sort]
            return choose_value(self, node, symbols, sort)
        if self._depth >= NESTING:
            raise InputError(TOO_DEEP, at)
        outer = self._outer
        if outer and self.overloaded and is_operand(node, outer) and shows_overload(self, node):
            return self._operand(node, outer, hint)
        self._depth += 1
        self._outer = node
        try:
            if kind == "operation":
                arguments, sort = RULES[text](self, text, parts, hint)
                return Builtin(text, tuple(arguments), sort, at)
            if kind == "apply":
                return self._application(node, hint, at)
            if kind == "binder":
                binder = self._binder(text, self.variables(parts[:-1]), parts[-1], hint, at)
                return widened(binder, hint) if outer else binder
            return self._where(parts[0], parts[1:], hint, at)
        finally:
            self._depth -= 1
            self._outer = outer

    def _operand(self, node: Syntax, outer: Syntax, hint: Sort) -> Term:
        """Chooses overloads without `hint`, which counts only to widen a container or function."""
        self._outer = _TRANSPARENT
        try:
            term = self._unhinted.get(id(node)) or self.infer(node, ANY)
            self._unhinted[id(node)] = term
            if insists(outer) and not fits(term.sort, hint):
                return self.again(node, hint)
            if rank(term.sort) is not None or is_settled(term.sort, hint):
                return term
            wider = join(term.sort, hint)
            if wider is None or wider == term.sort:
                return term
            reading = self.again(node, wider)
            return term if undoes_an_upcast(reading, term) else reading
        except AmbiguousCall as call:
            raise InputError(call.message, call.at, call.hint) from None
        finally:
            self._outer = outer

    def _application(self, node: Syntax, hint: Sort, at: Position) -> Term:
        head, *nodes = node[3]
        name = head[2] if head[0] == "name" else ""
        symbols = self._symbols.get(name)
        variable = self.scope.get(name)
        # A variable hides a function of its name only if it can take these arguments.
        hidden = variable is not None and len(domain_of(variable.sort)) == len(nodes)
        function: Term
        if symbols and not hidden:
            if len(symbols) > 1:
                return choose_function(self, node, symbols, hint)
            function = symbols[0]
        elif name in FUNCTIONS and not hidden:
            if len(nodes) != FUNCTIONS[name]:
                takes = counted(FUNCTIONS[name], "argument")
                raise InputError(f"`{name}` takes {takes}, not {len(nodes)}", at)
            arguments, result = RULES[name](self, name, nodes, hint)
            return Builtin(name, tuple(arguments), result, at)
        else:
            function = self._function(head, nodes, hint)
        sort = function.sort
        if not isinstance(sort, Arrow) or len(sort.domain) != len(nodes):
            subject = quoted(name) if name else "this term"
            takes = counted(len(domain_of(sort)), "argument")
            advice = f"its sort is {sort_text(sort)}"
            raise Mismatch(f"{subject} takes {takes}, not {len(nodes)}", at, advice)
        return Apply(function, self.arguments(nodes, sort.domain, name), sort.codomain, at)

    def _function(self, head: Syntax, nodes: Sequence[Syntax], hint: Sort) -> Term:
        """What is called. The arguments tell a call's overload, or widen an updated lambda."""
        chooses = shows_overload(self, head)
        result = hint if chooses or rank(hint) is None else ANY
        unknown = Arrow((ANY,) * len(nodes), result)
        if head[0] != ("apply" if chooses else "operation"):
            return self.infer(head, unknown)
        given = [term.sort if term else ANY for term in self.first_readings(nodes)]
        if chooses:
            return self.infer(head, Arrow(tuple(given), result))
        function = self.again(head, unknown)
        sort = function.sort
        if not isinstance(sort, Arrow) or len(sort.domain) != len(nodes):
            return function
        domain = [join(own, other) or own for own, other in zip(sort.domain, given, strict=True)]
        return self.fitting(head, function, Arrow(tuple(domain), sort.codomain)) or function

    def _binder(
        self, keyword: str, declared: dict[str, Variable], node: Syntax, hint: Sort, at: Position
    ) -> Binder:
        variables = tuple(declared.values())
        outer = self.bind(declared)
        try:
            if keyword == "lambda":
                wanted = hint.codomain if isinstance(hint, Arrow) else ANY
                body = self.infer(node, wanted)
                domain = tuple([variable.sort for variable in variables])
                sort = Arrow(domain, join(wanted, body.sort) or body.sort)
                return Binder("lambda", variables, body, sort, at)
            if keyword != "{":
                body = self.check(node, BOOL, f"the body of `{keyword}`")
                return Binder(cast(Any, keyword), variables, body, BOOL, at)
            body = self.tentative(node, ANY) or self.one_of(node, (BOOL, NAT))
        finally:
            self.scope = outer
        if fits(body.sort, BOOL):
            body = body if body.sort is not ANY else self.again(node, BOOL)
            return Binder("set", variables, body, Container("Set", variables[0].sort), at)
        if fits(body.sort, NAT):
            return Binder("bag", variables, body, Container("Bag", variables[0].sort), at)
        message = f"a comprehension needs Bool (a set) or Nat (a bag), not {sort_text(body.sort)}"
        raise Mismatch(message, self.at(node), conversion_hint(node, body.sort, NAT))

    def _where(self, node: Syntax, assignments: Sequence[Syntax], hint: Sort, at: Position) -> Term:
        declared: dict[str, Variable] = {}
        values = []
        for assignment in assignments:
            values.append(value := self.infer(assignment[3][0], ANY))
            if is_open(value.sort):
                message = f"nothing tells the sort of {quoted(assignment[2])}"
                raise InputError(message, self.at(assignment), "write its value where it is used")
            self._add(declared, assignment, value.sort)
        outer = self.bind(declared)
        try:
            body = self.infer(node, hint)
        finally:
            self.scope = outer
        return Where(tuple(declared.values()), tuple(values), body, body.sort, at)

    def _builtin_value(self, node: Syntax, hint: Sort) -> Term:
        """A predefined function without arguments, as a lambda."""
        _, offset, name, _ = node
        at = self.at(node)
        if name not in FUNCTIONS:
            if name not in self.bound:
                self.on_unknown(name, at)
            raise UnknownName(name, at, self._suggestion(name))
        domain = domain_of(hint)
        if len(domain) != FUNCTIONS[name] or any(map(is_open, domain)):
            if name not in FIXED:
                takes = counted(FUNCTIONS[name], "argument")
                advice = f"give it {takes}, or use it where the sort of the function is known"
                raise Ambiguity(f"nothing tells which `{name}` is meant", at, advice)
            domain = FIXED[name][:1]
        declared = {f"x{n}": Variable(f"x{n}", sort, at) for n, sort in enumerate(domain)}
        arguments = [("name", offset, parameter, ()) for parameter in declared]
        # The invented nodes are short-lived, so their identities must not be remembered.
        readings, bound, self._readings, self.bound = self._readings, self.bound, {}, {}
        try:
            return self._binder(
                "lambda", declared, ("operation", offset, name, (*arguments,)), hint, at
            )
        finally:
            self._readings, self.bound = readings, bound

    def _suggestion(self, name: str) -> str | None:
        if name in self.bound:
            at = self.bound[name].at
            return f"the binder at line {at.line}, column {at.column} ends earlier: {BRACKET_HINT}"
        return nearest(name, [*FUNCTIONS, "true", "false", *self._symbols, *self.scope])
