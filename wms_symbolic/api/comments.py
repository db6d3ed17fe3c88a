"""Parts the text of a property into its leading comment, as prose, and the formula after that.

parted("% No job is lost.\\n% expect: holds\\n[true*.lose]false")  # "No job is lost.", "[true*..."
"""

import re
from textwrap import dedent

_LEADING = re.compile(r"(?:\s*%[^\r\n]*)*")
_EXPECTATION = re.compile(r"[%\s]*expect[ \t]*:", re.IGNORECASE)
_RULE = re.compile(r"[-=*#%_ ]*")


def parted(text: str) -> tuple[str, str]:
    """The comment is without its `%` signs, its `expect:` line, and lines that only adorn it."""
    formula = _LEADING.sub("", text, count=1)
    lines = re.split(r"\r\n?|\n", text[: len(text) - len(formula)])
    kept = (
        line.strip().lstrip("%").expandtabs(4) for line in lines if not _EXPECTATION.match(line)
    )
    comment = "\n".join("" if _RULE.fullmatch(line) else line for line in kept)
    return dedent(comment).strip("\n"), formula
