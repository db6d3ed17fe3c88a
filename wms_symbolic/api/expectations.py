"""Finds the verdict that a formula's comments expect: `% expect: fails` or `% expect: holds`.

expectation(Source("f", "% expect: fails, since writes are blind\\n[true*]<true>true"))  # False
"""

import re
from difflib import get_close_matches

from wms_symbolic.api.comments import COMMENT, is_expectation
from wms_symbolic.errors import InputError, Position, Source
from wms_symbolic.language.syntax.diagnostics import quoted

_VERDICTS = {"holds": True, "fails": False}
_LIKE_VERDICTS = *_VERDICTS, "true", "false", "passes", "violated"
_HINT = "write `% expect: holds` or `% expect: fails`"


def expectation(source: Source) -> bool:
    """True unless a comment says otherwise. Raises InputError for one that is misspelt."""
    first: re.Match[str] | None = None
    for comment in COMMENT.finditer(source.text):
        if not is_expectation(comment):
            if _is_an_attempt(comment):
                at = Position(source, comment.start("key"))
                raise InputError("this expectation is misspelt", at, _HINT)
            continue
        word, at = comment["word"], Position(source, comment.start("word"))
        if word.lower() not in _VERDICTS:
            message = f"{quoted(word)} is no verdict" if word else "expected `holds` or `fails`"
            raise InputError(message, at, _HINT)
        first = first or comment
        if word.lower() != first["word"].lower():
            earlier = f"`expect: {first['word']}` in line {Position(source, first.start()).line}"
            raise InputError(f"this contradicts {earlier}", at, "keep one of them")
    return first is None or _VERDICTS[first["word"].lower()]


def _is_an_attempt(comment: re.Match[str]) -> bool:
    """`% expected: fails` and `% expect fails` are, and `% Expect failures of the disk` is not."""
    key, sign, word, rest = (part.lower() for part in comment.groups())
    return bool(
        (sign or not rest.strip(" \t.;"))
        and get_close_matches(key, ["expect"])
        and get_close_matches(word[:20], _LIKE_VERDICTS)
    )
