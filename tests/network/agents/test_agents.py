"""Agents as `derive` gives them: the tree, constants, summands, names, refusals and growth."""

import cProfile

import pytest

from wms_symbolic.data.evaluator import Evaluator
from wms_symbolic.data.values.building import constant_value
from wms_symbolic.errors import EvaluationError, InputError, Source
from wms_symbolic.language.reading import read_model
from wms_symbolic.language.trees.printing import term_text
from wms_symbolic.language.trees.terms import TRUE
from wms_symbolic.language.trees.traversal import free_variables
from wms_symbolic.network.agents import compositions, continuations, control, sums
from wms_symbolic.network.agents.decomposition import derive

DECLARATIONS = "sort D = struct u | v | w; One = struct one; act a, b, c; d: D; n: Nat; o: One;\n"


def model(text):
    return read_model(Source("model.mcrl2", DECLARATIONS + text))


def derived(text):
    specification = model(text)
    return derive(specification, Evaluator(specification.data))


def agent_of(text):
    (agent,), _ = derived(text)
    return agent


def arguments(agent):
    return [
        constant_value(term)
        for summand in agent.summands
        for action in summand.actions
        for term in action.arguments
    ]


def shape(part):
    if isinstance(part, int):
        return part
    return (part.operator and part.operator.kind, *map(shape, part.parts))


def test_operators_inside_equations_join_the_tree():
    agents, scope = derived(
        "proc P = a.P; Two = hide({a}, P || P); Same = Two;"
        "init allow({b, c}, (b || Same) || rename({a -> c}, P));"
    )
    assert len(agents) == 4
    assert shape(scope) == ("allow", 0, ("hide", 1, 2), ("rename", 3))


def test_a_parameter_that_never_changes_is_a_constant():
    agent = agent_of("proc P(i: Nat, x: D) = n(i).n(i + 1).P(i, v); init P(4, u);")
    assert [(v.name, constant_value(term)) for v, term in agent.constants] == [("i", 4)]
    assert agent.variables == ()
    assert arguments(agent) == [4, 5]


def test_a_change_that_cannot_happen_leaves_a_constant():
    agent = agent_of("proc P(i: Nat) = n(i).P(i) + (i > 1) -> a.b.P(i + 1); init P(1);")
    assert (agent.variables, len(agent.points), arguments(agent)) == ((), 1, [1])


def test_a_change_that_a_later_one_enables_is_seen():
    agent = agent_of(
        "proc P(x, y, z: Bool) = y -> a.P(z = true) + x -> b.P(y = true) + c.P(x = true);"
        "init P(false, false, false);"
    )
    assert agent.names == ("x", "y", "z")
    assert len(agent.summands) == 3


def test_a_variable_with_one_possible_value_is_a_constant():
    agent = agent_of("proc P = sum x: One. o(x).o(x).P; init P;")
    assert agent.variables == ()
    assert [variable.name for variable, _ in agent.constants] == ["x"]


def test_a_dead_variable_has_no_value():
    agent = agent_of("proc P = sum x: D. d(x).d(x).P; init P;")
    assert agent.initial == (0, None)
    assert [point.live for point in agent.points] == [set(), {0}]


def test_an_argument_without_a_value_is_no_error_until_it_is_needed():
    process = (
        "proc P(i: Nat) = a.P(i) + sum x: D. (x > w) -> n(i).P({}); init P(head([] ++ tail([0])));"
    )
    assert agent_of(process.format("i")).initial == (0,)
    assert repr(agent_of(process.format("i + 1")).initial[1]) == "head([])"
    with pytest.raises(EvaluationError, match="tail"):
        agent_of("proc P(l: List(D)) = a.P(u |> l); init P(tail(tail([u])));")


def test_a_sum_variable_that_the_guard_fixes_is_gone():
    agent = agent_of("proc P(i: Nat) = sum k: Nat. (k == i + 1 && k < 4) -> n(k).P(k); init P(0);")
    (summand,) = agent.summands
    assert summand.variables == ()
    assert free_variables(summand.actions[0].arguments[0]) == set(agent.variables)


@pytest.mark.parametrize(
    "guard",
    ["k == i - 1", "k > 0 && i > 0 && k == 6 div Nat2Pos(i)", "k == k * i"],
    ids=["wider sort", "value guarded by earlier conjuncts", "on both sides"],
)
def test_a_sum_variable_stays_where_substitution_is_unsound(guard):
    agent = agent_of(f"proc P(i: Nat) = sum k: Nat. ({guard}) -> n(k).P(i + 1); init P(1);")
    assert [variable.name for variable in agent.summands[0].variables] == ["k"]


def test_a_clustered_summand_is_split_into_its_cases():
    agent = agent_of(
        "map C: D # Nat # Nat # Nat -> Nat; var p, q, r: Nat;"
        "eqn C(u, p, q, r) = p; C(v, p, q, r) = q; C(w, p, q, r) = r;"
        "proc P(i, j, k: Nat) = sum s: D. a.P(C(s, 1, i, i), C(s, j, 1, j), C(s, k, k, 1));"
        "init P(0, 0, 0);"
    )
    assert [[index for index, _ in s.updates] for s in agent.summands] == [[0], [1], [2]]
    assert all(s.variables == () and s.guard == TRUE for s in agent.summands)


def test_a_sum_is_not_split_where_every_case_touches_as_much():
    agent = agent_of("proc P(i: Nat) = sum s: Bool. n(i).P(if(s, 1, 2)); init P(0);")
    assert len(agent.summands) == 1


def test_splitting_is_bounded():
    names = [f"x{i}" for i in range(20)]
    selectors = ", ".join(f"s{name}" for name in names)
    updates = ", ".join(f"if(s{name}, 1, {name})" for name in names)
    agent = agent_of(
        f"proc P({', '.join(names)}: Nat) = sum {selectors}: Bool. a.P({updates});"
        f"init P({', '.join('0' * len(names))});"
    )
    assert 1 < len(agent.summands) <= sums.MAX_CASES


@pytest.mark.parametrize(
    ("initial", "names"),
    [
        ("P(0, u) || Q", "P Q"),
        ("P(0, u) || P(7, u)", "P_0 P_7"),
        ("P(0, u) || P(0, w)", "P_u P_w"),
        ("P(0, u) || P(0, v) || P(1, u)", "P_0_u P_0_v P_1_u"),
        ("Q || Q || Q_1", "Q_1 Q_2 Q_1_2"),
        ("a.Q || b", "Q Main"),
    ],
)
def test_agents_are_named_after_their_processes(initial, names):
    agents, _ = derived(f"proc P(i: Nat, x: D) = n(i).P(); Q = a.Q; Q_1 = b.Q_1; init {initial};")
    assert [agent.name for agent in agents] == names.split()


def test_points_are_named_after_their_place():
    agent = agent_of("proc P = a.\nb.\nc.a.Q;\nQ = b;\ninit P;")
    names = [point.name for point in agent.points]
    assert names == ["P", "P:3", "P:4:1", "P:4:3", "P:4:5", "terminating", "delta"]


@pytest.mark.parametrize(
    ("text", "cause", "place"),
    [
        ("proc P = Q + a.P; Q = b.P + P; init P;", r"unguarded .*\(P -> Q -> P\)", "P = Q"),
        ("proc P = P; init P;", "unguarded recursion: P", "P = P"),
        ("proc P = a.P.b + b.P.c + c; init P;", "unbounded call stack: P", "P = a"),
        ("proc P = a.(P + c).b; init P;", "unbounded call stack: P", ""),
        ("proc P = a || P; init P;", "unbounded process creation: P", "P; init"),
        ("proc P = a.(P || P); init P;", r"parallel operator `\|\|`", ""),
        ("proc Q = b || c; init a + Q;", "not supported in a choice", "Q;"),
        ("init a.hide({b}, b);", "operator `hide`", "hide"),
    ],
)
def test_what_has_no_finite_control_is_refused_by_name(text, cause, place):
    with pytest.raises(InputError, match=cause) as caught:
        derived(text)
    assert caught.value.at.line == 2
    assert text[caught.value.at.column - 1 :].startswith(place)


@pytest.mark.parametrize(
    ("module", "limit", "link", "cause"),
    [
        (compositions, "MAX_AGENTS", "{0}(k) || {0}(k)", "agents"),
        (control, "MAX_MOVES", "{0}(k) + {0}(k)", "summands"),
        (control, "MAX_POINTS", "{0}(k).{0}(k)", "control points"),
        (continuations, "MAX_NODES", "{0}(k + k) + a", "parts"),
    ],
)
def test_a_model_that_doubles_with_every_line_is_refused(monkeypatch, module, limit, link, cause):
    monkeypatch.setattr(module, limit, 100)
    equations = "".join(f"P{i}(k: Nat) = {link.format(f'P{i + 1}')};" for i in range(40))
    with pytest.raises(InputError, match=f"more than 100 {cause}"):
        derived(f"proc {equations} P40(k: Nat) = n(k); init P0(1);")


def joined(separator, pattern, size):
    return separator.join(pattern.format(i, i + 1) for i in range(size))


FAMILIES = {
    "agents": lambda size: f"proc P(i: Nat) = n(i).a.P(i); init {joined('||', 'P({})', size)};",
    "summands": lambda size: (
        f"proc P(i: Nat) = {joined('+', '(i == {0}) -> n({0}).a.P({1})', size)}; init P(0);"
    ),
    "sequence": lambda size: f"proc P = {joined('.', 'a', size)}.P; init P;",
    "equations": lambda size: f"proc {joined('', 'P{} = a.P{};', size)} P{size} = b; init P0;",
    "calls": lambda size: f"proc {joined('', 'P{} = a.P{}.b;', size)} P{size} = b; init P0;",
}


@pytest.mark.parametrize("family", FAMILIES)
def test_the_work_grows_linearly(family):
    def calls(size):
        specification = model(FAMILIES[family](size))
        profile = cProfile.Profile()
        profile.runcall(derive, specification, Evaluator(specification.data))
        return sum(entry.callcount for entry in profile.getstats())

    assert calls(400) < 4.5 * calls(100)


def test_a_case_in_a_chain_of_conditions_tests_only_its_own_value():
    cases = "".join(f"(i == {k}) -> a.P({k + 1}) <> " for k in (0, 1, 2, 1))
    agent = agent_of(f"proc P(i: Nat) = {cases} a.P(0); init P(0);")
    guards = [term_text(summand.guard) for summand in agent.summands]
    assert guards[:4] == ["i == 0", "i == 1", "i == 2", "i != 1 && i == 1"]
    assert guards[4].count("!=") == 4
