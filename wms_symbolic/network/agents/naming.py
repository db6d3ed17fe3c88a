"""The names by which users know agents and control points."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from wms_symbolic.data.evaluator import Evaluator
from wms_symbolic.data.values.building import constant_value, is_number
from wms_symbolic.data.values.representation import Value, ordered
from wms_symbolic.errors import NOWHERE
from wms_symbolic.graphs import grouped
from wms_symbolic.language.trees.printing import sort_text
from wms_symbolic.language.trees.terms import Literal, Term
from wms_symbolic.network.agents.continuations import Routine

_LONGEST_SUFFIX = 24  # characters; beyond that, numbers are easier to read


class Start(NamedTuple):
    """How the model calls an agent. It `is_made` if `writing_out` gave its text."""

    process: str
    arguments: Sequence[Term]
    is_made: bool


def point_names(points: Collection[Routine]) -> list[str]:
    """`P` at the start of a process, and inside it `P:line`, or `P:line:column` if need be."""
    choices = []
    for point in points:
        process, at = point.origin
        if point.named or at == NOWHERE:
            choices.append((process, process))
        else:
            choices.append((f"{process}:{at.line}", f"{process}:{at.line}:{at.column}"))
    uses = Counter(short for short, _ in choices)
    return _distinct([short if uses[short] == 1 else long for short, long in choices], "#")


def agent_names(starts: Sequence[Start], evaluator: Evaluator) -> list[str]:
    """From each agent's process and arguments: `Store`, `Phil_0`, `Link_left_2`.

    Agents of one process are told apart by their simple arguments, or else numbered from 1.
    """
    names = [start.process for start in starts]
    for members in grouped(range(len(names)), names.__getitem__).values():
        if len(members) > 1:
            suffixes = _suffixes([starts[index] for index in members], evaluator)
            for index, suffix in zip(members, suffixes, strict=True):
                names[index] += suffix
    return _distinct(names, "_")


def full_name(start: Start, evaluator: Evaluator) -> str:
    """With all its simple arguments, whichever other agents there are."""
    words = [_word(term, evaluator) for term in start.arguments]
    return "_".join([start.process, *filter(None, words)])


def _suffixes(starts: list[Start], evaluator: Evaluator) -> list[str]:
    suffixes = [""] * len(starts)
    for column in zip(*[start.arguments for start in starts], strict=False):
        words = [_word(term, evaluator) for term in column]
        longer = [f"{suffix}_{word}" for suffix, word in zip(suffixes, words, strict=True)]
        if all(words) and len(set(longer)) > len(set(suffixes)):
            suffixes = longer
        if len(set(suffixes)) == len(suffixes):
            break
    is_short = max(map(len, suffixes)) <= _LONGEST_SUFFIX
    if is_short and len(set(suffixes)) == len(suffixes):
        return suffixes
    if not any(start.is_made for start in starts):
        return [f"_{number}" for number in range(1, len(starts) + 1)]
    # A recursion may count down, so a place in the text says little.
    suffixes = suffixes if is_short else [""] * len(starts)
    keys = [(_values(start), index) for index, start in enumerate(starts)]
    numbers = Counter[str]()
    for _, index in ordered(keys):
        numbers[suffixes[index]] += 1
        suffixes[index] += f"_{numbers[suffixes[index]]}"
    return suffixes


def _values(start: Start) -> tuple[tuple[str, Value], ...]:
    """Each after its sort, since processes of one name may differ in that."""
    known = [term for term in start.arguments if type(term) is Literal]
    return tuple([("" if is_number(t.sort) else sort_text(t.sort), t.value) for t in known])


def _word(term: Term, evaluator: Evaluator) -> str:
    """A natural number, a Boolean or a constructor without fields as text; otherwise empty."""
    value = constant_value(term)
    if not isinstance(value, int) or not 0 <= value < 10**_LONGEST_SUFFIX:
        return ""
    return evaluator.text(value, term.sort)


def _distinct(names: list[str], separator: str) -> list[str]:
    """Numbers the later uses of a name from 2, skipping what is taken."""
    taken = set(names)
    last: dict[str, int] = {}
    result = []
    for name in names:
        new = name
        while name in last and new in taken:
            last[name] += 1
            new = f"{name}{separator}{last[name]}"
        last.setdefault(name, 1)
        taken.add(new)
        result.append(new)
    return result
