"""The lifecycle of an expression by the explicit stepper, to compare with."""

from wms_symbolic.explicit.stepper import Stepper


def explicit_changes(network, observe):
    """For each change of `observe(state)`: the length of a shortest trace, and its kinds of step.

    Also gives the values that occur.
    """
    stepper = Stepper(network)
    depths, states, changes = {network.initial: 0}, [network.initial], {}
    for state in states:
        before = observe(state)
        for step in stepper.steps(state):
            if step.target not in depths:
                depths[step.target] = depths[state] + 1
                states.append(step.target)
            if (after := observe(step.target)) != before:
                _, kinds = changes.setdefault((before, after), (depths[state] + 1, set()))
                agents = tuple(network.agents[agent].name for agent in step.agents)
                names = (tuple(sorted(s.name for s, _ in x)) for x in (step.label, step.hidden))
                kinds.add((agents, *names))
    return changes, set(map(observe, states))


def assert_agrees(model, found, observe):
    """Everything in `found` is as the explicit semantics has it."""
    changes, values = explicit_changes(model.network, observe)
    assert found.initial == observe(model.network.initial)
    assert sorted(found.values, key=str) == sorted(values, key=str)
    assert {edge.ends for edge in found.changes} == changes.keys()
    assert found.traces.keys() == {edge.ends for edge in found.violations}
    for edge in found.changes:
        length, kinds = changes[edge.ends]
        assert edge.causes and set(edge.causes) <= kinds
        # What is left out is a listed cause together with other agents' steps.
        for agents, *_ in kinds - set(edge.causes):
            assert any(set(cause.agents) < set(agents) for cause in edge.causes)
        if edge.permitted is False:
            assert len(found.traces[edge.ends]) == length
    for trace in list(found.traces.values())[:3]:
        assert model.replay(trace).complete
