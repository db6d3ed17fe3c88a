"""Plain text as HTML: a message, or the comment of a property.

    paragraphs("A job is\\nnever `Lost`.")      # "<p>A job is never <code>Lost</code>.</p>"

An empty line ends a paragraph, `- ` or `1. ` starts an item, and indented lines stay as they are.
"""

import re
from collections.abc import Iterable
from html import escape
from textwrap import dedent

_BLOCK = re.compile(
    r"^(?P<item>[ ]*(?:[-*]|\d{1,2}[.)])[ ].*(?:\n[ ]+(?![-*][ ]|\d{1,2}[.)][ ])\S.*)*)"
    r"|^(?P<indented>[ ]{2,}\S.*(?:\n[ ]{2,}\S.*)*)"
    r"|^.+(?:\n(?![ ]{2}|[-*][ ]|\d{1,2}[.)][ ]).+)*",
    re.MULTILINE,
)


def sentence(text: str) -> str:
    """What stands between backquotes is code."""
    return re.sub(r"`([^`]*)`", r"<code>\1</code>", escape(text))


def verbatim(lines: Iterable[str]) -> str:
    return "<pre>" + escape("\n".join(lines)) + "</pre>"


def paragraphs(text: str) -> str:
    parts = []
    for block in _BLOCK.finditer(text):
        if block["indented"]:
            parts.append(verbatim([dedent(block[0])]))
        else:
            start = '<p class="item">' if block["item"] else "<p>"
            parts.append(f"{start}{sentence(' '.join(block[0].split()))}</p>")
    return "\n".join(parts)
