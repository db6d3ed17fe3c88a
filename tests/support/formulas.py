"""Random modal formulas, and their meaning by the textbook's definitions on explicit states."""

from collections import Counter
from copy import copy
from itertools import count, product

from tests.support.networks import explicit
from wms_symbolic.language.trees.formulas import (
    Connective,
    Fixpoint,
    Match,
    Modality,
    Quantifier,
    Recursion,
    Regular,
    Val,
)
from wms_symbolic.language.trees.printing import sort_text
from wms_symbolic.language.trees.terms import BOOL, INT, NAT, POS

# More unused numbers than a random formula has variables to tell them apart with.
SPARE = 4
LARGEST_CONSTANT = 2


class Naive:
    """A network's transitions, and a naive evaluator of formulas on them.

    A quantifier over numbers ranges over all up to a few beyond the largest in any label. That is
    right for the formulas of `FormulaWriter`, which compare variables only for equality.
    """

    def __init__(self, network):
        self.network = network
        self.evaluator = network.evaluator
        states, transitions = explicit(network)
        self.steps = {state: set() for state in states}
        for source, label, target in transitions:
            self.steps[source].add((label, target))
        self.states = frozenset(self.steps)
        self.labels = {label for steps in self.steps.values() for label, _ in steps}
        values = [v for label in self.labels for _, arguments in label for v in arguments]
        self.largest = max([LARGEST_CONSTANT, *(abs(v) for v in values if isinstance(v, int))])

    def domain(self, sort):
        beyond = self.largest + SPARE
        least = {POS: 1, NAT: 0, INT: -beyond}.get(sort)
        return self.evaluator.values(sort) if least is None else range(least, beyond + 1)

    def assignments(self, variables, data):
        for values in product(*(self.domain(variable.sort) for variable in variables)):
            yield {**data, **dict(zip(variables, values, strict=True))}

    def denotation(self, formula, universe, data, fixpoints):
        """The members of `universe`, which are states or labels, that satisfy the formula."""

        def of(part, data=data):
            return self.denotation(part, universe, data, fixpoints)

        def values(terms):
            return tuple(self.evaluator.value(term, data) for term in terms)

        match formula:
            case Val(term=term):
                return universe if self.evaluator.value(term, data) else frozenset()
            case Match(actions=actions):
                bag = Counter((action.signature, values(action.arguments)) for action in actions)
                return frozenset(label for label in universe if Counter(label) == bag)
            case Connective(operator="!", parts=(part,)):
                return universe - of(part)
            case Connective(operator="=>", parts=(premise, conclusion)):
                return (universe - of(premise)) | of(conclusion)
            case Connective(operator="&&", parts=parts):
                return universe.intersection(*map(of, parts))
            case Connective(parts=parts):
                return frozenset().union(*map(of, parts))
            case Quantifier(kind=kind, variables=variables, body=body):
                cases = [of(body, inner) for inner in self.assignments(variables, data)]
                return (
                    universe.intersection(*cases) if kind == "forall" else frozenset().union(*cases)
                )
            case Modality(kind="diamond", path=path, body=body):
                return self.before(path, of(body), data)
            case Modality(path=path, body=body):
                return universe - self.before(path, universe - of(body), data)
            case Recursion(name=name, arguments=arguments):
                return fixpoints[name](values(arguments))
            case Fixpoint():
                return self.fixpoint(formula, values(formula.initial), data, fixpoints)

    def fixpoint(self, formula, initial, data, fixpoints):
        """Kleene iteration, on a table that gains each tuple of arguments as it is used."""
        start = self.states if formula.kind == "nu" else frozenset()
        table = {initial: start}
        fixpoints = {**fixpoints, formula.name: lambda key: table.setdefault(key, start)}
        while True:
            before = dict(table)
            for key in before:
                inner = {**data, **dict(zip(formula.parameters, key, strict=True))}
                table[key] = self.denotation(formula.body, self.states, inner, fixpoints)
            if table == before:
                return table[initial]

    def before(self, path, states, data):
        """The states with a path that matches into `states`."""
        match path:
            case Regular(operator=".", parts=parts):
                for part in reversed(parts):
                    states = self.before(part, states, data)
                return states
            case Regular(operator="+", parts=parts):
                return frozenset().union(*(self.before(part, states, data) for part in parts))
            case Regular(operator=operator, parts=(part,)):
                if operator == "++":
                    states = self.before(part, states, data)
                while not (more := self.before(part, states, data)) <= states:
                    states |= more
                return states
        labels = self.denotation(path, frozenset(self.labels), data, {})
        return frozenset(
            source
            for source, steps in self.steps.items()
            if any(label in labels and target in states for label, target in steps)
        )

    def satisfying(self, formula):
        return self.denotation(formula, self.states, {}, {})

    def line(self, stem, loop=()):
        """The system that is just this sequence of labels; its states are numbers from 0."""
        line = copy(self)
        labels = [*stem, *loop]
        line.steps = {i: {(label, i + 1)} for i, label in enumerate(labels)} | {len(labels): set()}
        if loop:
            line.steps[len(labels) - 1] = {(labels[-1], len(stem))}
        line.states = frozenset(line.steps)
        return line

    def is_path(self, steps):
        state = self.network.initial
        for step in steps:
            if step.source != state or (step.label, step.target) not in self.steps[state]:
                return False
            state = step.target
        return True


class FormulaWriter:
    """Writes closed, monotone formulas about the labels of a `Naive` system.

    A scope is a tuple of (name, sort) pairs, and `fixpoints` holds (name, sorts, negated).
    """

    def __init__(self, random, system):
        self.random = random
        self.system = system
        declared = set(system.network.specification.actions)
        usable = [label for label in system.labels if all(s in declared for s, _ in label)]
        self.labels = sorted(usable, key=repr) or [()]
        sorts = {
            sort for label in self.labels for signature, _ in label for sort in signature.sorts
        }
        small = [s for s in sorts if s in (POS, NAT, INT) or (system.evaluator.size(s) or 9) < 9]
        self.sorts = sorted({BOOL, NAT, *small}, key=repr)
        self.names = count()

    def binder(self, scope):
        """At most three variables are in scope; a new one may hide an old one."""
        hides = scope and (len(scope) > 2 or self.random.random() < 0.1)
        name = self.random.choice(scope)[0] if hides else f"v{next(self.names)}"
        sort = self.random.choice(self.sorts)
        inner = (*(pair for pair in scope if pair[0] != name), (name, sort))
        return f"{name}: {sort_text(sort)}", sort, inner

    def term(self, sort, scope, value=None):
        variables = [name for name, other in scope if other == sort]
        if variables and self.random.random() < 0.7:
            return self.random.choice(variables)
        if value is None:
            numbers = range(sort == POS, LARGEST_CONSTANT + 1)
            value = self.random.choice(
                numbers if sort in (POS, NAT, INT) else self.system.domain(sort)
            )
        return self.system.evaluator.text(value, sort)

    def test(self, scope):
        if not scope:
            return self.random.choice(["true", "false"])
        name, sort = self.random.choice(scope)
        if sort in (POS, NAT, INT) and self.random.random() < 0.3:
            return f"val({name} {self.random.choice(['<', '>='])} {self.term(sort, ())})"
        return f"val({name} {self.random.choice(['==', '!='])} {self.term(sort, scope)})"

    def multi_action(self, scope):
        texts = []
        for signature, values in self.random.choice(self.labels):
            pairs = zip(signature.sorts, values, strict=True)
            arguments = ", ".join(self.term(sort, scope, value) for sort, value in pairs)
            texts.append(f"{signature.name}({arguments})" if values else signature.name)
        return "|".join(texts) or "tau"

    def action(self, depth, scope=()):
        kinds = ["match"] * 4 + ["true", "not", "not", "binary", "quantifier", "quantifier", "val"]
        kind = self.random.choice(kinds if depth else kinds[:5])
        if kind == "not":
            return f"(!{self.action(depth - 1, scope)})"
        if kind == "binary":
            operator = self.random.choice(["&&", "||", "||", "=>"])
            return f"({self.action(depth - 1, scope)} {operator} {self.action(depth - 1, scope)})"
        if kind == "quantifier":
            binder, _, inner = self.binder(scope)
            quantifier = self.random.choice(["exists", "exists", "forall"])
            return f"({quantifier} {binder}. {self.action(depth - 1, inner)})"
        if kind == "val":
            return self.test(scope)
        return "true" if kind == "true" else self.multi_action(scope)

    def path(self, depth, scope=()):
        kind = self.random.choice(["step", "step", ".", ".", "+", "*", "*", "++"]) if depth else ""
        if kind in (".", "+"):
            return f"({self.path(depth - 1, scope)} {kind} {self.path(depth - 1, scope)})"
        if kind in ("*", "++"):
            return f"(({self.path(depth - 1, scope)}){kind[0]})"
        return self.action(2, scope)

    def state(self, depth, scope=(), fixpoints=(), negated=False):
        def part(flip=False, scope=scope, fixpoints=fixpoints):
            return self.state(depth - 1, scope, fixpoints, negated != flip)

        kinds = ["modal"] * 4 + ["binary"] * 4 + ["fixpoint"] * 3 + ["quantifier"] * 2 + ["not"]
        kind = self.random.choice(kinds) if depth else "leaf"
        if kind == "modal":
            return self.modality(self.path(self.random.randrange(3), scope), part())
        if kind == "binary":
            operator = self.random.choice(["&&", "&&", "||", "||", "=>"])
            return f"({part(operator == '=>')} {operator} {part()})"
        if kind == "not":
            return f"(!{part(True)})"
        if kind == "quantifier":
            binder, _, inner = self.binder(scope)
            return f"({self.random.choice(['forall', 'exists'])} {binder}. {part(scope=inner)})"
        if kind == "fixpoint":
            name, head, sorts, inner = f"X{next(self.names)}", "", (), scope
            if self.random.random() < 0.3:
                binder, sort, inner = self.binder(scope)
                head, sorts = f"({binder} = {self.term(sort, scope)})", (sort,)
            body = part(scope=inner, fixpoints=(*fixpoints, (name, sorts, negated)))
            return f"({self.random.choice(['mu', 'nu'])} {name}{head}. {body})"
        return self.leaf(scope, [entry for entry in fixpoints if entry[2] == negated])

    def leaf(self, scope, fixpoints):
        if fixpoints and self.random.random() < 0.75:
            name, sorts, _ = self.random.choice(fixpoints)
            body = f"{name}({self.term(sorts[0], scope)})" if sorts else name
        else:
            body = self.test(scope)
        return body if self.random.random() < 0.2 else self.modality(self.action(1, scope), body)

    def modality(self, path, body):
        return self.random.choice([f"([{path}]{body})", f"(<{path}>{body})"])

    def alternating(self, levels):
        """Fixpoints of alternating kinds, all of which the innermost body uses."""
        names = [f"X{next(self.names)}" for _ in range(levels)]
        first = self.random.randrange(2)
        prefix = "".join(f"{('mu', 'nu')[(first + i) % 2]} {n}. " for i, n in enumerate(names))
        body = self.modality(self.action(1), names[-1])
        for name in names:
            operator = self.random.choice(["&&", "||"])
            body = f"({body} {operator} {self.modality(self.action(1), name)})"
        return prefix + body
