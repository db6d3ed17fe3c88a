"""A comparison with mCRL2 as text and as JSON."""

from collections.abc import Sequence

from wms_symbolic.batch.comparing.printed_counts import Count
from wms_symbolic.batch.comparing.side_by_side import Comparison, Side
from wms_symbolic.reports.wording import table


def text(comparisons: Sequence[Comparison]) -> str:
    """For each question a headline, and a line for each side."""
    sides = table(_cells(side) for c in comparisons for side in (c.ours, c.mcrl2))
    lines = []
    for index, comparison in enumerate(comparisons):
        lines += [f"{comparison.title}: {_judgement(comparison)}"]
        lines += sides[2 * index : 2 * index + 2]
        if cause := comparison.cause:
            lines.append(f"  The cause is {cause.kind}: {cause.message}.")
    return "\n".join(lines)


def as_json(comparisons: Sequence[Comparison], whole: bool) -> dict[str, object]:
    """The count comes first. `whole` tells that no more comparisons are to come."""
    counts, *verdicts = comparisons
    agreements = [comparison.agrees for comparison in comparisons]
    complete = whole and None not in agreements
    return {
        "agree": False if False in agreements else complete or None,
        "complete": complete,
        "count": {
            "agree": counts.agrees,
            "ours": _count_fields(counts.ours, rounded=False),
            "mcrl2": _count_fields(counts.mcrl2, rounded=_rounded(counts)),
            "cause": counts.cause and counts.cause._asdict(),
        },
        "results": [
            {
                "property": verdict.title,
                "sha256": verdict.formula and verdict.formula.source.sha256,
                "agree": verdict.agrees,
                "ours": _verdict_fields(verdict.ours),
                "mcrl2": _verdict_fields(verdict.mcrl2),
            }
            for verdict in verdicts
        ],
    }


def _rounded(counts: Comparison) -> bool:
    return bool(counts.mcrl2.answer) and not Count(counts.mcrl2.answer).exact


def _judgement(comparison: Comparison) -> str:
    if comparison.agrees and comparison.formula is None and _rounded(comparison):
        return "agree, as far as mCRL2's count is precise"
    if comparison.mcrl2.status == "unsupported":
        return f"not compared, since {comparison.mcrl2.message}"
    return {True: "agree", False: "DIFFER", None: "not compared"}[comparison.agrees]


def _cells(side: Side) -> list[str]:
    answer = side.answer
    if side.status != "done":
        answer = f">= {answer} ({side.status})" if answer else f"? ({side.status})"
    if side.seconds is None or side.memory is None:
        return [side.tool, answer, "", ""]
    return [side.tool, answer, f"{side.seconds:7.2f} s", f"{side.memory / 2**20:6,.0f} MiB"]


def _fields(side: Side) -> dict[str, object]:
    return {name: value for name, value in side._asdict().items() if name != "answer"}


def _count_fields(side: Side, rounded: bool) -> dict[str, object]:
    exact = side.answer and not rounded
    return {"states": int(side.answer) if exact else None, "printed": side.answer, **_fields(side)}


def _verdict_fields(side: Side) -> dict[str, object]:
    return {"holds": side.answer == "true" if side.answer else None, **_fields(side)}
