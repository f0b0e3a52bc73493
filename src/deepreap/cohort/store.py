"""The store of gradings: one SQLite file that only ever gains rows.

The Snakefile reads this: standard library only.

It uses SQLite's rollback journal. The write-ahead log is faster, but does not work on the network
drives where a clinic may keep its files. Each call opens its own connection, so any thread may call.
"""

import json
import sqlite3
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field, fields
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple

from deepreap.cache import fingerprint
from deepreap.cohort.batch_folders import make_labelling_folder
from deepreap.errors import UserError

FILE = "gradings.sqlite"
FORMAT = 1
# The source of an answer that was not copied from a batch.
PAGE = "page"
_WAIT_FOR_LOCK_SECONDS = 30

_SCHEMA = [
    """CREATE TABLE answers (
        number INTEGER PRIMARY KEY, token TEXT NOT NULL UNIQUE, time TEXT NOT NULL,
        kind TEXT NOT NULL, grader TEXT NOT NULL, digest TEXT NOT NULL, image TEXT NOT NULL,
        said TEXT NOT NULL, ungradable INTEGER NOT NULL, note TEXT NOT NULL, seconds REAL,
        source TEXT NOT NULL, undoes TEXT)""",
    "CREATE TABLE targets (number INTEGER PRIMARY KEY, time TEXT NOT NULL, records TEXT NOT NULL)",
    *(
        f"CREATE TRIGGER no_{change}_in_{table} BEFORE {change} ON {table} "
        "BEGIN SELECT RAISE(ABORT, 'The store only gains rows.'); END"
        for table in ("answers", "targets")
        for change in ("update", "delete")
    ),
    f"PRAGMA user_version = {FORMAT}",
]


class StoreError(UserError):
    """The store could not be read or written. All that it held before is still there."""


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@dataclass(frozen=True)
class Answer:
    """One row. A `ruling` overrides all graders, and an `undo` withdraws the row that it `undoes`."""

    kind: Literal["grading", "ruling", "skip", "undo"]
    grader: str
    # The sha256 of the photograph's file, and its name at that time.
    digest: str
    image: str
    # A value for each target that the grader was sure of.
    said: dict[str, str] = field(default_factory=dict)
    ungradable: bool = False
    note: str = ""
    # How long the grader looked.
    seconds: float | None = None
    source: str = PAGE
    undoes: str | None = None
    # An answer that is sent twice has one token, and is kept once.
    token: str = field(default_factory=lambda: uuid.uuid4().hex)
    time: str = field(default_factory=_now)


_COLUMNS = [each.name for each in fields(Answer)]


def not_undone(answers: Sequence[Answer]) -> list[Answer]:
    undone = {each.undoes for each in answers}
    return [each for each in answers if each.kind != "undo" and each.token not in undone]


def standing(answers: Sequence[Answer]) -> list[Answer]:
    """Each grader's last grading of each photograph, and each photograph's last ruling."""
    last = {
        (each.digest, each.source, None if each.kind == "ruling" else each.grader): each
        for each in not_undone(answers)
        if each.kind != "skip"
    }
    return list(last.values())


class Stored(NamedTuple):
    """What a cohort is read from: the standing answers, and the records of the page's targets."""

    answers: Sequence[Answer] = ()
    targets: Sequence[dict[str, Any]] = ()

    def stamp(self) -> str:
        """Changes with the page's work. Copying a batch into the store does not change it."""
        tokens = [each.token for each in self.answers if each.source == PAGE]
        return fingerprint(tokens, self.targets)


class Store:
    """The store of a labelling folder. Its file is made by the first write."""

    def __init__(self, folder: str | Path) -> None:
        self.path = Path(folder, FILE)

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            opened = sqlite3.connect(
                self.path, timeout=_WAIT_FOR_LOCK_SECONDS, isolation_level=None
            )
            with closing(opened) as connection:
                yield connection
        except sqlite3.OperationalError as error:
            raise StoreError(
                f"{self.path} could not be used ({error}). Check that the disk has room, and that "
                "you may write there."
            ) from None
        except sqlite3.DatabaseError as error:
            raise StoreError(
                f"{self.path} is damaged ({error}). Restore it from a backup."
            ) from None

    def _has_tables(self, connection: sqlite3.Connection) -> bool:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > FORMAT:
            raise StoreError(
                f"{self.path} has format {version}, and this release reads up to {FORMAT}. "
                "Upgrade Deep-ReAP."
            )
        return bool(version)

    def _read(self, query: str, *parameters: object) -> list[Any]:
        if not self.path.exists():
            return []
        with self._connection() as connection:
            if not self._has_tables(connection):
                return []
            return connection.execute(query, parameters).fetchall()

    def _write(self, statement: str, rows: Iterable[Any]) -> None:
        """All rows are on the disk when this returns, or none is."""
        if not self.path.exists():
            make_labelling_folder(self.path.parent)
            # SQLite gives its journal the same permissions.
            self.path.touch(0o600)
        with self._connection() as connection:
            # EXTRA also syncs the folder, so that a power cut can't bring the journal back.
            connection.execute("PRAGMA synchronous = EXTRA")
            connection.execute("PRAGMA fullfsync = ON")
            connection.execute("BEGIN IMMEDIATE")
            for definition in [] if self._has_tables(connection) else _SCHEMA:
                connection.execute(definition)
            connection.executemany(statement, rows)
            connection.execute("COMMIT")

    def add(self, answers: Iterable[Answer]) -> None:
        rows = [asdict(each) | {"said": json.dumps(each.said)} for each in answers]
        if rows:
            self._write(
                f"INSERT INTO answers ({', '.join(_COLUMNS)}) "
                f"VALUES ({', '.join(f':{name}' for name in _COLUMNS)}) ON CONFLICT (token) DO NOTHING",
                rows,
            )

    def answers(self, after: int = 0) -> list[Answer]:
        """All rows but the first `after`, the oldest first."""
        query = f"SELECT {', '.join(_COLUMNS)} FROM answers WHERE number > ? ORDER BY number"
        rows = [dict(zip(_COLUMNS, row, strict=True)) for row in self._read(query, after)]
        for row in rows:
            row.update(said=json.loads(row["said"]), ungradable=bool(row["ungradable"]))
        return [Answer(**row) for row in rows]

    def set_targets(self, records: Sequence[dict[str, Any]]) -> None:
        if json.loads(text := json.dumps(records)) != self.targets():
            self._write("INSERT INTO targets (time, records) VALUES (?, ?)", [(_now(), text)])

    def targets(self) -> list[dict[str, Any]]:
        last = self._read("SELECT records FROM targets ORDER BY number DESC LIMIT 1")
        return json.loads(last[0][0]) if last else []

    def read(self) -> Stored:
        return Stored(standing(self.answers()), self.targets())
