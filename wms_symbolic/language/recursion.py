"""Room for the deep recursion that nested terms and users' recursive equations need."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from wms_symbolic.errors import InputError

FRAMES = 400_000
_STACK_BYTES = 1 << 30


@contextmanager
def deep_recursion() -> Iterator[None]:
    """Allows FRAMES Python frames, and reports recursion beyond that as an InputError.

    A call from Python to Python takes no C stack. A call through C (hashing a tree, `map`, a
    generator) does: Python 3.12 and later bound those separately, while 3.11 counts them against
    the same limit, so there the stack is allowed to grow to match.
    """
    with ExitStack() as restore:
        if sys.getrecursionlimit() < FRAMES:
            restore.callback(sys.setrecursionlimit, sys.getrecursionlimit())
            sys.setrecursionlimit(FRAMES)
            _let_the_stack_grow(restore)
        try:
            yield
        except RecursionError:
            raise InputError("a term or a recursion is nested too deeply") from None


def _let_the_stack_grow(restore: ExitStack) -> None:
    if sys.version_info < (3, 12) and sys.platform == "linux":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_STACK)
        wanted = _STACK_BYTES if hard == resource.RLIM_INFINITY else min(hard, _STACK_BYTES)
        if soft != resource.RLIM_INFINITY and soft < wanted:
            restore.callback(resource.setrlimit, resource.RLIMIT_STACK, (soft, hard))
            resource.setrlimit(resource.RLIMIT_STACK, (wanted, hard))
