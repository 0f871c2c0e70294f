"""The suite's problems: those of the runner's built-in study `regression`."""

from typing import Any

from experiments.study.instances import expand
from experiments.study.settings import find_study, read_study

_instances: list[Any] = expand(read_study(find_study("regression"))[0])

BOARDS = {
    (each.board, "{},{}".format(*each.problem.start)): each.problem
    for each in _instances
    if each.group.name == "boards"
}
SIDES = {size: problem.rows for (size, _), problem in BOARDS.items()}
STARTS = list(dict.fromkeys(start for _, start in BOARDS))
SEARCHES = {each.board: each for each in _instances if each.group.name != "boards"}
SHORT_SEARCHES = [size for size, each in SEARCHES.items() if each.group.name == "search"]
