"""The suite's problems: those of the runner's built-in study `regression`."""

from experiments.study.instances import expand
from experiments.study.settings import find_study, read_study

_study, _ = read_study(find_study("regression"))

PROBLEMS = {
    (instance.board, "{},{}".format(*instance.problem.start or ("", ""))): instance.problem
    for instance in expand(_study, solvers=1)
}
SIZES = list(dict.fromkeys(size for size, _ in PROBLEMS))
STARTS = list(dict.fromkeys(start for _, start in PROBLEMS))
