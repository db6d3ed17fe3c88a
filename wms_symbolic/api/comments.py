"""Parts the text of a property into its leading comment, as prose, and the formula after that.

parted("% No job is lost.\\n% expect: holds\\n[true*.lose]false")  # "No job is lost.", "[true*..."
"""

import re
from textwrap import dedent

COMMENT = re.compile(
    r"%[% \t]*(?P<key>\w{0,20})[ \t]*(?P<sign>[:=]?)[ \t]*(?P<word>\w*)(?P<rest>[^\r\n]*)"
)
_LEADING = re.compile(r"(?:\s*%[^\r\n]*)*")
_RULE = re.compile(r"[-=*#%_ ]*")


def parted(text: str) -> tuple[str, str]:
    """The comment is without its `%` signs, its `expect:` line, and lines that only adorn it."""
    formula = _LEADING.sub("", text, count=1)
    lines = map(str.strip, re.split(r"\r\n?|\n", text[: len(text) - len(formula)]))
    kept = (
        line.lstrip("%").expandtabs(4) for line in lines if not is_expectation(COMMENT.match(line))
    )
    comment = "\n".join("" if _RULE.fullmatch(line) else line for line in kept)
    return dedent(comment).strip("\n"), formula


def is_expectation(comment: re.Match[str] | None) -> bool:
    """Whether a match of COMMENT starts with `expect:`."""
    return comment is not None and (comment["key"].lower(), comment["sign"]) == ("expect", ":")


def has_inner_comment(formula: str) -> bool:
    """Whether more follows a comment, so that the formula cannot be put on one line."""
    return (first := COMMENT.search(formula)) is not None and bool(formula[first.end() :].strip())
