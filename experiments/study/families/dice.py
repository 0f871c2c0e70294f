"""Random choices that are the same on every platform and in every release of Python."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import TypeVar

Item = TypeVar("Item")


class Dice:
    """Python promises to keep only the stream of `random()`, so all else is built on it here."""

    def __init__(self, seed: str) -> None:
        source = Random()
        source.seed(seed, version=2)
        self._fraction = source.random

    def pick(self, items: Sequence[Item]) -> Item:
        return items[int(self._fraction() * len(items))]

    def take(self, items: list[Item]) -> Item:
        """Remove one, in constant time. The others change their order."""
        index = self.pick(range(len(items)))
        items[index], items[-1] = items[-1], items[index]
        return items.pop()

    def shuffled(self, items: Iterable[Item]) -> list[Item]:
        return sorted(items, key=lambda _: self._fraction())
