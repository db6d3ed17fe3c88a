"""Verdicts as a JUnit report, the XML that CI services show as test results.

    <testcase name="no-deadlock" classname="queue.mcrl2">
      <failure message="no-deadlock: fails" type="fails">the counterexample</failure>
    </testcase>

It has no times: the properties share one search, and so the same input gives the same bytes.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Comment, Element, SubElement, indent, tostring

from wms_symbolic.errors import InputError, WmsError
from wms_symbolic.reports.text.answers import VERDICTS, Finding, headline, verdict_text

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_UNFINISHED = "no answer: the run ended first"
_PASSED, _FAILURE, _ERROR = "system-out", "failure", "error"


class Suite:
    """A test case for each name, which is an error until it gets its finding."""

    def __init__(self, title: str, names: Sequence[str], provenance: Mapping[str, object]) -> None:
        self._title = title
        self._names = names or [title]  # a report without cases would count as passed
        self._provenance = provenance
        self._open = set(range(len(self._names)))
        self._cases = [self._case(name, _ERROR, "stopped", _UNFINISHED) for name in self._names]

    def put(self, index: int, finding: Finding) -> None:
        """It passes if its verdict is the expected one. Without an expectation it must hold."""
        name, text = self._names[index], verdict_text(finding)
        if (refusal := finding.refusal) is not None:
            case = self._case(name, _ERROR, "refused", refusal.message, str(refusal))
        elif finding.holds is None:
            case = self._case(name, _ERROR, "stopped", finding.explanation, text)
        else:
            tag = _PASSED if finding.is_good else _FAILURE
            case = self._case(name, tag, VERDICTS[finding.holds], headline(finding), text)
        self._cases[index] = case
        self._open.discard(index)

    def stop(self, error: WmsError) -> None:
        """This is why the cases without a finding have none. The first of them tells it in full."""
        kind, reason, text = "stopped", str(error).partition("\n")[0], ""
        if isinstance(error, InputError):
            kind, text = "refused", str(error)
        for index in sorted(self._open):
            name = self._names[index]
            self._cases[index] = self._case(name, _ERROR, kind, f"no answer: {reason}", text)
            text = ""

    def pieces(self) -> list[str]:
        """Always as many. The cases are kept as text, since the report changes with each one."""
        tags = Counter(tag for tag, _ in self._cases)
        counts = {"tests": len(self._cases), "failures": tags[_FAILURE], "errors": tags[_ERROR]}
        totals = {name: str(count) for name, count in counts.items()}
        root = Element("testsuites", {"name": "wms-symbolic", **totals})
        suite = SubElement(root, "testsuite", {"name": self._title, **totals, "skipped": "0"})
        properties = SubElement(suite, "properties")
        for name, value in self._provenance.items():
            if not isinstance(value, dict):  # the title has the constants
                SubElement(properties, "property", name=name, value=str(value))
        suite.append(Comment(""))
        head, tail = _markup(root, 0).split("    <!---->\n")
        start = f'<?xml version="1.0" encoding="utf-8"?>\n{head}'
        return [start, *(markup for _, markup in self._cases), f"{tail}\n"]

    def _case(
        self, name: str, tag: str, kind: str, message: str, text: str = ""
    ) -> tuple[str, str]:
        case = Element("testcase", name=name, classname=self._title)
        outcome = SubElement(
            case, tag, {} if tag == _PASSED else {"message": message, "type": kind}
        )
        outcome.text = text or message
        return tag, f"    {_markup(case, 2)}\n"


def _markup(element: Element, level: int) -> str:
    """What XML cannot hold, even as a reference, is written as in Python: `\\x1b`."""
    indent(element, level=level)
    return _NOT_XML.sub(lambda found: ascii(found[0])[1:-1], tostring(element, encoding="unicode"))
