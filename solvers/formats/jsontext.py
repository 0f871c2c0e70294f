"""JSON that holds tours of millions of squares, without a Python object for each number."""

import json
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

CHUNK = 1 << 16  # numbers at a time
GROUP = 10_000  # four digits are looked up at once


def json_pieces(fields: Mapping[str, Any]) -> Iterator[str]:
    """The text of `json.dumps`, for a mapping that may hold 2-D arrays of numbers from 0 up.

    >>> "".join(json_pieces({"a": None, "b": np.array([[0, 70], [10_005, 3]])}))
    '{"a": null, "b": [[0, 70], [10005, 3]]}'
    """
    yield "{"
    for index, (name, value) in enumerate(fields.items()):
        yield f"{', ' if index else ''}{json.dumps(name)}: "
        if isinstance(value, np.ndarray) and value.size > 2 * GROUP:
            yield from _table(value)
        else:
            yield json.dumps(value, default=lambda value: value.tolist())
    yield "}"


def _table(table: NDArray[Any]) -> Iterator[str]:
    """Each number gets words of four bytes for its digits and what follows. NULs pad them."""
    groups = -(-len(str(table.max())) // 4)
    between, row_end = np.frombuffer(b", \0\0], [", np.uint32)
    rows_at_once = max(1, CHUNK // table.shape[1])
    yield "[["
    for first in range(0, len(table), rows_at_once):
        rest = table[first : first + rows_at_once]
        words = np.empty((*rest.shape, groups + 1), np.uint32)
        words[:, :, -1], words[:, -1, -1] = between, row_end
        for group in reversed(range(groups)):
            higher = rest // GROUP
            # With nothing higher it has no leading zeros, and only the units write a lone 0.
            leading = GROUP if group == groups - 1 else 2 * GROUP
            words[:, :, group] = _digits()[rest - higher * GROUP + (higher == 0) * leading]
            rest = higher
        text = words.tobytes().translate(None, b"\0").decode("ascii")
        yield text if first + rows_at_once < len(table) else text.removesuffix(", [")
    yield "]"


@cache
def _digits() -> NDArray[np.uint32]:
    padded, bare = [f"{n:04}" for n in range(GROUP)], list(map(str, range(GROUP)))
    return np.array([*padded, *bare, "", *bare[1:]], "S4").view(np.uint32)
