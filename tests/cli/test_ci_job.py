"""`check --expect` and `check --junit`."""

from xml.etree import ElementTree

import pytest

from tests.support.command import ENDLESS, answer, run
from tests.support.door import FEW_VISITS, NO_VALUE, write_files


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    write_files(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def cases(file="r.xml"):
    """For each name, the element that tells its outcome. The totals must agree with them."""
    root = ElementTree.parse(file).getroot()
    found = {case.get("name"): case[0] for case in root.iter("testcase")}
    tags = [outcome.tag for outcome in found.values()]
    for element in root, root.find("testsuite"):
        totals = [int(element.get(name)) for name in ("tests", "failures", "errors")]
        assert totals == [len(tags), tags.count("failure"), tags.count("error")]
    return found


def tags():
    return [outcome.tag for outcome in cases().values()]


def test_an_expected_failure_passes_only_with_expect():
    arguments = "check", "door.mcrl2", "live.mcf", "starves.ltl", "-q", "--junit", "r.xml"
    done = run(*arguments, "--expect")
    assert (done.returncode, tags()) == (0, ["system-out", "system-out"])
    assert "starves: fails, as expected\n" in done.stdout
    assert done.stdout.endswith("\n2 formulas: 2 as expected, 0 unexpected\n")
    assert (run(*arguments).returncode, tags()) == (1, ["system-out", "failure"])
    assert "a loop of 2 steps" in cases()["starves"].text


def test_unexpected_verdicts_are_marked_and_named_at_the_end(folder):
    (folder / "mended.mcf").write_text("true\r\n\t%% Expect: FAILS (a known bug)")
    arguments = "check", "door.mcrl2", "mended.mcf", "--invariant", FEW_VISITS, "served.ltl"
    done = run(*arguments, "--expect", "--junit", "r.xml")
    assert (done.returncode, tags()) == (1, ["failure", "failure", "system-out"])
    assert "mended: holds, UNEXPECTED (it should fail)\n" in done.stdout
    assert done.stdout.splitlines()[-3:] == [
        "unexpected: mended holds",
        f"unexpected: {FEW_VISITS} fails",
        "3 formulas: 1 as expected, 2 unexpected",
    ]
    results = answer(*arguments, "--expect", code=1)["results"]
    assert [(r["expected"], r["as_expected"]) for r in results] == [
        (False, False),
        (True, False),
        (True, True),
    ]


def test_a_misspelt_expectation_is_an_error_only_with_expect(folder):
    (folder / "p.mcf").write_text("true\n% expect: fail\n")
    error = answer("check", "door.mcrl2", "p.mcf", "--expect", code=2)["error"]
    assert (error["file"], error["line"], error["column"]) == ("p.mcf", 2, 11)
    (result,) = answer("check", "door.mcrl2", "p.mcf")["results"]
    assert (result["expected"], result["as_expected"]) == (None, None)


def test_no_answer_is_never_as_expected():
    formulas = "-f", "[true*]<true>true % expect: fails", "-f", "<tick(0)>true"
    options = "--expect", "--junit", "r.xml", "--timeout", 2
    done = run("check", "-", *formulas, *options, model=ENDLESS)
    assert (done.returncode, tags()) == (3, ["error", "system-out"])
    assert "2 formulas: 1 as expected, 0 unexpected, 1 without an answer\n" in done.stdout


def test_a_refusal_is_an_error_with_its_trace():
    done = run("check", "door.mcrl2", "--invariant", NO_VALUE, "live.mcf", "--junit", "r.xml")
    assert (done.returncode, tags()) == (2, ["error", "system-out"])
    assert "<invariant>:1:14" in cases()[NO_VALUE].text and "4. leave" in cases()[NO_VALUE].text


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("missing.mcrl2 live.mcf", "cannot read missing.mcrl2"),
        ("live.mcf live.mcf", "live.mcf:1:1"),
        ("door.mcrl2 live.mcf missing.ltl", "cannot read missing.ltl"),
        ("door.mcrl2 live.mcf --ltl=G", "<ltl>:1:"),
        ("door.mcrl2 live.mcf -D tip=1", "tip"),
        ("door.mcrl2 live.mcf --engine none", "unknown engine"),
        ("door.mcrl2 live.mcf --html r.xml", "also the output r.xml"),
        ("door.mcrl2", "no formula"),
    ],
)
def test_bad_input_leaves_no_green_report(arguments, said):
    green = '<?xml version="1.0"?>\n<testsuites name="wms-symbolic" tests="0"/>'
    with open("r.xml", "w") as file:
        file.write(green)
    assert run("check", *arguments.split(), "--junit", "r.xml").returncode == 2
    assert set(tags()) == {"error"}
    assert all(said in outcome.get("message") for outcome in cases().values())


def test_files_of_one_name_are_told_apart(folder):
    (folder / "live.ltl").write_text("G F {enter(0)}")
    done = run("check", "door.mcrl2", "live.mcf", "live.ltl", "-q", "--junit", "r.xml")
    assert sorted(done.stdout.splitlines()) == ["live.ltl: fails", "live.mcf: holds"]
    assert list(cases()) == ["live.mcf", "live.ltl"]


def test_any_name_and_text_give_valid_xml(folder):
    odd = "a&<b>\"' \x01\x1b\u00e9\uffff"
    (folder / f"{odd}.mcf").write_text("false % \x02 ]]>", encoding="utf-8")
    texts = "-f", "true % <!----> \udcff", "-f", "true", "-f", "true"
    assert run("check", "door.mcrl2", f"{odd}.mcf", *texts, "--junit", "r.xml").returncode == 1
    assert list(cases()) == [
        "a&<b>\"' \\x01\\x1b\u00e9\\uffff",
        "true % <!----> \\udcff",
        "true",
        "true-4",
    ]
