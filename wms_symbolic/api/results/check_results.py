"""The result of checking one formula, as users get it."""

from __future__ import annotations

from typing import NamedTuple

from wms_symbolic.api.comments import has_inner_comment, parted
from wms_symbolic.api.given_formulas import Formula
from wms_symbolic.api.results.scene_files import svg_file
from wms_symbolic.api.results.told_traces import Trace
from wms_symbolic.errors import InputError
from wms_symbolic.reports.pictures.scenes import Scene
from wms_symbolic.reports.text.answers import Finding, verdict_text


class Result(NamedTuple):
    """Whether a formula holds in the initial state, and why. `str(result)` tells it all.

    `holds` is None if a limit stopped the run, or if there is a `refusal`: Undecided if the tool
    cannot decide the formula, or EvaluationError if it needs a term that has no value.
    `trace` is a counterexample or a witness from the initial state, and `loop` is the cycle that
    follows it in a lasso. Both are empty if there is no evidence, and then `has_trace` is false.
    `notes` are warnings about what the verdict is worth. `trace_file` is where the trace is.
    `expected` is the verdict that the formula's comments expect, or None if that was not asked.
    `broken_at` is the number, from 1, of the step at which the property breaks, or None if no
    single step is to blame.
    """

    name: str
    holds: bool | None
    trace: Trace = Trace()
    loop: Trace = Trace()
    has_trace: bool = False
    explanation: str = ""
    notes: tuple[str, ...] = ()
    refusal: InputError | None = None
    trace_file: str | None = None
    expected: bool | None = None
    formula: Formula = Formula.from_text("")
    broken_at: int | None = None

    @classmethod
    def of(cls, formula: Formula, expect: bool = False) -> Result:
        """One without an answer. Raises InputError for an expectation that is misspelt."""
        result = cls(formula.name, None, formula=formula)
        if not expect:
            return result
        from wms_symbolic.api.expectations import expectation

        return result._replace(expected=expectation(formula.source))

    def __bool__(self) -> bool:
        """True only if the formula is known to hold."""
        return self.holds is True

    def __str__(self) -> str:
        return verdict_text(self.finding())

    def _repr_html_(self) -> str:
        from wms_symbolic.reports.html import pages

        return pages.fragment(pages.verdict(self.finding()))

    def svg(self) -> str:
        """The text of an SVG file, with the evidence as a sequence diagram."""
        return svg_file(Scene.of_finding(self.finding()))

    def finding(self) -> Finding:
        """What the reports show of it."""
        comment, formula = parted(self.formula.source.text)
        if formula.split() == self.name.split() and not has_inner_comment(formula):
            formula = ""
        return Finding(
            self.name,
            self.holds,
            self.trace.steps,
            self.loop.steps,
            self.explanation,
            self.notes,
            self.expected,
            self.refusal,
            self.formula.kind,
            formula,
            comment,
            self.broken_at,
        )

    @property
    def as_expected(self) -> bool | None:
        """None without an answer or an expectation."""
        return None if None in (self.holds, self.expected) else self.holds == self.expected

    @property
    def evidence(self) -> Trace:
        """The trace, and then once round the loop."""
        return self.trace.then(self.loop)

    def as_json(self) -> dict[str, object]:
        return {
            "property": self.name,
            "file": self.formula.file,
            "kind": self.formula.kind,
            "sha256": self.formula.source.sha256 if self.formula.is_read else None,
            "holds": self.holds,
            "expected": self.expected,
            "as_expected": self.as_expected,
            "trace": list(self.trace),
            "loop": list(self.loop),
            "has_trace": self.has_trace,
            "explanation": self.explanation,
            "notes": list(self.notes),
            "steps": [step.as_json() for step in self.evidence.steps],
            "error": self.refusal and self.refusal.as_json(),
        } | ({} if self.trace_file is None else {"trace_file": self.trace_file})
