"""CaDiCaL through PySAT: a variable for each edge, two edges at each node, lazy subtour cuts."""

from itertools import combinations
from threading import Event

from pysat.solvers import Cadical195

from solvers.contract.budget import Budget, require_at_most
from solvers.contract.native import run_stoppably
from solvers.contract.solving import solver_for
from solvers.encodings.circuit import Circuit
from solvers.model.problem import Problem, Square
from solvers.model.result import NoTour

MAX_SQUARES = 150 * 150
CONFLICTS = 200  # in a slice: CaDiCaL holds the GIL, and cannot be interrupted


def find_tour(problem: Problem, budget: Budget) -> list[Square]:
    require_at_most(MAX_SQUARES, problem.size)
    return decide(problem, budget)


def decide(problem: Problem, budget: Budget) -> list[Square]:
    """Past MAX_SQUARES this still answers, but may overrun its time limit."""
    circuit = Circuit(problem, budget)
    edges = circuit.edges()
    incident: list[dict[int, int]] = [{} for _ in range(len(circuit))]  # neighbour -> variable
    for variable, (a, b) in enumerate(edges, start=1):
        incident[a][b] = incident[b][a] = variable

    with Cadical195() as solver:
        solver.configure({"seed": budget.seed % 10**9})
        spare = len(edges) + 1
        for variables in incident:
            budget.check()
            spare = _exactly_two(solver, list(variables.values()), spare)

        while _satisfiable(solver, budget):
            chosen = [
                edge for edge, value in zip(edges, solver.get_model(), strict=False) if value > 0
            ]
            cycles = list(circuit.cycles(chosen))
            if len(cycles) == 1:
                return circuit.tour(chosen)
            for cycle in map(set, cycles):
                # Some edge must leave each subtour.
                solver.add_clause(
                    [v for a in cycle for b, v in incident[a].items() if b not in cycle]
                )
    raise NoTour(reason="CaDiCaL proved the formula unsatisfiable")


def _exactly_two(solver: Cadical195, variables: list[int], spare: int) -> int:
    """Add the clauses, and return the next unused variable."""
    if len(variables) <= 10:
        for others in combinations(variables, len(variables) - 1):
            solver.add_clause(others)
        for triple in combinations([-variable for variable in variables], 3):
            solver.add_clause(triple)
        return spare
    # Only a free end has this many edges. Its edge to the link is forced, so it takes one more.
    *ends, _ = variables
    solver.add_clause(ends)
    for variable in ends:  # a ladder: `spare` says that an earlier edge was taken
        for clause in (-variable, -spare), (-variable, spare + 1), (-spare, spare + 1):
            solver.add_clause(clause)
        spare += 1
    return spare + 1


def _satisfiable(solver: Cadical195, budget: Budget) -> bool:
    stopped = Event()
    budget.nodes += 1 - solver.accum_stats()["decisions"]  # the call, and the decisions it adds

    def in_slices() -> bool | None:
        answer = None
        while answer is None and not stopped.is_set():
            solver.conf_budget(CONFLICTS)
            answer = solver.solve_limited()
        return answer

    # In the main thread, PySAT would turn Ctrl-C into an error of its own.
    try:
        return bool(run_stoppably(in_slices, stopped.set, budget))
    finally:
        budget.nodes += solver.accum_stats()["decisions"]
        budget.check()


solve = solver_for(find_tour)
