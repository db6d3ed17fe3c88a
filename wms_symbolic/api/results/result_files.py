"""The files that keep the results of a check: its page, its traces and its JUnit report.

Each is revised as a result comes. So a run that is stopped leaves the verdicts that it has found,
and none of an earlier run. An earlier trace stays until a new one replaces it, since it may be
wanted for a replay on the repaired model.
"""

from __future__ import annotations

from collections.abc import Generator, Iterable, Mapping, Sequence
from contextlib import closing, suppress

from wms_symbolic.api.given_formulas import Formula, distinct, titles
from wms_symbolic.api.loaded_models import LoadedModel
from wms_symbolic.api.results.check_results import Result
from wms_symbolic.errors import InputError, WmsError
from wms_symbolic.reports.files.file_kinds import JUNIT, PAGE
from wms_symbolic.reports.files.outputs import AnyPath, Outputs
from wms_symbolic.reports.files.revisions import Listener, RevisedFile
from wms_symbolic.reports.html.pages import VerdictsPage

_PAGE_HINT = "--html takes a name for the page, as in `--html verdicts.html *.mcf *.ltl`"
_JUNIT_HINT = "--junit takes a name for the report, as in `--junit report.xml *.mcf *.ltl`"

Found = Generator[tuple[int, Result], None, None]


class ResultFiles:
    """The page and the traces, of which either may be unwanted. Claims them when it is made."""

    def __init__(
        self,
        model: LoadedModel,
        outputs: Outputs,
        unanswered: Sequence[Result],
        html: AnyPath | None,
        trace_dir: AnyPath | None,
        listener: Listener | None,
    ) -> None:
        stems = (
            f"formula-{number}" if result.formula.file in (None, "-") else result.name
            for number, result in enumerate(unanswered, 1)
        )
        self._names = [f"{s}.trc" for s in distinct(stems, str.casefold)]  # some disks ignore case
        self._folder = self._file = None
        if trace_dir is not None:
            self._folder = model.trace_folder(trace_dir, outputs, self._names)
        if html is not None:
            self._file = RevisedFile(outputs.claim(html, PAGE, _PAGE_HINT), listener)
        self._page = VerdictsPage(model.title, [result.finding() for result in unanswered])

    def keeping(self, found: Iterable[tuple[int, Result]]) -> Found:
        if self._file is not None:
            self._file.revise(self._page.pieces())
        try:
            for count, (index, result) in enumerate(found, 1):
                if self._file is not None:
                    self._page.put(index, result.finding())
                    self._file.revise(self._page.pieces(), is_last=count == len(self._names))
                if self._folder is not None and result.has_trace:
                    file = self._folder.save(self._names[index], result.evidence)
                    result = result._replace(trace_file=file)
                yield index, result
        except BaseException:
            if self._file is not None:
                with suppress(InputError):  # the first error is the one to tell
                    self._file.flush()
            raise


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
        listener: Listener | None = None,
    ) -> None:
        if path == "-":
            raise InputError("a JUnit report cannot go to the standard output", hint=_JUNIT_HINT)
        self._file, self._count = None, len(formulas)
        if path is not None:
            from wms_symbolic.reports.junit import Suite

            self._file = RevisedFile(outputs.claim(path, JUNIT, _JUNIT_HINT), listener)
            self._suite = Suite(title, distinct(titles(formulas)), provenance)
            self._file.revise(self._suite.pieces())

    def __enter__(self) -> JUnitFile:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self._file is not None and error is not None:
            with suppress(InputError):  # the first error is the one to tell
                if isinstance(error, WmsError):
                    self._suite.stop(error)
                    self._file.revise(self._suite.pieces())
                self._file.flush()

    def keeping(self, found: Found) -> Found:
        with self, closing(found):
            for count, (index, result) in enumerate(found, 1):
                if self._file is not None:
                    self._suite.put(index, result.finding())
                    self._file.revise(self._suite.pieces(), is_last=count == self._count)
                yield index, result
