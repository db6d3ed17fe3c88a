"""The examples of the manual run as written, and its references leave nothing out."""

import doctest
import re
import shutil
import sysconfig
from itertools import takewhile

import pytest

from tests.support.command import QUEUE, ROOT, answer, run
from tests.support.manual import BLOCK, blocks, commands, run_script
from tests.support.terminal import Terminal
from wms_symbolic.cli import codes
from wms_symbolic.cli.application import COMMANDS

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.glob("*.md"))]
WITH_EXAMPLES = [*PAGES, ROOT / "tests" / "examples" / "release-0.1.0.md"]
# These install, run this suite or the benchmark, or start servers.
NOT_FOR_TESTS = re.compile(r"^(\$ )?(pip|make|dask|python3? -m benchmarks) ", re.MULTILINE)
TOOLS = {"mcrl22lps": r"mcrl22lps|wms-symbolic compare", "dot": r"-o \S+\.svg"}


def examples():
    """A case for each page, and one for each block that needs another project's program."""
    for page in WITH_EXAMPLES:
        plain = []
        for number, block in enumerate(blocks(page), 1):
            if NOT_FOR_TESTS.search(block["body"]) or not commands(block):
                continue
            if tools := [tool for tool, sign in TOOLS.items() if re.search(sign, block["body"])]:
                yield pytest.param(page, commands(block), tools, id=f"{page.name}-{number}")
            else:
                plain += commands(block)
        if plain:
            yield pytest.param(page, plain, [], id=page.name)


@pytest.mark.parametrize(("page", "script", "tools"), list(examples()))
def test_the_examples_run_as_written(page, script, tools, tmp_path):
    if missing := [tool for tool in tools if shutil.which(tool) is None]:
        pytest.skip(f"{missing[0]} is not on PATH")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for block in blocks(DOCS / "tutorial.md") + blocks(page):
        if name := re.match(r"% (\S+\.(mcrl2|mcf|ltl))\n", block["body"]):
            (tmp_path / name[1]).write_text(block["body"], encoding="utf-8")
    run_script(script, tmp_path, sysconfig.get_path("scripts"))


@pytest.mark.parametrize(
    "page",
    [page for page in WITH_EXAMPLES if any(block["kind"] == "pycon" for block in blocks(page))],
    ids=lambda page: page.name,
)
def test_the_python_sessions_run_as_written(page, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert (failed, attempted) == (0, page.read_text(encoding="utf-8").count(">>> "))


def test_the_tutorial_s_dialogue(tmp_path, monkeypatch):
    page = DOCS / "tutorial.md"
    before = list(takewhile(lambda block: block["kind"] != "terminal", blocks(page)))
    script = [command for block in before for command in commands(block)]
    test_the_examples_run_as_written(page, script[-2:], [], tmp_path)  # they save the trace
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    start, *rest = re.split(r"(?m)^\d+> (.*)\n", blocks(page)[len(before)]["body"])
    with Terminal(*start.splitlines()[0].split()[2:]) as terminal:
        terminal.read()
        for line, output in zip(rest[::2], rest[1::2], strict=True):
            assert re.sub(r"\d+> \Z", "", terminal.type(line)) == output


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each link within the repository."""
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        yield (page.parent / file).resolve() if file else page, anchor


@pytest.mark.parametrize("page", [*PAGES, ROOT / "benchmarks" / "README.md"], ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    for file, anchor in links(page):
        assert file.exists(), file
        assert not anchor or anchor in anchors(file)


def test_the_readme_lists_every_page():
    assert {page.resolve() for page in PAGES[1:]} <= {file for file, _ in links(PAGES[0])}


def quoted_words(*pages):
    text = "".join(page.read_text(encoding="utf-8") for page in pages if page.exists())
    quoted = re.findall(r"`([^`]+)`", BLOCK.sub("", text))
    return set(re.findall(r"[\w-]+", " ".join(quoted)))


@pytest.mark.parametrize("command", COMMANDS)
def test_the_reference_has_every_option(command):
    heads = re.findall(r"^  (?:(-\w), )?(--[\w-]+)", run(command, "--help").stdout, re.MULTILINE)
    options = {option for head in heads for option in head if option}
    assert "--json" in options
    assert {command, *options} - quoted_words(DOCS / "cli.md", DOCS / f"{command}.md") == set()


def test_the_reference_has_every_exit_code():
    listed = re.findall(r"^\| (\d+) \|", (DOCS / "cli.md").read_text("utf-8"), re.MULTILINE)
    assert set(map(int, listed)) == {v for v in vars(codes).values() if isinstance(v, int)}


def keys(value):
    if isinstance(value, dict):
        return set(value) | keys(list(value.values()))
    return set().union(*map(keys, value)) if isinstance(value, list) else set()


def test_the_reference_has_every_json_key(tmp_path):
    answers = [
        answer("reach", "-", "--transitions", "--trace-dir", tmp_path, model=QUEUE),
        answer("check", "-", "-f", "<true>true", "--trace-dir", tmp_path, model=QUEUE),
        answer("replay", "-", tmp_path / "deadlock.trc", model=QUEUE),
        answer("info", "-", model=QUEUE),
        answer("export", "-", tmp_path / "queue.aut", model=QUEUE),
        answer("reach", "-", model="act send; init sent;", code=codes.BAD_INPUT),
    ]
    assert keys(answers) - quoted_words(DOCS / "cli.md") == set()
