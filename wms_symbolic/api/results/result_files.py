"""The files that keep the results of a check: its page, its traces and its JUnit report.

Each is written anew as a result comes. So a run that is stopped, in whatever way, leaves the
verdicts that it has found, and none of an earlier run. An earlier trace stays until a new one
replaces it, since it may be wanted for a replay on the repaired model.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from wms_symbolic.api.given_formulas import Formula, distinct, titles
from wms_symbolic.api.loaded_models import LoadedModel
from wms_symbolic.api.results.check_results import Result
from wms_symbolic.errors import InputError, WmsError
from wms_symbolic.reports.files.file_kinds import JUNIT, PAGE
from wms_symbolic.reports.files.outputs import AnyPath, Outputs
from wms_symbolic.reports.html.pages import VerdictsPage

_PAGE_HINT = "--html takes a name for the page, as in `--html verdicts.html *.mcf *.ltl`"
_JUNIT_HINT = "--junit takes a name for the report, as in `--junit report.xml *.mcf *.ltl`"

Found = Iterator[tuple[int, Result]]


class ResultFiles:
    """The page and the traces, of which either may be unwanted. Claims them when it is made."""

    def __init__(
        self,
        model: LoadedModel,
        outputs: Outputs,
        unanswered: Sequence[Result],
        html: AnyPath | None,
        trace_dir: AnyPath | None,
    ) -> None:
        stems = (
            f"formula-{number}" if result.formula.file in (None, "-") else result.name
            for number, result in enumerate(unanswered, 1)
        )
        self._names = [f"{s}.trc" for s in distinct(stems, str.casefold)]  # some disks ignore case
        self._folder = self._output = None
        if trace_dir is not None:
            self._folder = model.trace_folder(trace_dir, outputs, self._names)
        if html is not None:
            self._output = outputs.claim(html, PAGE, _PAGE_HINT)
        self._page = VerdictsPage(model.title, [result.finding() for result in unanswered])

    def keeping(self, found: Found) -> Found:
        if self._output is not None:
            self._output.write(self._page.pieces())
        for index, result in found:
            if self._output is not None:
                self._page.put(index, result.finding())
                self._output.write(self._page.pieces())
            if self._folder is not None and result.has_trace:
                file = self._folder.save(self._names[index], result.evidence)
                result = result._replace(trace_file=file)
            yield index, result


class JUnitFile:
    """Written when it is made, with no answers, unless `path` is None.

    An error within `with` is put in the file, as the reason for the answers that it lacks.
    """

    def __init__(
        self,
        outputs: Outputs,
        path: AnyPath | None,
        title: str,
        formulas: Sequence[Formula],
        provenance: Mapping[str, object],
    ) -> None:
        if path == "-":
            raise InputError("a JUnit report cannot go to the standard output", hint=_JUNIT_HINT)
        self._output = None if path is None else outputs.claim(path, JUNIT, _JUNIT_HINT)
        if self._output is not None:
            from wms_symbolic.reports.junit import Suite

            self._suite = Suite(title, distinct(titles(formulas)), provenance)
            self._output.write(self._suite.text())

    def __enter__(self) -> JUnitFile:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self._output is not None and isinstance(error, WmsError):
            self._suite.stop(error)
            with suppress(InputError):  # the first error is the one to tell
                self._output.write(self._suite.text())

    def keeping(self, found: Found) -> Found:
        with self:
            for index, result in found:
                if self._output is not None:
                    self._suite.put(index, result.finding())
                    self._output.write(self._suite.text())
                yield index, result
