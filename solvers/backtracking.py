"""The article's backtracker, compiled: the search of `recursive`, node for node."""

from solvers.contract.budget import Budget
from solvers.contract.declaration import PUZZLES, Description, declare
from solvers.contract.solving import solver_for
from solvers.kernels.depthfirst import Ordering, Search
from solvers.model.problem import Problem, Squares

ORDERING = Ordering()


@declare(
    handles=PUZZLES,
    description=Description("Compiled. A fixed move order, no pruning.", seeded=False),
    times_search=True,
)
def find_tour(problem: Problem, budget: Budget) -> Squares:
    return Search(problem, budget, ORDERING).run()


solve = solver_for(find_tour)
