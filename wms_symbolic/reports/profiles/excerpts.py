"""Cuts the text of one summand or declaration out of the source.

In `P(n: Nat, b: Bool) = (n < 3) -> up . P(n + 1, b) + stop;` the variable n is `n: Nat`, and the
summand of `up` is `(n < 3) -> up . P(n + 1, b)`.
"""

import re

from wms_symbolic.errors import Position

_WIDTH = 60
_REACH = 400  # characters on each side that are looked at, which may span lines
_TOKEN = re.compile(r"[<>=!]=|=>|<>|\+\+|[\w']+|.")
_DEPTHS = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)


def summand_text(at: Position) -> str:
    """A summand's position is that of its action, so its sum and its guard lie before that."""
    before, after = _sides(at)
    tokens = _until(_TOKEN.findall(before)[::-1], {"+", "=", ";", "<>"}, -1)
    count = len(_until(tokens, {"."}, -1))
    while "sum" in (part := _until(tokens[count + 1 :], {"."}, -1)):  # no earlier action's dot
        count += 1 + len(part)
    guard = "".join(reversed(tokens[:count]))
    guard = re.sub(r"^\s*init\b", "", guard)
    rest = "".join(_until(_TOKEN.findall(after), {"+", ";", "<>"}, 1))
    guard, rest = _plain(guard + "|")[:-1], _plain(rest)
    room = max(_WIDTH - len(rest), 2 * _WIDTH // 3)
    return _cut((guard if len(guard) <= room else f"{guard[: room - 4]}... ") + rest)


def declaration_text(at: Position) -> str:
    """Of `x` in `x, y: Nat`, that is `x: Nat`."""
    found = re.match(r"([\w']+)[\w', \t]*:(.*)", after := _sides(at)[1])
    if found is None:
        return _cut(_plain(re.split(r"[^\w']", after)[0]))
    sort = "".join(_until(_TOKEN.findall(found[2]), {",", ".", ";"}, 1))
    return _cut(f"{found[1]}: {_plain(sort)}")


def _sides(at: Position) -> tuple[str, str]:
    """Without comments, and on one line."""
    text, start = at.source.text, max(at.offset - _REACH, 0)
    before = text[start : at.offset]
    if start and "\n" in before:
        before = before.partition("\n")[2]  # which may be the end of a comment
    sides = before, text[at.offset : at.offset + _REACH]
    before, after = (re.sub(r"%.*|\s", " ", side) for side in sides)
    return before, after


def _until(tokens: list[str], ends: set[str], direction: int) -> list[str]:
    """Up to one of the ends outside brackets, or to the bracket that encloses them all."""
    depth = 0
    for index, token in enumerate(tokens):
        depth += direction * _DEPTHS.get(token, 0)
        if depth < 0 or (depth == 0 and token in ends):
            return tokens[:index]
    return tokens


def _plain(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def _cut(text: str) -> str:
    return text if len(text) <= _WIDTH else f"{text[: _WIDTH - 3]}..."
