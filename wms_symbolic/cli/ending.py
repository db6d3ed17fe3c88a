"""Tells the watchdog when a run ends: at its first End, unless a space is still to be saved.

Saving.DUE, End(interrupted), Saving.BEGUN, Saving.OVER    ends at the last of these
"""

import signal
from math import inf

from wms_symbolic import machine
from wms_symbolic.cli import codes
from wms_symbolic.cli.console import Console
from wms_symbolic.cli.messages import End, Message, Saving
from wms_symbolic.cli.session import Session
from wms_symbolic.cli.workers import start_rescue

_STOPS = codes.LIMIT, codes.INTERRUPTED
_PAST = Saving.DONE, Saving.OVER
# Past a limit, a save must begin within so many seconds and this share of the run, and may take
# so many bytes or this share of the memory limit more.
_PATIENCE, _PATIENCE_SHARE = 10, 0.1
_SAVING_BYTES, _SAVING_SHARE = 512 << 20, 0.25
_ECHO = 0.05  # seconds in which a signal counts once, since `timeout` sends each twice


class Ending:
    def __init__(self, session: Session, pid: int | None, console: Console) -> None:
        self._session = session
        self._pid = pid
        self._console = console
        self._saving: Saving | None = None
        self._end: End | None = None
        self._stopped = self._interrupted = inf

    def after(self, message: Message) -> End | None:
        """How the run ends, if it does so now."""
        if isinstance(message, Saving):
            self._saving = message
            if message is Saving.DUE:
                self.catch_termination()
            if message is Saving.DONE and self._interrupted == inf:
                self._end = None  # the answer may be all but there; if not, the limit strikes again
            return self._end if message in _PAST else None
        if not isinstance(message, End):
            return None
        now, is_stop = self._session.monitor.seconds, message.code in _STOPS
        if self._end is None:
            if self._saving in (None, *_PAST) or not is_stop:
                return message
            self._end, self._stopped = message, now
            start_rescue(self._session, self._pid)
            if message.code == codes.INTERRUPTED and not self._session.settings.quiet:
                self._console.write("saving the space; another Ctrl-C gives up", aside=True)
        if message.code == codes.INTERRUPTED:
            self._interrupted = min(self._interrupted, now)
            return (
                self._give_up("Ctrl-C came again", message)
                if now > self._interrupted + _ECHO
                else None
            )
        return self._past_a_limit(now, self._end) if message.code == codes.LIMIT else None

    def catch_termination(self) -> None:
        """From now on SIGTERM counts as Ctrl-C, since there is something to save."""
        signal.signal(signal.SIGTERM, self._terminate)

    def _past_a_limit(self, now: float, end: End) -> End | None:
        limit, waited = self._session.monitor.memory_limit, now - self._stopped
        if machine.resident_memory(self._pid) > limit + max(_SAVING_BYTES, _SAVING_SHARE * limit):
            return self._give_up("that would take too much memory", end)
        if self._saving is Saving.DUE and waited > _PATIENCE + _PATIENCE_SHARE * self._stopped:
            return self._give_up("an operation of the engine does not end", end)
        return None

    def _give_up(self, why: str, end: End) -> End:
        self._console.write(f"the latest states are not saved: {why}", aside=True)
        return end

    def _terminate(self, *_: object) -> None:
        """A batch system sends this some time before it kills a job."""
        if self._end is None:
            self._session.send(End(codes.INTERRUPTED))
