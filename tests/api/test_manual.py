"""docs/python.md names the whole API, and the scripts beside the example models work."""

import re
import runpy

import pytest

import wms_symbolic
from tests.support.command import ROOT

PAGE = ROOT / "docs" / "python.md"
SCRIPTS = ROOT / "examples" / "scripts"
FOR_THE_PACKAGE = {"call", "forget", "holder", "kept"}


def test_the_reference_names_the_whole_api():
    classes = wms_symbolic.Model, wms_symbolic.StateSpace, wms_symbolic.StateSet
    names = {name for each in classes for name in vars(each) if not name.startswith("_")}
    words = set(re.findall(r"[`.](\w+)", PAGE.read_text(encoding="utf-8")))
    assert {*wms_symbolic.__all__, *names} - FOR_THE_PACKAGE - words == set()


@pytest.mark.parametrize("script", sorted(path.name for path in SCRIPTS.glob("*.py")))
def test_a_research_script_finds_what_it_is_after(script, capsys):
    runpy.run_path(str(SCRIPTS / script))
    finding = {
        "fixpoint.py": r"of 155,034,776 states are hopeless\nThe model checker agrees: True",
        "invariant.py": r"(?s)\\neq \\mathtt\{Done\}.*atomic writes too: True.*can be Failed",
        "sampling.py": r"Removed +3[4-9]\.\d% +36\.5%",
    }[script]
    assert re.search(finding, capsys.readouterr().out)
