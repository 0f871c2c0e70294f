"""clingo: choose one move into and out of each node, and require that every node is reached."""

import clingo

from solvers.contract.budget import Budget, require_at_most
from solvers.contract.native import run_stoppably
from solvers.contract.solving import solver_for
from solvers.encodings.circuit import Circuit
from solvers.model.problem import Problem, Square
from solvers.model.result import NoTour

MAX_SQUARES = 60 * 60  # grounding cannot be interrupted, and must fit the limit's tolerance

ENCODING = """
#program choice.
{ link(A, B) } :- edge(A, B).
linked(A, B) :- link(A, B).
linked(B, A) :- link(A, B).

#program degree.
:- node(A), not 2 { linked(A, B) } 2.

#program reach.
reached(A) :- origin(A).
reached(B) :- reached(A), linked(A, B).
:- node(A), not reached(A).
#show link/2.
"""


def find_tour(problem: Problem, budget: Budget) -> list[Square]:
    require_at_most(MAX_SQUARES, problem.size)
    circuit = Circuit(problem, budget)
    facts = f"node(0..{len(circuit) - 1}). origin({circuit.origin})."
    facts += "".join(f"edge({a},{b})." for a, b in circuit.edges())
    control = clingo.Control(["--warn=none", f"--seed={budget.seed % 2**31}"])
    control.add("base", [], facts + ENCODING)
    for part in "base", "choice", "degree", "reach":
        budget.check()
        control.ground([(part, [])])
    budget.check()

    links: list[clingo.Symbol] = []

    def search() -> clingo.SolveResult:
        result = control.solve(on_model=lambda model: links.extend(model.symbols(shown=True)))
        budget.nodes = int(control.statistics["solving"]["solvers"]["choices"])
        return result

    if run_stoppably(search, control.interrupt, budget).unsatisfiable:
        raise NoTour(reason="clingo proved that there is no answer set")
    return circuit.tour((a.number, b.number) for a, b in (link.arguments for link in links))


solve = solver_for(find_tour)
