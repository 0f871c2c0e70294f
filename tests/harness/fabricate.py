"""Stores with runs of the test's choosing."""

from experiments.analysis.overview import Analysis
from experiments.execution.conditions import Conditions, Setup
from experiments.execution.machine import Machine
from experiments.execution.messages import Measured, Outcome
from experiments.storage import store as stores
from experiments.storage.details import GroupDetails, SolverDetails, StudyDetails
from experiments.storage.results import read_results
from experiments.study.instances import Instance
from experiments.study.plan import RunKey
from experiments.study.settings import Group
from solvers import Kind, Problem, Status, backends

LIMIT = 10.0
SIX_BY_SIX = [Problem(6, 6, start) for start in Problem(6, 6).squares()]


def fabricate(*arguments, **options):
    return Analysis(stored(*arguments, **options))


def stored(folder, times, problems=SIX_BY_SIX, cpus=("Test CPU",), known=None):
    """Add a study to the folder's store, and return its `Results`.

    `times[solver][i]` is a run of problem i, or a list of its repeats. A run is a `Measured`,
    the seconds in which it was solved, a status, or (status, seconds, nodes).
    """
    group = Group(name="g", sizes=["6"])
    instances = [
        Instance(each, str(each), str(each).partition(" ")[0], group, known=known)
        for each in problems
    ]
    kinds = {name: kind for kind in Kind for name in backends(kind)}
    solvers = [
        SolverDetails(name, name if name in kinds else "", kinds.get(name, Kind.SEARCH))
        for name in times
    ]
    study = StudyDetails("s", solvers, [GroupDetails("g", list(times), LIMIT)], LIMIT, 1, 0)
    with stores.writing(folder) as store:
        store.begin_session(study, instances, [])
        for solver, row in times.items():
            setup = Setup(solver, Conditions.of(code={solver: solver}))
            for index, runs in enumerate(row):
                machine = Machine("m", cpus[index % len(cpus)], "Test OS", 2, 1)
                for repeat, run in enumerate(runs if isinstance(runs, list) else [runs]):
                    key = RunKey(problems[index].key, repeat, repeat, LIMIT, 1, 1)
                    store.add_run(key, Outcome(_measured(run), setup, machine, True))
    return read_results(folder)


def _measured(run):
    if isinstance(run, Measured):
        return run
    if not isinstance(run, tuple):
        run = (
            (run, LIMIT if run == "timeout" else 1e-6, None)
            if isinstance(run, str)
            else ("solved", run, 1)
        )
    status, seconds, nodes = run
    return Measured(Status(status), seconds, seconds, nodes, peak_mb=seconds, message=status)
