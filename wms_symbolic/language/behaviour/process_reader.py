"""Parses and types process expressions in one pass, once all declarations are known.

`(x)` or `a(x)` is a condition only if `->` follows, and the branch after `->` runs up to its `<>`
if it has one. So a first walk over a body pairs its brackets, and each `<>` with the nearest `->`.
"""

from collections.abc import Sequence
from typing import Any, cast

from wms_symbolic.errors import InputError, Position
from wms_symbolic.language.behaviour.action_reader import Signatures
from wms_symbolic.language.behaviour.operator_sets import read_entries
from wms_symbolic.language.syntax.diagnostics import Errors, SyntaxFault, nearest, quoted
from wms_symbolic.language.syntax.lexer import OPERATORS
from wms_symbolic.language.syntax.parser import Parser
from wms_symbolic.language.syntax.priorities import INFIX, PREFIX
from wms_symbolic.language.syntax.untyped import Syntax
from wms_symbolic.language.trees.printing import sort_text
from wms_symbolic.language.trees.processes import (
    Action,
    Call,
    Composition,
    Condition,
    Definition,
    MultiAction,
    Operator,
    Process,
    Signature,
    Sum,
)
from wms_symbolic.language.trees.terms import BOOL, REAL, TRUE, Term, Variable
from wms_symbolic.language.trees.upcasts import fits
from wms_symbolic.language.typing.overloads import choose_signature
from wms_symbolic.language.typing.term_checker import TermChecker

_SUM, _CONDITION = 2, 5
_PRIORITIES = {"+": 1, "||": 3, "||_": 4, "<<": 6, ".": 7, "@": 8, "|": 9}
_REFUSED = {"||_": "the left merge `||_`", "<<": "time (the operator `<<`)"}
_STRUCTURE = frozenset({"(", ")", "[", "]", "{", "}", "->", "<>", "sum", "."})
_ONLY_IN_CONDITIONS = frozenset({"!", "-", "#", "@", "true", "false"})
_NEEDS_BRACKETS = "a condition with operators needs brackets, as in `(x > 0) -> p`"

_WRONG = MultiAction(())  # in place of a part whose error has been noted


class ProcessReader:
    def __init__(
        self, parser: Parser, checker: TermChecker, actions: Signatures, errors: Errors
    ) -> None:
        self._parser = parser
        self._checker = checker
        self._actions = actions
        self._errors = errors
        self._parameters: dict[Signature, dict[str, Variable]] = {}
        self._processes: Signatures = {}
        self._closing: dict[int, int] = {}  # by token index, as are the arrows
        self._arrows_with_else: set[int] = set()

    def definitions(
        self, declared: Sequence[tuple[Syntax, list[Syntax], int]]
    ) -> dict[Signature, Definition]:
        headers = []
        for name, written, start in declared:
            at = self._checker.at(name)
            try:
                parameters = self._checker.variables(written)
            except InputError as error:
                self._errors.add(error)
                continue
            signature = Signature(name[2], tuple([v.sort for v in parameters.values()]))
            if signature.name in self._actions:
                message = f"{quoted(signature.name)} is both an action and a process"
                self._errors.add(InputError(message, at, "rename one of them"))
            # Processes that differ only in their parameters' names need distinct signatures.
            while (twin := self._parameters.get(signature)) is not None:
                if list(twin) == list(parameters):
                    raise InputError(f"the process {quoted(name[2])} is declared twice", at)
                signature = signature._replace(name=signature.name + "^")
            self._parameters[signature] = parameters
            self._processes.setdefault(name[2], []).append(signature)
            headers.append((signature, parameters, start, at))
        if len(headers) < len(declared):
            self._errors.check()
        return {
            signature: Definition(tuple(parameters.values()), self.body(start, parameters), at)
            for signature, parameters, start, at in headers
        }

    def body(self, start: int, parameters: dict[str, Variable]) -> Process:
        """The process from token `start` up to its `;`."""
        parser, checker = self._parser, self._checker
        parser.index, parser.depth = start, 0
        self._pair(start)
        outer = checker.bind(parameters)
        checker.bound = {}
        try:
            process = self._whole()
            parser.semicolon()
        except SyntaxFault as fault:
            self._errors.add(fault)
            process = _WRONG
        checker.scope = outer
        return process

    def _pair(self, start: int) -> None:
        tokens = self._parser.tokens
        opened: list[tuple[int, list[int]]] = []
        arrows: list[int] = []
        in_declaration = False  # where an arrow is part of a sort
        for index in range(start, tokens.index(";", start)):
            token = tokens[index]
            if token not in _STRUCTURE:
                continue
            if token in "([{":
                opened.append((index, arrows))
                arrows = []
            elif token in ")]}":
                if opened:
                    opening, arrows = opened.pop()
                    self._closing[opening] = index
            elif token == "->":
                if not in_declaration:
                    arrows.append(index)
            elif token == "<>":
                if arrows:
                    self._arrows_with_else.add(arrows.pop())
            else:
                in_declaration = token == "sum"

    def _whole(self) -> Process:
        """A process that ends at a bracket or a `;`."""
        parser = self._parser
        process = self._process(0, 0)
        token = parser.tokens[parser.index]
        if token == "<>":
            raise parser.fault("this `<>` has no condition before it", "write `c -> p <> q`")
        if token in INFIX or token == "->":
            raise parser.fault(f"`{token}` does not join processes", _NEEDS_BRACKETS)
        return process

    def _process(self, minimum: int, reach: int) -> Process:
        parser = self._parser
        tokens, start = parser.tokens, parser.index
        parser.descend()
        left = self._operand(reach)
        while (priority := _PRIORITIES.get(operator := tokens[parser.index], -1)) >= minimum:
            if operator in _REFUSED:
                raise parser.fault(f"{_REFUSED[operator]} is not supported")
            if operator == "@":
                self._deadlock_time(left)
                continue
            parts, first = [left], parser.index
            while tokens[parser.index] == operator:
                parser.index += 1
                parts.append(self._process(priority + 1, priority + (operator in "+|")))
            if operator == "|":
                left = self._joined(parts, start, first)
            else:
                left = Composition(cast(Any, operator), tuple(parts), parser.position(first))
        parser.depth -= 1
        return left

    def _joined(self, parts: list[Process], start: int, bar: int) -> Process:
        actions: list[Action] = []
        deadlocks = [part for part in parts if _is_delta(part)]
        for part in parts:
            if isinstance(part, MultiAction):
                actions += part.actions
            elif not _is_delta(part):
                message = "`|` between anything but actions is not supported"
                hint = "processes are put in parallel with `||`"
                self._errors.add(InputError(message, self._parser.position(bar), hint))
                return _WRONG
        return deadlocks[0] if deadlocks else MultiAction((*actions,), self._parser.position(start))

    def _deadlock_time(self, process: Process) -> None:
        """Without timed actions, `delta@t` is a deadlock for every `t`, also to `mcrl22lps`."""
        parser = self._parser
        if not _is_delta(process):
            raise parser.fault("time (the operator `@`) is not supported")
        parser.index += 1
        node = parser.term(PREFIX, PREFIX)
        with self._errors:
            self._checker.whole(node, REAL, "a time")

    def _operand(self, reach: int) -> Process:
        parser = self._parser
        tokens, start = parser.tokens, parser.index
        token = tokens[start]
        is_name = token in parser.names
        if is_name or token == "(":
            after = start + is_name
            while tokens[after] == "(" and after in self._closing:
                after = self._closing[after] + 1
            if tokens[after] == "->":
                return self._condition(reach)
            return self._instance() if is_name else parser.enclosed(self._whole)
        if token in _ONLY_IN_CONDITIONS or token.isdigit():
            return self._condition(reach)
        at = parser.position(start)
        if parser.accept("sum"):
            return self._sum(max(reach, _SUM), at)
        if parser.accept("delta"):
            return Composition("+", (), at)
        if parser.accept("tau"):
            return MultiAction((), at)
        if token in OPERATORS:
            parser.index += 1
            parser.expect("(")
            entries = read_entries(parser, token, self._actions, self._errors)
            parser.expect(",")
            body = self._whole()
            parser.close(start + 1)
            return Operator(cast(Any, token), entries, body, at)
        if token == "dist":
            raise parser.fault("probabilistic choice (`dist`) is not supported")
        raise parser.unexpected("a process")

    def _sum(self, reach: int, at: Position) -> Process:
        written = self._parser.variables()
        self._parser.expect(".")
        try:
            variables = self._checker.variables(written)
        except InputError as error:
            # Without the variables, the rest of this body would only give false errors.
            raise SyntaxFault(error.message, error.at, error.hint) from None
        outer = self._checker.bind(variables)
        body = self._process(reach, reach)
        self._checker.scope = outer
        return Sum(tuple(variables.values()), body, at)

    def _condition(self, reach: int) -> Process:
        parser = self._parser
        at = parser.position(parser.index)
        node = parser.term(PREFIX, PREFIX)
        arrow = parser.index
        if not parser.accept("->"):
            raise parser.unexpected("`->` after the condition", _NEEDS_BRACKETS)
        guard: Term = TRUE
        with self._errors:
            guard = self._checker.whole(node, BOOL, "a condition")
        reach = max(reach, _CONDITION)
        if arrow not in self._arrows_with_else:
            return Condition(guard, self._process(reach, reach), None, at)
        then = self._process(0, 0)
        parser.expect("<>")
        return Condition(guard, then, self._process(reach, reach), at)

    def _instance(self) -> Process:
        """An action or a process call."""
        parser = self._parser
        tokens, start = parser.tokens, parser.index
        name, at = tokens[start], parser.position(start)
        parser.index += 1
        assigns = tokens[start + 1] == "(" and (
            tokens[start + 2] == ")" or tokens[start + 3] == "="
        )
        if assigns and tokens[start + 2] == ")":
            nodes: list[Syntax] = parser.enclosed(list)
        else:
            nodes = parser.bracketed(parser.assignment if assigns else parser.term)
        with self._errors:
            if name in self._processes:
                if assigns:
                    return self._assigning_call(self._processes[name], nodes, at)
                return Call(*choose_signature(self._checker, self._processes[name], nodes, at), at)
            if name not in self._actions:
                hint = nearest(name, [*self._actions, *self._processes, "delta", "tau"])
                declare = "a new action is declared under `act`"
                hint = f"{hint} Otherwise, {declare}" if hint else declare
                if name in self._checker.scope or name in self._checker.vocabulary.symbols:
                    hint = "it is data; as a condition it needs `->` after it"
                raise InputError(f"unknown action or process {quoted(name)}", at, hint)
            if assigns:
                hint = "only a process call can name its arguments, or have empty brackets"
                raise InputError(f"{quoted(name)} is an action", at, hint)
            action = Action(*choose_signature(self._checker, self._actions[name], nodes, at), at)
            return MultiAction((action,), at)
        return _WRONG

    def _assigning_call(
        self, signatures: list[Signature], assignments: list[Syntax], at: Position
    ) -> Call:
        """`P(x = 1)`: each other parameter keeps the value of the variable of its name."""
        checker, process = self._checker, quoted(signatures[0].name)
        assigned: dict[str, Syntax] = {}
        for node in assignments:
            if assigned.setdefault(node[2], node) is not node:
                raise InputError(f"{quoted(node[2])} is assigned twice", checker.at(node))
        suitable = [s for s in signatures if assigned.keys() <= self._parameters[s].keys()]
        if len(suitable) > 1:
            message = f"more than one process {process} has these parameters"
            raise InputError(message, at, "give all arguments by position")
        signature = (suitable or signatures)[0]
        parameters = self._parameters[signature]
        for name, node in assigned.items():
            if name not in parameters:
                message = f"{process} has no parameter {quoted(name)}"
                raise InputError(message, checker.at(node), nearest(name, parameters))
        arguments: list[Term] = []
        for name, parameter in parameters.items():
            sort = parameter.sort
            if name in assigned:
                arguments.append(checker.whole(assigned[name][3][0], sort, f"`{name}`"))
            elif (kept := checker.scope.get(name)) and (kept.sort is sort or fits(kept.sort, sort)):
                arguments.append(kept)
            else:
                hint = f"no variable {name}: {sort_text(sort)} is visible here, so assign it"
                raise InputError(
                    f"the parameter {quoted(name)} of {process} has no value", at, hint
                )
        return Call(signature, tuple(arguments), at)


def _is_delta(process: Process) -> bool:
    return isinstance(process, Composition) and not process.parts
