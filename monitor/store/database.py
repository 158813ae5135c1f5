"""The file, its schema and its format version."""

import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import msgspec

from monitor.errors import BadInput, Failure

FILE_NAME = "store.sqlite"
FORMAT_VERSION = 1
ERRORS = (sqlite3.DatabaseError, msgspec.DecodeError, zlib.error)  # of the file, or of what is in it

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE meta (key TEXT PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE sensors (sensor TEXT PRIMARY KEY, record BLOB NOT NULL);
CREATE TABLE archived_baselines (sensor TEXT NOT NULL, time REAL NOT NULL, memory BLOB NOT NULL);
CREATE TABLE alarms (sensor TEXT, kind TEXT, alarm BLOB NOT NULL, PRIMARY KEY (sensor, kind));
CREATE TABLE events (id INTEGER PRIMARY KEY, sensor TEXT NOT NULL, event BLOB NOT NULL);
CREATE INDEX events_of_sensor ON events (sensor);
CREATE TABLE trend (id INTEGER PRIMARY KEY, sensor TEXT, number INTEGER, time REAL, point BLOB);
CREATE UNIQUE INDEX trend_of_sensor ON trend (sensor, number);
CREATE TABLE inbox (id INTEGER PRIMARY KEY, sensor TEXT, topic TEXT, received REAL, retained INTEGER, payload BLOB);
CREATE INDEX inbox_of_sensor ON inbox (sensor, received);
CREATE TABLE bursts (id INTEGER PRIMARY KEY AUTOINCREMENT, sensor TEXT NOT NULL, span BLOB NOT NULL);
CREATE TABLE seen (id INTEGER PRIMARY KEY, digest BLOB UNIQUE, timed INTEGER);
CREATE TABLE outbox (id INTEGER PRIMARY KEY AUTOINCREMENT, receiver TEXT, lane TEXT, topic TEXT, payload BLOB);
CREATE INDEX outbox_in_order ON outbox (lane, receiver, id);
-- Counting a day's backlog for each status would hold up the daemon.
CREATE TABLE outbox_sizes (receiver TEXT PRIMARY KEY, size INTEGER NOT NULL);
CREATE TRIGGER outbox_grows AFTER INSERT ON outbox BEGIN
    INSERT INTO outbox_sizes VALUES (new.receiver, 1) ON CONFLICT (receiver) DO UPDATE SET size = size + 1;
END;
CREATE TRIGGER outbox_shrinks AFTER DELETE ON outbox BEGIN
    UPDATE outbox_sizes SET size = size - 1 WHERE receiver = old.receiver;
END;
CREATE TABLE commands (id INTEGER PRIMARY KEY AUTOINCREMENT, command BLOB NOT NULL, answer BLOB);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""

pack = msgspec.msgpack.Encoder(enc_hook=lambda scalar: scalar.item()).encode


def open_store(folder: Path) -> sqlite3.Connection:
    """For the daemon: makes the store if there is none."""
    db = sqlite3.connect(folder / FILE_NAME, timeout=30)
    try:
        version = _version(db, folder)
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = FULL")  # what has been acknowledged must survive a power cut
        db.execute("PRAGMA journal_size_limit = 8000000")
        if not version:
            db.executescript(_SCHEMA)
    except BaseException:
        db.close()
        raise
    return db


@contextmanager
def visit_store(folder: Path) -> Iterator[sqlite3.Connection]:
    """For commands that work beside the daemon."""
    if not (folder / FILE_NAME).exists():
        raise Failure(f"There is no store in {folder}: the daemon has not run yet with this configuration.")
    try:
        with closing(sqlite3.connect(folder / FILE_NAME, timeout=30)) as db:
            _version(db, folder)
            yield db
    except sqlite3.DatabaseError as error:
        raise Failure(f"{folder / FILE_NAME}: {error}. Run this as the daemon's user, or with sudo.") from error


def _version(db: sqlite3.Connection, folder: Path) -> int:
    version = db.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise BadInput(
            f"{folder / FILE_NAME} has store format {version}, but this bearing-monitor reads up to "
            f"{FORMAT_VERSION}. Upgrade it, or choose another state_dir."
        )
    return version


def is_corruption(error: Exception) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return not isinstance(error, sqlite3.Error) or code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def set_aside(folder: Path) -> Path:
    """Renames a corrupt store, so that nothing is destroyed and a new one can start."""
    kept = folder / f"corrupt-{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{FILE_NAME}"
    for suffix in ("-shm", "-wal", ""):
        if (part := folder / f"{FILE_NAME}{suffix}").exists():
            part.rename(f"{kept}{suffix}")
    return kept


def get_meta(db: sqlite3.Connection, key: str) -> Any:
    row = db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
    return msgspec.msgpack.decode(row[0]) if row else None


def put_meta(db: sqlite3.Connection, key: str, value: Any) -> None:
    db.execute("REPLACE INTO meta VALUES (?, ?)", (key, pack(value)))
