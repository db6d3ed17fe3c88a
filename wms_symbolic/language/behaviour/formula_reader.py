"""Parses and types a modal formula in one pass, once all declarations are known."""

from collections.abc import Iterator
from itertools import count, product
from typing import Any, cast

from wms_symbolic.errors import InputError, Position
from wms_symbolic.language.behaviour.action_reader import (
    Signatures,
    any_arguments,
    check_action,
    parse_actions,
)
from wms_symbolic.language.behaviour.monotonicity import monotonicity_errors
from wms_symbolic.language.state_names import StateNames
from wms_symbolic.language.state_reader import StateReader
from wms_symbolic.language.syntax.diagnostics import Errors, Mismatch, nearest, quoted
from wms_symbolic.language.syntax.parser import Parser
from wms_symbolic.language.syntax.priorities import INFIX
from wms_symbolic.language.syntax.untyped import Syntax
from wms_symbolic.language.trees.formulas import (
    Connective,
    Fixpoint,
    Formula,
    Match,
    Modality,
    Quantifier,
    Recursion,
    Regular,
    Val,
)
from wms_symbolic.language.trees.processes import Action, Signature
from wms_symbolic.language.trees.terms import BOOL, FALSE, TRUE, Term, Variable
from wms_symbolic.language.typing.builtin_sorts import FUNCTIONS
from wms_symbolic.language.typing.overloads import choose_signature
from wms_symbolic.language.typing.term_checker import BRACKET_HINT, TermChecker

# One scale serves state, action and regular formulas; the last two share their brackets.
_REPETITION, _BINDER, _PREFIX = 3, 4, 8
CONNECTIVES = {"=>": 5, "||": 6, "&&": 7}
_IN_PATHS = {"+": 1, ".": 2, "*": _REPETITION, **CONNECTIVES}
_STARTS_A_PATH = frozenset({"(", "!", "true", "false", "tau", "forall", "exists"})
_LINEAR = "a linear-time formula goes in a `.ltl` file, or after `--ltl`"
_QUANTITATIVE = "quantitative formulas ({}) are not supported"

Path = Regular | Formula


class FormulaReader:
    def __init__(
        self,
        parser: Parser,
        checker: TermChecker,
        actions: Signatures,
        errors: Errors,
        names: StateNames | None = None,
    ) -> None:
        self.states = StateReader(names, parser, checker, formula=True)
        self._parser = parser
        self._checker = checker
        self._actions = actions
        self._errors = errors
        self._fixpoints: dict[str, Signature] = {}
        self._ended: dict[str, Position] = {}  # fixpoints that are no longer in scope
        self._takes_bare_names = False

    def read(self) -> Formula:
        formula = self._state()
        for error in monotonicity_errors(formula):
            self._errors.add(error)
        return formula

    def read_path(self) -> Path:
        """A regular formula, or an action formula, that stands alone.

        In it, an action's name without arguments stands for that action with any.
        """
        self._takes_bare_names = True
        return self._path()

    def _state(self, minimum: int = 0, reach: int = 0) -> Formula:
        parser = self._parser
        at = parser.position(parser.index)
        parser.descend()
        left = self._state_operand(at, reach)
        while CONNECTIVES.get(parser.tokens[parser.index], -1) >= minimum:
            left = self._connective(left, at, in_path=False)
        token = parser.tokens[parser.index]
        if token in ("+", "*"):
            raise parser.fault(_QUANTITATIVE.format(f"`{token}` between state formulas"))
        if token in INFIX and token not in CONNECTIVES:
            raise parser.fault(f"`{token}` does not join formulas", "data goes inside `val(...)`")
        if token in ("U", "W", "R"):
            raise parser.fault(f"the mu-calculus has no operator `{token}`", _LINEAR)
        parser.depth -= 1
        return left

    def _part(self, minimum: int, reach: int, in_path: bool) -> Formula:
        """A state formula, or within a path an action formula."""
        return self._acting(self._path(minimum, reach)) if in_path else self._state(minimum, reach)

    def _acting(self, path: Path) -> Formula:
        if isinstance(path, Regular):
            hint = "`!`, `&&`, `||`, `=>` and quantifiers apply to single steps"
            raise InputError("expected an action formula, found a regular formula", path.at, hint)
        return path

    def _connective(self, first: Formula, at: Position, in_path: bool) -> Formula:
        parser = self._parser
        operator = parser.tokens[parser.index]
        priority = CONNECTIVES[operator]
        parts = [first]
        while parser.accept(operator):
            parts.append(self._part(priority + (operator != "=>"), priority, in_path))
        return Connective(at, parser.end_of_last(), cast(Any, operator), tuple(parts))

    def _shared_operand(self, at: Position, reach: int, in_path: bool) -> Formula | None:
        """What state and action formulas have in common."""
        parser = self._parser
        token = parser.tokens[parser.index]
        if parser.accept("true") or parser.accept("false"):
            return Val(at, parser.end_of_last(), TRUE if token == "true" else FALSE)
        if parser.accept("!"):
            operand = self._part(_PREFIX, _PREFIX, in_path)
            return Connective(at, parser.end_of_last(), "!", (operand,))
        if token == "val" and parser.tokens[parser.index + 1] == "(":
            parser.index += 1
            node = parser.enclosed(parser.term)
            if parser.tokens[parser.index] == "*" and not in_path:
                raise parser.fault(_QUANTITATIVE.format("`*` between state formulas"))
            with self._errors:
                check = self._checker.whole if in_path else self.states.term
                term = check(node, BOOL, "the argument of `val`")
                return Val(at, parser.end_of_last(), term)
            return Val(at, parser.end_of_last(), TRUE)
        if parser.accept("forall") or parser.accept("exists"):
            variables = self._checker.variables(parser.variables())
            body = self._bound(variables, reach, in_path)
            kind = cast(Any, token)
            return Quantifier(at, parser.end_of_last(), kind, tuple(variables.values()), body)
        return None

    def _bound(self, variables: dict[str, Variable], reach: int, in_path: bool) -> Formula:
        self._parser.expect(".")
        outer = self._checker.bind(variables)
        reach = max(reach, _BINDER)
        body = self._part(reach, reach, in_path)
        self._checker.scope = outer
        return body

    def _state_operand(self, at: Position, reach: int) -> Formula:
        parser = self._parser
        token, following = parser.tokens[parser.index], parser.tokens[parser.index + 1]
        if shared := self._shared_operand(at, reach, in_path=False):
            return shared
        if token == "(":
            return parser.enclosed(self._state)
        if self._is_linear(token, following):
            shown = "[]" if token == "[" else token
            raise parser.fault(f"expected a mu-calculus formula, found `{shown}`", _LINEAR)
        if token in ("[", "<"):
            path = parser.enclosed(self._path)
            body = self._state(_PREFIX, _PREFIX)
            return Modality(
                at, parser.end_of_last(), "box" if token == "[" else "diamond", path, body
            )
        if parser.accept("mu") or parser.accept("nu"):
            return self._fixpoint(token, at, reach)
        if token in ("delay", "yaled"):
            raise parser.fault(f"time (`{token}`) is not supported")
        if token in ("sum", "-") or (token in ("inf", "sup") and following in parser.names):
            raise parser.fault(_QUANTITATIVE.format(f"`{token}`"))
        return self._recursion(at)

    def _is_linear(self, token: str, following: str) -> bool:
        """Whether these start a linear-time formula. `X(n)` is more likely a recursion."""
        if token in ("{", "<>") or (token, following) in (("[", "]"), ("F", "("), ("G", "(")):
            return token not in (*self._fixpoints, *self._ended, *self._actions)
        has_operand = following in _STARTS_A_PATH - {"("} | {"{"} or following in self._parser.names
        return (
            token in ("X", "F", "G", "GF", "FG", "fair")
            and has_operand
            and token not in self._fixpoints
        )

    def _fixpoint(self, kind: str, at: Position, reach: int) -> Formula:
        parser, checker = self._parser, self._checker
        name = parser.name("the name of the fixpoint")
        written = parser.bracketed(self._parameter)
        parameters = checker.variables([declared for declared, _ in written])
        signature = Signature(name, tuple([variable.sort for variable in parameters.values()]))
        initial = self._arguments(signature, [first for _, first in written], at)
        outer = self._fixpoints
        self._fixpoints = outer | {name: signature}
        body = self._bound(parameters, reach, in_path=False)
        self._fixpoints = outer
        self._ended[name] = at
        variables = tuple(parameters.values())
        return Fixpoint(at, parser.end_of_last(), cast(Any, kind), name, variables, initial, body)

    def _parameter(self) -> tuple[Syntax, Syntax]:
        """`n: Nat = 0`."""
        parser = self._parser
        _, offset, name, _ = parser.identifier("a parameter")
        parser.expect(":")
        sort = parser.sort()
        if not parser.accept("="):
            raise parser.unexpected("`=` and the parameter's first value")
        return ("typed", offset, name, (sort,)), parser.term()

    def _arguments(
        self, fixpoint: Signature, nodes: list[Syntax], at: Position
    ) -> tuple[Term, ...]:
        with self._errors:
            return choose_signature(self._checker, [fixpoint], nodes, at)[1]
        return ()

    def _recursion(self, at: Position) -> Formula:
        parser = self._parser
        name, nodes = parser.name("a formula"), parser.bracketed(parser.term)
        if name in self._fixpoints:
            arguments = self._arguments(self._fixpoints[name], nodes, at)
            return Recursion(at, parser.end_of_last(), name, arguments)
        hint = nearest(name, [*self._fixpoints, "true", "false", "mu", "nu"])
        if ended := self._ended.get(name):
            place = f"line {ended.line}, column {ended.column}"
            hint = f"the fixpoint at {place} ends earlier: {BRACKET_HINT}"
        elif name in self._actions:
            hint = f"an action goes inside a modality, as in `<{name}>true`"
        elif self._is_data(name) or self.states.has(name):
            hint = "data goes inside `val(...)`"
        self._errors.add(InputError(f"unknown fixpoint variable {quoted(name)}", at, hint))
        return Val(at, parser.end_of_last(), TRUE)

    def _is_data(self, name: str) -> bool:
        checker = self._checker
        return name in checker.scope or name in checker.vocabulary.symbols or name in FUNCTIONS

    def _path(self, minimum: int = 0, reach: int = 0) -> Path:
        parser = self._parser
        at, depth = parser.position(parser.index), parser.depth
        parser.descend()
        left = self._path_operand(at, reach)
        while (priority := self._path_priority()) >= minimum:
            operator = parser.tokens[parser.index]
            if operator in CONNECTIVES:
                left = self._connective(self._acting(left), at, in_path=True)
            elif priority == _REPETITION:
                parser.index += 1
                # Repeating a repetition adds nothing, and would nest without bound.
                if isinstance(left, Regular) and left.operator in ("*", "++"):
                    operator, (left,) = "*" if left.operator == "*" else operator, left.parts
                left = Regular(at, parser.end_of_last(), "*" if operator == "*" else "++", (left,))
            else:
                parts = [left]
                while self._path_priority() == priority:
                    parser.index += 1
                    parts.append(self._path(priority + 1, priority + 1))
                left = Regular(at, parser.end_of_last(), cast(Any, operator), tuple(parts))
        parser.depth = depth
        return left

    def _path_priority(self) -> int:
        """Of the next token. A `+` is a choice if a formula follows, and otherwise repeats."""
        parser = self._parser
        token, following = parser.tokens[parser.index], parser.tokens[parser.index + 1]
        if token == "@":
            raise parser.fault("time (the operator `@`) is not supported")
        if token == "++":
            raise parser.fault("`++` does not join paths", "write `a+ + b`, with a space")
        if token == "+" and following not in _STARTS_A_PATH and following not in parser.names:
            return _REPETITION
        return _IN_PATHS.get(token, -1)

    def _path_operand(self, at: Position, reach: int) -> Path:
        parser = self._parser
        if shared := self._shared_operand(at, reach, in_path=True):
            return shared
        if parser.tokens[parser.index] == "(":
            return parser.enclosed(self._path)
        written = parse_actions(parser)
        end = parser.end_of_last()
        actions = []
        with self._errors:
            if len(written) == 1 and (condition := self._as_condition(*written[0])):
                return Val(at, end, condition)
            if self._takes_bare_names:
                return self._with_any_arguments(written, at, end)
            actions = [self._action(*action) for action in written]
        return Match(at, end, tuple(actions))

    def _action(self, name: Syntax, nodes: list[Syntax]) -> Action:
        try:
            return check_action(self._checker, self._actions, name, nodes)
        except InputError as error:
            if not nodes and name[2] in self._actions:
                error.hint = any_arguments(self._actions[name[2]][0])
            raise

    def _with_any_arguments(
        self, written: list[tuple[Syntax, list[Syntax]]], at: Position, end: int
    ) -> Formula:
        numbers = count()

        def readings(name: Syntax, nodes: list[Syntax]) -> Iterator[tuple[Action, list[Variable]]]:
            if nodes or name[2] not in self._actions:
                yield check_action(self._checker, self._actions, name, nodes), []
                return
            for signature in self._actions[name[2]]:
                fresh = [Variable(f"x{next(numbers)}@", sort, at) for sort in signature.sorts]
                yield Action(signature, tuple(fresh), at), fresh

        choices: list[Formula] = []
        for chosen in product(*[readings(*action) for action in written]):
            bound = tuple([variable for _, fresh in chosen for variable in fresh])
            match = Match(at, end, tuple([action for action, _ in chosen]))
            choices.append(Quantifier(at, end, "exists", bound, match) if bound else match)
        return Connective(at, end, "||", tuple(choices)) if choices[1:] else choices[0]

    def _as_condition(self, name: Syntax, nodes: list[Syntax]) -> Term | None:
        """As in mCRL2, a name or a call that reads as Bool data is that, even without `val`."""
        if not self._is_data(name[2]):
            return None
        try:
            return self._checker.whole(
                ("apply", name[1], "", (name, *nodes)) if nodes else name, BOOL
            )
        except Mismatch:
            return None


class FarReader(FormulaReader):
    """Lets each binder reach as far as it can: `[a] forall n: Nat. f => g` binds `n` in `g` too."""

    def _bound(self, variables: dict[str, Variable], reach: int, in_path: bool) -> Formula:
        return super()._bound(variables, 0, in_path)
