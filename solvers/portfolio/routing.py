"""Clue puzzles as a chip's wires are routed: by haggling over the squares.

Each stretch between two clues takes its cheapest path. A square that several want gets dearer,
and one that none wants gets cheaper, until each is visited once.
"""

from itertools import pairwise
from typing import Any

import numpy as np

from solvers.contract.budget import Budget
from solvers.encodings.circuit import checked_circuit
from solvers.kernels.routing import cheapest_walk, reroute
from solvers.model import Problem
from solvers.model.result import NoTour

STEP = 0.05  # of a price, for each visit too many or too few
NOISE = 0.001  # added to the prices in each round, so that no two paths tie
ROUNDS = 8  # between looks for a proof


def route_by_prices(problem: Problem, budget: Budget) -> Any:
    """The tour. Raises NoTour if the prices prove that there is none, and else never gives up."""
    circuit, random = checked_circuit(problem, budget.seed), np.random.default_rng(budget.seed)
    size, (tails, heads) = circuit.size, circuit.arcs.T
    allowed = np.vstack([circuit.may_be_at, circuit.may_be_at[:1]])  # back at the origin
    layers = np.append(0, allowed.sum(1).cumsum())
    node_of = np.flatnonzero(allowed) % size
    place = allowed.cumsum().reshape(allowed.shape) - 1
    position, arc = (allowed[:-1, tails] & allowed[1:, heads]).nonzero()
    starts = np.searchsorted(place[position, tails[arc]], np.arange(len(node_of) + 1))
    onward = place[position + 1, heads[arc]]

    fixed = [*sorted(circuit.anchors), size]
    stretches = np.array(list(pairwise(fixed)))
    route, visits, price = np.full(size + 1, -1), np.zeros(size, np.intp), np.zeros(size)
    route[fixed] = layers[fixed]
    visits[node_of[layers[fixed[:-1]]]] = 1
    places = layers, node_of, starts, onward
    while True:
        for _ in range(ROUNDS):
            budget.check()
            budget.nodes += len(stretches)
            price += NOISE * random.standard_normal(size)
            in_turn = stretches[random.permutation(len(stretches))]
            if not reroute(*places, in_turn, route, visits, price, STEP):
                return circuit.tour(node_of[route[:-1]])
        # A tour is a walk that pays each price once. The 1 is far above any rounding error.
        if cheapest_walk(*places, price) > price.sum() + 1:
            raise NoTour(reason="the stretches between the clues need some squares too often")
