"""Give every square two moves by augmenting paths, then merge the cycles that this makes.

A leaper's graph is bipartite, so the first step is a matching problem: it either succeeds or
leaves a certificate. The second is a heuristic, and gives up when it stalls.
"""

from collections.abc import Generator
from math import gcd
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solvers.checking.colours import first_colours
from solvers.contract.budget import Budget, require_at_most
from solvers.contract.declaration import Description, declare
from solvers.contract.solving import solver_for
from solvers.kernels import matching
from solvers.kernels.board import BoardArrays
from solvers.model.problem import Problem, Squares
from solvers.model.result import NoTour

MAX_AREA = 10_000_000
PATIENCE = 300  # rounds in a row that leave no fewer pieces than the best so far
SUSPICION = 2  # such rounds before looking for a reason that the pieces cannot join


@declare(
    description=Description("Compiled, incomplete. A colour count, matching, cycle merging."),
    times_search=True,
)
def find_tour(problem: Problem, budget: Budget) -> Squares | None:
    search = rounds(problem, budget, budget.seed)
    try:
        while next(search).rounds < PATIENCE:
            pass
    except StopIteration as found:
        return found.value
    return None


class Stall(NamedTuple):
    rounds: int  # in a row that left no fewer pieces than the best so far
    squares: Squares  # of the smallest piece that will not join


def rounds(problem: Problem, budget: Budget, seed: int) -> Generator[Stall, None, Squares]:
    """Yield after each round that gains nothing. Return a tour or raise NoTour; never give up."""
    require_at_most(MAX_AREA, problem.area)
    first_colours(problem)
    factor = _TwoFactor(problem, budget, seed)
    with budget.searching():
        short, long = problem.leaper
        if gcd(long - short, long + short) > 1:  # it cannot reach every square of the plane
            factor.refute_if_apart()
        factor.sweep()
        factor.fill()
    fewest, stalled = problem.size + 1, 0
    while True:
        with budget.searching():
            if (pieces := factor.trace()) == 1:
                return factor.tour()
            groups = factor.merge(pieces)
            fewest, stalled = (groups, 0) if groups < fewest else (fewest, stalled + 1)
            if groups > 1:
                factor.shake(stalled)
        if stalled:
            yield Stall(stalled, factor.smallest_stray())


class _TwoFactor:
    """The chosen moves: cycles, and for an open tour one path. See `matching` for the arrays."""

    def __init__(self, problem: Problem, budget: Budget, seed: int) -> None:
        self.problem, self.budget = problem, budget
        self.graph = graph = BoardArrays(problem)
        self.chosen = np.zeros(problem.area, np.uint8)
        self.slack = graph.present.view(np.int8) * np.int8(2)
        for end in problem.fixed_ends:
            self.slack[graph.cell(end)] -= 1
        self.board = graph.exits, graph.offsets, self.chosen, self.slack
        self.via = np.zeros(problem.area, np.uint8)
        self.queue = np.empty(problem.area + 1, np.uint32)
        self.order, self.piece_of = np.empty((2, problem.area), np.uint32)
        self.bounds = np.empty(problem.area // 4 + 2, np.uint32)  # a cycle has 4 cells or more
        self.random = np.array([seed % 2**64], np.uint64)

    def sweep(self) -> None:
        """Choose most moves greedily, sweeping along the board so that few cells are left over."""
        rows, cols, area = self.problem.rows, self.problem.cols, self.problem.area
        by_columns = cols > 2 * rows
        steps = [step[::-1] if by_columns else step for step in self.problem.moves]
        forward = [move for move, step in enumerate(steps) if step > (0, 0)]
        # Of the knight's 24 orders, leftwards first leaves the shortest augmenting paths.
        forward.sort(key=lambda move: (steps[move][1] > 0, steps[move]))
        preferred = np.array(forward, np.uint64)
        for done in range(0, area, matching.SLICE):
            self.budget.check()
            cell, stride = (done % rows * cols + done // rows, cols) if by_columns else (done, 1)
            count = min(matching.SLICE, area - done)
            matching.choose_greedily(*self.board, preferred, cell, stride, count)

    def fill(self) -> None:
        """Augment until only the free ends lack a move, or raise NoTour."""
        offsets = self.graph.offsets
        cell, excess = 0, int(self.slack.sum()) - self.problem.free_ends
        starved: list[NDArray[np.uint32]] = []  # the cells that each failed search reached
        unmet = 0
        while excess > 0:
            self.budget.check()
            cell, excess, work, failed = matching.augment_from(
                *self.board, self.via, self.queue, cell, excess
            )
            self.budget.nodes += work
            if failed:
                starved.append(self.queue[:failed].copy())
                unmet += int(self.slack[cell - 1])
                if unmet > self.problem.free_ends:
                    raise NoTour(self.graph.squares(np.unique(np.concatenate(starved))))
        if excess < 0:  # all cycles, where one piece may be a path: its ends help to merge
            cell = int(self.chosen.argmax())
            move = int(self.chosen[cell]).bit_length() - 1
            other = cell + offsets[move]
            self.chosen[cell] ^= 1 << move
            self.chosen[other] ^= 1 << (move ^ len(offsets) // 2)
            self.slack[[cell, other]] = 1

    def free_ends(self) -> list[int]:
        return np.flatnonzero(self.slack > 0).tolist() if self.problem.free_ends else []

    def trace(self) -> int:
        """List the cells piece by piece, and return the number of pieces."""
        self.budget.check()
        problem = self.problem
        given = problem.start or problem.end
        if given:
            origin = self.graph.cell(given)
        else:
            origin = int(self.graph.present.argmax()) if problem.closed else self.free_ends()[0]
        return matching.trace(
            self.graph.offsets, self.chosen, origin, self.piece_of, self.order, self.bounds
        )

    def merge(self, pieces: int) -> int:
        """Join what pieces can be joined directly, and return how many groups remain."""
        bounds = self.bounds[: pieces + 1]
        self.leader = np.arange(pieces + 1, dtype=np.uint32)
        self.main = int((bounds[1:] - bounds[:-1]).argmax()) + 1
        # Every join involves a piece other than the largest, so that one need not be scanned.
        for cells in (
            self.order[: bounds[self.main - 1]],
            self.order[bounds[self.main] : bounds[-1]],
        ):
            for first in range(0, len(cells), matching.SLICE):
                self.budget.check()
                if pieces > 1:
                    some = cells[first : first + matching.SLICE]
                    pieces = matching.merge(*self.board, self.piece_of, self.leader, some, pieces)
        self.budget.nodes += len(self.leader) - 1 - pieces
        return pieces

    def shake(self, stalled: int) -> None:
        """Force a random move out of each group that could not be joined."""
        exits, offsets = self.graph.exits, self.graph.offsets
        picks = matching.bridges(
            exits, offsets, self.chosen, self.piece_of, self.leader, self.order, self.bounds,
            self.random, self.main,
        ).tolist()  # fmt: skip
        if stalled == SUSPICION:
            self.refute_if_apart()
        for cell, move in picks:
            self.budget.check()
            work = matching.force_move(*self.board, self.via, self.queue, self.random, cell, move)
            self.budget.nodes += abs(work)
            if work < 0 and stalled >= SUSPICION and stalled & stalled - 1 == 0:
                for end in cell, cell + offsets[move]:
                    mate = end + offsets[int(self.chosen[end]).bit_length() - 1]
                    self._refute(mate, self.chosen)

    def smallest_stray(self) -> Squares:
        """The smallest piece that the last merge left outside the largest one's group."""
        groups = self.leader
        while not np.array_equal(groups, higher := groups[groups]):
            groups = higher
        strays = np.flatnonzero(groups[1:] != groups[self.main])
        piece = strays[(self.bounds[strays + 1] - self.bounds[strays]).argmin()]
        return self.graph.squares(self.order[self.bounds[piece] : self.bounds[piece + 1]])

    def refute_if_apart(self) -> None:
        self._refute(int(self.graph.present.argmax()), self.graph.exits)

    def _refute(self, root: int, back: NDArray[np.uint8]) -> None:
        """Raise NoTour if a flood from `root` shows a region that no tour can leave.

        With `back` as the exits, the region is a part of a graph that falls apart. With `back`
        as the chosen moves, the root's colour needs every move that the other colour has there.
        """
        graph = self.graph
        count = matching.flood(graph.offsets, graph.exits, back, self.via, self.queue, root)
        region = self.queue[:count]
        alike = region[self.via[region] == 1]
        self.via[region] = 0
        if count < self.problem.size:
            if back is graph.exits:
                raise NoTour(graph.squares(region))
            if self.slack[alike].sum() == self.problem.free_ends:
                raise NoTour(graph.squares(alike))

    def tour(self) -> Squares:
        cells = self.order[: self.problem.size]
        traced_from_end = self.problem.start is None and self.problem.end is not None
        return self.graph.squares(cells[::-1].copy() if traced_from_end else cells)


solve = solver_for(find_tour)
