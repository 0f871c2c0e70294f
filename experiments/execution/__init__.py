"""Running solvers where they can do no harm.

A `Supervisor` in the runner holds the limits on one `worker` process, which serves one solver.
Between them stands a `guardian` process, which kills the worker and all that it started as soon
as the runner lets go, or dies. A `Pool` of supervisors serves this machine or a cluster's worker.
"""
