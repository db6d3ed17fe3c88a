"""The script that keeps the studies' figures true."""

import shutil

import pytest

from examples.studies.__main__ import main
from tests.support.command import ROOT


@pytest.fixture
def docs(tmp_path):
    return shutil.copytree(ROOT / "docs", tmp_path / "docs")


def complaint(docs, part, capsys):
    with pytest.raises(SystemExit, match="differ"):
        main(["--only=wmagent", f"--docs={docs}", part])
    return capsys.readouterr().out


def test_a_table_that_differs_is_refused_until_it_is_updated(docs, capsys):
    page = docs / "wmagent.md"
    right = page.read_text()
    page.write_text(right.replace("| States | 149 |", "| States | 150 |"))
    assert "\n+| States | 149 |" in complaint(docs, "lifecycle", capsys)
    main(["--only=wmagent", f"--docs={docs}", "--update", "lifecycle"])
    assert page.read_text() == right


def test_a_picture_that_differs_is_refused(docs, capsys):
    figures = docs / "figures"
    shutil.copy(figures / "dirac-blind.svg", figures / "wmagent-polling.svg")
    assert "is not the picture" in complaint(docs, "wmagent-polling.svg", capsys)


def test_an_unknown_part_is_refused(capsys):
    with pytest.raises(SystemExit):
        main(["verdict"])
    assert "no table or picture is called verdict" in capsys.readouterr().err
