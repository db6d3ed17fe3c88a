"""Room for the deep recursion that nested terms and users' recursive equations need.

That takes many Python frames, and a large stack for what recurses in C: hashing or comparing a
value, or a BDD operation. Both are settings of the process, and are changed only while needed.
"""

import sys
import threading
from collections.abc import Callable
from functools import partial, wraps
from typing import ParamSpec, TypeVar

from wms_symbolic import machine
from wms_symbolic.errors import InputError

FRAMES = 400_000
_STACK_BYTES = (255 if sys.platform == "win32" else 1024) << 20  # addresses only, until used
_STACK_SHARE = 16  # a thread's stack takes at most one such part of a `ulimit`

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class _Frames:
    """Python has one recursion limit for all threads, so the last to leave puts it back."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.threads: set[int] = set()
        self._usual: int | None = None

    def run(self, work: Callable[[], _Result]) -> _Result:
        thread = threading.get_ident()
        try:
            with self.lock:
                self.threads.add(thread)
                if sys.getrecursionlimit() < FRAMES:
                    self._usual = sys.getrecursionlimit()
                    sys.setrecursionlimit(FRAMES)
            return work()
        except RecursionError:
            raise too_deep() from None
        finally:
            self.threads.discard(thread)
            with self.lock:
                if self._usual is not None and not self.threads:
                    sys.setrecursionlimit(self._usual)
                    self._usual = None


_FRAMES = _Frames()


def too_deep() -> InputError:
    return InputError("a term or a recursion is nested too deeply")


def deep_recursion(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Gives a function FRAMES frames, and reports recursion beyond that as an InputError.

    Only the main thread's stack can grow, so any other hands the call to a new thread and waits.
    """

    @wraps(function)
    def call(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        if threading.get_ident() in _FRAMES.threads:
            return function(*arguments, **keywords)
        work = partial(function, *arguments, **keywords)
        is_main = threading.current_thread() is threading.main_thread()
        return _on_a_growing_stack(work) if is_main else _in_a_new_thread(work)

    return call


def start_deep(work: Callable[[], None]) -> threading.Thread:
    """Run `work` in a new thread that has room for deep recursion."""
    stack = min(_STACK_BYTES, (machine.address_limit() or sys.maxsize) // _STACK_SHARE)
    megabytes = machine.reservable(stack) >> 20
    return start_thread(partial(_FRAMES.run, work), max(megabytes, 1) << 20)


def start_thread(work: Callable[[], None], stack: int) -> threading.Thread:
    """One with a stack of so many bytes, which does not keep the process alive."""
    machine.spare_addresses()
    thread = threading.Thread(target=work, daemon=True)
    with _FRAMES.lock:
        usual = threading.stack_size(stack)
        try:
            thread.start()
        finally:
            threading.stack_size(usual)
    return thread


def _in_a_new_thread(work: Callable[[], _Result]) -> _Result:
    results: list[_Result] = []
    errors: list[BaseException] = []

    def run() -> None:
        try:
            results.append(work())
        except BaseException as error:
            errors.append(too_deep() if isinstance(error, RecursionError) else error)

    start_deep(run).join()
    if errors:
        raise errors.pop()
    return results[0]


def _on_a_growing_stack(work: Callable[[], _Result]) -> _Result:
    if sys.platform != "linux":
        return _FRAMES.run(work)
    import resource

    soft, hard = usual = resource.getrlimit(resource.RLIMIT_STACK)
    most = _STACK_BYTES if hard == resource.RLIM_INFINITY else min(hard, _STACK_BYTES)
    try:
        if soft != resource.RLIM_INFINITY and soft < most:
            resource.setrlimit(resource.RLIMIT_STACK, (most, hard))
        return _FRAMES.run(work)
    finally:
        resource.setrlimit(resource.RLIMIT_STACK, usual)
