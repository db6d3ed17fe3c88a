"""How a diagram writes a change: the new value, with what it replaces in front of it.

    job(New, 1) -> job(Done, 1)      job(New → Done, 1)
    {1, 2} -> {2, 3}                 {1, 2} → {2, 3}

The arrow stands inside a value only between names or numbers that have the same place in it.
"""

import re
from collections.abc import Iterator, Sequence

from wms_symbolic.reports.pictures.canvas import Span
from wms_symbolic.reports.text.story import Change

_LONGEST_OLD = 150  # characters of an old value, which must leave room for the new one
_ATOM = re.compile(r"-?\d+(?: / \d+)?|[\w']+")
_TOKEN = re.compile(rf"{_ATOM.pattern}|, |->|.", re.DOTALL)
_OPENING, _CLOSING = ("(", "[", "{"), (")", "]", "}")


def change_spans(change: Change, colour: str) -> Iterator[Span]:
    yield f"{change.agent}.{change.variable} = ", "faint"
    if change.before is None:
        yield change.after, f"strong {colour}"
        return
    for was, now in _pairs(change.before, change.after):
        if was != now:
            yield f"{was[:_LONGEST_OLD]}{'…' * (len(was) > _LONGEST_OLD)} → ", "faint"
        yield now, "" if was == now else f"strong {colour}"


def _pairs(before: str, after: str) -> list[tuple[str, str]]:
    """Token by token if only fields differ, and otherwise the two whole values."""
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    if len(old) == len(new):
        pairs = list(zip(old, new, strict=True))
        differing = {place for place, (was, now) in enumerate(pairs) if was != now}
        if differing <= _fields(old) & _fields(new):
            return pairs
    return [(before, after)]


def _fields(tokens: Sequence[str]) -> set[int]:
    """The places of the atoms that are a whole argument, or a whole element of a list.

    None is within a set, a bag or the update of a function, where a place means nothing.
    """
    found: list[int] = []
    brackets: list[tuple[int, bool]] = []  # for each open one: how many came before; if it has keys
    for place, token in enumerate(tokens):
        if token in _OPENING:
            brackets.append((len(found), token == "{"))
        elif not brackets:
            continue
        elif token == "->":
            brackets[-1] = brackets[-1][0], True
        elif token in _CLOSING:
            earlier, has_keys = brackets.pop()
            if has_keys:
                del found[earlier:]
        elif _ATOM.fullmatch(token) and _stands_alone(tokens, place):
            found.append(place)
    return set(found)


def _stands_alone(tokens: Sequence[str], place: int) -> bool:
    following = "".join(tokens[place + 1 : place + 2])
    return tokens[place - 1] in (*_OPENING, ", ") and following in (*_CLOSING, ", ")
