"""Joins a map's clauses into one term, which tests each part of an argument once.

    f([]) = 0; f(n |> l) = n    becomes    if(x0 == [], 0, head(x0))

`@is(x, constructor)` and `@field(x, constructor, n)` take a struct apart, with `n` counted from 0.
`@holds(c)` is false where `c` is stuck, and `@stuck` stands where no equation applies.
"""

from collections.abc import Hashable, Sequence

from wms_symbolic.data.rewriting.clauses import Clause, Match
from wms_symbolic.data.values.building import OPPOSITE, choice, is_number, is_operation, predicate
from wms_symbolic.language.trees.terms import TRUE, Builtin, Sort, Term, Variable
from wms_symbolic.language.trees.traversal import conjunction, negation

# A clause is copied into each branch that it fits. Past this many copies of each on average, the
# remaining clauses are tried one after the other.
_COPIES = 24


def decision_tree(clauses: Sequence[Clause], otherwise: Term, sort: Sort) -> Term:
    clauses = [clause for clause in clauses if not _is_shortcut(clause, clauses)]
    return _Tree(otherwise, sort, _COPIES * len(clauses)).build(clauses)


def _is_shortcut(clause: Clause, clauses: Sequence[Clause]) -> bool:
    """Recognises `C(e, x, x) = x`, which `C(e1, x, y) = x` and `C(e2, x, y) = y` imply."""
    if clause.matches or not clause.checks or clause.condition != TRUE:
        return False
    equal: set[Term] = set()
    for check in clause.checks:
        if not is_operation(check, "@same") or check.arguments[0] != clause.result:
            return False
        equal.update(check.arguments)
    cases = set()
    for other in clauses:
        if other is not clause:
            selects = type(other.result) is Variable and other.result in equal
            if not selects or len(other.matches) != 1 or other.checks or other.condition != TRUE:
                return False
            ((path, match),) = other.matches.items()
            cases.add((path, match.case, match.cases))
    return len({path for path, _, _ in cases}) == 1 and next(iter(cases))[2] == len(cases)


class _Tree:
    def __init__(self, otherwise: Term, sort: Sort, copies: int) -> None:
        self._otherwise = otherwise
        self._sort = sort
        self._copies = copies

    def build(self, clauses: Sequence[Clause]) -> Term:
        branches: list[tuple[Term, Term]] = []
        last = self._otherwise
        for position, clause in enumerate(clauses):
            if clause.matches and self._copies > 0:
                last = self._switch(clauses[position:])
                break
            tests = [*[match.test for match in clause.matches.values()], *clause.checks]
            if not tests and clause.condition == TRUE:
                last = clause.result
                break
            if not tests and position == len(clauses) - 2 and _complement(clause, clauses[-1]):
                last = choice(clause.condition, clause.result, clauses[-1].result, self._sort)
                break
            if clause.condition != TRUE:
                tests.append(predicate("@holds", clause.condition))
            branches.append((conjunction(tests), clause.result))
        return self._chain(branches, last)

    def _switch(self, clauses: Sequence[Clause]) -> Term:
        """Branches on the first thing that the first clause tests."""
        path = next(iter(clauses[0].matches))
        tests: dict[Hashable, Match] = {}
        groups: dict[Hashable, list[Clause]] = {}
        indifferent: list[Clause] = []
        for clause in clauses:
            match = clause.matches.get(path)
            if match is None:
                self._copies -= len(groups)
                for group in (indifferent, *groups.values()):
                    group.append(clause)
                continue
            if match.case not in groups:
                self._copies -= len(indifferent)
                tests[match.case], groups[match.case] = match, list(indifferent)
            remaining = {p: m for p, m in clause.matches.items() if p != path}
            groups[match.case].append(clause._replace(matches=remaining))
        branches = [(tests[case].test, self.build(group)) for case, group in groups.items()]
        complete = len(groups) == clauses[0].matches[path].cases
        return self._chain(branches, branches.pop()[1] if complete else self.build(indifferent))

    def _chain(self, branches: Sequence[tuple[Term, Term]], last: Term) -> Term:
        for test, result in reversed(branches):
            last = choice(test, result, last, self._sort)
        return last


def _complement(first: Clause, second: Clause) -> bool:
    """Whether `second` applies exactly if the condition of `first` is false."""
    if second.matches or second.checks:
        return False
    a, b = first.condition, second.condition
    if type(a) is Builtin and a.operator in OPPOSITE and is_number(a.arguments[0].sort):
        return b == negation(a) or b == predicate(OPPOSITE[a.operator], *a.arguments)
    return b == negation(a)
