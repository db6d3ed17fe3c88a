"""Tells from a file's content whether it is an earlier output, which a new one may replace."""

import codecs
import re
from collections.abc import Callable, Collection
from functools import partial
from typing import BinaryIO, NamedTuple

from wms_symbolic.language.syntax.lexer import KEYWORDS

_READ = 1 << 24  # bytes: of a file's start, or of one line
_ACTION = r"\s*([A-Za-z_][\w']*)\s*(\(\)\s*)?"
_RESERVED = KEYWORDS - {"tau"}


class Kind(NamedTuple):
    """`noun` completes "the file is not ...". `recognises` may also raise a better InputError."""

    noun: str
    recognises: Callable[[BinaryIO], bool]


def starting(noun: str, pattern: bytes) -> Kind:
    """The files whose start matches a regular expression, with whatever line ends."""
    return Kind(noun, partial(_starts_with, pattern))  # unlike a closure, it can be pickled


def _starts_with(pattern: bytes, file: BinaryIO) -> bool:
    start = file.read(_READ).removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
    return re.match(pattern, start, re.DOTALL) is not None


def trace_kind(actions: Collection[str]) -> Kind:
    """Labels and nothing else: a comment is a user's work, and `true` is a formula.

    A list of single words could be anything, so then each must be one of the model's `actions`.
    """

    def recognises(file: BinaryIO) -> bool:
        only_words = only_actions = True
        while line := file.readline(_READ):
            text = line.decode("utf-8-sig", errors="replace").strip()
            for part in _without_arguments(text).split("|") if text else ():
                action = re.fullmatch(_ACTION, part, re.ASCII)
                if action is None or action[1] in _RESERVED or '"' in text:
                    return False
                only_words &= text == action[1]
                only_actions &= action[1] == "tau" or action[1] in actions
        return only_actions or not only_words

    return Kind("a plain trace of this model", recognises)


def _without_arguments(label: str) -> str:
    """`a(f(1), 2)|b` becomes `a()|b`."""
    depth, kept = 0, []
    for piece in re.split(r"([()])", label):
        depth -= piece == ")"
        if depth <= 0:
            kept.append(piece)
        depth += piece == "("
    return "".join(kept)


PAGE = starting(
    "a page that wms-symbolic wrote",
    rb'<!DOCTYPE html>\n.*?\n<body style="margin:0">\n<div class="wms">\n',
)
JUNIT = starting(
    "a report that wms-symbolic wrote", rb'<\?xml[^>]*>\n<testsuites name="wms-symbolic" '
)
AUT = starting("a state space in the .aut format", rb"des *\([\d, ]+\) *(\n|\Z)")
STATES_DOT = starting("an exported state space", rb"digraph states \{\n  node \[shape=circle\];\n")
LIFECYCLE_DOT = starting("the picture of a lifecycle", rb"digraph lifecycle \{\n  graph \[label=")
LIFECYCLE_MERMAID = starting("the picture of a lifecycle", rb'flowchart TD\n  v0\("')
LIFECYCLE_SVG = starting(
    "the picture of a lifecycle",
    rb'<svg[^<]*<g[^<]*<title>lifecycle</title>|<svg class="wms-picture lifecycle" ',
)
