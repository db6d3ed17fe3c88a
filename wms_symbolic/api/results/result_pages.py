"""Results as HTML."""

from collections.abc import Iterable
from html import escape

from wms_symbolic.api.results.check_results import Replay, Result
from wms_symbolic.reports.files.outputs import Output
from wms_symbolic.reports.html import pages
from wms_symbolic.reports.text.answers import replay_outcome


def save_page(output: Output, title: str, results: Iterable[Result]) -> None:
    """Write one self-contained page with the verdicts, and each trace as a sequence diagram."""
    output.write([pages.verdicts_page(title, list(map(_finding, results)))])


def result_html(result: Result) -> str:
    return pages.fragment(pages.verdict(_finding(result)))


def replay_html(replay: Replay) -> str:
    outcome = replay_outcome(len(replay.trace), replay.length, replay.stuck, replay.possible)
    return pages.fragment(pages.trace(replay.trace.steps), f"<pre>{escape(outcome)}</pre>")


def _finding(result: Result) -> pages.Finding:
    steps, loop = result.trace.steps, result.loop.steps
    return pages.Finding(result.name, result.holds, steps, loop, result.explanation, result.notes)
