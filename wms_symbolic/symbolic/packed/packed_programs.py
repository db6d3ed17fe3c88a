"""Runs a summand's program on a packed state.

For `(x < 2) -> a . P(x + 1)`, the function made here is in effect

    lambda state: [codes[new] - (state & mask) for (new,) in run(values[state & mask])]

Its source depends only on how many values go in and out, so few sources are ever compiled.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from wms_symbolic.data.plans import SEARCH
from wms_symbolic.network.network import Network
from wms_symbolic.network.programs.summand_programs import Program, Query
from wms_symbolic.symbolic.packed.bookkeeping import Bookkeeper, Run
from wms_symbolic.symbolic.packed.packing import Field, Packing, Window
from wms_symbolic.system.meter import Meter


class PackedProgram(NamedTuple):
    """`run` takes a state and the inputs, and depends only on `fields` and the inputs."""

    run: Callable[..., Sequence[Any]]
    fields: list[Field]
    price: int


class PackedPrograms:
    def __init__(self, network: Network, packing: Packing, meter: Meter) -> None:
        self._agents = network.agents
        self.packing = packing
        self._tuning = meter.tuning
        self._meter = meter
        self.books = Bookkeeper(network.evaluator.equations, packing, meter)
        self._maker = cache(partial(_maker, {"effort": meter.effort, "books": self.books}))

    def fields(self, query: Query, program: Program) -> list[Field]:
        """The control point, and all that the program reads or writes."""
        own = self.packing.fields[query.port.agent]
        updated, assigned = self._writes(query, program)
        return [own[0], *[own[1 + index] for index in program.reads], *updated.values(), *assigned]

    def of(self, query: Query, program: Program, bare: bool) -> PackedProgram:
        """It gives a pair of the outputs and the step for each row, or if `bare` just the step."""
        own = self.packing.fields[query.port.agent]
        reads = [own[1 + index] for index in program.reads]
        updated, assigned = self._writes(query, program)
        outputs = None if bare else len(program.outputs)
        loops = self.books.may_loop(program)
        make = self._maker(len(reads), len(program.inputs), outputs, tuple(updated), loops)
        written = Window([*updated.values(), *assigned])
        constant = sum([field.number(value) for field, value in assigned.items()])
        # The cost ignores the tests that cut loops short.
        tries = min(program.cost**0.5, self._tuning.packed_loop_price)
        tries = tries if program.cost < SEARCH else self._tuning.search_price
        price = self._tuning.packed_run_price + len(reads) // 2 + int(tries)
        subject = Run(program, price, self._meter)
        run, subject.swap = make(program.run, subject, written, constant, *reads, *updated.values())
        self.books.add(subject)
        return PackedProgram(run, self.fields(query, program), price)

    def _writes(
        self, query: Query, program: Program
    ) -> tuple[dict[int, Field], dict[Field, int | None]]:
        """The fields that get a result, by its index in a row, and those that get a constant."""
        if not query.final:
            return {}, {}
        agent, summand = query.port.agent, program.summand
        own, points = self.packing.fields[agent], self._agents[agent].points
        live = points[summand.target].live
        results = enumerate(program.updates, len(program.outputs))
        updated = {at: own[1 + index] for at, (index, _) in results if index in live}
        if summand.source == summand.target:
            return updated, {}
        dying = [own[1 + index] for index in sorted(points[summand.source].live - live)]
        return updated, {own[0]: summand.target, **dict.fromkeys(dying)}


def _maker(
    scope: dict[str, object],
    reads: int,
    inputs: int,
    outputs: int | None,
    updates: tuple[int, ...],
    loops: bool,
) -> Callable[..., Any]:
    fields = [*[f"read{n}" for n in range(reads)], *[f"field{n}" for n in updates]]
    given = [f"input{n}" for n in range(inputs)]
    arguments = [*[f"values{n}[state & read{n}.mask]" for n in range(reads)], *given]
    lines = [
        f"def make({', '.join(['run', 'subject', 'written', 'constant', *fields])}):",
        *[f" values{n} = read{n}.values" for n in range(reads)],
        *[f" codes{n} = field{n}.codes" for n in updates],
        f" def steps({', '.join(['state', *given])}):",
        *["  effort.subject = subject"] * loops,
        f"  rows = run({', '.join(arguments)})",
        *["  effort.subject = None", "  if effort.rounds > books.due: books.book(subject)"] * loops,
        "  if not rows: return ()",
        "  found, base = [], constant - (state & written.mask)",
        "  for row in rows:",
        "   step = base",
    ]
    for n in updates:
        lines += [
            f"   code = codes{n}.get(row[{n}])",
            f"   step += field{n}.add(row[{n}]) if code is None else code",
        ]
    result = "step" if outputs is None else f"(row[:{outputs}], step)"
    lines += [f"   found.append({result})", "  return found"]
    lines += [" def swap(other): nonlocal run; run = other", " return steps, swap"]
    names: dict[str, Any] = dict(scope)
    exec(compile("\n".join(lines), "<packed steps>", "exec"), names)
    make: Callable[..., Any] = names["make"]
    return make
