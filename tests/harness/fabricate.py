"""Stores with times of the test's choosing, for checking what reports make of them."""

from experiments.analysis.overview import Analysis
from experiments.execution.conditions import Conditions
from experiments.execution.messages import Measured, Outcome, Setup
from experiments.storage import store as stores
from experiments.storage.provenance import Machine
from experiments.storage.results import read_results
from experiments.study.instances import Instance
from experiments.study.settings import Group
from solvers import Problem, Status, backends

LIMIT = 10.0
SIX_BY_SIX = [Problem(6, 6, start) for start in Problem(6, 6).squares()]


def fabricate(folder, times, problems=SIX_BY_SIX, cpus=("Test CPU",)):
    """`times[solver][i]` is a run of problem i, or a list of its repeats.

    A run is the seconds in which it was solved, a status, or (status, seconds, nodes).
    """
    group = Group(name="g", sizes=["6"])
    instances = [Instance(each, str(each), f"{each.rows}x{each.cols}", group) for each in problems]
    solvers = [
        {
            "name": name,
            "backend": name if name in backends() else "",
            "knows": "",
            "specialist": name == "auto",
            "external": False,
        }
        for name in times
    ]
    session = {"study": {"name": "s", "seed": 0, "memory_limit": 1}, "solvers": solvers, "jobs": 1}
    with stores.writing(folder) as store:
        ids = store.add_instances(instances)
        store.begin_session(session | {"planned": 0, "version": "", "commit": ""}, [])
        for solver, row in times.items():
            setup = Setup(solver, Conditions())
            for index, runs in enumerate(row):
                machine = Machine("m", cpus[index % len(cpus)], "Test OS", 2, 1)
                for repeat, run in enumerate(runs if isinstance(runs, list) else [runs]):
                    outcome = Outcome(_measured(run), setup, machine, True)
                    store.add_run((ids[index], repeat, repeat, LIMIT, 1), outcome)
    return Analysis(read_results(folder))


def _measured(run):
    if not isinstance(run, tuple):
        run = (
            (run, LIMIT if run == "timeout" else 1e-6, None)
            if isinstance(run, str)
            else ("solved", run, 1)
        )
    status, seconds, nodes = run
    return Measured(Status(status), seconds, seconds, nodes, peak_mb=seconds, message=status)
