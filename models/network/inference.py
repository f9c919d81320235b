"""Exact answers from a network's tables, by variable elimination."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.models.network.tables import Network

_LARGEST_FACTOR = 1 << 26


def posterior(network: Network, asked: int, given: Mapping[int, int]) -> Table:
    """The probability of each state of one variable, given the states of others."""
    sizes, needed = network.layout["states"], [asked, *given]
    operands: list[Any] = []
    for variable in needed:  # it grows to hold their ancestors; every other table sums to 1
        family = [*network.parents(variable), variable]
        needed += [parent for parent in family if parent not in needed]
        bits = network.table[network.layout["offset"][variable] :][: np.prod(sizes[family])].reshape(sizes[family])
        operands.append(2.0 ** -bits[tuple(given.get(member, slice(None)) for member in family)])
        operands.append([member for member in family if member not in given])
    joint = np.einsum(*operands, [asked], optimize=("greedy", _LARGEST_FACTOR))
    return joint / joint.sum()
