"""CaDiCaL with lazy cuts, where each solution's cycles are first merged as far as they will go."""

import numpy as np

from solvers.contract.budget import Budget
from solvers.encodings.booleans import Edges
from solvers.encodings.circuit import Circuit, Indices
from solvers.encodings.formula import subsets
from solvers.engines.sat import Incremental
from solvers.kernels import cycles
from solvers.kernels.parts import components
from solvers.model.graph import GraphProblem, SimpleGraph
from solvers.model.result import NoTour
from solvers.portfolio.cover import Adjacency, edges_of

SETTINGS = {"lucky": 0}
SMALL_CUT = 24  # up to this many edges, a cut says that two of them are used, not one


def cut_and_merge(graph: Adjacency, budget: Budget) -> Indices:
    """The edges of a Hamiltonian cycle. Raises NoTour."""
    circuit = Circuit(GraphProblem(SimpleGraph.of(range(graph.size), graph.edges), closed=True))
    encoding = Edges(circuit)
    formula = encoding.formula.as_clauses()
    solver = Incremental("cadical", formula.variables, SETTINGS, budget)
    solver.add(formula.clauses)
    merged = np.empty(circuit.size, np.intp)
    while (solution := solver.solve()) is not None:
        chosen = encoding.chosen(solution)
        beside, found = circuit.neighbours_along(chosen), components(circuit.size, chosen)
        count = cycles.merge(*graph.arrays, beside, merged)
        if count == 1:
            return edges_of(beside)
        cuts = encoding.cuts_around(merged)
        if count <= found.max():
            cuts += encoding.cuts_around(found)
        solver.add(
            subsets(cut, cut.shape[1] - 1) if 0 < cut.shape[1] <= SMALL_CUT else cut for cut in cuts
        )
    raise NoTour(reason="CaDiCaL proved the formula unsatisfiable")
