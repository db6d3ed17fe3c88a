"""Explores a space and saves it: now and then on the way, at its end, and when the run is stopped.

At a limit the command stops by itself, and saves. After Ctrl-C, or if it is too busy to notice a
limit, the watchdog has `rescue` called in another thread. That raises Halted in the command's
thread, which takes effect between two statements, and saves without waiting for it: a snapshot is
right wherever the search was interrupted, and OxiDD can be read during a long operation.
"""

import ctypes
import threading
from collections.abc import Callable
from contextlib import suppress

from wms_symbolic.api.given_limits import exhaustion_as_limit
from wms_symbolic.api.state_spaces import StateSpace
from wms_symbolic.cli import codes
from wms_symbolic.cli.messages import Halted, Saving
from wms_symbolic.cli.session import Session
from wms_symbolic.errors import InputError, LimitReached
from wms_symbolic.reports.files.space_files import Saved, SpaceFile

_HALT_TRIES, _HALT_SECONDS = 3, 0.1  # a finaliser or a library may swallow the exception
_SHARES = 1, 1 / 2, 1 / 4, 1 / 8  # of a listing, which are tried in turn if memory runs out


class Saver:
    def __init__(
        self, session: Session, space: StateSpace, file: SpaceFile, fields: dict[str, object]
    ) -> None:
        """It keeps `saved` up to date in the `fields` of the command's draft."""
        self._session = session
        self._space = space
        self._file = file
        self._fields = fields
        self._thread = threading.current_thread()
        self._lock = threading.Lock()
        self._last: Saved | None = None
        self._size = 0
        self._is_over = False

    def explore(self, show_count: Callable[[], None]) -> None:
        """Raises InputError if the whole space cannot be saved."""
        session = self._session
        session.rescue = self.rescue
        session.send(Saving.DUE)
        try:
            while not self._space.explore(work=self._pause()):
                with self._lock:
                    self._save_on_the_way()
            show_count()
        except LimitReached:
            with self._lock:
                self._save_at_a_stop()
            raise
        with self._lock:
            session.send(Saving.BEGUN)
            try:
                session.tell(str(self._save()))
                session.draft(self._fields)
            finally:
                self._end(Saving.DONE)

    def rescue(self) -> None:
        with self._lock:
            for _ in range(0 if self._is_over else _HALT_TRIES):
                if self._thread.is_alive():
                    thread = ctypes.c_ulong(self._thread.ident or 0)
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(Halted))
                    self._thread.join(_HALT_SECONDS)
            self._save_at_a_stop()

    def _pause(self) -> float:
        """The work until the next save on the way."""
        meter = self._session.monitor.meter
        least = max(meter.tuning.save_work, meter.tuning.save_share * meter.total)
        return max(least, meter.tuning.save_pause * self._size)

    def _save(self, share: float = 1) -> Saved:
        session, monitor = self._session, self._session.monitor
        with exhaustion_as_limit(monitor):
            snapshot = self._space.symbolic.snapshot(share)
            self._size = snapshot.size
            self._last = saved = self._file.write(snapshot)
        most = max(monitor.progress.states, saved.states)
        monitor.progress = monitor.progress._replace(states=most)
        session.send(monitor.progress)
        self._fields["saved"] = saved.as_json()
        session.draft(self._fields, self._text())
        return saved

    def _text(self) -> str:
        """For the end of a run that is stopped."""
        if self._last is None or self._session.settings.quiet:
            return ""
        if self._last.complete:
            return str(self._last)
        return f"{self._last}; --load {self._last.file} goes on from there"

    def _save_on_the_way(self) -> None:
        try:
            self._session.log(str(self._save()))
        except (InputError, LimitReached) as error:
            self._session.warn(f"warning: the search goes on, but is not saved for now: {error}")

    def _save_at_a_stop(self) -> None:
        if self._is_over:
            return
        session = self._session
        session.send(Saving.BEGUN)
        try:
            if not self._save_what_fits():
                session.complain("error: there is not enough memory left to save the space")
        except InputError as error:
            session.refuse(error)
            fields = self._fields | {"error": error.as_json()}
            session.draft(fields, self._text(), code=codes.BAD_INPUT)
        except Exception as error:  # the run ends with `_end`, before anyone else could tell
            session.complain(f"internal error while saving: {type(error).__name__}: {error}")
        finally:
            self._end(Saving.OVER)

    def _save_what_fits(self) -> bool:
        with suppress(LimitReached):
            self._save()
            return True
        for share in _SHARES if self._space.symbolic.abandon() else ():
            with suppress(LimitReached):
                self._save(share)
                return True
        return False

    def _end(self, how: Saving) -> None:
        self._is_over = True
        self._session.send(how)
