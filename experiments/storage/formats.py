"""The store's tables, and the steps that bring an older store up to date.

Whatever may grow is JSON, so that a new measure or detail needs no new format. A change to the
tables does: add a step to `MIGRATIONS`, and a store of the new format to `tests/data`. Write SQL
that SQLite 3.34 knows, with no JSON functions, which some builds lack.
"""

import sqlite3
from collections.abc import Callable
from pathlib import Path

from experiments.storage import format1

# Format 2. A new store starts from these and takes every later step, so they never change.
TABLES = {
    "sessions": "id INTEGER PRIMARY KEY, started TEXT, format INTEGER, details TEXT",
    "machines": """
        id INTEGER PRIMARY KEY, name TEXT, cpu TEXT, os TEXT, cores INTEGER, memory_mb INTEGER,
        UNIQUE (name, cpu, os, cores, memory_mb)""",
    "setups": """
        id INTEGER PRIMARY KEY, solver TEXT, conditions TEXT, details TEXT,
        UNIQUE (solver, conditions)""",
    "instances": """
        id INTEGER PRIMARY KEY, key TEXT UNIQUE, name TEXT, group_name TEXT, board TEXT,
        position INTEGER, theorem INTEGER, details TEXT, problem TEXT""",
    "runs": """
        id INTEGER PRIMARY KEY, current INTEGER, session INTEGER REFERENCES sessions,
        machine INTEGER REFERENCES machines, setup INTEGER REFERENCES setups,
        instance INTEGER REFERENCES instances, repeat INTEGER, seed INTEGER, time_limit REAL,
        memory_limit INTEGER, jobs INTEGER, status TEXT, seconds REAL, cpu_seconds REAL,
        nodes INTEGER, peak_mb REAL, certified INTEGER, warmed_up INTEGER, message TEXT,
        details TEXT""",
    "evidence": "run INTEGER REFERENCES runs, kind TEXT, squares TEXT, PRIMARY KEY (run, kind)",
}


def _create(db: sqlite3.Connection) -> None:
    for name, columns in TABLES.items():
        db.execute(f"CREATE TABLE {name} ({columns})")


def _from_format_1(db: sqlite3.Connection) -> None:
    for name in format1.TABLES:
        db.execute(f"ALTER TABLE {name} RENAME TO old_{name}")
    _create(db)
    format1.copy_old_tables(db)
    for name in format1.TABLES:
        db.execute(f"DROP TABLE old_{name}")


# A format (0 is an empty file): the step that leads on from it, and the format that it leads to.
MIGRATIONS: dict[int, tuple[Callable[[sqlite3.Connection], None], int]] = {
    0: (_create, 2),
    1: (_from_format_1, 2),
}
FORMAT = max(reached for _, reached in MIGRATIONS.values())


def format_of(db: sqlite3.Connection, path: Path) -> int:
    """0 for an empty file. Raises ValueError for one that this release must not touch."""
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > FORMAT:
        raise ValueError(
            f"{path} has format {version}, newer than this release's {FORMAT}: upgrade to read it"
        )
    names = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
    is_ours = version > 0 and names >= {"sessions", "setups", "runs"}
    if (names or version) and not is_ours:
        raise ValueError(f"{path} is another program's database")
    return version


def upgrade(db: sqlite3.Connection, version: int) -> None:
    """All the steps are one transaction, so a store is never left between two formats."""
    if version == FORMAT:
        return
    with db:
        db.execute("BEGIN IMMEDIATE")  # Python begins none for a change of tables
        while version < FORMAT:
            step, version = MIGRATIONS[version]
            step(db)
        db.execute(f"PRAGMA user_version = {FORMAT}")
