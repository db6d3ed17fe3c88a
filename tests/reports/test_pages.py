"""HTML, as a real browser lays it out."""

import html
import re
import shutil

import pytest

from tests.support.browser import in_browser
from tests.support.command import ENDLESS, QUEUE, ROOT, answer, run, switches
from wms_symbolic import loads, ltl
from wms_symbolic.reports.html import figures

DIRAC = ROOT / "examples" / "dirac"
MARKUP = "true % <script>document.title = 'run'</script><img src=x> &amp;"
DESK, TABLET, PHONE = (1280, "light"), (800, "light"), (360, "dark")
WORKER = "AWorkerWithAVeryLongNameThatFitsInNoLane"
CROWD = f"""
    act ask, grant, granted_by_the_central_accounting_service: Nat # List(Nat);
    proc Hub(n: Nat) = grant(n, [1000000, 2000000, 3000000, 4000000, n]) . Hub(n + 1);
         {WORKER}(i: Nat) = sum l: List(Nat) . ask(i, l) . delta;
    init allow({{granted_by_the_central_accounting_service}},
      comm({{ask | grant -> granted_by_the_central_accounting_service}},
        Hub(0) || {" || ".join(f"{WORKER}({i})" for i in range(30))}));"""
COMMENTED = """\ufeff%%%%%%%%
% Größe 作业 <b>stays</b>
% below `2`:
% Expect: holds, always
% - one
%   item
% - two
%
%    a -> b
%      c

% The end.
true % not this
"""


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    """By name, what a command found, and what a browser shows of its page in each window."""
    folder, found = tmp_path_factory.mktemp("pages"), {}
    races = [DIRAC / f"properties/{name}.mcf" for name in ("failed-never-done", "no-zombie-jobs")]
    formulas = *races, "-f", "[submit]mu X.[true]X", "-f", MARKUP
    found["dirac"] = answer(
        "check", DIRAC / "wms.mcrl2", *formulas, "--html", folder / "dirac.html", code=1
    )
    formulas = "--invariant", "Hub.n < 3", "--invariant", "Hub.n < 25"
    found["crowd"] = answer(
        "check", "-", *formulas, "--html", folder / "crowd.html", model=CROWD, code=1
    )
    (table := folder / "allowed.txt").write_text("0 -> 2")
    options = "--of", "Queue.n", "--allowed", table, "-o", folder / "life.html"
    found["life"] = answer("lifecycle", "-", *options, model=QUEUE, code=1)
    seen = in_browser([folder / f"{name}.html" for name in found], [DESK, TABLET, PHONE])
    return {name: (found[name], windows) for name, windows in zip(found, seen, strict=True)}


def test_a_browser_shows_the_verdicts_and_runs_nothing(pages):
    facts = pages["dirac"][1][DESK]
    assert [row[:2] for row in facts["rows"]] == [
        ["failed-never-done", "fails"],
        ["no-zombie-jobs", "fails"],
        ["[submit]mu X.[true]X", "fails"],
        [MARKUP, "holds"],
    ]
    assert "a loop of" in facts["rows"][2][3]
    assert (facts["title"], facts["foreign"], facts["broken"]) == (str(DIRAC / "wms.mcrl2"), 0, 0)


@pytest.mark.parametrize("window", [DESK, PHONE])
@pytest.mark.parametrize("name", ["dirac", "crowd"])
def test_each_step_is_shown_with_its_agents(pages, name, window):
    found, windows = pages[name]
    results = [result for result in found["results"] if result["steps"]]
    for result, diagram in zip(results, windows[window]["diagrams"], strict=True):
        stem = len(result["trace"])
        for number, (step, shown) in enumerate(
            zip(result["steps"], diagram["steps"], strict=True), 1
        ):
            assert shown["label"].startswith(step["label"])
            agents = shown["named"].split(", ") if window == PHONE else shown["lanes"]
            assert sorted(agents) == sorted(step["agents"])
            assert all(
                f"{c['agent']}.{c['variable']}=" in shown["changes"] for c in step["changes"]
            )
            assert shown["looping"] == (number > stem)
            assert shown["marked"] == (number == stem and not result["loop"])


@pytest.mark.parametrize("window", [DESK, TABLET, PHONE])
@pytest.mark.parametrize("name", ["dirac", "crowd", "life"])
def test_all_can_be_read_without_scrolling_sideways(pages, name, window):
    facts = pages[name][1][window]
    assert (facts["overflow"], facts["is_dark"]) == (0, window == PHONE)
    assert facts["diagrams"]
    for diagram in facts["diagrams"]:
        assert diagram["misplaced"] == []
        assert diagram["scale"] >= (0.75 if window == TABLET else 0.9)
        assert diagram["contrast"] >= 4.5


@pytest.mark.parametrize("window", [DESK, TABLET, PHONE])
def test_an_agent_has_one_lane_and_one_colour_on_a_page(pages, window):
    """On a tablet some diagrams fit, and the others have their lanes closed up."""
    diagrams = pages["dirac"][1][window]["diagrams"]
    assert window == TABLET or len({diagram["is_narrow"] for diagram in diagrams}) == 1
    heads = [(diagram["is_narrow"], *head) for diagram in diagrams for head in diagram["heads"]]
    places = {(is_narrow, agent, x) for is_narrow, agent, x, _ in heads}
    assert len(heads) > len(places)
    assert len(places) == len({p[:2] for p in places}) == len({(p[0], p[2]) for p in places})
    colours = {(agent, colour) for _, agent, _, colour in heads}
    assert len(colours) == len(dict(colours)) == len(set(dict(colours).values()))


@pytest.mark.parametrize("name", ["dirac", "crowd", "life"])
def test_a_link_has_the_picture_that_is_shown(pages, name):
    saved = pages[name][1][DESK]["saved"]
    assert saved and all(each["is_same"] and each["name"].endswith(".svg") for each in saved)


@pytest.mark.parametrize(("ending", "line_end"), [("mcf", "\r\n"), ("ltl", "\n")])
def test_the_leading_comment_is_shown_as_prose(tmp_path, ending, line_end):
    (file := tmp_path / f"p.{ending}").write_bytes(COMMENTED.replace("\n", line_end).encode())
    assert all(loads(QUEUE).explore().check_all([file], html=tmp_path / "page.html"))
    assert (
        '<div class="comment"><p>Größe 作业 &lt;b&gt;stays&lt;/b&gt; below <code>2</code>:</p>\n'
        '<p class="item">- one item</p>\n<p class="item">- two</p>\n<pre>a -&gt; b\n  c</pre>\n'
        "<p>The end.</p></div>\n<pre>true % not this</pre>"
    ) in (tmp_path / "page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("given", [str, ltl])
def test_so_is_that_of_a_formula_without_a_file(tmp_path, given):
    texts = "% No <b>.\n% expect: holds\ntrue", "true % or\n|| false"
    space, page = loads(QUEUE).explore(), tmp_path / "page.html"
    first, _ = space.check_all(map(given, texts), html=page)
    for shown in first._repr_html_(), page.read_text(encoding="utf-8"):
        assert '<div class="comment"><p>No &lt;b&gt;.</p>' in shown
    assert re.findall("<pre>(.*?)</pre>", shown, re.DOTALL) == ["true", texts[1]]


def test_each_diagram_has_the_form_that_fits_it(tmp_path):
    long = "a_long_name_" * 4
    agents = " || ".join(f"P({n}, {long}1)" for n in range(12))
    model = loads(f"""
        sort S = struct {long}1 | {long}2; act a: Nat;
        proc P(n: Nat, s: S) = (s == {long}1) -> a(n) . P(n, {long}2);
        init allow({{a}}, {agents});""")
    formulas = "[a(0)]false", "[true*]<true>true", "<a(0)>true"
    list(model.explore().check_all(formulas, html=(page := tmp_path / "page.html")))
    small, large = (900, "light"), (1400, "light")
    (facts,) = in_browser([page], [PHONE, small, large])
    forms = {window: [d["is_narrow"] for d in facts[window]["diagrams"]] for window in facts}
    assert forms == {PHONE: [True] * 3, small: [False, True, False], large: [False] * 3}
    scales = {w: {round(d["scale"], 2) for d in facts[w]["diagrams"]} for w in facts}
    assert scales[small] == {0.75, 1} and len(scales[large]) == 1


@pytest.mark.skipif(not shutil.which("dot"), reason="no Graphviz")
def test_a_narrow_screen_has_the_matrix_first_and_says_what_scrolls(tmp_path):
    values = " | ".join(f"value_number_{n}" for n in range(5))
    space = loads(f"""
        sort S = struct start | {values}; act a;
        proc P(s: S) = sum t: S . (s == start) -> a . P(t); init P(start);""").explore()
    files = [tmp_path / "auto.html", tmp_path / "graph.html"]
    for file in files:
        space.lifecycle("P.s", layout=file.stem).save(file)
    auto, graph = in_browser(files, [DESK, PHONE])
    fitting = {"is_matrix": False, "scrolls": False, "says_so": False}
    scrolling = {**fitting, "scrolls": True, "says_so": True}
    assert auto[DESK]["charts"] == graph[DESK]["charts"] == [fitting]
    assert auto[PHONE]["charts"] == [{**fitting, "is_matrix": True}, scrolling]
    assert graph[PHONE]["charts"] == [scrolling]


def test_a_lifecycle_page_has_one_name_for_no_value(tmp_path):
    (table := tmp_path / "allowed.txt").write_text("- -> 1, 7")
    page = loads(QUEUE).explore().lifecycle("Worker.job", table).html()
    assert "<p>At first it has no value.</p>" in page and "<pre>no value -&gt; 7</pre>" in page
    assert "<td>no value</td><td>0</td>" in page and "<summary>no value -&gt; 0," in page
    assert "<td>-</td>" not in page


def test_a_full_page_shows_fewer_steps_of_further_traces(tmp_path, monkeypatch):
    monkeypatch.setattr(figures, "_ROOM", 1)
    model = loads("act up; proc P(n: Nat) = (n < 99) -> up . P(n + 1); init P(0);")
    list(model.explore().check_all(["[true*]<up>true"] * 2, html=tmp_path / "page.html"))
    text = (tmp_path / "page.html").read_text(encoding="utf-8")
    wide = re.findall(r'class="wide">(.*?)</svg>', text, re.DOTALL)
    assert [each.count('<g class="step') for each in wide] == [99, 40]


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
