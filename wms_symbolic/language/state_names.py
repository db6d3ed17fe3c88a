"""The names by which terms speak of a state, in `where` and in the `val(...)` of a state formula.

Store.table     an agent's variable or constant parameter
table           the same, if nothing else has that name
Store@Point     whether the agent is at that control point
Pilot_1.job     also where that agent is called `Pilot`, since it is the only one
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from wms_symbolic.errors import InputError, Position
from wms_symbolic.language.syntax.diagnostics import Mismatch, UnknownName, listed, nearest, quoted
from wms_symbolic.language.syntax.lexer import CONTAINERS, split
from wms_symbolic.language.syntax.parser import Parser
from wms_symbolic.language.syntax.untyped import Syntax
from wms_symbolic.language.trees.printing import sort_text
from wms_symbolic.language.trees.terms import (
    BOOL,
    NAT,
    Builtin,
    Container,
    Literal,
    Sort,
    Term,
    Variable,
)
from wms_symbolic.language.trees.traversal import free_variables, substitute
from wms_symbolic.language.trees.upcasts import closed
from wms_symbolic.language.typing.builtin_sorts import FUNCTIONS
from wms_symbolic.language.typing.term_checker import TermChecker
from wms_symbolic.language.typing.vocabulary import Vocabulary

_POINT = re.compile(r"[\w']*(?::\d+)*(?:#\d+)?")
_SORT_STARTS = CONTAINERS | {"(", "struct"}


class AgentNames(NamedTuple):
    """`variables` are called `Agent.x`. The last of them are constants, and have `values`."""

    name: str
    points: Sequence[str]
    variables: Sequence[Variable]
    values: Sequence[Term]
    full_name: str = ""


class StateNames:
    """`variables` are by their full names. Each has a constant's value or a place in the state.

    A place is an agent's number and an index in its local state. `parameters` are the names of
    those of all processes, also of those that no agent has kept.
    """

    def __init__(self, agents: Sequence[AgentNames] = (), parameters: Iterable[str] = ()) -> None:
        self.agents = {agent.name: agent for agent in agents}
        self.variables: dict[str, Variable] = {}
        self.bare: dict[str, list[Variable]] = {}
        self.places: dict[Variable, tuple[int, int]] = {}
        self.constants: dict[Variable, Term] = {}
        for number, (name, _, variables, values, _) in enumerate(agents):
            changing = len(variables) - len(values)
            held = [Variable(f"{name}@", NAT), *variables[:changing]]
            self.places |= {variable: (number, index) for index, variable in enumerate(held)}
            self.constants |= zip(variables[changing:], values, strict=True)
            for variable in variables:
                self.variables[variable.name] = variable
                self.bare.setdefault(variable.name.partition(".")[2], []).append(variable)
        self.dropped = frozenset(parameters) - self.bare.keys()

    def meant(self, name: str) -> str:
        """The only agent whose full name starts so: `Pilot_1` may be `Pilot`, called with 1."""
        if name in self.agents or "_" not in name:
            return name
        found = [a.name for a in self.agents.values() if f"{a.full_name}_".startswith(f"{name}_")]
        return found[0] if len(found) == 1 else name


class StateReader:
    """From now on, the parser takes `Agent.x` and `Agent@Point` as one name each.

    Only `term` knows what they mean. `places` has those of the variables in its results.
    """

    def __init__(
        self, names: StateNames | None, parser: Parser, checker: TermChecker, formula: bool = False
    ) -> None:
        self._names = names = names or StateNames()
        self._parser = parser
        self._checker = checker
        self._bound = _bound_names(parser.tokens, checker.vocabulary)
        self._is_reading = False
        self._points: dict[Variable, Term] = {}
        self.places: dict[Variable, tuple[int, int]] = {}
        self._scope = dict(names.variables)
        # A name that has outlived a formula's binder must be an error, and not an agent's variable.
        taken = _bound_names(_outside_val(parser.tokens), checker.vocabulary) if formula else set()
        for name in sorted(parser.names & names.bare.keys() - taken):
            if len(names.bare[name]) == 1 and name not in checker.vocabulary.symbols:
                self._scope[name] = names.bare[name][0]
        if names.agents:
            parser.compound, checker.on_unknown = self._compound, self._refuse_here

    def term(self, node: Syntax, sort: Sort, role: str = "") -> Term:
        """An outermost term that may read the state. Bound variables hide the agents' names."""
        checker, outer = self._checker, self._checker.scope
        if any(name in self._scope for name in FUNCTIONS):  # `max` may be meant as a function
            with suppress(InputError):
                return checker.settle(node, term := checker.whole(node, sort), closed(term.sort))
        checker.scope, self._is_reading = self._scope | outer, True
        try:
            term = checker.whole(node, sort, role)
            return self._resolved(checker.settle(node, term, closed(term.sort)))
        except InputError as error:
            self._explain(error)
            raise
        finally:
            checker.scope, self._is_reading = outer, False

    def has(self, name: str) -> bool:
        return name in self._scope or name in self._names.agents or name in self._names.bare

    def _resolved(self, term: Term) -> Term:
        """Each variable of the state gets the position of a use, for errors that are about it."""
        names, checker = self._names, self._checker
        meanings: dict[Variable, Term] = {}
        for variable in free_variables(term):
            if variable in names.places:
                offset = checker.uses[id(names.variables[variable.name])]
                at = Position(checker.source, offset)
                meanings[variable] = Variable(variable.name, variable.sort, at)
            elif meaning := self._points.get(variable) or names.constants.get(variable):
                meanings[variable] = meaning
        term = substitute(term, meanings)
        read = sorted(free_variables(term) & names.places.keys(), key=names.places.__getitem__)
        self.places |= {variable: names.places[variable] for variable in read}
        return term

    def _compound(self, name: str) -> str:
        """Reads on if the name starts a longer one. A misspelt one is then wrong as a whole."""
        parser, names = self._parser, self._names
        sign, after = parser.tokens[parser.index : parser.index + 2]
        if sign == "@":
            return self._point_test(names.meant(name))
        if sign != "." or after not in parser.names:
            return name
        symbols = self._checker.vocabulary.symbols
        is_list = name in self._bound or any(
            isinstance(symbol.sort, Container) for symbol in symbols.get(name, ())
        )
        if not (is_list or name in symbols or name in names.bare):
            name = names.meant(name)
        if f"{name}.{after}" in names.variables:
            is_index = is_list and (after in self._bound or after in symbols or after in FUNCTIONS)
        else:
            is_index = is_list or name in names.bare
            is_index |= name in symbols and name not in names.agents
        if is_index:
            return name
        parser.index += 2
        return f"{name}.{after}"

    def _point_test(self, name: str) -> str:
        parser, agents = self._parser, self._names.agents
        at, point_at = parser.position(parser.index - 1), parser.position(parser.index + 1)
        if name not in agents:
            raise InputError(f"there is no agent {quoted(name)}", at, _choices(name, agents))
        written, points = _POINT.match(parser.source.text, point_at.offset), agents[name].points
        assert written is not None
        if (point := written[0]) not in points:
            message = f"{quoted(name)} has no control point {quoted(point)}"
            raise InputError(message, point_at, _choices(point, points))
        while parser.offsets[parser.index] < written.end():
            parser.index += 1
        test = self._scope[f"{name}@{point}"] = Variable(f"{name}@{point}", BOOL)
        sides = Variable(f"{name}@", NAT), Literal(points.index(point), NAT)
        self._points[test] = Builtin("==", sides, BOOL, at)
        return test.name

    def _refuse_here(self, name: str, at: Position) -> None:
        if self._is_reading or not self.has(name):
            return
        hint = "put it in a `val(...)` of its own, outside modalities and equations"
        if name in self._names.variables or name in self._names.bare:
            variable = self._names.variables.get(name) or self._names.bare[name][0]
            naming = f"forall v: {sort_text(variable.sort)}. val({variable.name} == v) => ..."
            hint = f"name its value first, as in `{naming}`"
        raise InputError(f"{quoted(name)} is about the state, which cannot be read here", at, hint)

    def _explain(self, error: InputError) -> None:
        """Give a better hint to an error at the name of an agent or of a process's parameter."""
        names = self._names
        if error.at is None:
            return
        name, after, *_ = split(error.at.source.text[error.at.offset :])[0]
        if isinstance(error, UnknownName):
            name = error.name
        elif not isinstance(error, Mismatch) or name in self._scope or name not in names.bare:
            return
        if name in self._checker.bound:
            return
        owner, _, own = name.rpartition(".")
        agent = names.agents.get(owner or name)
        if own in names.dropped:
            error.hint = "a parameter that nothing reads is not in the state; show it in an action"
        elif name in names.bare:
            error.hint = f"say whose it is: {listed(v.name for v in names.bare[name])}"
        elif agent is not None and owner and agent.variables:
            known = [variable.name.partition(".")[2] for variable in agent.variables]
            error.hint = _choices(own, known, f"{owner}.")
        elif agent is not None:
            lacks = "has no variables, but you can" if after == "." else "is an agent:"
            example = f"`{agent.name}@Point`"
            error.hint = f"{quoted(agent.name)} {lacks} test its control point, as in {example}"
        elif not owner:
            others = [*self._checker.vocabulary.symbols, *self._checker.scope, *FUNCTIONS]
            error.hint = nearest(name, [*others, *names.bare, *names.agents]) or error.hint
        elif error.hint is None:
            error.hint = f"there is no agent {quoted(owner)}; {_choices(owner, names.agents)}"


def _outside_val(tokens: Sequence[str]) -> list[str]:
    """Without what stands between the brackets of each `val(...)`."""
    kept: list[str] = []
    depth = 0
    for token in tokens:
        if depth or (token == "(" and kept[-1:] == ["val"]):
            depth += (token == "(") - (token == ")")
        else:
            kept.append(token)
    return kept


def _bound_names(tokens: Sequence[str], vocabulary: Vocabulary) -> set[str]:
    """Those that the formula or term binds, as in `x, y: D` and `whr x = 1 end`."""
    if "form" in tokens:
        tokens = tokens[tokens.index("form") :]
        tokens = tokens[: tokens.index(";") + 2] if ";" in tokens else tokens
    found, has_sort = set(), False
    for index in reversed(range(len(tokens) - 2)):
        token, after, then = tokens[index : index + 3]
        if token != ",":
            is_sort = then in _SORT_STARTS or vocabulary.is_sort(then)
            has_sort = is_sort if after == ":" else after == "," and has_sort
            if has_sort or after == "=":
                found.add(token)
    return found


def _choices(name: str, known: Iterable[str], prefix: str = "") -> str:
    if hint := nearest(name, known):
        return hint.replace("`", f"`{prefix}", 1)
    return f"choose from {listed(prefix + each for each in known)}"
