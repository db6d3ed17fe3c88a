"""Random linear-time formulas, and small random networks in which fairness often matters."""

from functools import partial
from itertools import count

from tests.support.formulas import FormulaWriter
from tests.support.networks import sized
from tests.support.tableaux import Tableau, core, promises
from tests.support.temporal import FAIRNESS, FALSE, TRUE, Range, ground
from wms_symbolic.checking.model_checker import check
from wms_symbolic.errors import Source
from wms_symbolic.language.reading import read_linear
from wms_symbolic.language.trees.printing import sort_text
from wms_symbolic.language.trees.terms import BOOL, NAT

MOST_PROMISES = 6  # the tableau doubles with each


def verdicts(space, texts):
    """The package's verdicts on some linear-time formulas, which it gets in one call."""
    network = space.network
    read = [
        read_linear(Source("ltl", t), network.specification, None, network.names) for t in texts
    ]
    found = dict(check(space, list(zip(texts, read, strict=True))))
    return [found[index] for index in range(len(texts))]


def rivals(seed, max_transitions=80):
    """Agents with one number each, that step alone or meet, and so disable each other."""
    return sized(seed, _rivals, 6, max_transitions)


def _rivals(chance):
    """The first agent serves the others, but not in each of its states."""
    size, ending = chance.choice((2, 3, 3, 3, 4)), chance.random() < 0.12
    processes = []
    for index in range(size):
        values, summands = chance.choice((1, 2, 2, 3) if index else (2, 2, 3, 4)), []
        alone = f"own({index})", f"own({index})", f"own({index})", "a", "h", "tau"
        meeting = (f"get({index})",) * 3 + (f"get({index})|h", "get(1)", f"put({size - 1})")
        if not index:
            meeting = (f"(sum k: Nat . (k < {size}) -> put(k))",) * 4 + ("put(1)", "put(1)|h")
        for source in range(values):
            for choice in range(chance.choice((1, 1, 1, 1, 2, 2, 3))):
                action = chance.choice(meeting if chance.random() < 0.9 - 0.35 * source else alone)
                target = chance.randrange(values) if choice else (source + 1) % values
                rest = f" . P{index}({target})" if chance.random() < 0.96 else " . delta"
                if ending:
                    rest = f" . P{index}({source + 1})" if source + 1 < values else " . Last"
                summands.append(f"(n == {source}) -> {action}{rest}")
        processes.append(f"proc P{index}(n: Nat) =\n    " + "\n  + ".join(summands) + ";\n")
    processes += ["proc Last = a;\n"] * ending
    whole = f"comm({{put | get -> pass}}, {' || '.join(f'P{i}(0)' for i in range(size))})"
    allowed = "pass, own, a, h, h | pass" + chance.choice(("", "", ", a | own", ", h | own"))
    whole = chance.choice(
        [f"allow({{{allowed}}}, {whole})"] * 3
        + [f"hide({{h}}, allow({{{allowed}}}, {whole}))"] * 2
        + [f"allow({{pass, own, a}}, hide({{h}}, {whole}))"] * 2
        + [f"block({{put, get}}, {whole})", f"hide({{h}}, block({{put, get}}, {whole}))"]
    )
    return f"act a, h; put, get, pass, own: Nat;\n{''.join(processes)}init {whole};\n"


class TemporalWriter:
    """Writes trees about some `Runs`. Their predicates have a value in every state."""

    def __init__(self, chance, runs):
        self.chance, self.runs = chance, runs
        self.actions = FormulaWriter(chance, runs.naive)
        self._names = count()

    def formula(self, write=None):
        while True:
            tree = (write or self._free)()
            if len(promises(core(ground(tree)))) <= MOST_PROMISES:
                return tree

    def telling(self, fairness, tries=12):
        """If one turns up, a formula that needs just this fairness to hold."""
        weaker = FAIRNESS[FAIRNESS.index(fairness) - 1]
        for _ in range(tries):
            tableau = Tableau(self.runs, tree := self.formula(self.pattern))
            if not tableau.holds(weaker) and tableau.holds(fairness):
                break
        return tree

    def samples(self, number):
        """So many formulas of each kind."""
        kinds = (
            self.formula,
            lambda: self.formula(self.pattern),
            *(partial(self.telling, fairness) for fairness in FAIRNESS[1:]),
        )
        return [kind() for _ in range(number) for kind in kinds]

    def _free(self, scope=(), depth=None):
        depth = self.chance.randint(2, 4) if depth is None else depth
        kinds = *"!XFFGGUWR", "&&", "||", "=>", "forall", "exists", "leaf"
        kind = self.chance.choice(kinds) if depth else "leaf"
        if kind == "leaf":
            constant = self.chance.random() < 0.05
            return self.chance.choice((TRUE, FALSE)) if constant else self.leaf(scope)
        if kind in ("forall", "exists"):
            over, scope = self._range(scope)
            return kind, over, self._free(scope, depth - 1)
        return kind, *(self._free(scope, depth - 1) for _ in range(1 if kind in "!XFG" else 2))

    def pattern(self, scope=()):
        """What users write: mostly liveness, also under assumptions."""
        if not scope and self.chance.random() < 0.15:
            over, scope = self._range(scope)
            return self.chance.choice(("forall", "forall", "exists")), over, self.pattern(scope)
        p, q, r = (self.leaf(scope) for _ in range(3))
        often, response = ("G", ("F", r)), ("G", ("=>", p, ("F", r)))
        goal = self.chance.choice((often, often, response, response, ("F", r)))
        return self.chance.choice(
            [goal] * 6
            + [
                ("F", ("G", p)),
                ("=>", ("G", ("F", q)), goal),
                ("=>", ("=>", ("G", ("F", p)), ("G", ("F", q))), goal),
                ("=>", ("F", ("G", q)), goal),
                ("=>", ("&&", ("G", ("F", p)), ("G", ("F", q))), ("F", r)),
                ("=>", ("=>", ("F", ("G", p)), ("G", ("F", q))), ("F", r)),
                ("||", ("F", ("G", q)), goal),
                ("G", ("=>", p, ("U", q, r))),
                ("G", ("=>", p, ("X", ("W", q, r)))),
            ]
        )

    def _range(self, scope):
        name, sort = f"q{next(self._names)}", self.chance.choice(self.actions.sorts)
        if self.runs.network.evaluator.size(sort) is not None:
            values = self.runs.naive.domain(sort)
            texts = tuple(self.runs.network.evaluator.text(value, sort) for value in values)
            return Range(name, sort_text(sort), texts), (*scope, (name, sort))
        bound = self.chance.choice((0, 1, 2, 2, 2, 2, 3))
        over = Range(name, "Nat", tuple(map(str, range(bound))), f"{name} < {bound}")
        return over, (*scope, (name, NAT))

    def leaf(self, scope=()):
        roll = self.chance.random()
        if roll < 0.35:
            return "step", self.actions.multi_action(scope)
        if roll < 0.55:
            return "step", self.actions.action(self.chance.randint(0, 2), scope)
        if roll < 0.9:
            return "val", self.predicate(scope)
        operator = self.chance.choice(("&&", "||", "=>"))
        return "val", f"({self.predicate(scope)}) {operator} ({self.predicate(scope)})"

    def predicate(self, scope=()):
        """About one agent, in terms of a local state that it has somewhere."""
        network = self.runs.network
        number = self.chance.randrange(len(network.agents))
        agent = network.agents[number]
        point, *values = self.chance.choice(list(self.runs.steps))[number]
        here = f"{agent.name}@{agent.points[point].name}"
        live = [
            index
            for index in sorted(agent.points[point].live)
            if agent.names.count(agent.names[index]) == 1
            and "->" not in sort_text(agent.variables[index].sort)
        ]
        if not live:
            return self.chance.choice((here, f"!{here}"))
        index = self.chance.choice(live)
        sort = agent.variables[index].sort
        others = [name for name, own in scope if own == sort] * 3
        other = self.chance.choice([*others, network.evaluator.text(values[index], sort)])
        operator = self.chance.choice(("==", "==", "!=", "<=" if sort in (NAT, BOOL) else "=="))
        test = f"{agent.name}.{agent.names[index]} {operator} {other}"
        if all(index in each.live for each in agent.points):
            return test
        return f"{here} {self.chance.choice(('&&', '&&', '=>'))} {test}"
