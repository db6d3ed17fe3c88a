"""Parses sorts and data terms, by precedence climbing (Richards and Whitby-Strevens, 1979).

As in mCRL2, a binder that is the operand of an operator ends where that operand would:
`a && forall x: D. b || c` is `(a && forall x: D. b) || c`. So the parsers take two priorities:
`minimum` for the operators that they read themselves, and `reach` for the body of a binder. The
two differ within a chain of a right-associative operator, which is read in a loop.
"""

from collections.abc import Callable
from itertools import groupby

from wms_symbolic.errors import Source
from wms_symbolic.language.syntax.diagnostics import NUMBER_DIGITS
from wms_symbolic.language.syntax.internals import MEANINGS, filled
from wms_symbolic.language.syntax.lexer import BASIC_SORTS, CONTAINERS, END, Cursor
from wms_symbolic.language.syntax.priorities import (
    BINDER,
    INFIX,
    POSTFIX,
    PREFIX,
    RIGHT_ASSOCIATIVE,
    WHERE,
)
from wms_symbolic.language.syntax.untyped import Syntax

_FOLLOWING = {**INFIX, "(": POSTFIX, "[": POSTFIX, "whr": POSTFIX}
_IN_SORTS = BASIC_SORTS | CONTAINERS | {"(", ")", "->", "#"}
_ASSOCIATIVE = frozenset({"&&", "||", "++", "+", "*"})
_LONG_RUN = 64  # more operators in a row are regrouped, to keep the tree shallow
_TIGHT = ((" (", "("), ("( ", "("), (" )", ")"), (" ,", ","), (" :", ":"), (" ? ", "?"))

# The only function under the bag with which `fbag2fset` has that meaning.
_OF_A_FINITE_BAG = ["(", "@", "zero_", ","]

_Link = tuple[str, int, Syntax]  # an operator, its offset, and the operand after it


class Parser(Cursor):
    def __init__(self, source: Source, start: int = 0, end: int | None = None) -> None:
        super().__init__(source, start, end)
        self._where_priorities: dict[int, int] = {}  # by token index
        self.compound: Callable[[str, int], Syntax] | None = None
        """Given the name just read in a term and its offset, it may read on, and gives all that."""

    def sort(self) -> Syntax:
        start = self.index
        sorts = self.product()
        if len(sorts) > 1:
            hint = "`#` only joins the arguments of a function or an action; a pair is a `struct`"
            raise self.fault("a product is not a sort", hint, start)
        return sorts[0]

    def product(self) -> list[Syntax]:
        """One sort, or several joined by `#`."""
        self.descend()
        offset = self.offsets[self.index]
        sorts = self._factor()
        while self.accept("#"):
            sorts += self._factor()
        if self.accept("->"):
            sorts = [("arrow", offset, "", (*sorts, self.sort()))]
        self.depth -= 1
        return sorts

    def _factor(self) -> list[Syntax]:
        start = self.index
        token, offset = self.tokens[start], self.offsets[start]
        if token in self.names or token in BASIC_SORTS:
            self.index += 1
            return [("name", offset, token, ())]
        if token == "(":
            return self.enclosed(self.product)
        if token in CONTAINERS:
            self.index += 1
            self.expect("(")
            element = self.sort()
            self.close(start + 1)
            return [("container", offset, token, (element,))]
        if not self.accept("struct"):
            raise self.unexpected("a sort")
        constructors = self.listed(self._constructor, "|")
        text = " ".join(self.tokens[start : self.index])
        for loose, tight in _TIGHT:
            text = text.replace(loose, tight)
        return [("struct", offset, text, tuple(constructors))]

    def _constructor(self) -> Syntax:
        _, offset, name, _ = self.identifier("the name of a constructor")
        parts = self.bracketed(self._field)
        if self.accept("?"):
            parts.append(self.identifier("the name of a recogniser"))
        return "constructor", offset, name, tuple(parts)

    def _field(self) -> Syntax:
        offset, projection = self.offsets[self.index], ""
        if self.tokens[self.index + 1] == ":":
            projection = self.name("the name of a projection")
            self.index += 1
        return "typed", offset, projection, (self.sort(),)

    def identifier(self, what: str = "a name") -> Syntax:
        return "name", self.offsets[self.index], self.name(what), ()

    def typed_names(self) -> list[Syntax]:
        """`x, y: D`."""
        names = self.listed(self.identifier)
        if not self.accept(":"):
            raise self.unexpected("`:` and a sort")
        sort = (self.sort(),)
        return [("typed", offset, name, sort) for _, offset, name, _ in names]

    def variables(self) -> list[Syntax]:
        """`x, y: D, z: E`."""
        return [name for names in self.listed(self.typed_names) for name in names]

    def assignment(self) -> Syntax:
        offset, name = self.offsets[self.index], self.name()
        self.expect("=")
        return "assignment", offset, name, (self.term(),)

    def term(self, minimum: int = WHERE, reach: int = WHERE) -> Syntax:
        tokens, index = self.tokens, self.index
        token = tokens[index]
        if token in self.names:
            self.index = index + 1
            left: Syntax = ("name", self.offsets[index], token, ())
            if self.compound is not None:
                left = self.compound(token, left[1])
            if tokens[self.index] not in _FOLLOWING:
                return left
            self.descend()
        elif token in self.numbers and tokens[index + 1] not in _FOLLOWING:
            self.index = index + 1
            return "literal", self.offsets[index], token, ()
        else:
            self.descend()
            left = self._operand(token, reach)
        while (priority := _FOLLOWING.get(token := tokens[self.index], -1)) >= minimum:
            if priority < POSTFIX:
                left = self._chain(left, priority)
            elif token == "(":
                left = ("apply", left[1], "", (left, *self.bracketed(self.term)))
            elif token == "[":
                left = self._update(left)
            elif self._where_priority() >= reach:
                left = self._where(left)
            else:
                break
        self.depth -= 1
        return left

    def _chain(self, first: Syntax, priority: int) -> Syntax:
        """`first`, and the operators of one priority that follow it."""
        tokens = self.tokens
        to_right = tokens[self.index] in RIGHT_ASSOCIATIVE
        reach = priority if to_right else priority + 1
        links: list[_Link] = []
        while INFIX.get(operator := tokens[self.index]) == priority:
            offset = self.offsets[self.index]
            self.index += 1
            links.append((operator, offset, self.term(priority + 1, reach)))
        if len(links) > _LONG_RUN:
            first, links = _regrouped(first, links)
        if to_right and len(links) > 1:
            operands = [first, *[operand for _, _, operand in links]]
            result = operands.pop()
            for operator, offset, _ in reversed(links):
                result = ("operation", offset, operator, (operands.pop(), result))
            return result
        for operator, offset, operand in links:
            first = ("operation", offset, operator, (first, operand))
        return first

    def _update(self, function: Syntax) -> Syntax:
        opening = self.index
        self.index += 1
        key = self.term()
        if not self.accept("->"):
            raise self.unexpected("`->`", "`f[x -> y]` updates a function, `l . n` indexes a list")
        value = self.term()
        self.close(opening)
        return "operation", self.offsets[opening], "update", (function, key, value)

    def _where_priority(self) -> int:
        """A `whr` clause takes as much before it as the operator after its `end` would."""
        known = self._where_priorities
        if not known:
            after_ends = []
            for index in reversed(range(len(self.tokens))):
                if self.tokens[index] == "end":
                    following = _FOLLOWING.get(self.tokens[index + 1], WHERE)
                    after_ends.append(known.get(index + 1, following))
                elif self.tokens[index] == "whr":
                    known[index] = after_ends.pop() if after_ends else WHERE
        return known[self.index]

    def _where(self, body: Syntax) -> Syntax:
        offset = self.offsets[self.index]
        self.index += 1
        assignments = self.listed(self.assignment)
        self.expect("end")
        return "where", offset, "", (body, *assignments)

    def _operand(self, token: str, reach: int) -> Syntax:
        start = self.index
        offset = self.offsets[start]
        self.index += 1
        if token == "(":
            inner = self.term()
            self.close(start)
            return inner
        if token.isdigit():
            if token[0] == "0" and token != "0":
                raise self.fault("a number cannot start with 0", None, start)
            if len(token) > NUMBER_DIGITS:
                raise self.fault(f"this number has more than {NUMBER_DIGITS} digits", None, start)
            return "literal", offset, token, ()
        if token in ("true", "false"):
            return "literal", offset, token, ()
        if token in ("!", "-", "#"):
            return "operation", offset, token, (self.term(PREFIX, PREFIX),)
        if token == "[":
            elements = [] if self.tokens[self.index] == "]" else self.listed(self.term)
            self.close(start)
            return "operation", offset, "list", tuple(elements)
        if token == "{":
            braced = self._braced(offset)
            self.close(start)
            return braced
        if token in ("forall", "exists", "lambda"):
            variables = self.variables()
            self.expect(".")
            reach = max(reach, BINDER)
            return "binder", offset, token, (*variables, self.term(reach, reach))
        if token == "@" and self.tokens[self.index] in self.names:
            return self._internal_call(start)
        self.index = start
        raise self.unexpected("a term")

    def _internal_call(self, start: int) -> Syntax:
        """Reads the call whose `@` is the token at index `start`."""
        name = self.tokens[start + 1]
        self.index = start + 2
        if name == "declared":
            self.expect("(")
            (symbol, *_) = self.typed_names()
            self.close(start + 2)
            return symbol
        arguments: list[Syntax] = []
        if name == "fbag2fset" and self.tokens[start + 2 : start + 6] == _OF_A_FINITE_BAG:
            self.index = start + 6
            arguments = self.listed(self.term)
            self.close(start + 2)
        elif name not in MEANINGS or name == "fbag2fset":
            hint = "if this is the text of a linear process, give the model that it was made from"
            raise self.fault(f"mCRL2's internal function `@{name}` is not supported", hint, start)
        spelling, meaning = MEANINGS[name]
        parameters = spelling.split()
        while len(arguments) < len(parameters) and (more := self.bracketed(self.term)):
            arguments += more
        if len(arguments) != len(parameters):
            raise self.fault(f"`@{name}` has the wrong number of arguments", None, start)
        template = Parser(Source(name, meaning)).term()
        return filled(template, dict(zip(parameters, arguments, strict=True)), self.offsets[start])

    def _braced(self, offset: int) -> Syntax:
        if self.tokens[self.index] == "}":
            return "operation", offset, "set", ()
        if self.accept(":"):
            return "operation", offset, "bag", ()
        if self._at_comprehension():
            variables = self.typed_names()
            self.expect("|")
            return "binder", offset, "{", (*variables, self.term())
        parts = [self.term()]
        is_bag = self.accept(":")
        if is_bag:
            parts.append(self.term())
        while self.accept(","):
            parts.append(self.term())
            if is_bag:
                self.expect(":")
                parts.append(self.term())
        return "operation", offset, "bag" if is_bag else "set", tuple(parts)

    def _at_comprehension(self) -> bool:
        tokens, index = self.tokens, self.index + 2
        if tokens[self.index] == END or tokens[self.index + 1] != ":":
            return False
        while tokens[index] in _IN_SORTS or tokens[index] in self.names:
            index += 1
        return tokens[index] in ("|", "struct")


def _regrouped(first: Syntax, links: list[_Link]) -> tuple[Syntax, list[_Link]]:
    """A chain with the same value and fewer links, where its operators allow that."""
    operator, offset, _ = links[0]
    operands = [operand for _, _, operand in links]
    if operator == "|>":
        return ("operation", offset, "list", (first, *operands[:-1])), [("++", *links[-1][1:])]
    if operator == "<|":
        return first, [("++", offset, ("operation", offset, "list", tuple(operands)))]
    shorter: list[_Link] = []
    for operator, run in groupby(links, lambda link: link[0]):
        if operator in _ASSOCIATIVE:
            shorter.append(_balanced(list(run), operator))
        else:
            shorter += run
    return first, shorter


def _balanced(links: list[_Link], operator: str) -> _Link:
    if len(links) == 1:
        return links[0]
    middle = len(links) // 2
    _, offset, left = _balanced(links[:middle], operator)
    _, between, right = _balanced(links[middle:], operator)
    return operator, offset, ("operation", between, operator, (left, right))
