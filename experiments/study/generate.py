"""A `generate` table names a family, and gives a value or a list for each of its settings."""

from collections.abc import Iterator
from itertools import product
from math import prod
from typing import Any

from experiments.study.families.dice import Dice
from experiments.study.families.family import Family, Made
from experiments.study.families.graphs import Petersen, Snark
from experiments.study.families.holes import Lopsided, PlantedHoles, ScatteredHoles
from experiments.study.families.leapers import Leaper
from experiments.study.families.puzzles import Clues, Rooms
from experiments.study.table import as_list

FAMILIES: dict[str, type[Family]] = {
    "planted_holes": PlantedHoles,
    "scattered_holes": ScatteredHoles,
    "lopsided": Lopsided,
    "leaper": Leaper,
    "clues": Clues,
    "rooms": Rooms,
    "petersen": Petersen,
    "snark": Snark,
}
MAX_CASES = 100_000  # of one table


def cases(table: dict[str, Any]) -> Iterator[Family]:
    """Every combination of the table's values, checked but not yet made."""
    name = table.get("family")
    if not isinstance(name, str) or name not in FAMILIES:
        raise ValueError(f"family must be one of {', '.join(FAMILIES)}, not {name!r}")
    settings = {key: as_list(value) for key, value in table.items() if key != "family"}
    if not 1 <= (count := prod(map(len, settings.values()))) <= MAX_CASES:
        raise ValueError(f"its lists make {count:,} instances, and must make 1 to {MAX_CASES:,}")
    for values in product(*settings.values()):
        case = FAMILIES[name].model_validate(dict(zip(settings, values, strict=True)))
        if case.nodes > case.most_nodes:
            raise ValueError(
                f"{name} makes up to {case.most_nodes:,} squares or nodes, not {case.nodes:,}"
            )
        yield case


def make(case: Family) -> Made:
    """The instance, which depends on the case's settings and on nothing else."""
    name = next(name for name, family in FAMILIES.items() if family is type(case))
    try:
        return case.make(Dice(f"{name} {case.seed}"))
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
