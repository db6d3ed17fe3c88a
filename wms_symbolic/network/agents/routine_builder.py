"""From sequential process expressions to routines.

Which parts of the text become routines, and which variables these keep, decides how many states a
model has. The choices here are the ones that give mCRL2's counts:

- A choice, sum or condition inside a sequence is a routine over the variables that it mentions.
- In `p . (c -> x <> y)` the condition is decided before `p`, so that it needs no control point,
  unless that sequence is itself the whole of a condition's branch.
- A process that only calls another is that other one.
- Conditions that are constant are taken out only under a sum or another condition.
"""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from wms_symbolic.errors import NOWHERE, Position
from wms_symbolic.language.trees.processes import (
    Action,
    Call,
    Composition,
    Condition,
    MultiAction,
    Operator,
    Process,
    Sum,
)
from wms_symbolic.language.trees.terms import Literal, Term, Variable
from wms_symbolic.language.trees.traversal import free_variables, negation, substitute
from wms_symbolic.network.agents.compositions import Misplaced
from wms_symbolic.network.agents.continuations import (
    Branch,
    Continuation,
    Continuations,
    Invocation,
    Item,
    Origin,
    Routine,
    can_end,
    enter,
    mentioned,
    substituted,
)
from wms_symbolic.network.agents.definitions import Definitions, Variant, entry_names, is_blocked
from wms_symbolic.network.parts import TERMINATE


class _Context(NamedTuple):
    """`scope` has the innermost variables first; `summed` are those of them that sums bind.

    `mentions` collects the variables that the text uses, inside a routine that keeps only those.
    """

    process: str
    blocked: frozenset[str]
    scope: tuple[Variable, ...]
    summed: tuple[Variable, ...]
    replaced: Mapping[Variable, Term]
    mentions: set[Variable] | None


class _Guard(NamedTuple):
    """The sums and conditions between the start of a routine and one of its branches."""

    variables: tuple[Variable, ...] = ()
    conditions: tuple[Term, ...] = ()

    def also(self, condition: Term) -> "_Guard":
        return _Guard(self.variables, (*self.conditions, condition))


class Routines:
    """Translates a model's sequential processes on demand, each once."""

    def __init__(
        self,
        definitions: Definitions,
        fixed: Mapping[Variable, Term],
        continuations: Continuations,
    ) -> None:
        self._definitions = definitions
        self._globals = fixed
        self._continuations = continuations
        self._simplify = continuations.simplify
        self._named: dict[Variant, Routine] = {}
        self._variants: dict[Routine, Variant] = {}
        self._aliases: dict[Variant, Invocation] = {}
        self._unnamed: dict[Hashable, Routine] = {}
        self._terminating: dict[Routine, Routine] = {}
        # mCRL2 keeps a written `delta` apart from the missing `<>` of a condition decided early.
        deadlock = Branch((), (), None, None, NOWHERE)
        self._delta = Invocation(Routine((), (deadlock,), False, Origin("delta", NOWHERE), True))
        self._stuck = Invocation(Routine((), (), False, Origin("stuck", NOWHERE), True))
        # Made apart from all others, since a model may have an action `Terminate` of its own.
        origin = Origin("terminating", NOWHERE)
        stop = continuations.prefixed(self._delta, None, origin)
        self._end = Continuation((Action(TERMINATE, ()),), stop, origin)

    def start(
        self, process: Process, owner: str, scope: tuple[Variable, ...], blocked: frozenset[str]
    ) -> Invocation:
        """Where an agent begins. If it can end, it then takes TERMINATE and stops for good."""
        context = self._context(owner, scope, blocked)
        if isinstance(process, Call):
            begin = self._call(process, context)
        else:
            begin = self._bracket(process, context)
        routine = begin.routine
        if not routine.can_end:
            return begin
        if routine not in self._terminating:
            body: Item | None = Invocation(routine)
            if routine in self._variants:
                # As in mCRL2, the first run of a process has sum variables of its own.
                signature, blocked = self._variants[routine]
                context = self._context(signature.name, routine.parameters, blocked)
                body = self._head(self._definitions[signature].body, context)
            whole = Branch((), (), body, self._end, routine.origin.at)
            self._terminating[routine] = Routine(
                routine.parameters, (whole,), False, routine.origin, routine.named
            )
        return Invocation(self._terminating[routine], begin.assignments)

    def _context(
        self, owner: str, scope: tuple[Variable, ...], blocked: frozenset[str]
    ) -> _Context:
        replaced = self._globals
        if replaced and any(variable in replaced for variable in scope):
            replaced = {v: term for v, term in replaced.items() if v not in scope}
        return _Context(owner, blocked, scope, (), replaced, None)

    def _routine(self, variant: Variant) -> Routine:
        if variant not in self._named:
            signature, blocked = variant
            parameters, body, at = self._definitions[signature]
            ends = self._definitions.can_end(variant)
            routine = Routine(parameters, (), ends, Origin(signature.name, at), True)
            self._named[variant] = routine
            self._variants[routine] = variant
            branches: list[Branch] = []
            context = self._context(signature.name, parameters, blocked)
            self._add(body, context, _Guard(), branches)
            routine.branches = tuple(branches)
        return self._named[variant]

    def _add(
        self,
        process: Process | None,
        context: _Context,
        guard: _Guard,
        branches: list[Branch],
        early: bool = True,
    ) -> None:
        """Appends the branches of `process`. `early` lets a condition go before its prefix."""
        process, context = self._resolved(process, context)
        match process:
            case Composition("+", parts) if parts:
                for operand in parts:
                    self._add(operand, context, guard, branches)
            case Composition(".", (first, *others)):
                head = self._head(first, context)
                if head is None or not can_end(head):
                    branches.append(Branch(*guard, head, None, first.at))
                elif early and len(others) == 1:
                    self._add_decided(head, others[0], context, guard, branches, first.at)
                else:
                    branches.append(Branch(*guard, head, self._rest(others, context), first.at))
            case Sum(variables, body):
                variables, context = self._bind(variables, context)
                inner = _Guard(guard.variables + variables, guard.conditions)
                self._add(body, context, inner, branches)
            case Condition(condition, then, otherwise):
                condition = self._condition(condition, context, bool(guard.conditions))
                decided = isinstance(condition, Literal) and bool(guard.conditions)
                for holds, part in ((condition, then), (negation(condition), otherwise)):
                    if not decided:
                        self._add(part, context, guard.also(holds), branches, early=False)
                    elif isinstance(holds, Literal) and holds.value:
                        self._add(part, context, guard, branches, early=False)
            case None:
                pass
            case _:
                branches.append(Branch(*guard, self._head(process, context), None, process.at))

    def _add_decided(
        self,
        head: Item,
        last: Process | None,
        context: _Context,
        guard: _Guard,
        branches: list[Branch],
        at: Position,
    ) -> None:
        """Appends `head . last`, with a branch for each way through the conditions `last` has."""
        last, context = self._resolved(last, context)
        if isinstance(last, Condition):
            condition = self._condition(last.guard, context, bool(guard.conditions))
            for holds, part in ((condition, last.then), (negation(condition), last.otherwise)):
                self._add_decided(head, part, context, guard.also(holds), branches, at)
        else:
            branches.append(Branch(*guard, head, self._rest([last], context), at))

    def _resolved(
        self, process: Process | None, context: _Context
    ) -> tuple[Process | None, _Context]:
        """Steps into `block` and, under a sum, past constant conditions. None has no behaviour."""
        while True:
            if isinstance(process, Operator) and process.kind == "block":
                context = context._replace(blocked=context.blocked | entry_names(process))
                process = process.body
            elif isinstance(process, Condition) and context.summed:
                condition = self._simplify(substitute(process.guard, context.replaced))
                if not isinstance(condition, Literal):
                    return process, context
                process = process.then if condition.value else process.otherwise
            else:
                return process, context

    def _condition(self, term: Term, context: _Context, nested: bool) -> Term:
        term = substitute(term, context.replaced)
        if nested or context.summed:
            term = self._simplify(term)
        if context.mentions is not None:
            context.mentions.update(free_variables(term))
        return term

    def _bind(
        self, variables: tuple[Variable, ...], context: _Context
    ) -> tuple[tuple[Variable, ...], _Context]:
        """Enters a sum, whose variables are renamed where they would hide others."""
        replaced = context.replaced
        hiding = [v for v in variables if v in replaced or v in context.scope]
        if hiding:
            copies = {variable: self._continuations.copy(variable) for variable in hiding}
            variables = tuple(copies.get(variable, variable) for variable in variables)
            replaced = {**replaced, **copies}
        scope, summed = variables + context.scope, variables + context.summed
        return variables, context._replace(scope=scope, summed=summed, replaced=replaced)

    def _rest(self, parts: Sequence[Process | None], context: _Context) -> Continuation:
        items: list[tuple[Item, Position]] = []
        pending: list[Process | None] = [*reversed(parts)]
        while pending:
            part, inner = self._resolved(pending.pop(), context)
            if part is None:
                items.append((self._stuck, NOWHERE))
            elif isinstance(part, Composition) and part.operator == "." and not pending:
                pending, context = [*reversed(part.parts)], inner
                continue
            else:
                head = self._head(part, inner)
                items.append((self._delta if head is None else head, part.at))
            if not can_end(items[-1][0]):
                break
        item, at = items.pop()
        rest = self._continuations.prefixed(item, None, Origin(context.process, at))
        for item, at in reversed(items):
            rest = self._continuations.prefixed(item, rest, Origin(context.process, at))
        return rest

    def _head(self, process: Process, context: _Context) -> Item | None:
        """One item of a sequence, or None for `delta`."""
        item: Item
        match process:
            case MultiAction(actions):
                if is_blocked(process, context.blocked):
                    return None
                item = substituted(actions, context.replaced)
            case Call():
                item = self._call(process, context)
            case Composition("+", ()):
                return None
            case Composition("||"):
                raise Misplaced(process)
            case Operator(kind):
                if kind != "block":
                    raise Misplaced(process)
                blocked = context.blocked | entry_names(process)
                return self._head(process.body, context._replace(blocked=blocked))
            case _:
                item = self._bracket(process, context)
        if context.mentions is not None:
            context.mentions.update(mentioned(item))
        return item

    def _call(self, call: Call, context: _Context) -> Invocation:
        variant = self._definitions.variant(call.signature, context.blocked)
        parameters = self._definitions[variant.signature].parameters
        assignments = []
        summed = {variable.name for variable in context.summed}
        for parameter, argument in zip(parameters, call.arguments, strict=True):
            term = substitute(argument, context.replaced)
            if (term is not parameter and term != parameter) or parameter.name in summed:
                assignments.append((parameter, term))
        meant = self._definitions.alias(call)
        if meant is None:
            return Invocation(self._routine(variant), tuple(assignments))
        if variant not in self._aliases:
            inner = self._context(call.signature.name, parameters, context.blocked)
            self._aliases[variant] = self._call(meant, inner)
        return substituted(self._aliases[variant], dict(assignments))

    def _bracket(self, process: Process, context: _Context) -> Invocation:
        branches: list[Branch] = []
        mentions: set[Variable] = set()
        self._add(process, context._replace(mentions=mentions), _Guard(), branches)
        parameters = tuple([variable for variable in context.scope if variable in mentions])
        ends = any(
            branch.rest.can_end if branch.rest else branch.head is not None and can_end(branch.head)
            for branch in branches
        )
        routine = Routine(parameters, tuple(branches), ends, Origin(context.process, process.at))
        text = parameters, tuple([branch[:-1] for branch in branches])
        earlier = self._unnamed.setdefault(text, routine)
        return enter(earlier if parameters == context.scope else routine, context.summed)
