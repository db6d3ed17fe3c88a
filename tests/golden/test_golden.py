"""Pins what each stage makes of a small model. The cases are in the `.txt` files beside this one.

    === what the case shows
    act a; init a . delta;
    --- rules
    the text that is expected

A case has one model and any number of stages. A stage is a function of `stages.py`, which gets the
model's text, and what follows the stage's name on its line if anything does. To add a case, leave
the expected text out. Then write all expected texts anew, and read the difference:

    UPDATE_GOLDEN=1 pytest tests/golden && git diff tests/golden
"""

import os
import re
from pathlib import Path

import pytest

from tests.golden import stages

FILES = sorted(Path(__file__).parent.glob("*.txt"))


def regenerated(case):
    title, _, rest = case.partition("\n")
    model, *sections = re.split(r"^--- (.*)\n", rest, flags=re.MULTILINE)
    assert sections, f"no stage in {title}"
    text = f"{title}\n{model}"
    for heading in sections[::2]:
        stage, *argument = heading.split(maxsplit=1)
        text += f"--- {heading}\n{getattr(stages, stage)(model, *argument)}\n"
    return text


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_each_stage_gives_the_expected_text(file):
    expected = file.read_text("utf-8")
    _, *cases = re.split(r"^(?==== )", expected, flags=re.MULTILINE)
    found = "\n".join(map(regenerated, cases))
    if os.environ.get("UPDATE_GOLDEN"):
        file.write_text(found, "utf-8")
    else:
        assert found == expected
