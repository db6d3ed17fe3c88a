"""Sets of states as functions of `dd` and as SymPy formulas."""

import pickle
import random
import subprocess
import sys
import weakref
from itertools import product

import pytest
import sympy
from sympy import Eq, Ne, Symbol, symbols

from tests.support.command import ENGINES, switches
from tests.support.sets import OFFICE
from tests.support.tuning import CELLS, tune
from wms_symbolic import InputError, loads

GRID = """\
sort Colour = struct red | green | blue | grey;
act jump: Int # Nat # Colour # Bool;
proc P(x: Int, y: Nat, c: Colour, b: Bool) =
  sum i: Int, j: Nat, d: Colour, e: Bool . (-2 <= i && i < 6 && j < 3) ->
    jump(x, y, c, b) . P(i, j, d, e);
init P(0, 0, red, false);
"""
x, y, c, b, red, green = symbols("x y c b red green")


@pytest.fixture(scope="module", params=ENGINES)
def grid(request):
    return loads(GRID).explore(engine=request.param).states


def solutions(states, manager=None):
    """By the legend alone: for each solution of the `dd` function, the value of each slot."""
    function, legend = states.to_dd(manager), states.space.bits()
    for bits in function.bdd.pick_iter(function, set(function.bdd.vars)):
        yield {
            slot: values[sum(bits[name] << n for n, name in enumerate(reversed(names)))]
            for slot, (names, values) in legend.items()
        }


@pytest.mark.parametrize("module", ["autoref", "cudd"])
def test_the_legend_turns_solutions_back_into_states(grid, module):
    states = grid.where("x * y > 2 && (b || c == blue)")
    manager = pytest.importorskip(f"dd.{module}").BDD()
    found = sorted(sorted(row.items()) for row in solutions(states, manager))
    assert found == sorted(sorted(state.items()) for state in states)


def test_a_users_manager_dies_with_its_last_function(grid):
    """In a cycle it could die before its nodes, and `dd` would print an error."""
    manager = pytest.importorskip("dd.autoref").BDD()
    function, alive = grid.where("x > y").to_dd(manager), weakref.ref(manager)
    del function, manager
    assert alive() is None


def test_the_legend_explains_cells(monkeypatch):
    tune(monkeypatch, **CELLS)
    states = loads(OFFICE).explore().states.where("tasks == [task(1, done), task(2, taken)]")
    (row,) = solutions(states)
    assert (row["Desk.tasks"], row["Desk.tasks[0]"], row["Worker"]) == (2, "task", "Busy")
    assert (row["Desk.tasks[0].size"], row["Desk.tasks[1].phase"]) == (1, "taken")


def test_dd_reads_the_names_of_the_bits():
    space = loads(switches(3)).explore()
    function = space.states.where("Switch_0.on && !Switch_2.on").to_dd()
    assert function == function.bdd.add_expr(r"Switch_0_on_b0 /\ ~ Switch_2_on_b0")
    with pytest.raises(InputError, match="expected a BDD manager"):
        space.states.to_dd("cudd")


def test_dd_needs_no_cudd():
    script = f"""if True:
        import sys, wms_symbolic
        sys.modules["dd.cudd"] = None
        print(wms_symbolic.loads({switches(3)!r}).explore().initial.to_dd().count())"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("1\n", "")


@pytest.mark.parametrize(
    ("text", "variables", "right"),
    [
        ("false", "x", sympy.false),
        ("true", "cb", sympy.true),
        ("true", "x", (x >= -2) & (x <= 5)),
        ("x != 4 && x >= 0", "x", (x >= 0) & (x <= 3) | Eq(x, 5)),
        ("c != red && !b && y == 1", "cby", Ne(c, red) & ~b & Eq(y, 1)),
        ("x >= y", ["x < y"], ~Symbol("(x < y)")),
        ("c == red => b", "cb", Ne(c, red) | b),
        ("y == 2 && (c == green || b)", "cyb", Eq(y, 2) & (Eq(c, green) | b)),
    ],
)
def test_formulas_are_as_short_as_one_would_write_them(grid, text, variables, right):
    assert grid.where(text).to_sympy(list(variables)) == right


def test_a_formula_holds_for_just_the_projection_also_outside_the_reachable_states(grid):
    chance = random.Random(0)
    for _ in range(6):
        chosen = grid.sample(chance.randrange(1, 60), chance.randrange(99))
        states = grid.where(
            " || ".join(
                f"x == {s['P.x']} && y == {s['P.y']} && b == {str(s['P.b']).lower()}"
                for s in chosen
            )
        )
        formula = states.to_sympy("x", "b", "y")
        rows = product(range(-3, 7), (False, True), range(4))
        true = {row for row in rows if formula.subs(zip((x, b, y), row, strict=True))}
        assert true == {(s["P.x"], s["P.b"], s["P.y"]) for s in chosen}


def test_a_formula_stays_small_where_the_tuples_are_too_many_to_list():
    space = loads(switches(60)).explore()
    pairs = " && ".join(f"Switch_{n}.on == Switch_{n + 1}.on" for n in range(0, 60, 2))
    states, names = space.states.where(pairs), [f"Switch_{n}.on" for n in range(60)]
    formula = states.to_sympy(names)
    assert len(formula.args) == 30
    assert space.states.where(formula) == states
    parity = space.states.where(sympy.Xor(*symbols(names)))
    assert parity.count() == 2**59
    with pytest.raises(InputError, match="more than 10,000 comparisons"):
        parity.to_sympy(names)


@pytest.mark.parametrize(
    ("formula", "text"),
    [
        (Eq(x + 2 * y, 3), "x + 2 * y == 3"),
        (x**2 > y + 0.5, "x * x > y"),
        (Eq(x / y, sympy.Rational(1, 2)), "y != 0 && 2 * x == y"),
        (Eq(x % 3, 1) >> b, "x mod 3 == 1 => b"),
        (sympy.Equivalent(b, x < y, Eq(c, red)), "b == (x < y) && b == (c == red)"),
        (sympy.ITE(b, Eq(x, y), Ne(c, green)), "if(b, x == y, c != green)"),
        (sympy.Contains(x, sympy.FiniteSet(1, 4)), "x in {1, 4}"),
        (Eq(b, True) ^ Symbol("c < blue"), "b != (c < blue)"),
    ],
    ids=str,
)
def test_where_reads_formulas_that_users_write(grid, formula, text):
    assert grid.where(formula) == grid.where(text)
    assert 0 < len(grid.where(text)) < len(grid)


@pytest.mark.parametrize(
    ("formula", "complaint"),
    [
        (x == 1, r"write `Eq\(x, 1\)`"),
        (None, "not a NoneType"),
        (x + 1, "is not a condition"),
        (x, "Bool"),
        (c < green, "`c` is not a number"),
        (Eq(c, Symbol("gren")), "did you mean `green`"),
        (Eq(sympy.Function("f")(x), 1), "cannot evaluate"),
    ],
    ids=str,
)
def test_where_refuses_other_things(grid, formula, complaint):
    with pytest.raises(InputError, match=complaint):
        grid.where(formula)


@pytest.mark.parametrize(
    "rewrite",
    [sympy.simplify, sympy.simplify_logic, sympy.to_cnf, lambda f: pickle.loads(pickle.dumps(f))],
)
def test_rewriting_keeps_the_meaning_where_variables_have_no_value(rewrite):
    states = loads(OFFICE).explore().states
    chosen = states.where("finished == 0 && (Worker@Worker => tasks == [])")
    formula = chosen.to_sympy("held", "phase(tasks . 0)")
    right = states.where("tasks == [] || Worker@Busy && (held == 0 || phase(tasks . 0) == fresh)")
    assert states.where(rewrite(formula)) == right
    assert states.where(rewrite(~formula)) == ~right


def test_latex_shows_names_as_the_model_spells_them():
    states = loads(switches(1).replace("on", "is_hot")).explore().states
    formula = states.where("is_hot").to_sympy("#{is_hot, true}")
    assert sympy.latex(formula) == r"\mathtt{\#\{is\_hot,\ true\}} = 1"
