"""The SQLite store. Each run is committed as it ends, and no measured run is ever deleted."""

import fcntl
import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from experiments.execution.conditions import Conditions, Setup
from experiments.execution.messages import Outcome
from experiments.storage.provenance import Machine
from experiments.study.instances import Instance
from solvers.checking.theorems import verdict

FORMAT = 1
STORE = "runs.sqlite"

SCHEMA = f"""
BEGIN;
CREATE TABLE sessions (id INTEGER PRIMARY KEY, started TEXT, details TEXT);
CREATE TABLE machines (
    id INTEGER PRIMARY KEY, name TEXT, cpu TEXT, os TEXT, cores INTEGER, memory_mb INTEGER,
    UNIQUE (name, cpu, os, cores, memory_mb));
CREATE TABLE setups (
    id INTEGER PRIMARY KEY, solver TEXT, conditions TEXT, UNIQUE (solver, conditions));
CREATE TABLE instances (
    id INTEGER PRIMARY KEY, key TEXT UNIQUE, name TEXT, group_name TEXT, board TEXT,
    position INTEGER, rows INTEGER, cols INTEGER, start_row INTEGER, start_col INTEGER,
    end_row INTEGER, end_col INTEGER, closed INTEGER, leaper TEXT, holes INTEGER,
    hole_squares TEXT, theorem INTEGER);
CREATE TABLE runs (
    id INTEGER PRIMARY KEY, current INTEGER, session INTEGER REFERENCES sessions,
    machine INTEGER REFERENCES machines, setup INTEGER REFERENCES setups,
    instance INTEGER REFERENCES instances, repeat INTEGER, seed INTEGER, time_limit REAL,
    memory_limit INTEGER, status TEXT, seconds REAL, cpu_seconds REAL, nodes INTEGER,
    peak_mb REAL, certified INTEGER, warmed_up INTEGER, message TEXT);
CREATE TABLE tours (instance INTEGER PRIMARY KEY REFERENCES instances, solver TEXT, squares TEXT);
PRAGMA user_version = {FORMAT};
COMMIT;
"""

RunKey = tuple[int, int, int, float, int]  # instance, repeat, seed, time limit, memory limit


@contextmanager
def reading(folder: Path) -> Iterator[sqlite3.Connection]:
    """One consistent view of a store, even while a runner writes to it."""
    path = folder / STORE
    if not path.is_file():
        raise ValueError(f"{folder} holds no {STORE}")
    with (
        _explained(path),
        closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as db,
    ):
        db.execute("BEGIN")
        if not _has_our_tables(db, path):
            raise ValueError(f"{path} holds no runs")
        yield db


@contextmanager
def writing(folder: Path) -> Iterator["Store"]:
    """Open or make a store, for this runner alone."""
    path = folder / STORE
    folder.mkdir(parents=True, exist_ok=True)
    with _explained(path), closing(sqlite3.connect(path)) as db:
        _has_our_tables(db, path)  # so that a store we must refuse gets no lock file either
        with (folder / "runner.lock").open("a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise ValueError(f"another runner is using {folder}: give another --out") from None
            # A commit to the log costs microseconds, and survives the death of this process.
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = NORMAL")
            if not _has_our_tables(db, path):
                db.executescript(SCHEMA)
            try:
                yield Store(db)
            finally:
                with suppress(
                    sqlite3.Error
                ):  # leave one file, unless a reader or a full disk objects
                    db.rollback()
                    db.execute("PRAGMA journal_mode = DELETE")


def _has_our_tables(db: sqlite3.Connection, path: Path) -> bool:
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > FORMAT:
        raise ValueError(
            f"{path} has format {version}, newer than this release's {FORMAT}: upgrade to read it"
        )
    if version != FORMAT and db.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise ValueError(f"{path} is another program's database")
    return version == FORMAT


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        full = getattr(error, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR"))
        advice = ". Stored runs are safe: free some disk space, and run the same command again"
        raise OSError(f"{path}: {error}{advice * full}") from None


class Store:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.session = 0
        self.ids: dict[Machine | Setup, int] = {}

    def add_instances(self, instances: list[Instance]) -> list[int]:
        """Return their ids. Names and groups are those of the latest study."""
        keys = [instance.key for instance in instances]
        self.db.executemany(
            f"INSERT INTO instances VALUES (NULL{', ?' * 16}) ON CONFLICT (key) DO UPDATE SET"
            " name = excluded.name, group_name = excluded.group_name, board = excluded.board,"
            " position = excluded.position",
            ((keys[index], *_columns(each, index)) for index, each in enumerate(instances)),
        )
        ids = dict(self.db.execute("SELECT key, id FROM instances"))
        return [ids[key] for key in keys]

    def follow_renaming(self, setups: set[Setup], names_in_use: set[str]) -> None:
        """Give a solver the runs that it made under a name which the study no longer uses."""
        for solver, conditions in setups:
            rows = self.db.execute(
                "SELECT solver, id FROM setups WHERE conditions = ?", [conditions.to_json()]
            )
            stored = dict(rows)
            if solver not in stored and (former := stored.keys() - names_in_use):
                self.db.execute(
                    "UPDATE setups SET solver = ? WHERE id = ?", [solver, stored[min(former)]]
                )

    def earlier_setups(self, solver: str) -> dict[int, Setup]:
        """The setups that have runs under this name, the most recently run last."""
        rows = self.db.execute(
            "SELECT setup, conditions FROM runs JOIN setups ON setups.id = setup"
            " WHERE solver = ? GROUP BY setup ORDER BY max(runs.id)",
            [solver],
        )
        return {id_: Setup(solver, Conditions.from_json(conditions)) for id_, conditions in rows}

    def measured_runs(self, setup: int) -> Iterator[tuple[RunKey, int, str]]:
        """(key, id, status) of each."""
        rows = self.db.execute(
            "SELECT instance, repeat, seed, time_limit, memory_limit, id, status FROM runs"
            " WHERE setup = ? AND status != 'skipped'",
            [setup],
        )
        return ((row[:5], row[5], row[6]) for row in rows)

    def begin_session(self, details: dict[str, Any], reused: Iterable[int]) -> None:
        """In one transaction, make the reused runs the only ones that reports see."""
        started = datetime.now(UTC).isoformat(timespec="seconds")
        with self.db:
            self.session = self.db.execute(
                "INSERT INTO sessions VALUES (NULL, ?, ?) RETURNING id",
                [started, json.dumps(details)],
            ).fetchall()[0][0]
            self.db.execute("DELETE FROM runs WHERE status = 'skipped'")  # the ladder decides anew
            self.db.execute("UPDATE runs SET current = 0 WHERE current")
            self.db.executemany("UPDATE runs SET current = 1 WHERE id = ?", zip(reused))

    def add_run(self, key: RunKey, outcome: Outcome) -> None:
        measured = outcome.measured
        with self.db:
            owners = self._id("machines", outcome.machine), self._id("setups", outcome.setup)
            self.db.execute(
                f"INSERT INTO runs VALUES (NULL, 1{', ?' * 16})",
                (
                    *(self.session, *owners, *key),
                    *(
                        measured.status.value,
                        measured.seconds,
                        measured.cpu_seconds,
                        measured.nodes,
                    ),
                    *(measured.peak_mb, measured.certified, outcome.warmed_up, measured.message),
                ),
            )
            if measured.tour:
                self.db.execute(
                    "INSERT OR IGNORE INTO tours VALUES (?, ?, ?)",
                    (key[0], outcome.setup.solver, json.dumps(measured.tour)),
                )

    def _id(self, table: str, row: Machine | Setup) -> int:
        if row not in self.ids:
            (self.ids[row],) = self.db.execute(
                f"INSERT INTO {table} VALUES (NULL{', ?' * len(row)})"
                " ON CONFLICT DO UPDATE SET id = id RETURNING id",
                (row.solver, row.conditions.to_json()) if isinstance(row, Setup) else row,
            ).fetchall()[0]
        return self.ids[row]


def _columns(instance: Instance, position: int) -> tuple[Any, ...]:
    problem = instance.problem
    return (
        *(instance.name, instance.group.name, instance.board, position, problem.rows, problem.cols),
        *(problem.start or (None, None)),
        *(problem.end or (None, None)),
        *(problem.closed, "{},{}".format(*problem.leaper), len(problem.holes)),
        json.dumps(sorted(problem.holes)),
        verdict(problem).has_tour,
    )
