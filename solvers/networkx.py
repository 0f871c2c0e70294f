"""A Hamiltonian-path search on a networkx graph, pruned with networkx's own algorithms.

networkx has no such solver: its tournament and travelling-salesman functions return illegal
moves or repeats on a knight's graph, and `all_simple_paths` stalls from 6x6.
"""

from itertools import count
from random import Random
from typing import Any

import networkx as nx

from solvers.contract.budget import Budget, require_at_most
from solvers.contract.declaration import Description, declare
from solvers.contract.solving import solver_for
from solvers.model.problem import Problem
from solvers.model.result import NoTour

MAX_SQUARES = 200 * 200

Node = Any  # anything hashable


@declare(
    description=Description("Python. A colour count, least degree first, connectivity pruning.")
)
def find_tour(problem: Problem, budget: Budget) -> list[Node]:
    require_at_most(MAX_SQUARES, problem.size)
    graph: nx.Graph = nx.Graph()
    for square in problem.squares():
        budget.check()
        graph.add_node(square)
        graph.add_edges_from(
            (square, other) for other in problem.neighbours(square) if other < square
        )
    if not problem.closed:
        path = _search(graph, problem.start, problem.end, budget)
    elif problem.size < 3:
        path = None
    else:
        # A closed tour is a path from its start to a twin of that start.
        start = problem.start or next(problem.squares())
        graph.add_node("twin")
        graph.add_edges_from(("twin", other) for other in problem.neighbours(start))
        path = _search(graph, start, "twin", budget)
    if path is None:
        raise NoTour(
            reason="the graph has no Hamiltonian " + ("cycle" if problem.closed else "path")
        )
    return path[: problem.size]


def hamiltonian_path(
    G: nx.Graph, source: Node | None = None, target: Node | None = None
) -> list[Node] | None:
    """A path through every node of any graph, or None if there is none. Exponential at worst.

    >>> hamiltonian_path(nx.path_graph(4), source=3)
    [3, 2, 1, 0]
    >>> hamiltonian_path(nx.star_graph(3)) is None
    True
    """
    for name, node in ("source", source), ("target", target):
        if node is not None and node not in G:
            raise nx.NodeNotFound(f"{name} {node!r} is not in the graph")
    if not G:
        return []
    if G.is_directed():
        path = _search(_undirected_form(G, source, target), "first", "last", Budget())
        return path and [node for node, _ in path[3:-2:3]]
    graph: nx.Graph = nx.Graph()
    graph.add_nodes_from(G)
    graph.add_edges_from((one, other) for one, other in G.edges() if one != other)
    return _search(graph, source, target, Budget())


def _undirected_form(G: nx.Graph, source: Node | None, target: Node | None) -> nx.Graph:
    """Karp's reduction: each node becomes a chain that a path can cross only one way."""
    graph: nx.Graph = nx.Graph([("first", "enter"), ("leave", "last")])
    for node in G:
        nx.add_path(graph, [(node, "in"), (node, "through"), (node, "out")])
    graph.add_edges_from(((one, "out"), (other, "in")) for one, other in G.edges() if one != other)
    graph.add_edges_from(("enter", (node, "in")) for node in (G if source is None else [source]))
    graph.add_edges_from(((node, "out"), "leave") for node in (G if target is None else [target]))
    return graph


def _search(
    graph: nx.Graph, source: Node | None, target: Node | None, budget: Budget
) -> list[Node] | None:
    """Restart with new tie-breaks and a growing allowance, until a search runs to its end."""
    if source is None and target is not None:
        path = _search(graph, target, None, budget)
        return path and path[::-1]
    if len(graph) == 1:
        return list(graph)
    if (source is not None and source == target) or not nx.is_connected(graph):
        return None
    walk = _Walk(graph, target, budget)
    candidates = sorted(graph, key=walk.degree) if source is None else [source]
    starts = [node for node in candidates if walk.colours_allow(node)]
    for restart in count():
        if not starts:
            break
        # The ruler sequence 1, 2, 1, 4, ... squared: mostly short tries, and ever longer ones.
        allowance = 2 * len(graph) * (~restart & restart + 1) ** 2
        start = starts.pop(0)
        if walk.explore(start, allowance, shuffle=restart > 0):
            return walk.path
        if walk.cut_short:
            starts.append(start)
    return None


class _Walk:
    """A path, and `graph`: what is left when its nodes are taken out."""

    def __init__(self, graph: nx.Graph, target: Node | None, budget: Budget) -> None:
        self.graph, self.target, self.budget = graph, target, budget
        self.size = len(graph)
        self.path: list[Node] = []
        self.removed: list[list[Node]] = []  # the neighbours that each node of the path had
        self.dead_ends = {node for node in graph if self.degree(node) < 2}
        self.cut_short = False
        self.random = Random(budget.seed)
        # Ties go far from the target, or else near the rim: the nodes with few neighbours.
        most = max(map(self.degree, graph))
        rim = [node for node in graph if self.degree(node) < most] or list(graph)
        layers = nx.bfs_layers(graph, rim if target is None else [target])
        self.tie_break = {
            node: (distance if target is None else -distance, self.degree(node))
            for distance, layer in enumerate(layers)
            for node in layer
        }
        budget.check()
        try:
            self.colour = nx.bipartite.color(graph)
        except nx.NetworkXError:
            self.colour = {}
        self.ones = sum(self.colour.values())

    def degree(self, node: Node) -> int:
        return len(self.graph[node])

    def colours_allow(self, start: Node) -> bool:
        """In a bipartite graph a path alternates colours."""
        if not self.colour:
            return True
        alike = self.ones if self.colour[start] else self.size - self.ones
        return alike == (self.size + 1) // 2 and (
            self.target is None or self._could_end(start, self.target)
        )

    def _could_end(self, start: Node, end: Node) -> bool:
        return not self.colour or (self.colour[start] == self.colour[end]) == self.size % 2

    def explore(self, start: Node, allowance: int, shuffle: bool) -> bool:
        """Depth-first search on an explicit stack. On failure the graph is whole again."""
        self.cut_short = False
        untried = [[start]]
        while untried:
            if not untried[-1]:
                untried.pop()
                if self.path:
                    self._retreat()
            elif allowance <= 0:
                self.cut_short = True
                untried[-1].clear()
            else:
                allowance -= 1
                self._advance(untried[-1].pop())
                if not self.graph:
                    return True
                untried.append(self._moves(shuffle))
            self.budget.check()
        return False

    def _advance(self, node: Node) -> None:
        self.budget.nodes += 1
        neighbours = list(self.graph[node])
        self.graph.remove_node(node)
        self.path.append(node)
        self.removed.append(neighbours)
        self.dead_ends.discard(node)
        self.dead_ends.update(other for other in neighbours if self.degree(other) < 2)

    def _retreat(self) -> None:
        node, neighbours = self.path.pop(), self.removed.pop()
        nx.add_star(self.graph, [node, *neighbours])
        self.dead_ends.add(node)
        self.dead_ends -= {other for other in (node, *neighbours) if self.degree(other) > 1}

    def _moves(self, shuffle: bool) -> list[Node]:
        """The moves that can still lead to a full path, the best one last."""
        neighbours = self.removed[-1]
        if len(self.graph) == 1:
            return neighbours[:]
        moves = [node for node in neighbours if self._leaves_one_end(node)]
        # The graph was connected, so it still is if the last node's neighbours are.
        if not moves or not all(nx.has_path(self.graph, neighbours[0], n) for n in neighbours[1:]):
            return []
        if shuffle:
            self.random.shuffle(moves)
        if not shuffle or self.random.random() < 0.9:
            moves.sort(key=self.tie_break.__getitem__, reverse=True)
        return sorted(moves, key=self.degree, reverse=True)

    def _leaves_one_end(self, move: Node) -> bool:
        """A node with one neighbour left must come next or last."""
        last = self.dead_ends - {move}
        if self.target is not None:
            return move != self.target and last <= {self.target}
        return len(last) < 2 and all(self._could_end(self.path[0], node) for node in last)


solve = solver_for(find_tour)
