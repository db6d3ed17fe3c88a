"""What all pictures are made of: text that stays text, lines of a given length, and the frame.

    wrapped([("put(1, 2)", "")], 7)      # [[("put(1, ", "")], [("2)", "")]]

SVG does not wrap text, so a user's text is set in a monospaced font, whose width is known.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files
from itertools import islice
from typing import NamedTuple, TypeAlias
from unicodedata import east_asian_width

Span: TypeAlias = tuple[str, str]  # a text, and its class in picture.css
Line: TypeAlias = Sequence[Span]

LETTER = 7.25  # pixels; the widest of the usual monospaced fonts, at the size in picture.css
LEADING = 15
MARGIN = 12
_NOT_XML = re.compile("[\0-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
_WORD = re.compile(r"(?: → |[^ (|])*[(|]* *")


class Picture(NamedTuple):
    """`kind` is a class of the `svg` element, by which a file is known again."""

    kind: str
    title: str
    width: int
    height: int
    body: str

    def element(self, style: str = "") -> str:
        """For a page that has the `stylesheet`."""
        width, height = self.width, self.height
        return (
            f'<svg class="wms-picture {self.kind}" xmlns="http://www.w3.org/2000/svg"'
            f' width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
            f' style="--width:{width}" xml:space="preserve" aria-label="{plain(self.title)}">\n'
            f"{style}"
            f'<rect class="paper" x=".5" y=".5" width="{width - 1}" height="{height - 1}" rx="6"/>'
            f"\n{self.body}\n</svg>\n"
        )

    def file(self) -> str:
        """It has its own ground, so it can be read on a page of any colour."""
        return self.element(
            f"<title>{plain(self.title)}</title>\n<style>\n{stylesheet()}</style>\n"
        )


def stylesheet() -> str:
    return files(__package__).joinpath("picture.css").read_text(encoding="utf-8")


def plain(text: str) -> str:
    return escape(_NOT_XML.sub("\ufffd", text))


def columns(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text)


def extent(lines: Iterable[Line]) -> int:
    """The pixels that the longest takes."""
    widths = (columns("".join(text for text, _ in line).rstrip()) for line in lines)
    return round(LETTER * max(widths, default=0))


def wrapped(spans: Iterable[Span], room: int, most: int = 12) -> list[Line]:
    """At `most` so many lines of `room` columns. If that is too few, the last ends in `…`."""
    spans = list(spans)
    whole = "".join(text for text, _ in spans)
    starts = [0, *islice(_breaks(whole[: (room + 1) * (most + 1)], room), most)]
    ends = [*starts[1:], len(whole)]
    lines: list[list[Span]] = [[] for _ in starts[:most]]
    at = row = 0
    for text, kind in spans:
        while text and row < len(lines):
            line, piece, text = lines[row], text[: ends[row] - at], text[ends[row] - at :]
            line.append((line.pop()[0] + piece if line and line[-1][1] == kind else piece, kind))
            at += len(piece)
            row += at == ends[row]
    if len(starts) > most:
        lines[-1].append(("…", "faint"))
    return [*lines]


def _breaks(text: str, room: int) -> Iterator[int]:
    """Where each further line starts: between words, unless a word is longer than a line."""
    at = used = 0
    for word in _WORD.findall(text):
        for piece in [word] if columns(word.rstrip()) <= room else word:
            if piece and used + columns(piece.rstrip()) > room:
                yield at
                used = 0
            at, used = at + len(piece), used + columns(piece)


def text_at(x: float, y: float, line: Line | str, kind: str = "") -> str:
    """`y` is the baseline."""
    spans = [(line, "")] if isinstance(line, str) else line
    inner = (f'<tspan class="{k}">{plain(text)}</tspan>' if k else plain(text) for text, k in spans)
    look = f' class="{kind}"' if kind else ""
    return f'<text{look} x="{x:g}" y="{y:g}">{"".join(inner)}</text>'


def lines_at(x: float, top: float, lines: Iterable[Line], kind: str = "") -> str:
    return "".join(text_at(x, top + 11 + n * LEADING, line, kind) for n, line in enumerate(lines))


def box(x: float, y: float, width: float, height: float, kind: str, radius: int = 0) -> str:
    corners = f' rx="{radius}"' if radius else ""
    return (
        f'<rect class="{kind}" x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}"{corners}/>'
    )
