"""Learns a network's states, arcs and tables with pgmpy, and asks it questions."""

import copy
import logging
import zlib
from collections.abc import Sequence

import numpy as np
import pandas as pd
from pgmpy.causal_discovery import ExpertKnowledge, HillClimbSearch
from pgmpy.models import DiscreteBayesianNetwork
from pgmpy.parameter_estimator import DiscreteBayesianEstimator
from pgmpy.structure_score import BIC

from wakeline.base.toolkit.arrays import Table
from wakeline.models.network.discretise import find_edges
from wakeline.models.network.tables import MAX_PARENTS, Network
from wakeline.models.network.variables import Variable

logging.getLogger("pgmpy").setLevel(logging.ERROR)

_PRIOR_ROWS = 8.0


class _UntiedBic(BIC):
    """pgmpy breaks a tie by the order of a set, which differs from run to run. A fixed nudge leaves no ties."""

    def _local_score(self, variable: str, parents: tuple[str, ...]) -> float:
        nudge = zlib.crc32(repr((variable, sorted(parents))).encode()) / 2**32
        return float(super()._local_score(variable, parents)) + nudge * 1e-3


def _frame(network: Network, values: Table) -> pd.DataFrame:
    """The states of the variables that have any besides "unknown"."""
    frame = pd.DataFrame(network.states(values).astype(int), columns=[variable.name for variable in network.variables])
    return frame.loc[:, network.layout["states"][: len(network.variables)] > 1]


def _search(network: Network, frame: pd.DataFrame) -> list[tuple[str, str]]:
    present = [variable for variable in network.variables if variable.name in frame]
    required = [(parent, child.name) for child in present for parent in child.follows if parent in frame]
    forbidden = [
        (parent.name, child.name)
        for parent in present
        for child in present
        if parent.leaf or parent.tier > child.tier or (parent.place and not child.place)
    ]
    knowledge = ExpertKnowledge(required_edges=required, forbidden_edges=forbidden)
    search = HillClimbSearch(
        _UntiedBic(frame),
        max_indegree=MAX_PARENTS,
        expert_knowledge=knowledge,
        return_type="dag",
        epsilon=0.01,
        show_progress=False,
    )
    return sorted(search.fit(frame).causal_graph_.edges())


def estimate(network: Network, arcs: Sequence[tuple[str, str]], values: Table) -> DiscreteBayesianNetwork:
    """pgmpy's network. Parents that were never seen together leave their child at its overall frequencies."""
    frame = _frame(network, values)
    sizes = dict(
        zip((variable.name for variable in network.variables), network.layout["states"].tolist(), strict=False)
    )
    fitted = DiscreteBayesianNetwork(arcs)
    fitted.add_nodes_from(frame.columns)
    priors = {}
    for name in frame:
        overall = np.bincount(frame[name], minlength=sizes[name]) + 1.0
        columns = int(np.prod([sizes[parent] for parent in fitted.get_parents(name)]))
        priors[name] = np.tile(_PRIOR_ROWS * overall[:, None] / overall.sum(), columns)
    states = {name: list(range(sizes[name])) for name in frame}
    estimator = DiscreteBayesianEstimator(state_names=states, prior_type="dirichlet", pseudo_counts=priors)
    fitted.add_cpds(*estimator.fit(fitted, frame).parameters_)
    return fitted


def with_tables(network: Network, arcs: Sequence[tuple[str, str]], values: Table) -> Network:
    names = [variable.name for variable in network.variables]
    layout, tables = copy.deepcopy(network.layout), [np.zeros(1)]
    for cpd in estimate(network, arcs, values).get_cpds():
        index = names.index(cpd.variable)
        table = np.ascontiguousarray(np.moveaxis(-np.log2(cpd.values), 0, -1))
        layout["offset"][index] = sum(map(len, tables))
        layout["parents"][index, : table.ndim - 1] = [names.index(parent) for parent in cpd.variables[1:]]
        layout["strides"][index, : table.ndim - 1] = [np.prod(table.shape[axis:]) for axis in range(1, table.ndim)]
        tables.append(table.ravel())
    return Network(network.variables, layout, np.concatenate(tables))


def fit_network(variables: Sequence[Variable], values: Table, random: np.random.Generator) -> Network:
    network = Network.blank(variables)
    for index, variable in enumerate(variables):
        edges, known = find_edges(variable, values[:, index], random)
        network.layout["edges"][index, : len(edges)], network.layout["states"][index] = edges, known + 1
    return with_tables(network, _search(network, _frame(network, values)), values)
