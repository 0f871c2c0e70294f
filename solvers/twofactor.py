"""Give every square two moves by augmenting paths, then merge the cycles that this makes.

A leaper's graph is bipartite, so the first step is a matching problem: it either succeeds or
leaves a certificate. The second is a heuristic, and gives up when it stalls.
"""

from collections.abc import Callable, Generator
from functools import lru_cache, partial
from math import gcd
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from solvers.checking.colours import first_colours
from solvers.contract.budget import Budget
from solvers.contract.declaration import Description, declare
from solvers.contract.solving import solver_for
from solvers.kernels import matching, segments
from solvers.kernels.board import BoardArrays
from solvers.kernels.passes import require_memory, run_pass
from solvers.model.problem import Problem, Square, Squares
from solvers.model.result import NoTour

BYTES_A_SQUARE = 32
BYTES_A_SEGMENT = 48
PATIENCE = 300  # rounds in a row that leave no fewer pieces than the best so far
SUSPICION = 2  # such rounds before looking for a reason that the pieces cannot join
LOCAL = 1 << 12  # cells that a search may reach in an ordinary round

Cells = NDArray[np.uint32]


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
    factor = _TwoFactor(problem, budget, seed)
    with budget.searching():
        short, long = problem.leaper
        if gcd(long - short, long + short) > 1:  # it cannot reach every square of the plane
            factor.refute_if_apart(int(factor.graph.present.argmax()), problem.size)
        factor.sweep()
        factor.fill()
        factor.walk()
    fewest, stalled = problem.size + 1, 0
    while True:
        with budget.searching():
            if factor.trace() == 1:
                return factor.tour()
            groups = factor.merge()
            fewest, stalled = (groups, 0) if groups < fewest else (fewest, stalled + 1)
            if groups > 1:
                factor.shake(stalled)
        if stalled:
            yield Stall(stalled, factor.squares(factor.smallest_stray()))


class _TwoFactor:
    """The chosen moves: cycles, and for an open tour one path.

    See `matching` and `segments` for the arrays.
    """

    def __init__(self, problem: Problem, budget: Budget, seed: int) -> None:
        self.problem, self.budget = problem, budget
        self.run: Callable[..., Any] = partial(run_pass, budget, problem.area)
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
            offsets, cell = self.graph.offsets, int(self.graph.present.argmax())
            move = int(self.chosen[cell]).bit_length() - 1
            other = cell + offsets[move]
            self.chosen[cell] ^= 1 << move
            self.chosen[other] ^= 1 << (move ^ len(offsets) // 2)
            slack[[cell, other]] = 1

    def _aim(self, root: int, lacking: Cells) -> tuple[int, int]:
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

    def walk(self) -> None:
        """List the cells in segments, the given start or end first."""
        problem, present = self.problem, self.graph.present
        given = problem.start or problem.end
        origin = self.graph.cell(given) if given else int(present.argmax())
        self.order = np.empty(problem.size, np.uint32)
        self.spans = np.empty((problem.size, 2), np.uint32)  # only the rows in use take memory
        self.listing = self.order, np.empty(problem.area, np.uint32), self.spans
        self.links = self.graph.offsets, self.chosen, *self.listing
        self.traced = self.run(present.copy)
        self.count = self.run(segments.walk, *self.links, self.traced, origin)
        self.run(np.copyto, self.traced, self.chosen)
        require_memory(self.count, BYTES_A_SEGMENT)

    def trace(self) -> int:
        """Find the pieces that the chosen moves now make, and return their number."""
        self.count = self.run(segments.cut, *self.links, self.traced, self.count)
        self.piece_of, self.sizes = np.empty((2, self.count), np.uint32)
        self.route = np.empty(self.count, np.int32)
        outputs = self.piece_of, self.route, self.sizes
        seek_end = self.problem.free_ends == 2
        pieces, self.main = self.run(segments.link, *self.links, seek_end, *outputs)
        self.leader = np.empty(pieces, np.uint32)
        self.pieces = *self.moves, *self.listing, self.piece_of, self.leader, self.main
        return pieces

    def merge(self) -> int:
        """Join what pieces can be joined directly, and return how many groups remain."""
        groups = self.run(matching.merge, *self.pieces)
        self.budget.nodes += len(self.leader) - groups
        return groups

    def shake(self, stalled: int) -> None:
        """Force a random move out of each group that could not be joined.

        Searches stay local. Now and then, the longer the stall has lasted, they go further.
        """
        offsets = self.graph.offsets
        picks = self.run(matching.bridges, *self.pieces, self.random)
        rarity = max(1, stalled & -stalled)  # the largest power of 2 that divides it
        is_suspect = stalled == rarity >= SUSPICION
        limit = LOCAL * rarity * (rarity if is_suspect else 1)
        if is_suspect:
            self.refute_if_apart(self._first_cell(self.smallest_stray()), limit)
        for cell, move in picks:
            work = run_pass(
                self.budget, limit, matching.force_move, *self.search, self.random, cell, move,
                limit,
            )  # fmt: skip
            self.budget.nodes += abs(work)
            if work < 0 and is_suspect:
                for end in cell, cell + offsets[move]:
                    mate = end + offsets[int(self.chosen[end]).bit_length() - 1]
                    self.refute_if_used_up(mate, limit)

    def smallest_stray(self) -> int:
        """The smallest piece that the last merge left outside the largest one's group."""
        strays = np.flatnonzero(self.leader != self.main)
        return int(strays[self.sizes[strays].argmin()])

    def _first_cell(self, piece: int) -> int:
        return int(self.order[self.spans[(self.piece_of == piece).argmax(), 0]])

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

    def squares(self, piece: int) -> Squares:
        route = self.route[self.piece_of[np.maximum(self.route, ~self.route)] == piece]
        return self._along(route, int(self.sizes[piece]))

    def tour(self) -> Squares:
        traced_from_end = self.problem.start is None and self.problem.end is not None
        return self._along(~self.route[::-1] if traced_from_end else self.route, self.problem.size)

    def _along(self, route: NDArray[np.int32], length: int) -> Squares:
        squares = np.empty((length, 2), np.int32)
        self.run(segments.write, self.order, self.spans, route, self.problem.cols, squares)
        return squares


@lru_cache
def _preferred_moves(moves: tuple[Square, ...], by_columns: bool) -> tuple[np.uint64, ...]:
    """Four moves that lead on in the sweep. A piece with only two gets 8, which is no move."""
    steps = [step[::-1] if by_columns else step for step in moves]
    forward = [move for move, step in enumerate(steps) if step > (0, 0)]
    # Of the knight's 24 orders, leftwards first leaves the shortest augmenting paths.
    forward.sort(key=lambda move: (steps[move][1] > 0, steps[move]))
    return tuple(map(np.uint64, [*forward, 8, 8][:4]))


solve = solver_for(find_tour)
