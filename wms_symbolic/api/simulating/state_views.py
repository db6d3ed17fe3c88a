"""One state as mCRL2 text: all of it, or the value of an expression in it."""

from wms_symbolic.api.loaded_models import LoadedModel
from wms_symbolic.api.states.single_states import State, plain_state


def state_lines(model: LoadedModel, state: State) -> list[str]:
    """As `Pilot@Pilot:4` and `Pilot.job = 0`. A variable that is not in use has no line."""

    def lines() -> list[str]:
        network, found = model.network, []
        for agent, (point, *values) in zip(
            network.agents, plain_state(network, state), strict=True
        ):
            found.append(f"  {agent.name}@{agent.points[point].name}")
            found += [
                f"    {variable.name} = {network.evaluator.text(value, variable.sort)}"
                for variable, value in zip(agent.qualified, values, strict=False)
                if value is not None
            ]
        return found

    return model.call(lines)


def value_of(model: LoadedModel, state: State, text: str) -> str:
    """Raises InputError, also if the expression has no value here."""
    from wms_symbolic.api.states.state_expressions import read_expression
    from wms_symbolic.checking.arenas.predicates import held

    def value() -> str:
        network = model.network
        expression = read_expression(network, text)
        values = held(network, expression.places, plain_state(network, state))
        found = network.evaluator.value_with_residues(expression.term, values)
        return network.evaluator.text(found, expression.sort)

    return model.call(value)
