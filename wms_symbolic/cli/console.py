"""All that a command writes to standard output and standard error."""

import io
import os
import sys

from wms_symbolic.cli.messages import Draft, End
from wms_symbolic.cli.options import Settings
from wms_symbolic.reports.wording import counted
from wms_symbolic.system.monitor import Progress

_SILENT_SECONDS = 1
_LOG_SECONDS = 2  # between lines of progress with -v, where there is no terminal to redraw


class Console:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._live = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._next_progress: float = _SILENT_SECONDS
        self._drawn = 0
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")

    def write(self, text: str, aside: bool = False) -> None:
        self._draw("")
        print(text, file=sys.stderr if aside else sys.stdout, flush=True)

    def show_progress(self, progress: Progress, seconds: float) -> None:
        if self._settings.quiet or seconds < self._next_progress:
            return
        if self._live:
            self._draw(_progress_text(progress, seconds))
        elif self._settings.verbose:
            self._next_progress = seconds + _LOG_SECONDS
            self.write(_progress_text(progress, seconds), aside=True)

    def conclude(self, draft: Draft, end: End, progress: Progress) -> None:
        self._draw("")
        fields, lines = draft.fields, [draft.text] if draft.text else []
        if end.error is not None:
            fields, lines = {"error": end.error, **{key: fields[key] for key in draft.lasting}}, []
        elif end.reason is not None:
            fields = fields | {"complete": False, "stopped": end.reason, "timed_out": end.timed_out}
            if fields.get("states", 0) is None:
                fields["states"] = progress.states
                lines.append(f"number of states >= {progress.states} (incomplete)")
        if self._settings.json:
            import json

            self.write(json.dumps(fields))
        elif lines:
            self.write("\n".join(lines))
        if end.reason is not None:
            details = () if self._settings.quiet else end.details
            self.write("\n".join([f"stopped: {end.reason}", *details]), aside=True)

    def _draw(self, text: str) -> None:
        """Replace the line of progress. It must not wrap, or it could not be erased."""
        if text or self._drawn:
            text = text[: (os.get_terminal_size(sys.stderr.fileno()).columns or 80) - 1]
            blank = f"\r{'':{self._drawn}}" if len(text) < self._drawn else ""
            print(f"{blank}\r{text}", end="", file=sys.stderr, flush=True)
            self._drawn = len(text)


def _progress_text(progress: Progress, seconds: float) -> str:
    if progress.doing or not progress.states:
        return f"{progress.doing or 'working'}, {seconds:.1f} s"
    text = counted(progress.states, "state")
    if progress.nodes:  # a listing has none
        text += f", {counted(progress.nodes, 'node')}, round {progress.round:,}"
    text += f", {seconds:.1f} s"
    return text + (f"; {progress.growing[0]} keeps growing" if progress.growing else "")
