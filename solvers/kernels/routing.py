"""The kernel of routing by prices: each stretch between two clues takes its cheapest path.

A *place* is a node at a position. Those of position p are `layers[p]` up to `layers[p + 1]`, and
place i can be followed by `onward[starts[i] : starts[i + 1]]`.
"""

from typing import Any

import numpy as np

from solvers.kernels.jit import helper, kernel

TRIES = 400  # steps of the search for one stretch's cheapest path with no repeated node
PLACES = "i8[::1], i8[::1], i8[::1], i8[::1]"  # layers, node_of, starts, onward


@helper
def _cheapest_after(starts: Any, onward: Any, to_go: Any, place: Any) -> float:
    least = np.inf
    for slot in range(starts[place], starts[place + 1]):
        least = min(least, to_go[onward[slot]])
    return least


@kernel(f"f8({PLACES}, f8[::1])")
def cheapest_walk(layers: Any, node_of: Any, starts: Any, onward: Any, price: Any) -> float:
    """The least that any walk through all the positions pays, however often it repeats a node."""
    to_go = np.zeros(len(node_of))
    for place in range(layers[-2] - 1, -1, -1):
        to_go[place] = price[node_of[place]] + _cheapest_after(starts, onward, to_go, place)
    return to_go[0]


@kernel(f"i8({PLACES}, i8[:, ::1], i8[::1], i8[::1], f8[::1], f8)")
def reroute(
    layers: Any,
    node_of: Any,
    starts: Any,
    onward: Any,
    stretches: Any,
    route: Any,
    visits: Any,
    price: Any,
    step: float,
) -> int:
    """Route each (first, last) stretch again. Returns how many nodes are left unvisited.

    A node costs its price, and one more for each other visit.
    """
    to_go, path = np.empty(len(node_of)), np.empty(len(route), np.int64)
    spent, tried = np.empty(len(route)), np.empty(len(route))
    for index in range(len(stretches)):
        first, last = stretches[index, 0], stretches[index, 1]
        for position in range(first + 1, last):
            if route[position] >= 0:
                visits[node_of[route[position]]] -= 1
        to_go[layers[last]] = 0
        for place in range(layers[last] - 1, layers[first + 1] - 1, -1):
            least = _cheapest_after(starts, onward, to_go, place)
            to_go[place] = least + price[node_of[place]] + visits[node_of[place]]

        # `to_go` lets a path cross itself for free, so it is only a bound for this search.
        best, position, steps = np.inf, first, 0
        path[first], spent[first], tried[first] = layers[first], 0, -np.inf
        while position >= first and (steps < TRIES or best == np.inf):
            steps, place = steps + 1, path[position]
            choice, least = -1, best - spent[position]
            for slot in range(starts[place], starts[place + 1]):
                bound = to_go[onward[slot]]
                for earlier in range(max(first + 1, position - 11), position):
                    bound += node_of[path[earlier]] == node_of[onward[slot]]
                if tried[position] < bound < least:
                    choice, least = onward[slot], bound
            if choice < 0:
                position -= 1
                continue
            tried[position], node = least, node_of[choice]
            if position + 1 == last:
                best = spent[position] + least
                route[first + 1 : last] = path[first + 1 : last]
                continue
            position += 1
            path[position], tried[position] = choice, -np.inf
            spent[position] = (
                spent[position - 1] + least - to_go[choice] + price[node] + visits[node]
            )
        for position in range(first + 1, last):
            visits[node_of[route[position]]] += 1
    unvisited = 0
    for node in range(len(visits)):
        price[node] += step * (visits[node] - 1)
        unvisited += visits[node] == 0
    return unvisited
