"""A discrete Bayesian network as plain tables of bits."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Any

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled, kernel
from wakeline.base.toolkit.records import Record, fields, i8
from wakeline.base.toolkit.vectors import count_reached
from wakeline.models.network.variables import Variable

MAX_VARIABLES = 28
MAX_EDGES = 23
MAX_PARENTS = 3


class Layout(Record):
    count: i8
    edges: Annotated[Table, "<f8", MAX_VARIABLES, MAX_EDGES + 1]  # between states, ascending; then infinity
    period: Annotated[Table, "<f8", MAX_VARIABLES]
    states: Annotated[Table, "<i8", MAX_VARIABLES]  # the last is "unknown"; a variable never seen has only that
    parents: Annotated[Table, "<i8", MAX_VARIABLES, MAX_PARENTS]
    strides: Annotated[Table, "<i8", MAX_VARIABLES, MAX_PARENTS]  # 0 where there is no parent
    offset: Annotated[Table, "<i8", MAX_VARIABLES]


@compiled
def state_of(layout: Layout, variable: int, value: float) -> int:
    unknown = layout.states[variable] - 1
    if np.isnan(value) or unknown == 0:
        return unknown
    period = layout.period[variable]
    if period and not 0 <= value < period:
        value -= period * np.floor(value / period)
    state = count_reached(layout.edges, variable, value)
    return state if state < unknown else 0  # past its last edge, an angle is back in its first state


@compiled
def variable_bits(layout: Layout, table: Table, states: Table, variable: int) -> float:
    at = layout.offset[variable] + states[variable]
    for slot in range(MAX_PARENTS):
        at += layout.strides[variable, slot] * states[np.uint64(layout.parents[variable, slot])]
    return table[np.uint64(at)]


@compiled
def joint_bits(layout: Layout, table: Table, states: Table) -> float:
    bits = 0.0
    for variable in range(layout.count):
        if layout.states[variable] > 1:
            bits += variable_bits(layout, table, states, variable)
    return bits


@kernel
def _find_states(layout: Layout, values: Table, states: Table) -> None:
    for row in range(len(values)):
        for variable in range(layout.count):
            states[row, variable] = state_of(layout, variable, values[row, variable])


@dataclass
class Network:
    variables: Sequence[Variable]
    layout: Any  # a `Layout` row, by field name
    table: Table  # -log2 of each conditional probability

    @classmethod
    def blank(cls, variables: Sequence[Variable]) -> "Network":
        layout = fields(Layout.blank())
        layout["count"], layout["edges"], layout["states"] = len(variables), np.inf, 1
        layout["period"][: len(variables)] = [variable.period for variable in variables]
        return cls(variables, layout, np.zeros(1))

    def parents(self, variable: int) -> list[int]:
        return self.layout["parents"][variable][self.layout["strides"][variable] > 0].tolist()

    def arcs(self) -> list[tuple[str, str]]:
        names = [variable.name for variable in self.variables]
        return [(names[parent], name) for child, name in enumerate(names) for parent in self.parents(child)]

    def states(self, values: Table) -> Table:
        states = np.empty(values.shape, np.uint8)
        _find_states(self.layout, np.ascontiguousarray(values, np.float32), states)
        return states

    def _rows(self, states: Table, variable: int) -> Table:
        strides, parents = self.layout["strides"][variable], self.layout["parents"][variable]
        return self.layout["offset"][variable] + states[:, parents] @ strides

    def bits_by_variable(self, values: Table) -> Table:
        states = self.states(values)
        columns = [self.table[self._rows(states, index) + states[:, index]] for index in range(len(self.variables))]
        return np.stack(columns, axis=1)

    def bits(self, values: Table) -> Table:
        return self.bits_by_variable(values).sum(axis=1)

    def labels(self, index: int) -> list[str]:
        variable, known = self.variables[index], int(self.layout["states"][index]) - 1
        if variable.labels or not known:
            return [*variable.labels[:known], "unknown"]
        edges = [edge for edge in self.layout["edges"][index].tolist() if edge < np.inf]
        shift = 180 if variable.name.endswith("lon") else 0
        text = [f"{(edge + shift) % 360 - shift if shift else edge:.{6 if variable.place else 3}g}" for edge in edges]
        unit = variable.unit if variable.unit.startswith(("°", "%")) else f" {variable.unit}".rstrip()
        if not text:
            return ["any", "unknown"]
        between = [f"{low} to {high}{unit}" for low, high in pairwise(text)]
        if len(edges) == known:
            return [f"{text[-1]} to {text[0]}{unit}", *between, "unknown"]
        return [f"under {text[0]}{unit}", *between, f"over {text[-1]}{unit}", "unknown"]

    def explain(self, values: Table) -> list[dict[str, Any]]:
        """For one row: each variable's state, its likeliest state given its parents, and its bits. Worst first."""
        states, bits = self.states(values[None]), self.bits_by_variable(values[None])[0]
        found = []
        for index in np.argsort(-bits, kind="stable").tolist():
            labels, start = self.labels(index), int(self._rows(states, index)[0])
            if len(labels) > 1:
                usual = int(np.argmin(self.table[start : start + len(labels)]))
                seen = {"name": self.variables[index].name, "seen": labels[states[0, index]]}
                found.append(seen | {"normal": labels[usual], "bits": round(float(bits[index]), 1)})
        return found
