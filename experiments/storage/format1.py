"""What a store of format 1 holds, restated in format 2."""

import json
import sqlite3
from typing import Any

from experiments.storage.details import board_key
from experiments.study.anonymity import anonymous
from solvers import Problem

TABLES = "sessions", "machines", "setups", "instances", "runs", "tours"
ENGINES = {"cpsat": "CP-SAT", "sat": "CaDiCaL", "asp": "clingo"}
SEEDED = {"", "networkx", "twofactor", "auto"}  # "" is a user's solver


def copy_old_tables(db: sqlite3.Connection) -> None:
    """Fill format 2's tables from those named `old_...`. Every row keeps its id."""
    db.execute("INSERT INTO machines SELECT * FROM old_machines")
    db.execute(
        "INSERT INTO runs SELECT id, current, session, machine, setup, instance, repeat, seed,"
        " time_limit, memory_limit, NULL, status, seconds, cpu_seconds, nodes, peak_mb, certified,"
        " warmed_up, message, '{}' FROM old_runs"
    )
    db.execute(  # an instance's tour came from the first run that solved it
        "INSERT INTO evidence SELECT min(old_runs.id), 'tour', squares"
        " FROM old_runs JOIN old_tours USING (instance) WHERE status = 'solved' GROUP BY instance"
    )
    _copy_instances(db)
    _copy_setups(db, _copy_sessions(db))


def _copy_instances(db: sqlite3.Connection) -> None:
    rows = db.execute("SELECT * FROM old_instances")
    rows.row_factory = sqlite3.Row
    for row in rows.fetchall():
        start, end = (
            None if row[f"{name}_row"] is None else (row[f"{name}_row"], row[f"{name}_col"])
            for name in ("start", "end")
        )
        holes, leaper = json.loads(row["hole_squares"]), json.loads(f"[{row['leaper']}]")
        problem = Problem(row["rows"], row["cols"], start, end, bool(row["closed"]), holes, leaper)
        record = problem.to_record()
        # Format 1 kept a board's kind only within this label.
        series = row["board"].removeprefix(f"{problem.rows}x{problem.cols}").lstrip(", ")
        details = {"board_key": board_key(record), "series": series}
        kept = [row[name] for name in ("name", "group_name", "board", "position", "theorem")]
        db.execute(
            "INSERT INTO instances VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [row["id"], problem.key, *kept, json.dumps(details), json.dumps(record)],
        )


def _copy_sessions(db: sqlite3.Connection) -> dict[str, dict[str, Any]]:
    """Return the details of each solver, by its name."""
    solvers: dict[str, dict[str, Any]] = {}
    jobs = {}
    for id_, started, text in db.execute("SELECT * FROM old_sessions ORDER BY id").fetchall():
        details = _study(json.loads(text))
        db.execute("INSERT INTO sessions VALUES (?, ?, 1, ?)", [id_, started, json.dumps(details)])
        solvers |= {solver["name"]: solver for solver in details["solvers"]}
        jobs[id_] = details["jobs"]
    db.executemany("UPDATE runs SET jobs = ? WHERE session = ?", [(n, i) for i, n in jobs.items()])
    return solvers


def _study(old: dict[str, Any]) -> dict[str, Any]:
    settings = old["study"]
    solvers = [_solver(each, old["planned"] // len(old["solvers"])) for each in old["solvers"]]
    groups = [
        {
            "name": group["name"],
            "solvers": [solver["name"] for solver in solvers],
            "ladder": group["ladder"],
            **{name: group[name] or settings[name] for name in ("time_limit", "repeats")},
        }
        for group in settings["groups"]
    ]
    return {
        **{name: settings[name] for name in ("name", "time_limit", "memory_limit", "seed")},
        **{name: old[name] for name in ("planned", "jobs", "version", "commit")},
        "solvers": solvers,
        "groups": groups,
        "settings": settings,
    }


def _solver(old: dict[str, Any], planned: int) -> dict[str, Any]:
    backend = old["backend"]
    return {
        "name": _name(old["name"]),
        "backend": backend,
        "kind": "reference" if old["specialist"] else "general" if backend in ENGINES else "search",
        "external": old["external"],
        "planned": planned,
        "description": {
            "method": old["knows"],
            "engine": ENGINES.get(backend, ""),
            "seeded": backend in SEEDED,
        },
    }


def _name(name: str) -> str:
    """Format 1 let the user's name into a solver's, through a path among its options."""
    return anonymous(name) if "/" in name else name


def _copy_setups(db: sqlite3.Connection, solvers: dict[str, dict[str, Any]]) -> None:
    for id_, name, conditions in db.execute("SELECT * FROM old_setups").fetchall():
        details = solvers.get(_name(name), {"name": _name(name)})
        db.execute(
            "INSERT INTO setups VALUES (?, ?, ?, ?)",
            [id_, _name(name), conditions, json.dumps(details)],
        )
