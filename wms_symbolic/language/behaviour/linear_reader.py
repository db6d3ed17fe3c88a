"""Parses and types a linear-time formula.

    G ({req} => F val(Server.done))      is      G(=>(<req>true, F(val(Server.done))))

Temporal operators are connectives, and `{a}` is kept as `<a>true`: a position has just one step.
"""

import re
from typing import Any, cast

from wms_symbolic.errors import InputError, Position
from wms_symbolic.language.behaviour.formula_reader import CONNECTIVES, FormulaReader
from wms_symbolic.language.syntax.diagnostics import nearest, quoted
from wms_symbolic.language.syntax.lexer import END
from wms_symbolic.language.syntax.parser import Parser
from wms_symbolic.language.syntax.priorities import INFIX
from wms_symbolic.language.trees.formulas import (
    Connective,
    Fairness,
    Formula,
    Modality,
    Quantifier,
    Val,
)
from wms_symbolic.language.trees.terms import TRUE

_BINARY = {**CONNECTIVES, "U": 8, "W": 8, "R": 8}
_UNARY, _PREFIX = ("!", "X", "F", "G"), 9
_MOST_PARTS = 50_000  # as many as may come of its quantifiers
_AFTER_DATA = (".", "@", "=", "==", "!=", ">", ">=", "<=")

_MODAL = "this is a linear-time formula; the mu-calculus goes in a `.mcf` file, or after `-f`"
_PAST = "there are no operators for the past; `!b W a` says that `a` precedes `b`"
_ALONE = "write the formula alone, with no keyword or name before it"
_SHORTER = "check them one by one, or use a quantifier inside `val(...)` or `{...}`"
_BOTH_WAYS = "write `(f => g) && (g => f)`"

# What users of other tools write, by its first tokens: in place of an operand, and after one.
_FOR_OPERAND = {
    "[ ]": "always is written `G`",
    "<>": "eventually is written `F`",
    "( )": "next is written `X`",
    "always": "always is written `G`",
    "eventually": "eventually is written `F`",
    "next": "next is written `X`",
    "not": "negation is written `!`",
    "fair": "`fair weak;` or `fair strong;` comes once, at the very start",
    "/": "a comment starts with `%`",
    "- -": "a comment starts with `%`",
    **dict.fromkeys(("[", "<", "mu", "nu"), _MODAL),
    **dict.fromkeys(("LTLSPEC", "ltl"), _ALONE),
    **dict.fromkeys(("Y", "O", "H"), _PAST),
    **dict.fromkeys(
        ("AG", "AF", "AX", "EG", "EF", "EX"),
        "a linear-time formula is about all runs: write `G`, `F` or `X`, or use the mu-calculus",
    ),
}
_FOR_OPERATOR = {
    "< ->": _BOTH_WAYS,
    "<= >": _BOTH_WAYS,
    **dict.fromkeys(("->", "implies"), "implication is written `=>`"),
    **dict.fromkeys(("&", "and"), "conjunction is written `&&`"),
    **dict.fromkeys(("|", "or"), "disjunction is written `||`"),
    **dict.fromkeys(("S", "T"), _PAST),
    "V": "release is written `R`",
    "until": "until is written `U`",
}


def read_fairness(parser: Parser) -> Fairness:
    """`fair weak;`, `fair strong;` or nothing."""
    if not parser.accept("fair"):
        return None
    kind = parser.tokens[parser.index]
    if kind not in ("weak", "strong"):
        hint = "write `fair weak;` or `fair strong;`, and other assumptions as in `G F {a} => ...`"
        raise parser.unexpected("`weak` or `strong`", hint)
    parser.index += 1
    if not parser.accept(";"):
        at = Position(parser.source, parser.end_of_last())
        raise InputError("missing `;`", at, f"write `fair {kind};` and then the formula")
    return cast(Fairness, kind)


class LinearReader(FormulaReader):
    _parts = 0

    def read(self) -> Formula:
        return self._state()

    def _state(self, minimum: int = 0, reach: int = 0) -> Formula:
        parser = self._parser
        at = parser.position(parser.index)
        parser.descend()
        self._parts += 1
        if self._parts > _MOST_PARTS:
            raise parser.fault(f"the formula has more than {_MOST_PARTS:,} parts", _SHORTER)
        left = self._operand(at)
        while (priority := _BINARY.get(operator := parser.tokens[parser.index], -1)) >= minimum:
            if operator in CONNECTIVES:
                left = self._connective(left, at, in_path=False)
            else:
                parser.index += 1
                parts = left, self._state(priority)
                left = Connective(at, parser.end_of_last(), cast(Any, operator), parts)
        if operator == ";" and parser.tokens[parser.index + 1] == "fair":
            raise parser.fault("`fair` follows the formula", _FOR_OPERAND["fair"], parser.index + 1)
        if operator not in _BINARY and operator not in (")", ";", END):
            hint = "data goes inside `val(...)`" if operator in INFIX or operator == "=" else None
            hint = self._foreign(_FOR_OPERATOR) or hint
            raise parser.fault(f"expected an operator, found {quoted(operator)}", hint)
        parser.depth -= 1
        return left

    def _operand(self, at: Position) -> Formula:
        parser = self._parser
        token = parser.tokens[parser.index]
        if token in _UNARY and (token == "!" or parser.tokens[parser.index + 1] not in _AFTER_DATA):
            parser.index += 1
            operand = self._state(_PREFIX)
            return Connective(at, parser.end_of_last(), cast(Any, token), (operand,))
        if token == "{":
            action = self._acting(parser.enclosed(self._path))
            end = parser.end_of_last()
            return Modality(at, end, "diamond", action, Val(at, end, TRUE))
        if token == "(" and parser.tokens[parser.index + 1] != ")":
            return parser.enclosed(self._state)
        # A quantifier's body goes as far to the right as it can.
        shared = self._shared_operand(at, 0, in_path=False)
        if isinstance(shared, Val | Quantifier):
            return shared
        if token == END:
            raise parser.unexpected("a formula")
        raise parser.fault(f"expected a formula, found {quoted(token)}", self._hint(token))

    def _hint(self, token: str) -> str | None:
        parser = self._parser
        following = parser.tokens[parser.index + 1]
        if token in self._actions or token == "tau":
            shown = f"{token}(...)" if following == "(" else token
            return f"an action goes inside braces, as in `{{{shown}}}`"
        if token in _BINARY and following not in _AFTER_DATA:
            return f"`{token}` stands between two formulas"
        if token == "val":
            return "write `val(...)`, with brackets"
        is_data = self._is_data(token) or self.states.has(token) or following in _AFTER_DATA
        if not is_data and (hint := self._foreign(_FOR_OPERAND)):
            return hint
        if re.fullmatch("[XFG]{2,}", token):
            return f"put spaces between the operators: {quoted(' '.join(token))}"
        if not is_data and (hint := nearest(token, ["true", "false", "forall", "exists", "fair"])):
            return hint
        if is_data or token in parser.names or token in ("#", "-") or token.isdigit():
            return "data goes inside `val(...)`, and an action inside `{...}`"
        return None

    def _foreign(self, hints: dict[str, str]) -> str | None:
        first, second = self._parser.tokens[self._parser.index : self._parser.index + 2]
        return hints.get(f"{first} {second}") or hints.get(first)
