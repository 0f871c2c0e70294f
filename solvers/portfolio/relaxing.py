"""Branch and cut on the linear relaxation, which refutes at once what only counting rules out."""

import numpy as np
from numpy.typing import NDArray
from ortools.linear_solver import pywraplp

from solvers.contract.budget import Budget
from solvers.encodings.booleans import borders
from solvers.encodings.circuit import Indices
from solvers.kernels.parts import components
from solvers.model.result import NoTour
from solvers.portfolio.cover import Adjacency

# The dual simplex method goes on from where it was, after a new row or a pause.
SETTINGS = "use_dual_simplex: true use_preprocessing: false"
LEVELS = 1e-6, 0.2, 0.34, 0.51, 0.67, 0.99  # the edges above each are tried as a source of cuts
TOLERANCE = 1e-4
SLICE = 0.2  # seconds; each pause costs the method some of its progress


def branch_and_cut(graph: Adjacency, budget: Budget) -> Indices | None:
    """The edges of a Hamiltonian cycle, or None if the arithmetic fails. Raises NoTour."""
    solver = pywraplp.Solver.CreateSolver("GLOP")
    solver.SetSolverSpecificParametersAsString(SETTINGS)
    degrees = [solver.Constraint(2, 2) for _ in range(graph.size)]
    used = []
    for one, other in graph.edges.tolist():
        budget.check()
        used.append(solver.NumVar(0, 1, ""))
        degrees[one].SetCoefficient(used[-1], 1)
        degrees[other].SetCoefficient(used[-1], 1)

    guesses: list[int] = []  # edges that are fixed: at 1 first, and at 0 when that has failed
    while True:
        budget.check()
        budget.nodes += 1
        solver.SetTimeLimit(int(1000 * min(SLICE, budget.remaining())) + 1)
        status = solver.Solve()
        if status == solver.INFEASIBLE:
            while guesses and used[guesses[-1]].ub() == 0:
                used[guesses.pop()].SetBounds(0, 1)
            if not guesses:
                raise NoTour(reason="not even fractions of moves can make one cycle")
            used[guesses[-1]].SetBounds(0, 0)
        elif status in (solver.OPTIMAL, solver.FEASIBLE):
            values = np.array([variable.solution_value() for variable in used])
            cuts = _thin_cuts(graph, values)
            for cut in cuts:
                budget.check()
                row = solver.Constraint(2, solver.infinity())
                for edge in cut.tolist():
                    row.SetCoefficient(used[edge], 1)
            if not cuts:
                undecided = np.where(values < 1 - TOLERANCE, values, 0)
                if undecided.max() < TOLERANCE:
                    return graph.edges[values > 0.5]
                guesses.append(int(undecided.argmax()))
                used[guesses[-1]].SetBounds(1, 1)
        elif status != solver.NOT_SOLVED:
            return None


def _thin_cuts(graph: Adjacency, values: NDArray[np.float64]) -> list[Indices]:
    """The edges out of some sets of nodes, where their values add up to less than two."""
    for level in LEVELS:
        part = components(graph.size, graph.edges[values > level])
        cuts = borders(part, graph.edges, np.arange(len(values))) if part.any() else []
        if thin := [cut[0] for cut in cuts if values[cut].sum() < 2 - TOLERANCE]:
            return thin
    return []
