"""Why one occurrence never happens, and the words for that: "`a`, `b` or 3 more"."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple, TypeAlias, TypeVar

from wms_symbolic.errors import Position
from wms_symbolic.language.trees.printing import called, term_text
from wms_symbolic.language.trees.processes import Action, MultiAction

Cause: TypeAlias = Literal["unreached", "guard", "partner", "allow", "block"]

_Item = TypeVar("_Item")

_LISTED = 4  # things in one sentence
_QUOTED = 80  # characters of a term


class Finding(NamedTuple):
    """It `follows` from another occurrence, or shares that one's cause."""

    cause: Cause
    reason: str
    follows: Position | None = None


def where(at: Position) -> str:
    return f"{at.line}:{at.column}"


def shortened(text: str) -> str:
    return text if len(text) <= _QUOTED else text[: _QUOTED - 3] + "..."


def action_text(action: Action) -> str:
    return called(action.signature.name, [term_text(term) for term in action.arguments])


def cited(occurrence: MultiAction) -> str:
    text = "|".join(map(action_text, occurrence.actions)) or "tau"
    return f"`{shortened(text)}` ({where(occurrence.at)})"


def listed(items: Sequence[_Item], word: str, text: Callable[[_Item], str] = str) -> str:
    texts = [text(item) for item in items[: _LISTED + 1]]
    if len(items) > _LISTED + 1:
        texts[_LISTED] = f"{len(items) - _LISTED:,} more"
    return f" {word} ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


def quoted(texts: Iterable[str], word: str) -> str:
    return listed([f"`{shortened(text)}`" for text in dict.fromkeys(texts)], word)
