"""The sizes beyond which a text is refused, and the errors that reading it can give."""

from collections.abc import Iterable

from wms_symbolic.errors import InputError, Position, diagnostic

FILE_BYTES = 16 << 20  # a file beyond that is hardly a model, and may have no end
NUMBER_DIGITS = 4000  # Python converts at most 4300 digits
SORT_SIZE = 5000  # sorts in one sort expression, once aliases are written out
ARGUMENT_LISTS = 100  # of one function sort, as in `A -> B -> C`
ERRORS = 10  # reported per run
_LONGEST_NAME = 80  # characters that a message quotes
_MOST_NAMES = 12  # that a hint lists

# Python 3.12.1 allows only about 500 levels of recursion through C. So a walk over a tree must not
# call itself through `map`, `any`, `all`, a cached property or `method(*arguments)`. See
# `deep_equality.py` for what to use.
NESTING = 1000
TOO_DEEP = f"this is nested more than {NESTING} levels deep"


class SyntaxFault(InputError):
    """The text does not follow the grammar."""


class MissingSemicolon(SyntaxFault):
    """A declaration ends without its `;`."""


class UnknownName(InputError):
    """A term has a name that is neither declared nor bound."""

    def __init__(self, name: str, at: Position | None, hint: str | None) -> None:
        super().__init__(f"unknown name {quoted(name)}", at, hint)
        self.args = name, at, hint
        self.name = name


class Mismatch(InputError):
    """A term does not have the sort that is needed; another overload may still fit."""


class Ambiguity(Mismatch):
    """A term has several readings; a context that knows the sort may still choose."""


class AmbiguousCall(Ambiguity):
    """Several functions of one name take the arguments of a call."""


class Errors:
    """Collects errors, so that one run reports several, and adds warnings to the given list.

    `with errors:` notes an InputError, and goes on after the block.
    """

    def __init__(self, warnings: list[str] | None = None) -> None:
        self._found: list[InputError] = []
        self._warnings = [] if warnings is None else warnings

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if isinstance(error, InputError):
            self.add(error)
        return isinstance(error, InputError)

    def warn(self, message: str, at: Position | None, hint: str | None = None) -> None:
        if len(self._warnings) < ERRORS:
            self._warnings.append(diagnostic("warning", message, at, hint))

    def add(self, error: InputError) -> None:
        if all((error.message, error.at) != (known.message, known.at) for known in self._found):
            self._found.append(error)
        if len(self._found) >= ERRORS:
            self.check()

    def check(self) -> None:
        """Raises the errors so far: only those of syntax if any, as they may cause the rest."""
        if not self._found:
            return
        found = [error for error in self._found if isinstance(error, SyntaxFault)] or self._found
        found.sort(key=lambda error: error.at.offset if error.at else 0)
        first, *others = [InputError(error.message, error.at, error.hint) for error in found]
        first.others = others
        raise first from None


def quoted(text: str) -> str:
    return f"`{text}`" if len(text) <= _LONGEST_NAME else f"`{text[:_LONGEST_NAME]}...`"


def listed(names: Iterable[str]) -> str:
    shown = list(map(quoted, names))
    return ", ".join(shown[:_MOST_NAMES]) + (", ..." if len(shown) > _MOST_NAMES else "")


def counted(number: int, noun: str) -> str:
    return f"{number or 'no'} {noun}{'' if number == 1 else 's'}"


def nearest(name: str, known: Iterable[str]) -> str | None:
    """A hint that names the known name most like `name`, if one is close."""
    from difflib import get_close_matches

    by_folded = {other[:_LONGEST_NAME].lower(): other for other in known if other != name}
    matches = get_close_matches(name[:_LONGEST_NAME].lower(), by_folded, n=1)
    return f"did you mean {quoted(by_folded[matches[0]])}?" if matches else None
