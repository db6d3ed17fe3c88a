"""State predicates: their names, their missing values, their quantifiers and their evidence."""

import csv
import random

import pytest

from tests.support.command import ROOT
from tests.support.modes import MODES
from tests.support.predicate_formulas import ReadingNaive
from tests.support.tuning import tune
from wms_symbolic import loads, ltl
from wms_symbolic.checking.model_checker import satisfying
from wms_symbolic.errors import EvaluationError, InputError, Source, Undecided
from wms_symbolic.language.reading import read_invariant

REFERENCE = ROOT.parent / "shared" / "reference"

JOBS = """
sort Status = struct Waiting | Done; Pilot = struct junior | senior;
map size: Nat; Table: List(Nat); eqn size = 2; Table = [7, 8];
act ask, tell, take, order, obey, finish: Nat;
proc Store(jobs: List(Status)) =
       sum j: Nat . (j < #jobs && jobs . j == Waiting) -> tell(j) . Store()
     + obey(0) . Store([Done, jobs . 1]) + obey(1) . Store([jobs . 0, Done]);
     Pilot(id: Nat) = sum job: Nat . ask(job) . Busy(id, job);
     Busy(id, job: Nat) = order(job) . Pilot(id);
init allow({take, finish}, comm({ask | tell -> take, order | obey -> finish},
       Store([Waiting, Waiting]) || Pilot(5)));
"""
STACK = """
act push, pop;
proc P(n: Nat, l: List(Nat)) = (n < 3) -> push . P(n + 1, n |> l)
                             + (n > 0 && l != []) -> pop . P(Int2Nat(n - 1), tail(l));
init P(0, []);
"""
ENDLESS = "act up; proc P(n: Nat) = (n >= 0) -> up . P(n + 1 + n mod 2); init P(0);"
OPEN = """
act get, put: Nat; bad;
proc P(last: Nat) = sum n: Nat . get(n) . put(last) . P(n);
init P(0);
"""
COUNTED_AFTER = "map f: List(Status) -> Nat; var jobs: List(Status); eqn f(jobs) = #jobs;"
COUNTED = """
sort Tally = struct tally(done: Nat);
map counted: List(Status) -> Tally;
var s: Status; jobs: List(Status);
eqn counted([]) = tally(0);
    counted(s |> jobs) = tally(done(counted(jobs)) + if(s == Done, 1, 0));
"""


@pytest.fixture(params=["listed", "cells", "binary"])
def each_way(request, monkeypatch, model):
    tune(monkeypatch, **MODES[request.param])
    return lambda text: model(text, strategy="auto" if request.param == "listed" else "chaining")


@pytest.mark.parametrize(
    ("text", "formula", "holds"),
    [
        (JOBS, "[true*]val(#Store.jobs == size && #jobs == 2 && Pilot.id == 5)", True),
        (JOBS, "[true*]val(Pilot@Busy => jobs . job == Waiting)", True),
        (JOBS, "[true*.take(1)]val(Pilot@Busy && Pilot.job == 1)", True),
        (JOBS, "[take(1)]val({job: 1, id: 2} == {1: 1, 5: 2})", True),
        (JOBS, "[take(1)]val(a + b == 2 whr a = job, b = 1 end)", True),
        (JOBS, "form val(f(jobs) == 2);" + COUNTED_AFTER, True),
        (JOBS, "[true*]val(Store.jobs . 0 == Waiting)", False),
        (JOBS, "forall jobs: Bool. val(jobs || !jobs) && val(#Store.jobs == 2)", True),
        (JOBS, "map jobs: Nat; eqn jobs = 9; form val(jobs == 9 && #Store.jobs == 2);", True),
        (JOBS, "val(Table.0 == 7) && forall i: Nat. val(i == 1 => Table.i == 8)", True),
        (
            JOBS,
            "forall Store: List(Nat), jobs: Nat. val(Store == [4] && jobs == 0 => Store.jobs == 4)",
            True,
        ),
        (JOBS, "val(exists p: Pilot. p == junior && Pilot@Pilot)", True),
        (JOBS, COUNTED + "form [true*]val(done(counted(jobs)) <= 2);", True),
        (JOBS, COUNTED + "form [true*]val(done(counted(jobs)) <= 1);", False),
        (
            JOBS,
            "[true*] forall j: Nat. val(j < #jobs) => val(jobs.j == Done) || <true*.finish(j)>true",
            True,
        ),
        (
            JOBS,
            "forall j: Nat. val(j < size) => mu X. val(jobs . j == Done) || [true]X && <true>true",
            True,
        ),
        (
            JOBS,
            "[true*] forall j: Nat. val(Pilot@Busy && job == j) => [true]val(jobs . j == Done)",
            True,
        ),
        (JOBS, "[true*.take(0)] forall j: Nat. val(job == j) => <finish(j)>true", True),
        (STACK, "forall k: Nat. [true*](val(P.n == k) => [push]val(P.n == k + 1))", True),
        (STACK, "forall k: Nat. [true*](val(P.n == k) => [true]val(P.n == k + 1))", False),
        (STACK, "[true*] forall n: Nat. val(P.n == n) => [push]val(n + 1 == P.n)", True),
        (STACK, "[true*] exists k: Nat. val(n == k) && [push]val(head(l) == k)", True),
        (STACK, "forall k: Nat. [true*](val(k in l) => <pop*>val(n == k))", True),
        (STACK, "exists k: Int. [true*]val(n > k)", True),
        (STACK, "exists k: Nat. [true*]val(n > k)", False),
        (STACK, "exists k: Nat. [true*]val(n < k) && <true*>val(n + 1 == k)", True),
        (STACK, "nu X(k: Int = 0). (val(n == k) && [push]X(k + 1) && [pop]X(k - 1))", True),
        (STACK, "nu X(k: Nat = 0). (val(n == k) => [true]X(k + 1))", True),
        (STACK, "[true*](val(l != []) => val(head(l) + 1 == n))", True),
        (STACK, "[true*](val(head(l) < 3) || !<pop>true)", True),
        (STACK, "[true*.push]val(head(l) < 3)", True),
        (STACK, "[true+]val(head(l) < 2)", False),
        (STACK, "[true+]val(forall k: Nat. head(l) == k || head(l) == k + 1)", False),
        (JOBS, "val(forall k: Nat. Pilot@Busy && job == k || k < 1)", False),
        (STACK, "[true*]val(n < 3) || [true*]val(n > 0)", False),
        (STACK, "[true*](val(n < 3) || [true*]val(n > 0))", False),
        (STACK, "val(n > 0) || [true*]val(n == 0)", False),
    ],
)
def test_verdict(each_way, text, formula, holds):
    assert each_way(text).check(formula).holds is holds


@pytest.mark.parametrize(
    ("text", "formula", "holds", "length"),
    [
        (ENDLESS, "[true*]val(n < 9)", False, 5),
        (ENDLESS, "<true*>val(n == 7)", True, 4),
        (ENDLESS, "forall k: Nat. [true*](val(n == k) => [up]val(n == k + 1))", False, 2),
        (OPEN, "[get(4).true]val(P@P && last == 4)", True, 0),
        (OPEN, "[get(4).true] forall k: Nat. val(last == k) => [get(1)]<put(k)>true", True, 0),
        (OPEN, "[true*]val(P@P => last != 3)", False, 2),
    ],
)
def test_verdict_on_a_part_of_the_states(model, monkeypatch, text, formula, holds, length):
    tune(monkeypatch, first_turn=1000)
    verdict = model(text).check(formula)
    assert (verdict.holds, len(verdict.steps or ())) == (holds, length)


@pytest.mark.parametrize(
    ("text", "formula", "place", "message", "trace"),
    [
        (STACK, "[true*]val(head(l) < 3)", "head", "head([]) has no value", ""),
        (STACK, "[true*](val(n > 0) => [pop]val(head(l) < 3))", "head", "head([])", "push pop"),
        (STACK, "[true*]val(n < 2 || l . 2 < 3)", ". 2", "[1, 0] . 2 has no value", "push push"),
        (STACK, "val(head(l) > 0 || true) && [push.push]val(l . 5 > 0)", ". 5", ". 5", "push push"),
        (STACK, "[push]val(forall i: Nat. l . i < 3)", ". i", "[0] . 1 has no value", "push"),
        (JOBS, "[take(1).true*]val(Pilot.job < 2)", "Pilot.job", "not using", "take(1) finish(1)"),
        (OPEN, "[get(2)]val(head([]) == last)", "head", "head([])", "get(2)"),
    ],
)
def test_a_needed_term_without_a_value_is_an_error_with_a_shortest_trace(
    each_way, text, formula, place, message, trace
):
    with pytest.raises(EvaluationError) as caught:
        each_way(text).check(formula)
    assert message in caught.value.message
    assert (caught.value.at.offset, caught.value.trace) == (formula.index(place), trace.split())


def test_an_invariant_without_a_value_ends_an_endless_exploration(model, monkeypatch):
    tune(monkeypatch, first_turn=1000)
    with pytest.raises(EvaluationError) as caught:
        model(ENDLESS).check("[true*]val([true, true] . n)")
    assert caught.value.trace == ["up", "up"]


def test_the_trace_to_a_violation_in_a_listing_needs_no_relation(model, monkeypatch):
    tune(monkeypatch, **MODES["listed"])
    monkeypatch.setattr("wms_symbolic.symbolic.space.Space.steps", None)
    subject = model(STACK)
    assert subject.labels(subject.check("[true*]val(n < 2)").steps) == ["push", "push"]


def test_the_error_of_a_variable_that_is_not_in_use_tells_where_it_is(model):
    with pytest.raises(EvaluationError) as caught:
        model(JOBS).check("val(job == 0)")
    assert caught.value.hint.endswith("it has one at `Pilot@Busy`")


def test_satisfying_needs_a_value_in_every_state_that_it_is_asked_about(model):
    subject = model(STACK)
    found = satisfying(subject.space, subject.read("<pop>true && val(head(l) > 0)"))
    assert sorted(state[0][1] for state in subject.space.states(found)) == [2, 3]
    with pytest.raises(EvaluationError) as caught:
        satisfying(subject.space, subject.read("val(n == 2) => [pop]val(l . 1 == 0)"))
    assert caught.value.trace == ["push", "push", "pop"]


def test_a_quantifier_that_nothing_narrows_down_is_refused(model):
    with pytest.raises(Undecided, match="quantifier over `k`"):
        model(STACK).check("forall k: Nat. [true*]<true>val((n + k) mod 2 == (n + 3 * k) mod 2)")


@pytest.mark.parametrize(
    ("formula", "place", "message", "hint"),
    [
        ("val(Stor.jobs == [])", "Stor", "unknown name `Stor.jobs`", "`Store.jobs`?"),
        ("val(Store.jbs == [])", "Store", "unknown name `Store.jbs`", "`Store.jobs`?"),
        ("val(jobss == [])", "jobss", "unknown name `jobss`", "`jobs`?"),
        ("val(Pilto@Busy)", "Pilto", "no agent `Pilto`", "`Pilot`?"),
        ("val(Pilot@Bussy)", "Bussy", "no control point `Bussy`", "`Busy`?"),
        ("[take(Pilot.job)]false", "Pilot", "cannot be read here", "v: Nat. val(Pilot.job == v)"),
        ("[val(Pilot@Busy)]false", "Pilot", "cannot be read here", "outside modalities"),
        ("nu X(k: Nat = job). val(k > 0)", "job", "cannot be read here", "name its value"),
        ("map f: Nat; eqn f = #jobs; form true;", "jobs", "cannot be read here", "name its value"),
        ("[true*]jobs", "jobs", "unknown fixpoint variable", "inside `val(...)`"),
        ("(exists job: Nat. true) && val(job < 2)", "job <", "unknown name `job`", "ends earlier"),
        ("[true] forall k: Nat. true => val(k > 0)", "k >", "unknown name `k`", "ends earlier"),
    ],
)
def test_a_wrong_name_has_a_position_and_a_hint(model, formula, place, message, hint):
    with pytest.raises(InputError) as caught:
        model(JOBS).read(formula)
    assert caught.value.at.offset == formula.index(place)
    assert message in caught.value.message and hint in caught.value.hint


@pytest.mark.parametrize(
    ("text", "offset"), [("#jbs > 0", 1), ("true) || (false", 4), ("#jobs", 0)]
)
def test_an_error_in_an_invariant_points_into_its_own_text(model, text, offset):
    network = model(JOBS).network
    with pytest.raises(InputError) as caught:
        read_invariant(Source("invariant", text), network.specification, None, network.names)
    assert (caught.value.at.source.text, caught.value.at.offset) == (text, offset)


@pytest.mark.parametrize(
    ("formula", "ending"),
    [
        (
            "[true*]val(forall j: Nat. j < #jobs => j == 0 || jobs . j == Waiting)",
            "fails for j = 1, where Store.jobs = [Waiting, Done].",
        ),
        (
            "[true*](val(#jobs == 2) && val(Pilot@Busy => job == 0))",
            "`val(Pilot@Busy => job == 0)` fails, where Pilot is at Busy, Pilot.job = 1.",
        ),
        (
            "forall j: Nat. [take(1).finish(j)](val(jobs . j == Done) => <take(j)>true)",
            "fails for j = 1, where Store.jobs = [Waiting, Done].",
        ),
    ],
)
def test_the_explanation_has_the_values_that_decide(model, formula, ending):
    assert model(JOBS).check(formula).explanation.endswith(ending)


@pytest.mark.parametrize(
    ("formula", "premises"),
    [
        ("[true*](val(n > 3) => [pop]false)", ["`val(n > 3)`"]),
        ("[true*](val(n > 2) => [push]false)", []),
        ("[true*]val(n > 3 => l == [] => false)", ["the premise of the `=>` at line 1, column 18"]),
        ("forall k: Nat. val(k > 2 && k < 9) => [true*](val(k in l) => false)", ["`val(k in l)`"]),
        ("val(n == 0) => [push](val(n == 1) => true)", []),
    ],
)
def test_a_premise_that_is_never_true_gets_a_note(each_way, formula, premises):
    verdict = each_way(STACK).check(formula)
    notes = [note.partition(" is never true")[0] for note in verdict.notes if "never true" in note]
    assert (verdict.holds, notes) == (True, premises)


@pytest.mark.parametrize(
    "formula",
    [
        "[true*]val(Pilot@Busy => jobs . job == Waiting)",
        "!<true*>val(jobs == []) && forall j: Nat. val(j < 2) => [true*]val(j < #jobs)",
    ],
)
def test_an_invariant_that_holds_in_a_listing_needs_no_diagram(model, monkeypatch, formula):
    subject = model(JOBS)
    monkeypatch.setattr("wms_symbolic.symbolic.turns.Turns.diagrams", None)
    assert subject.check(formula).holds


@pytest.mark.parametrize("mode", ["default", "binary"])
def test_long_sums_agree_with_single_states(model, monkeypatch, mode):
    tune(monkeypatch, **MODES[mode], long_sum=2)
    subject = model(
        """act move; proc Net(a, b, c: Nat, d: Int) =
             (a > 0) -> move . Net(a = Int2Nat(a - 1), b = b + 1)
           + (b > 1) -> move . Net(b = Int2Nat(b - 2), c = c + 1, d = d - 1)
           + (c > 0) -> move . Net(c = Int2Nat(c - 1), a = a + 2, d = d + 1);
           init Net(6, 0, 0, 1);""",
        strategy="chaining",
    )
    naive, draw = ReadingNaive(subject.network), random.Random(1)
    atoms = ["a", "b", "c", "c", "d", "if(a > 2, 1, 0)", "(b mod 2)", "(a / 2)"]
    for _ in range(60):
        terms = " + ".join(f"{draw.randint(-2, 3)} * {atom}" for atom in draw.sample(atoms, 3))
        relation = draw.choice(["==", "!=", "<", "<=", ">", ">="])
        parsed = subject.read(text := f"val({terms} {relation} {draw.randint(-3, 12)})")
        found = set(subject.space.states(satisfying(subject.space, parsed)))
        assert found == naive.satisfying(parsed.formula), text


@pytest.mark.skipif(not REFERENCE.exists(), reason="there are no tables in ../shared/reference")
def test_the_reference_verdicts(model):
    lines = (REFERENCE / "properties.tsv").read_text().splitlines()
    rows = [row for row in csv.DictReader(lines, delimiter="\t") if row["query"].endswith(".mcf")]
    assert rows
    for row in rows:
        subject = model((REFERENCE / row["model"]).read_text())
        verdict = subject.check((REFERENCE / row["query"]).read_text())
        assert verdict.holds is (row["expected"] == "true"), row["query"]


@pytest.mark.parametrize(
    ("formula", "holds"),
    [
        ("nu X. ([true]X && X)", True),
        ("nu X. ([true]X && [true*]X)", True),
        ("nu X. ([true]X && (val(n < 2) && X))", False),
    ],
)
def test_a_recursion_is_not_taken_for_an_invariant_of_its_own(model, formula, holds):
    assert model(STACK).check(formula).holds is holds


SLIP = """act one: Nat; some: List(Nat);
proc P(n: Nat) = (one(head(tail([n]))) + some([n, head(tail([n]))])) . P((n + 1) mod 2);
init P(0);"""


@pytest.mark.parametrize(
    ("formula", "holds"),
    [
        ("forall q: Nat. [one(q)]val(n != q)", None),
        ("exists q: Nat. <one(q)>val(n == q)", None),
        ("exists q: List(Nat). <some(q)>val(n in q)", None),
        ("forall q: Nat. [one(q)]val(n != q || n == 1)", True),
        ("exists q: List(Nat). <some(q)>val(#q > n && head(q) < n)", True),
    ],
)
def test_a_term_without_a_value_in_a_label_has_none_in_a_predicate(model, formula, holds):
    ((_, verdict),) = model(SLIP).verdicts(formula)
    assert (verdict.holds, verdict.error is None) == (holds, holds is not None)


@pytest.mark.parametrize(
    "formula",
    [
        "forall q: Bool. [true . show(q)]val(q)",
        "<true>val(b)",
        ltl("X !val(b)"),
        ltl("G F !val(b)"),
        ltl("G forall q: Bool. {show(q)} => val(q)"),
    ],
)
def test_a_boolean_without_a_value_that_is_passed_on_is_not_false(formula):
    space = loads(
        """act slip; show: Bool;
        proc P(n: Nat, b: Bool) = (n == 0) -> slip . P(1, head(tail([b]))) <> show(b) . P(n, b);
        init P(0, true);"""
    ).explore()
    with pytest.raises(InputError, match=r"head\(\[\]\) has no value"):
        space.check(formula)
