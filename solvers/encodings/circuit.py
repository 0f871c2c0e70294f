"""Every problem as one question, for the constraint solvers: is there a Hamiltonian cycle?"""

from collections.abc import Iterable, Iterator

from solvers.checking.colours import first_colours
from solvers.contract.budget import Budget
from solvers.model.problem import Problem, Square
from solvers.model.result import NoTour


class Circuit:
    """A graph on the nodes 0, 1, ... whose Hamiltonian cycles are the problem's tours.

    An open tour is closed through three added nodes: last square - exit - link - entry - first
    square. Only squares of the right colour are offered as ends.
    """

    def __init__(self, problem: Problem, budget: Budget) -> None:
        first_colour = first_colours(problem)[0]
        last_colour = first_colour ^ (problem.size - 1) % 2
        self.squares = list(problem.squares())
        node_of = {square: node for node, square in enumerate(self.squares)}
        self.neighbours: list[list[int]] = []
        for square in self.squares:
            budget.check()
            self.neighbours.append([node_of[other] for other in problem.neighbours(square)])

        self.origin = node_of[problem.start or self.squares[0]]
        if not problem.closed:
            entry, link, exit_ = range(problem.size, problem.size + 3)
            self.origin = link
            self.neighbours += [[link], [entry, exit_], [link]]
            for door, end, colour in (
                (entry, problem.start, first_colour),
                (exit_, problem.end, last_colour),
            ):
                for square in [end] if end else self.squares:
                    if problem.colour(*square) == colour:
                        self.neighbours[door].append(node_of[square])
                        self.neighbours[node_of[square]].append(door)

        # CP-SAT would ignore a node with no arcs, and accept a cycle of two.
        if min(map(len, self.neighbours)) < 2:
            raise NoTour(reason="a square has too few moves", by_check=True)

    def __len__(self) -> int:
        return len(self.neighbours)

    def edges(self) -> list[tuple[int, int]]:
        return [(a, b) for a, others in enumerate(self.neighbours) for b in others if a < b]

    def arcs(self) -> list[tuple[int, int]]:
        """Both directions of each edge, except that one node of degree two is one-way."""
        arcs = [(a, b) for a, others in enumerate(self.neighbours) for b in others]
        for node in reversed(range(len(self))):
            if len(self.neighbours[node]) == 2:
                after, before = self.neighbours[node]
                arcs.remove((node, before))
                arcs.remove((after, node))
                break
        return arcs

    def cycles(self, chosen: Iterable[tuple[int, int]]) -> Iterator[list[int]]:
        """Split edges that give every node two into cycles, the origin's first."""
        ends: list[list[int]] = [[] for _ in self.neighbours]
        for a, b in chosen:
            ends[a].append(b)
            ends[b].append(a)
        for node in self.origin, *range(len(self)):
            cycle = []
            while ends[node]:
                cycle.append(node)
                following = min(ends[node])  # from the link, that is the entry
                ends[node].clear()
                if ends[following]:
                    ends[following].remove(node)
                node = following
            if cycle:
                yield cycle

    def tour(self, chosen: Iterable[tuple[int, int]]) -> list[Square]:
        cycle = next(self.cycles(chosen))
        return [self.squares[node] for node in cycle if node < len(self.squares)]
