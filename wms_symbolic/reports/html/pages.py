"""HTML that needs no script and no other file: whole pages, and fragments for notebooks."""

from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files

from wms_symbolic.reports.html import figures
from wms_symbolic.reports.html.prose import paragraphs, sentence, verbatim
from wms_symbolic.reports.pictures.canvas import stylesheet
from wms_symbolic.reports.pictures.scenes import Scene
from wms_symbolic.reports.text.answers import Finding, evidence_text, judgement
from wms_symbolic.reports.text.story import Event

_KINDS = {"mu-calculus": "&mu;-calculus", "ltl": "linear time", "invariant": "invariant"}
_HOLE = "<!-- pieces -->"
LEGEND = (
    '<p class="legend">A line joins the agents that take a step together. A filled dot is an agent'
    " whose variables change. A pale agent takes none of the steps shown.</p>"
)


def fragment(*parts: str) -> str:
    """With its style, which touches nothing outside it."""
    style = files(__package__).joinpath("style.css").read_text(encoding="utf-8")
    style += figures.switches() + stylesheet()
    return "\n".join(['<div class="wms">', f"<style>\n{style}</style>", *parts, "</div>"])


def page(title: str, *parts: str) -> str:
    return "\n".join(
        [
            '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            '<meta name="color-scheme" content="light dark">',
            "<style>body > .wms { min-height: 100vh; box-sizing: border-box; }</style>",
            f'<title>{escape(title)}</title>\n</head>\n<body style="margin:0">',
            fragment(f"<h1>{escape(title)}</h1>", *parts),
            "</body>\n</html>\n",
        ]
    )


def table(kind: str, heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The cells are markup, and `kind` is a class in style.css."""
    head = "".join(f"<th>{text}</th>" for text in heads)
    body = "".join(map(_row, rows))
    return f'<table class="{kind}">\n<tr>{head}</tr>\n{body}</table>'


def _row(cells: Sequence[str]) -> str:
    return "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>\n"


def badge(text: str, good: bool | None) -> str:
    kind = "open" if good is None else "good" if good else "bad"
    return f'<span class="badge {kind}">{escape(text)}</span>'


class VerdictsPage:
    """A table of all verdicts, and a section for each that has more to say."""

    def __init__(self, title: str, findings: Sequence[Finding]) -> None:
        self._rows = [_verdict_row(finding, None) for finding in findings]
        self._sections = [""] * len(findings)
        self._has_steps = False
        self._sequences = figures.Sequences()
        heads = "Property", "Verdict", "Kind", "Evidence"
        start, self._table_end = table("verdicts", heads, [[_HOLE]]).split(_row([_HOLE]))
        self._start, self._end = page(title, start + _HOLE).split(_HOLE)

    def put(self, index: int, finding: Finding) -> None:
        anchor, has_steps = None, bool(finding.steps or finding.loop)
        if has_steps or finding.explanation or finding.notes or finding.formula or finding.comment:
            anchor, section = f"property-{index + 1}", _verdict(finding, self._sequences)
            self._sections[index] = f'<section id="{anchor}">\n{section}\n</section>\n'
        self._rows[index] = _verdict_row(finding, anchor)
        self._has_steps |= has_steps

    def pieces(self) -> list[str]:
        """Always as many. They are not joined, since that would copy all after each verdict."""
        opening, closing = self._sequences.around(_HOLE).split(_HOLE)
        middle = f"{self._table_end}\n{LEGEND * self._has_steps}\n{opening}"
        return [self._start, *self._rows, middle, *self._sections, closing + self._end]


def _verdict_row(finding: Finding, anchor: str | None) -> str:
    name = escape(finding.name)
    link = name if anchor is None else f'<a href="#{anchor}">{name}</a>'
    return _row((link, _verdict_badge(finding), _KINDS[finding.kind], evidence_text(finding)))


def verdict(finding: Finding) -> str:
    """One that stands alone."""
    sequences = figures.Sequences()
    return sequences.around(_verdict(finding, sequences))


def _verdict(finding: Finding, sequences: figures.Sequences) -> str:
    parts = [f"<h2>{escape(finding.name)} {_verdict_badge(finding)}</h2>"]
    if finding.comment:
        parts.append(f'<div class="comment">{paragraphs(finding.comment)}</div>')
    if finding.formula:
        parts.append(verbatim([finding.formula.strip()]))
    if finding.steps or finding.loop:
        parts.append(sequences.figure(Scene.of_finding(finding), finding.name))
    if finding.refusal is not None:
        parts.append(verbatim([str(finding.refusal)]))
    elif finding.explanation:
        parts += [f"<p>{sentence(line)}</p>" for line in finding.explanation.split("\n")]
    parts += [f'<p class="note">Note: {sentence(note)}</p>' for note in finding.notes]
    return "\n".join(parts)


def _verdict_badge(finding: Finding) -> str:
    return badge(judgement(finding), finding.is_good)


def trace(steps: Sequence[Event]) -> str:
    if not steps:
        return "<p>The trace has no steps.</p>"
    return figures.sequence(Scene.of_trace(steps), "trace")
