"""From the store to a DataFrame, in which every "no tour" has been checked."""

import json
import sqlite3
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from experiments.storage.details import GroupDetails, InstanceDetails, SolverDetails, StudyDetails
from experiments.storage.store import reading
from solvers import Problem
from solvers.contract.declaration import Description
from solvers.contract.registry import BACKENDS, Kind
from solvers.model.problem import Squares

DECIDED = ["solved", "infeasible"]

# `code` is one number for all the setups that share their code, worked out once for each setup.
RUNS = """
WITH coded AS (
    SELECT id, solver,
        min(id) OVER (PARTITION BY coalesce(json_extract(conditions, '$.code'), solver)) AS code
    FROM setups)
SELECT solver, instances.name AS instance, rows, cols, start_row, start_col, closed, repeat, seed,
    time_limit, status, seconds, cpu_seconds, nodes, peak_mb, message, group_name AS "group",
    board, end_row, end_col, holes, leaper, memory_limit, warmed_up, machines.name AS machine,
    cpu, session, current, key AS instance_key, position, theorem, certified, code
FROM runs JOIN coded ON coded.id = setup JOIN instances ON instances.id = instance
    JOIN machines ON machines.id = machine
"""
TYPES = {
    **dict.fromkeys(["start_row", "start_col", "end_row", "end_col", "nodes"], "Int64"),
    **dict.fromkeys(["seconds", "cpu_seconds", "peak_mb", "theorem"], "float64"),
    **dict.fromkeys(["closed", "warmed_up", "current", "certified"], "bool"),
}


@dataclass(frozen=True)
class Results:
    """All that a report is made from."""

    runs: pd.DataFrame
    session: dict[str, Any]  # the latest study, its solvers and this suite's version
    machines: pd.DataFrame
    libraries: dict[str, list[str]]  # the versions in use, by name
    example: tuple[str, Problem, Squares] | None  # a solver, and a tour that it found
    study: StudyDetails
    instances: dict[str, InstanceDetails]  # by `instance_key`, in the study's order

    def only(self, solvers: list[str]) -> "Results":
        """The runs of these solvers. What the others showed of each instance still counts."""
        known = [solver.name for solver in self.study.solvers]
        if unknown := [name for name in solvers if name not in known]:
            raise ValueError(f"the study has no solver {unknown[0]!r}: it has {', '.join(known)}")
        runs = self.runs[self.runs["solver"].isin(solvers)].reset_index(drop=True)
        return replace(self, runs=runs, study=self.study.only(solvers))


def read_results(folder: str | PathLike[str], earlier: bool = False) -> Results:
    with reading(Path(folder)) as db:
        latest = db.execute("SELECT started, details FROM sessions ORDER BY id DESC").fetchone()
        if latest is None:
            raise ValueError(f"{folder} holds no runs")
        session = {"started": latest[0], **json.loads(latest[1])}
        runs = pd.read_sql(RUNS + ("" if earlier else "WHERE current"), db).astype(TYPES)
        # A validated tour stays a fact, even when its run is no longer in the study.
        toured = db.execute(
            "SELECT key FROM instances"
            " WHERE id IN (SELECT instance FROM runs WHERE status = 'solved')"
        )
        check_denials(runs, {key for (key,) in toured})
        machines = pd.read_sql(
            "SELECT name, cpu, os, cores, memory_mb FROM machines"
            " WHERE id IN (SELECT machine FROM runs WHERE current)",
            db,
        )
        order = {solver["name"]: index for index, solver in enumerate(session["solvers"])}
        runs = (
            runs.assign(order=runs["solver"].map(order))
            .sort_values(["order", "position", "repeat", "session"], ignore_index=True)
            .drop(columns=["order", "theorem", "certified", "code"])
        )
        instances = _instances(db, set(runs["instance_key"]))
        runs = runs.assign(
            board_key=runs["instance_key"].map({k: v.board_key for k, v in instances.items()}),
            size=runs["rows"] * runs["cols"] - runs["holes"],
            settled_by_check=False,
            **dict.fromkeys(["build_seconds", "search_seconds", "deterministic_time"], np.nan),
            conflicts=pd.Series(dtype="Int64"),
            cut_rounds=pd.Series(dtype="Int64"),
        )
        study = _study(session, instances)
        return Results(runs, session, machines, _libraries(db), _example(db), study, instances)


def _study(session: dict[str, Any], instances: dict[str, InstanceDetails]) -> StudyDetails:
    study = session["study"]
    solvers = [
        SolverDetails(
            each["name"],
            each["backend"],
            BACKENDS[each["backend"]].kind if each["backend"] else Kind.SEARCH,
            external=each["external"],
            description=Description(each["knows"]),
        )
        for each in session["solvers"]
    ]
    time_limit = study.get("time_limit", 10.0)
    groups = [
        GroupDetails(name, [solver.name for solver in solvers], time_limit)
        for name in dict.fromkeys(each.group for each in instances.values())
    ]
    same = {name: session[name] for name in ("planned", "jobs", "started", "version", "commit")}
    return StudyDetails(
        study["name"],
        solvers,
        groups,
        time_limit,
        study["memory_limit"],
        seed=study["seed"],
        **same,
    )


def _instances(db: sqlite3.Connection, keys: set[str]) -> dict[str, InstanceDetails]:
    instances = {}
    cursor = db.execute(
        "SELECT * FROM instances LEFT JOIN tours ON instance = instances.id ORDER BY position"
    )
    cursor.row_factory = sqlite3.Row
    for row in cursor:
        if row["key"] in keys:
            start, end = (
                None if row[f"{name}_row"] is None else (row[f"{name}_row"], row[f"{name}_col"])
                for name in ("start", "end")
            )
            holes, leaper = json.loads(row["hole_squares"]), json.loads(f"[{row['leaper']}]")
            problem = Problem(
                row["rows"], row["cols"], start, end, bool(row["closed"]), holes, leaper
            )
            instances[row["key"]] = InstanceDetails(
                row["key"],
                row["name"],
                row["group_name"],
                row["board"],
                board_key=replace(problem, start=None).key,
                record=problem.to_record(),
                tour=json.loads(row["squares"] or "null"),
                tour_by=row["solver"] or "",
            )
    return instances


def check_denials(runs: pd.DataFrame, toured: set[str]) -> None:
    """Mark a contradicted `infeasible` as `wrong`, and add the columns `support` and `answer`."""
    by_theorem = runs["theorem"] == 1
    has_tour = runs["instance_key"].isin(toured) | by_theorem
    refuted = (runs["status"] == "infeasible") & has_tour
    runs.loc[refuted, "status"] = "wrong"
    runs.loc[refuted, "message"] = "said there is no tour, but a validated tour exists"
    runs.loc[refuted & by_theorem, "message"] = "said there is no tour, but by a theorem there is"

    denied = runs["status"] == "infeasible"
    instance = runs["instance_key"]
    # A solver that has been wrong is no witness, and two settings of the same code are only one.
    witness = denied & ~runs["code"].isin(runs.loc[runs["status"] == "wrong", "code"].unique())
    witnesses = runs["code"].where(witness).groupby(instance).transform("nunique")
    grounds = {
        "theorem": runs["theorem"] == 0,
        "certificate": runs["certified"].groupby(instance).transform("any"),
        "another solver": witnesses > witness,
    }
    support = np.select([*grounds.values()], [*grounds], "nothing yet")
    runs["support"] = np.where(denied, support, "")
    no_tour = grounds["theorem"] | grounds["certificate"] | (witnesses > 1)
    runs["answer"] = np.select([has_tour, no_tour], ["tour", "no tour"], "unknown")


def _libraries(db: sqlite3.Connection) -> dict[str, list[str]]:
    versions: dict[str, set[str]] = {}
    for (conditions,) in db.execute(
        "SELECT conditions FROM setups WHERE id IN (SELECT setup FROM runs WHERE current)"
    ):
        for name, version in json.loads(conditions)["libraries"].items():
            versions.setdefault(name, set()).add(version)
    return {name: sorted(versions[name]) for name in sorted(versions)}


def _example(db: sqlite3.Connection) -> tuple[str, Problem, Squares] | None:
    """The stored tour whose board is nearest in size to a chessboard."""
    row = db.execute(
        "SELECT solver, squares, rows, cols, start_row, start_col, closed, hole_squares, leaper"
        " FROM tours JOIN instances ON instances.id = instance"
        " WHERE instance IN (SELECT instance FROM runs WHERE current AND status = 'solved')"
        " ORDER BY abs(rows * cols - 64), position LIMIT 1"
    ).fetchone()
    if row is None:
        return None
    solver, squares, rows, cols, start_row, start_col, closed, holes, leaper = row
    start = None if start_row is None else (start_row, start_col)
    problem = Problem(
        rows, cols, start, None, bool(closed), json.loads(holes), json.loads(f"[{leaper}]")
    )
    return solver, problem, np.array(json.loads(squares), np.int32)
