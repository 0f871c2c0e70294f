"""The article's backtracker as plain recursion: the baseline, and the kernel's oracle."""

from solvers.contract.budget import Budget, require_at_most
from solvers.contract.declaration import Description, declare
from solvers.contract.solving import solver_for
from solvers.model.problem import Problem, Square
from solvers.model.result import NoTour

MAX_SQUARES = 800  # a stack frame each, under Python's default recursion limit of 1,000


@declare(description=Description("Python recursion. A fixed move order, no pruning.", seeded=False))
def find_tour(problem: Problem, budget: Budget) -> list[Square]:
    """Try every path, moves in a fixed order. A node is one call of `visit`."""
    require_at_most(MAX_SQUARES, problem.size)
    size, end = problem.size, problem.end
    if problem.closed and size < 3:
        raise NoTour(reason="a closed tour needs three squares or more")
    neighbours = {square: problem.neighbours(square) for square in problem.squares()}
    visited = dict.fromkeys(neighbours, False)
    path: list[Square] = []

    def visit(square: Square) -> bool:
        budget.nodes += 1
        if budget.nodes % 4096 == 0:
            budget.check()
        path.append(square)
        visited[square] = True
        if len(path) == size and (not problem.closed or path[0] in neighbours[square]):
            return True
        for target in neighbours[square]:
            # The end square waits for the last step.
            if not visited[target] and (target != end or len(path) == size - 1) and visit(target):
                return True
        visited[path.pop()] = False
        return False

    starts = [problem.start] if problem.start else [s for s in neighbours if s != end or size == 1]
    # A closed tour passes every square, so one start decides it.
    if any(visit(start) for start in starts[: 1 if problem.closed else None]):
        return path
    raise NoTour(reason="the search tried every path")


solve = solver_for(find_tour)
