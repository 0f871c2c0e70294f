"""Give every square two moves by augmenting paths, then merge the cycles that this makes.

A leaper's graph is bipartite, so the first step is a matching problem: it either succeeds or
leaves a certificate. The second is a heuristic, and gives up when it stalls.
"""

from collections.abc import Generator
from functools import lru_cache, partial
from math import gcd
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solvers.checking.colours import first_colours
from solvers.contract.budget import Budget
from solvers.contract.declaration import Description, declare
from solvers.contract.solving import solver_for
from solvers.kernels import matching
from solvers.kernels.board import BoardArrays
from solvers.kernels.passes import Runner, require_memory, run_pass
from solvers.kernels.segments import Pieces, Route
from solvers.model.problem import Problem, Square, Squares
from solvers.model.result import NoTour

BYTES_A_SQUARE = 32
PATIENCE = 300  # rounds in a row that leave no fewer pieces than the best so far
SUSPICION = 2  # such rounds before looking for a reason that the pieces cannot join
LOCAL = 1 << 12  # cells that a search may reach in an ordinary round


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
    require_memory(problem.area, BYTES_A_SQUARE)
    run_pass(budget, problem.area, first_colours, problem)
    route = yield from _join_pieces(problem, budget, seed)  # its arrays make room for the tour
    if problem.start is None and problem.end is not None:
        route = route.backwards()
    with budget.searching():
        return run_pass(budget, problem.area, route.squares, problem.cols)


def _join_pieces(problem: Problem, budget: Budget, seed: int) -> Generator[Stall, None, Route]:
    factor = _TwoFactor(problem, budget, seed)
    with budget.searching():
        short, long = problem.leaper
        if gcd(long - short, long + short) > 1:  # it cannot reach every square of the plane
            factor.refute_if_apart(factor.graph.first_cell, problem.size)
        factor.sweep()
        factor.fill()
        pieces = Pieces(problem, factor.graph, factor.chosen, factor.run)
    fewest, stalled = problem.size + 1, 0
    while True:
        with budget.searching():
            if (count := pieces.trace()) == 1:
                return pieces.route(0)
            groups, leader = factor.merge(pieces, count)
            fewest, stalled = (groups, 0) if groups < fewest else (fewest, stalled + 1)
            if groups == 1:
                continue
            strays = np.flatnonzero(leader != pieces.largest)
            smallest = int(strays[pieces.sizes[strays].argmin()])
            factor.shake(pieces, leader, stalled, smallest)
        if stalled:
            yield Stall(stalled, factor.run(pieces.route(smallest).squares, problem.cols))


class _TwoFactor:
    """The chosen moves: cycles, and for an open tour one path.

    See `matching` for the arrays.
    """

    def __init__(self, problem: Problem, budget: Budget, seed: int) -> None:
        self.problem, self.budget = problem, budget
        self.run: Runner = partial(run_pass, budget, problem.area)
        self.graph = graph = self.run(BoardArrays, problem)
        self.chosen = np.zeros(problem.area, np.uint8)
        self.slack = self.run(np.multiply, graph.present.view(np.int8), 2)
        for end in problem.fixed_ends:
            self.slack[graph.cell(end)] -= 1
        self.via = np.zeros(problem.area, np.uint8)
        self.queue = np.empty(problem.area + 1, np.uint32)
        self.moves = graph.exits, graph.offsets, self.chosen
        self.search = *self.moves, self.slack, self.via, self.queue
        self.random = np.array([seed % 2**64], np.uint64)

    def sweep(self) -> None:
        """Choose most moves greedily, sweeping along the board so that few cells are left over."""
        by_columns = self.problem.cols > 2 * self.problem.rows
        preferred = _preferred_moves(self.problem.moves, by_columns)
        stride = self.problem.cols if by_columns else 1
        self.run(matching.choose_greedily, *self.moves, self.slack, preferred, stride)

    def fill(self) -> None:
        """Augment until only the free ends lack a move, or raise NoTour."""
        problem, slack = self.problem, self.slack
        lacking = self.run(lambda: np.flatnonzero(slack > 0).astype(np.uint32))
        cell, excess = 0, int(slack[lacking].sum()) - problem.free_ends
        starved: set[int] = set()  # the cells whose search found nothing
        while excess > 0:
            ending, cell, excess, work = self.run(matching.augment_from, *self.search, cell, excess)
            self.budget.nodes += work
            root = cell
            if ending == matching.CUT_SHORT:
                lacking = lacking[slack[lacking] > 0]
                ending, root = self._aim(root, lacking)
                excess -= 2 if ending == matching.FOUND else 0
            if ending == matching.EXHAUSTED:
                starved.add(root)
                if sum(int(slack[other]) for other in starved) > problem.free_ends:
                    raise NoTour(self.run(self._reached_from, starved))
                cell += cell in starved
        if excess < 0:  # all cycles, where one piece may be a path: its ends help to merge
            offsets, cell = self.graph.offsets, self.graph.first_cell
            move = int(self.chosen[cell]).bit_length() - 1
            other = cell + offsets[move]
            self.chosen[cell] ^= 1 << move
            self.chosen[other] ^= 1 << (move ^ len(offsets) // 2)
            slack[[cell, other]] = 1

    def _aim(self, root: int, lacking: NDArray[np.uint32]) -> tuple[int, int]:
        """Make a long augmenting path. Returns how its search ended, and where."""
        cols, colour = self.problem.cols, self.problem.colour
        others = colour(*np.divmod(lacking.astype(np.int64), cols)) != colour(*divmod(root, cols))
        goals = lacking[others] if others.any() else lacking
        ending, work, root = self.run(matching.aim, *self.search, root, goals, cols)
        self.budget.nodes += work
        return ending, root

    def _reached_from(self, starved: set[int]) -> Squares:
        """The certificate: these cells, and all that compete with them for moves."""
        members = np.zeros(self.problem.area, np.bool_)
        for root in (cell for cell in starved if self.slack[cell]):
            _, count, _ = matching.augment(*self.search, root, len(self.queue), -1, 0)
            members[self.queue[:count]] = True
        return self.graph.squares(np.flatnonzero(members).astype(np.uint32))

    def merge(self, pieces: Pieces, count: int) -> tuple[int, NDArray[np.uint32]]:
        """Join what can be joined directly. Returns how many groups remain, and each piece's."""
        leader = np.empty(count, np.uint32)
        groups = self.run(matching.merge, *self._grouping(pieces, leader))
        self.budget.nodes += count - groups
        return groups, leader

    def _grouping(self, pieces: Pieces, leader: NDArray[np.uint32]) -> tuple[object, ...]:
        return *self.moves, *pieces.listing, pieces.piece_of, leader, pieces.largest

    def shake(self, pieces: Pieces, leader: NDArray[np.uint32], stalled: int, suspect: int) -> None:
        """Force a random move out of each group that could not be joined.

        Searches stay local, but go twice as far half as often. Each time that the stall has
        doubled in length, they also seek a proof, beginning at the piece `suspect`.
        """
        offsets = self.graph.offsets
        picks = self.run(matching.bridges, *self._grouping(pieces, leader), self.random)
        rarity = max(1, stalled & -stalled)  # the largest power of 2 that divides it
        seeks_proof = stalled == rarity >= SUSPICION
        limit = LOCAL * rarity * (rarity if seeks_proof else 1)
        if seeks_proof:
            self.refute_if_apart(pieces.any_cell(suspect), limit)
        for cell, move in picks.tolist():
            arguments = *self.search, self.random, cell, move, limit
            work = run_pass(
                self.budget, min(limit, self.problem.area), matching.force_move, *arguments
            )
            self.budget.nodes += abs(work)
            if work < 0 and seeks_proof:
                for end in cell, cell + offsets[move]:
                    mate = end + offsets[int(self.chosen[end]).bit_length() - 1]
                    self.refute_if_used_up(mate, limit)

    def refute_if_apart(self, root: int, limit: int) -> None:
        """Raise NoTour if `root` lies in a separate part of the board, of under `limit` cells."""
        count, _ = self._flood(root, self.graph.exits, limit)
        if count < min(limit, self.problem.size):
            raise NoTour(self.run(self.graph.squares, self.queue[:count]))

    def refute_if_used_up(self, root: int, limit: int) -> None:
        """Likewise for a region where the root's colour needs every move that the other has."""
        count, alike = self._flood(root, self.chosen, limit)
        if count < min(limit, self.problem.size):
            cells = self.queue[:alike]
            if self.run(lambda: self.slack[cells].sum()) == self.problem.free_ends:
                raise NoTour(self.run(self.graph.squares, cells))

    def _flood(self, root: int, back: NDArray[np.uint8], limit: int) -> tuple[int, int]:
        offsets, exits = self.graph.offsets, self.graph.exits
        return self.run(matching.flood, offsets, exits, back, self.via, self.queue, root, limit)


@lru_cache
def _preferred_moves(moves: tuple[Square, ...], by_columns: bool) -> tuple[np.uint64, ...]:
    """Four moves that lead on in the sweep. A piece with only two gets 8, which is no move."""
    steps = [step[::-1] if by_columns else step for step in moves]
    forward = [move for move, step in enumerate(steps) if step > (0, 0)]
    # Of the knight's 24 orders, leftwards first leaves the shortest augmenting paths.
    forward.sort(key=lambda move: (steps[move][1] > 0, steps[move]))
    return tuple(map(np.uint64, [*forward, 8, 8][:4]))


solve = solver_for(find_tour)
