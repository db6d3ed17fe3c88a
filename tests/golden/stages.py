"""The stages that a golden case can name. Each takes the text of a model, and gives a text."""

from wms_symbolic import loads
from wms_symbolic.checking.formulas import normal_form as nodes
from wms_symbolic.checking.formulas.normalising import NormalForm
from wms_symbolic.data.evaluator import Evaluator
from wms_symbolic.errors import Source
from wms_symbolic.explicit.stepper import Stepper
from wms_symbolic.language.reading import read_model, read_property, read_term
from wms_symbolic.language.trees.printing import sort_text, term_text
from wms_symbolic.language.trees.traversal import children
from wms_symbolic.network.labels import label_text
from wms_symbolic.network.network import Network


def network_of(model):
    return Network(read_model(Source("model", model)))


def typed(model, text):
    """The term `text`, and under each term its parts, all with their sorts."""

    def lines(term, depth):
        yield f"{'  ' * depth}{term_text(term)}  :: {sort_text(term.sort)}"
        for part in children(term):
            yield from lines(part, depth + 1)

    term = read_term(Source("term", text), read_model(Source("model", model)), {})
    return "\n".join(lines(term, 0))


def agents(model):
    return "\n".join(network_of(model).listing.agents)


def rules(model):
    return "\n".join(network_of(model).listing.rules)


def stages(model):
    """Of each rule, when its label is wanted."""
    network = network_of(model)
    return "\n".join(network.listing.stages(r, network.stages(r, True)) for r in network.rules)


def steps(model):
    """Every reachable state, breadth first, with its transitions."""
    network = network_of(model)
    stepper, states, lines = Stepper(network), [network.initial], []
    for number, state in enumerate(states):  # the list grows while it is read
        lines.append(f"{number}: {network.listing.state(state)}")
        for step in stepper.steps(state):
            if step.target not in states:
                states.append(step.target)
            label = label_text(step.label, network.evaluator)
            lines.append(f"  {label} -> {states.index(step.target)}")
    return "\n".join(lines)


def encoding(model):
    """The slots from the top of the BDD down, once all states are found."""
    slots = loads(model).explore().info().slots
    return "\n".join(f"{slot.name}: values {slot.values}, bits {slot.bits}" for slot in slots)


def _opened(model, text):
    """The model's evaluator, and the binder that `text` is."""
    specification = read_model(Source("model", model))
    return Evaluator(specification.data), read_term(Source("term", text), specification, {})


def simplified(model, text):
    """The body of the lambda `text`."""
    evaluator, term = _opened(model, text)
    return evaluator.term_text(evaluator.simplify(term.body))


def plan(model, text):
    """For `lambda known. exists unknown. guard`, where all unknowns are needed."""
    evaluator, term = _opened(model, text)
    unknown, guard = term.body.variables, evaluator.simplify(term.body.body)
    return evaluator.plan_text(evaluator.plan(unknown, guard, unknown))


def tree(model, name):
    """A map's equations as one body."""
    evaluator, symbol = _opened(model, name)
    return evaluator.term_text(evaluator.definition(symbol)[1])


def python(model, name):
    """The source of a map. `k1` is a constant, `f1` a map, `h1` a helper and `v1` a local."""
    evaluator, symbol = _opened(model, name)
    return evaluator.compiler.source(
        evaluator.interpreter.routines[symbol, len(symbol.sort.domain)]
    )


def normal_form(model, text):
    """Of the formula `text`. `_` is any value, and a fixpoint is named by its rank."""
    network = network_of(model)
    read = read_property(Source("formula", text), network.specification, None, network.names)
    form = NormalForm(read.formula, network.evaluator, places=read.places)

    def terms(expressions):
        texts = [network.evaluator.term_text(e.term) if e else "_" for e in expressions]
        return f"({', '.join(texts)})" if texts else ""

    def written(node):
        parts = list(map(written, node.parts))
        match node:
            case nodes.Test():
                return f"{'' if node.expected else '!'}val{terms([node.expression])}"
            case nodes.Predicate():
                written_term = network.evaluator.term_text(node.term)
                return f"{'' if node.expected else '!'}state({written_term})"
            case nodes.Pattern():
                label = "|".join(action.name + terms(own) for action, own in node.actions)
                return f"{'' if node.expected else '!'}{label or 'tau'}"
            case nodes.Junction():
                return f"({(' && ' if node.conjunctive else ' || ').join(parts)})"
            case nodes.Quantified():
                kind = "forall" if node.conjunctive else "exists"
                return f"({kind} {node.variable.name}. {parts[0]})"
            case nodes.Modal():
                return ("[{}]{}" if node.conjunctive else "<{}>{}").format(*parts)
        call = f"X{node.equation.rank}{terms(node.arguments)}"
        kind = "nu" if node.equation.greatest else "mu"
        return f"({kind} {call}. {parts[0]})" if node.enters else call

    return written(form.root)
