"""Linear-time formulas as the tests' own trees, and their meaning on one lasso, by definition.

    text(("G", ("=>", ("step", "a"), ("F", ("val", "P.n == 2")))))  # G ({a} => F val(P.n == 2))

A tree is an operator with its operands, a leaf `("val", text)` or `("step", text)`, `("true",)`,
`("false",)`, or `("forall", Range, body)` and the same with `exists`. Nothing here comes from the
package's reader of such formulas.
"""

import re
from functools import reduce
from typing import NamedTuple

TRUE, FALSE = ("true",), ("false",)
UNARY = "!", "X", "F", "G"
LEVELS = ("=>",), ("||",), ("&&",), ("U", "W", "R")
FAIRNESS = "", "weak", "strong"
_LEVEL = {operator: level for level, operators in enumerate(LEVELS) for operator in operators}
_TOKEN = re.compile(r"\s*(=>|\|\||&&|val\(|\w+|\S)")


class Range(NamedTuple):
    """A variable and the texts of its values. In an infinite sort, a `guard` singles them out."""

    name: str
    sort: str
    values: tuple[str, ...]
    guard: str = ""


def text(tree, fairness=""):
    return f"fair {fairness}; " * bool(fairness) + _printed(tree, 0, True)


def _printed(tree, least, last):
    """Brackets go round an operator looser than `least`, and a quantifier that is not `last`."""
    match tree:
        case ("val", expression):
            return f"val({expression})"
        case ("step", action):
            return f"{{{action}}}"
        case (constant,):
            return constant
        case (operator, part):
            return f"{operator}{' ' * (operator != '!')}{_printed(part, len(LEVELS), last)}"
        case (kind, Range() as over, body):
            if over.guard:
                body = ("=>" if kind == "forall" else "&&", ("val", over.guard), body)
            whole = f"{kind} {over.name}: {over.sort} . {_printed(body, 0, True)}"
            return whole if last else f"({whole})"
    operator, left, right = tree
    level = _LEVEL[operator]
    last = last or level < least
    whole = f"{_printed(left, level + 1, False)} {operator} {_printed(right, level, last)}"
    return f"({whole})" if level < least else whole


def parsed(source):
    """The tree and the fairness of a formula without quantifiers outside its leaves."""
    head = re.match(r"\s*(?:fair (\w+);)?(.*)", re.sub("%.*", "", source), re.DOTALL)
    tokens = list(_tokens(head[2].strip()))[::-1]

    def operand():
        token = tokens.pop()
        if token in UNARY:
            return token, operand()
        if token == "(":
            inner = binary(0)
            assert tokens.pop() == ")", source
            return inner
        return {"true": TRUE, "false": FALSE}[token] if isinstance(token, str) else token

    def binary(level):
        if level == len(LEVELS):
            return operand()
        left = binary(level + 1)
        if tokens and tokens[-1] in LEVELS[level]:
            return tokens.pop(), left, binary(level)
        return left

    tree = binary(0)
    assert not tokens, source
    return tree, head[1] or ""


def _tokens(rest):
    while rest:
        found = _TOKEN.match(rest)
        token, rest = found[1], rest[found.end() :]
        if token in ("val(", "{"):
            depth, end = 1, 0
            while depth:
                depth, end = depth + (rest[end] in "({") - (rest[end] in ")}"), end + 1
            token, rest = ("step" if token == "{" else "val", rest[: end - 1]), rest[end:]
        yield token


def ground(tree, bound=()):
    """Without quantifiers: each leaf binds the variables that it mentions to their values."""
    match tree:
        case ("val" | "step" as kind, body):
            for over, value in bound:
                if re.search(rf"\b{over.name}\b", body):
                    test, body = f"{over.name} == {value}", f"({body})"
                    test = test if kind == "val" else f"val({test})"
                    body = f"exists {over.name}: {over.sort} . {test} && {body}"
            return kind, body
        case (kind, Range() as over, body):
            operator, neutral = ("&&", TRUE) if kind == "forall" else ("||", FALSE)
            cases = (ground(body, (*bound, (over, value))) for value in over.values)
            return reduce(lambda rest, case: (operator, case, rest), cases, neutral)
    return tree[0], *(ground(part, bound) for part in tree[1:])


def truths(tree, steps, back, leaf):
    """The truth of a ground tree at each of `steps`, of which the last is followed by `back`."""
    places = range(len(steps))

    def until(one, other, otherwise):
        """`otherwise` is the answer where `one` lasts for ever, and `other` never comes."""
        futures = ([*places[start:], *places[back:]] for start in places)
        return [next((other[i] for i in f if other[i] or not one[i]), otherwise) for f in futures]

    if tree[0] in ("val", "step"):
        return [leaf(tree, step) for step in steps]
    match tree[0], *(truths(part, steps, back, leaf) for part in tree[1:]):
        case (constant,):
            return [constant == "true" for _ in places]
        case "!", part:
            return [not truth for truth in part]
        case "X", part:
            return [*part[1:], part[back]]
        case "F", part:
            return [any(part[min(start, back) :]) for start in places]
        case "G", part:
            return [all(part[min(start, back) :]) for start in places]
        case "&&", left, right:
            return [left[i] and right[i] for i in places]
        case "||", left, right:
            return [left[i] or right[i] for i in places]
        case "=>", left, right:
            return [not left[i] or right[i] for i in places]
        case "R", left, right:
            return until(right, [left[i] and right[i] for i in places], True)
        case operator, left, right:
            return until(left, right, operator == "W")
