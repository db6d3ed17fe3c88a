"""Reads terms with the names of `state_names`, and explains the mistakes in those names.

`Store@Busy` becomes a test of the variable `Store@`, which holds the number of its control point.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from wms_symbolic.errors import InputError, Position
from wms_symbolic.language.agent_families import Family
from wms_symbolic.language.state_names import AgentNames, StateNames
from wms_symbolic.language.syntax.diagnostics import Mismatch, UnknownName, listed, nearest, quoted
from wms_symbolic.language.syntax.lexer import CONTAINERS, split
from wms_symbolic.language.syntax.parser import Parser
from wms_symbolic.language.syntax.untyped import Syntax
from wms_symbolic.language.trees.printing import sort_text
from wms_symbolic.language.trees.terms import (
    BOOL,
    FALSE,
    NAT,
    Arrow,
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
_DROPPED = "a parameter that nothing reads is not in the state; show it in an action"
_SORT_STARTS = CONTAINERS | {"(", "struct"}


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
        self._meanings: dict[Variable, Term] = {}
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
        names = self._names
        return any(name in of for of in (self._scope, names.agents, names.bare, names.processes))

    def _resolved(self, term: Term) -> Term:
        """Each variable of the state gets the position of a use, for errors that are about it."""
        names, checker = self._names, self._checker
        meanings: dict[Variable, Term] = {}
        for variable in free_variables(term):
            if variable in names.places:
                offset = checker.uses[id(names.variables[variable.name])]
                at = Position(checker.source, offset)
                meanings[variable] = Variable(variable.name, variable.sort, at)
            elif meaning := self._meanings.get(variable) or names.constants.get(variable):
                meanings[variable] = meaning
        term = substitute(term, meanings)
        read = sorted(free_variables(term) & names.places.keys(), key=names.places.__getitem__)
        self.places |= {variable: names.places[variable] for variable in read}
        return term

    def _compound(self, name: str, offset: int) -> Syntax:
        if self._parser.tokens[self._parser.index] == "(" and name not in FUNCTIONS:
            return self._call(name, offset)
        return "name", offset, self._long_name(name), ()

    def _call(self, name: str, offset: int) -> Syntax:
        """`Pilot(p).job` applies a function of its own to `p`. Other calls stay as they are."""
        parser, names, at = self._parser, self._names, Position(self._parser.source, offset)
        parser.descend()
        arguments = parser.bracketed(parser.term)
        parser.depth -= 1
        sign, after = parser.tokens[parser.index : parser.index + 2]
        agents = names.processes.get(name, [])
        if sign == "@" and not agents:
            raise self._no_agent(name, at, names.processes)
        if agents and (sign == "@" or (sign == "." and self._means_variable(name, after))):
            family = Family(name, {a.name: a.arguments for a in agents}, len(arguments), at)
            members = [agent for agent in agents if agent.name in family.keys]
            part, meanings = (self._at_point if sign == "@" else self._variable)(name, members, at)
            choice = family.choice(part, meanings)
            name = f"{name}({', '.join('_' * len(arguments))}){part}"
            self._scope[name] = function = Variable(name, choice.sort)
            self._meanings[function] = choice
        return "apply", offset, "", (("name", offset, name, ()), *arguments)

    def _means_variable(self, name: str, after: str) -> bool:
        """Whether the `.` between `name(...)` and `after` is not the one that indexes a list."""
        known = [*self._checker.vocabulary.symbols.get(name, ()), *self._names.bare.get(name, ())]
        results = [each.sort.codomain for each in known if isinstance(each.sort, Arrow)]
        is_list = name in self._bound or any(isinstance(sort, Container) for sort in results)
        return after in self._parser.names and not is_list

    def _variable(
        self, process: str, agents: list[AgentNames], at: Position
    ) -> tuple[str, dict[str, Term]]:
        """Reads `.x`, and gives its meaning for those of the agents that have it."""
        parser, names = self._parser, self._names
        own, own_at = parser.tokens[parser.index + 1], parser.position(parser.index + 1)
        parser.index += 2
        meanings: dict[str, Term] = {}
        for agent in agents:
            if variable := names.variables.get(f"{agent.name}.{own}"):
                placed = Variable(variable.name, variable.sort, at)
                meanings[agent.name] = names.constants.get(variable, placed)
        if not meanings:
            known = dict.fromkeys(v.name.partition(".")[2] for a in agents for v in a.variables)
            hint = _choices(own, known) if known else f"test `{process}(...)@Point` instead"
            message = f"{quoted(process)} has no variable {quoted(own)}"
            raise InputError(message, own_at, _DROPPED if own in names.dropped else hint)
        return f".{own}", meanings

    def _at_point(
        self, owner: str, agents: list[AgentNames], at: Position
    ) -> tuple[str, dict[str, Term]]:
        """Reads `@Point`, and gives its meaning for each agent: false if it never gets there."""
        parser = self._parser
        point_at = parser.position(parser.index + 1)
        written = _POINT.match(parser.source.text, point_at.offset)
        assert written is not None
        points = dict.fromkeys(point for agent in agents for point in agent.points)
        if (point := written[0]) not in points:
            message = f"{quoted(owner)} has no control point {quoted(point)}"
            near = nearest(point, points)
            hint = f"{near} It has {listed(points)}" if near else _choices(point, points)
            raise InputError(message, point_at, hint)
        while parser.offsets[parser.index] < written.end():
            parser.index += 1
        meanings: dict[str, Term] = {agent.name: FALSE for agent in agents}
        for agent in agents:
            if point in agent.points:
                sides = Variable(f"{agent.name}@", NAT), Literal(agent.points.index(point), NAT)
                meanings[agent.name] = Builtin("==", sides, BOOL, at)
        return f"@{point}", meanings

    def _long_name(self, name: str) -> str:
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
        agents, at = self._names.agents, self._parser.position(self._parser.index - 1)
        if name not in agents:
            raise self._no_agent(name, at, agents)
        part, meanings = self._at_point(name, [agents[name]], at)
        test = self._scope[name + part] = Variable(name + part, BOOL)
        self._meanings[test] = meanings[name]
        return test.name

    def _no_agent(self, name: str, at: Position, known: Iterable[str]) -> InputError:
        hint = _choices(name, known)
        process, _, number = name.rpartition("_")
        if agents := self._names.processes.get(name):
            hint = f"say which: {listed(agent.name for agent in agents)}"
        elif number.isdigit() and any(a.arguments for a in self._names.processes.get(process, ())):
            hint += f" If only some sizes have it, write `{process}({number})` after a test"
        return InputError(f"there is no agent {quoted(name)}", at, hint)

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
            error.hint = _DROPPED
        elif name in names.bare:
            error.hint = f"say whose it is: {listed(v.name for v in names.bare[name])}"
        elif agent is not None and owner and agent.variables:
            known = [variable.name.partition(".")[2] for variable in agent.variables]
            error.hint = _choices(own, known, f"{owner}.")
        elif agent is not None:
            lacks = "has no variables, but you can" if after == "." else "is an agent:"
            example = f"`{agent.name}@Point`"
            error.hint = f"{quoted(agent.name)} {lacks} test its control point, as in {example}"
        elif not owner and name in names.processes:
            ways = f"`{name}(...).x` or `{name}(...)@Point`"
            error.hint = f"it is a process: ask about one of its agents, as in {ways}"
        elif not owner:
            others = [*self._checker.vocabulary.symbols, *self._checker.scope, *FUNCTIONS]
            others += [*names.bare, *names.agents, *names.processes]
            error.hint = nearest(name, others) or error.hint
        elif error.hint is None or {owner, owner.rpartition("_")[0]} & names.processes.keys():
            missing = self._no_agent(owner, error.at, names.agents)
            error.hint = f"{missing.message}; {missing.hint}"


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
