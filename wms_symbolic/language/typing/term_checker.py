"""Gives data terms their sorts.

Sorts flow up from the leaves, and a hint of what the context wants flows down: it settles empty
containers, lambdas and overloads. Where a sibling tells more, a subterm is read again with a better
hint. Those readings are remembered per subterm and hint, so nesting never multiplies them.
"""

from collections.abc import Iterable, Sequence
from typing import Any, cast

from wms_symbolic.errors import InputError, Position, Source
from wms_symbolic.language.syntax.diagnostics import (
    Ambiguity,
    AmbiguousCall,
    Mismatch,
    UnknownName,
    counted,
    nearest,
    quoted,
)
from wms_symbolic.language.syntax.input_limits import NESTING, TOO_DEEP
from wms_symbolic.language.syntax.untyped import Syntax
from wms_symbolic.language.trees.printing import sort_text
from wms_symbolic.language.trees.terms import (
    BOOL,
    FALSE,
    NAT,
    POS,
    REAL,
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
    element_of,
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
    declared_value,
    first_readings,
    insists,
    is_operand,
    shows_overloaded_call,
    undoes_an_upcast,
)
from wms_symbolic.language.typing.vocabulary import Vocabulary
from wms_symbolic.language.typing.widening import widened

BRACKET_HINT = "put brackets round the binder and all that it should cover"

_TRANSPARENT: Syntax = ("operation", 0, "list", ())  # an outer term whose parts are no operands


class Checker:
    """`scope` has the visible variables by name; a binder replaces it and puts it back.

    A use of a variable or a symbol is the declared object itself. `uses` has the offset at which
    each variable, by identity, was last used.

    `printed` is for the text of values, such as a label. It has lost the sorts that the model gave,
    so the sort that is needed chooses among overloads at any depth.
    """

    def __init__(self, source: Source, vocabulary: Vocabulary, printed: bool = False) -> None:
        self.source = source
        self.vocabulary = vocabulary
        self.scope: dict[str, Variable] = {}
        self.uses: dict[int, int] = {}
        self.bound: dict[str, Variable] = {}  # by any binder of the present declaration
        self._outer: Syntax | None = None  # the term whose part is being read
        self._overloaded = set() if printed else vocabulary.overloaded()
        self._symbols = vocabulary.symbols
        self._depth = 0
        self._readings: dict[tuple[int, Sort], Term | Mismatch] = {}
        self._unhinted: dict[int, Term] = {}  # operands that show an overloaded call

    def at(self, node: Syntax) -> Position:
        return Position(self.source, node[1])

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

    def start(self) -> None:
        """Comes before each outermost term, since readings are remembered by identity."""
        if self._readings or self._unhinted:
            self._readings, self._unhinted = {}, {}

    def whole(self, node: Syntax, sort: Sort, role: str = "") -> Term:
        """Checks an outermost term."""
        self.start()
        return self.check(node, sort, role)

    def check(self, node: Syntax, sort: Sort, role: str = "") -> Term:
        term = self.infer(node, sort)
        if term.sort is sort or fits(term.sort, sort):
            return term
        raise self.mismatch(node, term.sort, sort, role)

    def tentative(self, node: Syntax, hint: Sort) -> Term | None:
        try:
            return self.again(node, hint) if self._readings else self.infer(node, hint)
        except Ambiguity:
            return None

    def again(self, node: Syntax, hint: Sort) -> Term:
        """`infer`, remembered."""
        key = id(node), hint
        reading = self._readings.get(key)
        if reading is None:
            try:
                reading = self.infer(node, hint)
            except Mismatch as mismatch:
                reading = mismatch
            self._readings[key] = reading
        if isinstance(reading, Mismatch):
            raise reading.with_traceback(None)
        return reading

    def settle(self, node: Syntax, term: Term | None, sort: Sort, role: str = "") -> Term:
        """`term`, an earlier reading of `node`, if it is right for `sort`; otherwise a new one."""
        if term is not None and is_settled(term.sort, sort):
            return term
        try:
            reading = self.again(node, sort)
        except Mismatch:
            if term is None or is_open(term.sort) or not fits(term.sort, sort):
                raise
            return term
        if not fits(reading.sort, sort):
            raise self.mismatch(node, reading.sort, sort, role)
        return reading

    def fitting(self, node: Syntax, term: Term | None, sort: Sort) -> Term | None:
        try:
            return self.settle(node, term, sort)
        except Mismatch:
            return None

    def one_of(self, node: Syntax, sorts: Sequence[Sort]) -> Term:
        """The reading of an ambiguous `node` at the first of `sorts` for which it has one."""
        for sort in sorts:
            if term := self.fitting(node, None, sort):
                return term
        return self.again(node, ANY)

    def alike(self, nodes: Sequence[Syntax], hint: Sort, role: str) -> tuple[list[Term], Sort]:
        """Reads terms that must have one sort, and gives the least such sort."""
        readings = [self.tentative(node, hint) for node in nodes]
        sort: Sort = ANY
        uniform = True
        for node, term in zip(nodes, readings, strict=True):
            if term is None:
                uniform = False
            elif term.sort is not sort:
                uniform = uniform and term is readings[0] and term.sort is not ANY
                common = join(sort, term.sort)
                if common is None and not self.fitting(node, None, sort):
                    sorts = f"{sort_text(sort)} and {sort_text(term.sort)}"
                    message = f"{role} have different sorts: {sorts}"
                    raise Mismatch(message, self.at(node), _advice(node, term.sort, sort))
                sort = common or sort
        if uniform and sort is not ANY:
            return cast(list[Term], readings), sort
        terms = []
        for node, term in zip(nodes, readings, strict=True):
            if term is None and rank(sort) is not None:
                term = self.one_of(node, (sort, REAL))
                sort = join(sort, term.sort) or sort
            terms.append(self.settle(node, term, sort))
        return terms, sort

    def mismatch(self, node: Syntax, found: Sort, needed: Sort, role: str = "") -> Mismatch:
        if role:
            message = f"{role} must be {sort_text(needed)}, not {sort_text(found)}"
        else:
            subject = quoted(node[2]) if node[0] in ("name", "literal") else "this"
            message = f"expected {sort_text(needed)}, but {subject} is {sort_text(found)}"
        return Mismatch(message, self.at(node), _advice(node, found, needed))

    def infer(self, node: Syntax, hint: Sort) -> Term:
        """The term; its sort need not fit `hint`."""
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
            return declared_value(self, node, self._symbols.get(text, ()))
        if self._depth >= NESTING:
            raise InputError(TOO_DEEP, at)
        outer = self._outer
        if outer and self._overloaded and is_operand(node, outer) and self.shows_overload(node):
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

    def shows_overload(self, node: Syntax) -> bool:
        return bool(self._overloaded) and shows_overloaded_call(node, self._overloaded)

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
        hidden = variable is not None and _arity(variable.sort) == len(nodes)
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
            takes = counted(_arity(sort), "argument")
            advice = f"its sort is {sort_text(sort)}"
            raise Mismatch(f"{subject} takes {takes}, not {len(nodes)}", at, advice)
        return Apply(function, self.arguments(nodes, sort.domain, name), sort.codomain, at)

    def _function(self, head: Syntax, nodes: Sequence[Syntax], hint: Sort) -> Term:
        """What is called. The arguments tell a call's overload, or widen an updated lambda."""
        chooses = self.shows_overload(head)
        result = hint if chooses or rank(hint) is None else ANY
        unknown = Arrow((ANY,) * len(nodes), result)
        if head[0] != ("apply" if chooses else "operation"):
            return self.infer(head, unknown)
        given = [term.sort if term else ANY for term in first_readings(self, nodes)]
        if chooses:
            return self.infer(head, Arrow(tuple(given), result))
        function = self.again(head, unknown)
        sort = function.sort
        if not isinstance(sort, Arrow) or len(sort.domain) != len(nodes):
            return function
        domain = [join(own, other) or own for own, other in zip(sort.domain, given, strict=True)]
        return self.fitting(head, function, Arrow(tuple(domain), sort.codomain)) or function

    def arguments(
        self, nodes: Sequence[Syntax], sorts: Sequence[Sort], name: str, outermost: bool = False
    ) -> tuple[Term, ...]:
        terms: list[Term] = []
        for node, sort in zip(nodes, sorts, strict=True):
            if outermost:
                self.start()
            term = self.again(node, sort) if self._readings else self.infer(node, sort)
            if term.sort is not sort and not fits(term.sort, sort):
                role = f"argument {len(terms) + 1}" + (f" of {quoted(name)}" if name else "")
                raise self.mismatch(node, term.sort, sort, role)
            terms.append(term)
        return tuple(terms)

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
        raise Mismatch(message, self.at(node), _advice(node, body.sort, NAT))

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
            raise UnknownName(name, at, self._suggestion(name))
        domain = hint.domain if isinstance(hint, Arrow) else ()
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


def _arity(sort: Sort) -> int:
    return len(sort.domain) if isinstance(sort, Arrow) else 0


def _advice(node: Syntax, found: Sort, needed: Sort) -> str | None:
    if rank(found) is not None and rank(needed) is not None and node[0] != "literal":
        conversion = f"{sort_text(found)}2{sort_text(needed)}"
        return f"use {conversion}(...) if the value is always a {sort_text(needed)}"
    if isinstance(needed, Container) and "Bag" in needed.kind and node[2:] == ("set", ()):
        return "the empty bag is written `{:}`"
    if isinstance(needed, Container) and needed.kind == "List" and fits(found, element_of(needed)):
        return "a list of one element is written `[x]`"
    if isinstance(found, Arrow) and not isinstance(needed, Arrow):
        return f"it is a function: give it {counted(len(found.domain), 'argument')}"
    return None
