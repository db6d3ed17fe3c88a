"""Gives equations their sorts, and replaces those of the constants that `-D` sets."""

from collections.abc import Mapping

from wms_symbolic.errors import InputError, Position, Source
from wms_symbolic.language.syntax.diagnostics import Errors, nearest, quoted
from wms_symbolic.language.syntax.lexer import END
from wms_symbolic.language.syntax.parser import Parser
from wms_symbolic.language.syntax.untyped import Declarations, Syntax
from wms_symbolic.language.trees.terms import (
    BOOL,
    TRUE,
    Apply,
    Arrow,
    Builtin,
    Equation,
    Symbol,
    Term,
    Variable,
)
from wms_symbolic.language.trees.traversal import children, spine
from wms_symbolic.language.trees.upcasts import ANY, closed, is_open, join
from wms_symbolic.language.typing.term_checker import TermChecker
from wms_symbolic.language.typing.vocabulary import Vocabulary


def check_equations(
    checker: TermChecker, declarations: Declarations, errors: Errors
) -> list[Equation]:
    """As in mCRL2, an equation that cannot be read from left to right is left out."""
    equations = []
    for declared, written in declarations.equations:
        try:
            variables = checker.variables(declared)
        except InputError as error:
            errors.add(error)
            continue
        checker.scope = variables
        by_identity = {id(variable): variable for variable in variables.values()}
        for condition, left, right in written:
            try:
                equations.append(_equation(checker, by_identity, condition, left, right))
            except _Unusable as reason:
                errors.warn(f"this equation is ignored: {reason.message}", reason.at)
            except InputError as error:
                errors.add(error)
    checker.scope = {}
    return equations


class _Unusable(InputError):
    """An equation is well typed, but is no rewrite rule."""


def _equation(
    checker: TermChecker,
    variables: Mapping[int, Variable],
    condition: Syntax | None,
    left: Syntax,
    right: Syntax,
) -> Equation:
    checker.bound = {}
    in_pattern: dict[int, int] = {}
    checker.uses = in_pattern
    checker.start()
    pattern = checker.infer(left, ANY)
    checker.uses = {}
    if is_open(pattern.sort):
        other = checker.tentative(right, ANY)
        sort = join(pattern.sort, other.sort if other else ANY) or ANY
        checker.uses = in_pattern
        pattern = checker.infer(left, closed(sort))
        checker.uses = {}
    guard = checker.whole(condition, BOOL, "a condition") if condition else TRUE
    value = checker.whole(right, pattern.sort, "the right side")
    if not isinstance(spine(pattern)[0], Symbol | Builtin):
        raise _Unusable("its left side is neither a map nor a call of one", checker.at(left))
    for identity, offset in checker.uses.items():
        if identity in variables and identity not in in_pattern:
            message = f"{quoted(variables[identity].name)} does not occur on its left side"
            raise _Unusable(message, Position(checker.source, offset))
    if any(isinstance(variables[used].sort, Arrow) for used in in_pattern if used in variables):
        _refuse_applied_variables(pattern)
    return Equation(guard, pattern, value)


def _refuse_applied_variables(pattern: Term) -> None:
    if isinstance(pattern, Apply) and isinstance(pattern.head, Variable):
        raise _Unusable(f"its left side calls the variable {quoted(pattern.head.name)}", pattern.at)
    if isinstance(pattern, Apply | Builtin):
        for part in children(pattern):
            _refuse_applied_variables(part)


def with_constants(
    equations: list[Equation], constants: Mapping[str, str], vocabulary: Vocabulary
) -> list[Equation]:
    """`equations`, with `name = text` in place of those that define each of the `constants`."""
    maps = vocabulary.data([]).maps
    for name, text in constants.items():
        named = [symbol for symbol in maps if symbol.name == name]
        named = [symbol for symbol in named if not isinstance(symbol.sort, Arrow)] or named
        if len(named) != 1:
            known = [symbol.name for symbol in maps if not isinstance(symbol.sort, Arrow)]
            listed = f"its constants are {', '.join(known[:12])}" if known else "it has none"
            message = f"the model declares no constant {quoted(name)} under `map`"
            raise InputError(message, None, nearest(name, known) or listed)
        (symbol,) = named
        parser = Parser(Source(f"-D {name}", text))
        node = parser.term()
        parser.expect(END)
        if name in parser.names:
            at = parser.position(parser.tokens.index(name))
            raise InputError(f"the value of {quoted(name)} cannot use {quoted(name)} itself", at)
        checker = TermChecker(parser.source, vocabulary)
        value = checker.whole(node, symbol.sort, f"the value of {quoted(name)}")
        equations = [each for each in equations if spine(each.left)[0] is not symbol]
        equations.append(Equation(TRUE, symbol, value))
    return equations
