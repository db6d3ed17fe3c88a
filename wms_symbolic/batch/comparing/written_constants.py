"""Writes constants into a model's text, for mCRL2's tools, which have no -D.

With n = 2, `map n: Nat; eqn n = 1; init delta;` loses its `eqn` section, and ends in a new one.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping

from wms_symbolic.errors import Source
from wms_symbolic.language.reading import read_model
from wms_symbolic.language.syntax.lexer import SECTIONS
from wms_symbolic.language.syntax.parser import Parser
from wms_symbolic.language.syntax.sections import parse_sections
from wms_symbolic.language.syntax.untyped import Syntax
from wms_symbolic.language.trees.terms import Arrow
from wms_symbolic.recursion import deep_recursion


@deep_recursion
def text_with(source: Source, constants: Mapping[str, str]) -> str:
    """A text that means what `read_model(source, constants)` does. Raises InputError.

    The old equations become spaces, so that positions in mCRL2's messages stay right. The new ones
    get a section of their own, where no variable can capture a name.
    """
    if not constants:
        return source.text
    maps = read_model(source, constants).data.maps
    plain = {symbol.name for symbol in maps if not isinstance(symbol.sort, Arrow)}
    parser = Parser(source)
    rest = blanked(parser, _replaced(parser, set(constants), constants.keys() - plain))
    equations = "".join(f"  {name} = {text}\n  ;\n" for name, text in constants.items())
    return f"{rest}\neqn\n{equations}"


def blanked(parser: Parser, spans: Iterable[tuple[int, int]]) -> str:
    """The text with spaces from the first to the last token of each span, which is a `;`."""
    characters = list(parser.source.text)
    for first, last in spans:
        for offset in range(parser.offsets[first], parser.offsets[last] + 1):
            characters[offset] = "\n" if characters[offset] == "\n" else " "
    return "".join(characters)


def _replaced(parser: Parser, names: set[str], functions: set[str]) -> Iterator[tuple[int, int]]:
    """The first and last token of each equation of these names, or section that has no other."""
    tokens = parser.tokens
    for _, equations in parse_sections(parser).equations:
        spans = []
        for _, left, _ in equations:
            kind, offset, name, _ = head = _head(left)
            if kind == "name" and name in (names if head is left else functions):
                first = last = bisect_left(parser.offsets, offset)
                while tokens[first - 1] not in (";", "eqn"):
                    first -= 1
                spans.append((first, tokens.index(";", last)))
        if len(spans) == len(equations):
            spans = [(_section_start(tokens, spans[0][0] - 1), spans[-1][1])]
        yield from spans


def _head(node: Syntax) -> Syntax:
    while node[0] == "apply":
        node = node[3][0]
    return node


def _section_start(tokens: list[str], start: int) -> int:
    """From an `eqn` back to the first `var` that belongs to it."""
    for index in reversed(range(start)):
        if tokens[index] == "var":
            start = index
        elif tokens[index] in SECTIONS:
            break
    return start
