"""HTML, as a real browser lays it out."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

from tests.support.command import ENDLESS, QUEUE, ROOT, run, switches
from wms_symbolic import loads

DIRAC = ROOT / "examples" / "dirac"
MARKUP = "true % <script>document.title = 'run'</script><img src=x> &amp;"

MEASURE = """<script>
const all = (query, root = document) => [...root.querySelectorAll(query)];
const box = element => element.getBoundingClientRect();
const middle = element => (box(element).left + box(element).right) / 2;
document.body.textContent = "FACTS" + JSON.stringify({
  title: document.title,
  foreign: all("script, img, link, iframe, [src]").length - 1,
  overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
  verdicts: all("tr").slice(1).map(row => all("td", row).map(cell => cell.innerText)),
  broken: all("a:not([download])").filter(a => !document.getElementById(a.hash.slice(1))).length,
  diagrams: all(".wide svg").map(diagram => all(".step", diagram).map(step => ({
    label: all(".label", step).map(line => line.textContent).join(""),
    lanes: all("circle", step).map(dot => all(".head", diagram)
      .find(head => Math.abs(middle(head) - middle(dot)) < 1.5)?.firstChild.textContent),
    looping: all(".loop", diagram).some(loop => box(loop).top < box(step).top),
  }))),
}) + "FACTS";
</script>"""


def in_browser(page):
    """What MEASURE finds in a copy of the page, in a window of a laptop's width."""
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if browser is None:
        pytest.skip("chromium is not on PATH")
    copy = page.with_name("measured.html")
    copy.write_text(page.read_text(encoding="utf-8") + MEASURE, encoding="utf-8")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --window-size=1280,900 --dump-dom"
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags += " --no-sandbox"
    command = [browser, *flags.split(), f"--user-data-dir={page.parent / 'profile'}", copy.as_uri()]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=True)
    return json.loads(html.unescape(done.stdout.split("FACTS")[1]))


def test_a_browser_shows_each_step_in_its_agents_lanes(tmp_path):
    page = tmp_path / "page.html"
    formulas = (
        DIRAC / "properties/failed-never-done.mcf",
        "-f",
        "[submit]mu X.[true]X",
        "-f",
        MARKUP,
    )
    done = run("check", DIRAC / "wms.mcrl2", *formulas, "--html", page, "--json")
    race, lasso, _ = json.loads(done.stdout)["results"]
    facts = in_browser(page)
    assert [row[:2] for row in facts["verdicts"]] == [
        ["failed-never-done", "fails"],
        ["[submit]mu X.[true]X", "fails"],
        [MARKUP, "holds"],
    ]
    assert facts["title"] == str(DIRAC / "wms.mcrl2")
    assert (facts["foreign"], facts["overflow"], facts["broken"]) == (0, 0, 0)
    assert (len(race["steps"]), bool(lasso["loop"])) == (30, True)
    for result, shown in zip((race, lasso), facts["diagrams"], strict=True):
        assert shown == [
            {
                "label": step["label"],
                "lanes": step["agents"],
                "looping": number >= len(result["trace"]),
            }
            for number, step in enumerate(result["steps"])
        ]


def test_a_page_refers_to_no_other_file_and_escapes_text(tmp_path):
    page = tmp_path / "page.html"
    run("check", "-", "-f", MARKUP, "-f", "<tau><finish(0)>true", "--html", page, model=QUEUE)
    text = page.read_text(encoding="utf-8")
    assert not re.search(r'<script|<img|<link|<tau|url\(|@import|href="(?!#|data:)', text)
    assert html.escape(MARKUP) in text and "<title>&lt;stdin&gt;</title>" in text


def test_a_stopped_run_leaves_the_verdicts_that_it_has(tmp_path):
    page = tmp_path / "page.html"
    formulas = "-f", "[tick(0)]false", "-f", "[true*]<true>true"
    done = run("check", "-", *formulas, "--html", page, "--timeout", 2, model=ENDLESS)
    assert done.returncode == 3
    rows = re.findall(r'<td><span class="badge \w+">(.*?)<', page.read_text(encoding="utf-8"))
    assert rows == ["fails", "no answer"]


def test_a_bad_path_is_refused_before_exploring(tmp_path):
    done = run("check", "-", "-f", "[true*]<true>true", "--html", tmp_path, model=ENDLESS)
    assert done.returncode == 2
    assert "cannot write" in done.stderr


def test_notebooks_get_the_same_diagram():
    model = loads(switches(1))
    result = model.check("mu X . [true]X")
    for shown in result, result.loop, model.replay(result.loop):
        assert shown._repr_html_().count('class="step"') == 2 * 2  # wide and narrow
    assert "Loop of 2 steps" in result._repr_html_()
    assert "no steps" in result.trace._repr_html_()
    assert "<td>false</td><td>true</td>" in model.explore().lifecycle("on")._repr_html_()


def test_a_story_names_the_parts_of_a_long_value_that_change():
    model = loads("""
        sort Key = struct first | second;
             Row = struct row(a_long_name: Nat, marks: Key -> Bool, pair: Pair);
             Pair = struct a_pair_without_names(Nat, Nat);
        map blank: Row;
        eqn blank = row(0, lambda k: Key . false, a_pair_without_names(0, 0));
        act a, b;
        proc P(rows: List(Row)) = a .
          P([blank, row(1, marks(blank)[second -> true], a_pair_without_names(0, 1))])
          + (#rows == 2) -> b . P(rows <| blank);
        init P([blank, blank]);""")
    edited, grown = model.replay(["a", "b"]).trace.steps
    assert [(change.variable, change.before) for change in edited.changes] == [
        ("rows[1].a_long_name", "0"),
        ("rows[1].marks(second)", "false"),
        ("rows[1].pair", "a_pair_without_names(0, 0)"),
    ]
    assert [(change.variable, change.before) for change in grown.changes] == [("rows[2]", None)]
