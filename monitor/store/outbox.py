"""Messages on their way out. One leaves only when its receiver has accepted it."""

from collections.abc import Iterable
from sqlite3 import Connection
from typing import Literal, NamedTuple

Queue = Literal["mqtt", "influx_events", "influx_trend", "influx_refused"]


class Item(NamedTuple):
    id: int
    topic: str
    payload: bytes


def add(db: Connection, queue: Queue, payload: bytes, topic: str = "") -> None:
    db.execute("INSERT INTO outbox VALUES (NULL, ?, ?, ?)", (queue, topic, payload))


def batch(db: Connection, queue: Queue, most: int, after: int = 0) -> list[Item]:
    query = "SELECT id, topic, payload FROM outbox WHERE queue = ? AND id > ? ORDER BY id LIMIT ?"
    return [Item(*row) for row in db.execute(query, (queue, after, most))]


def accept(db: Connection, ids: Iterable[int]) -> None:
    db.executemany("DELETE FROM outbox WHERE id = ?", zip(ids))


def park(db: Connection, ids: Iterable[int]) -> None:
    """Sets aside points that InfluxDB refused, so that they block nothing."""
    db.executemany("UPDATE outbox SET queue = 'influx_refused' WHERE id = ?", zip(ids))


def unpark(db: Connection) -> None:
    db.execute("UPDATE outbox SET queue = 'influx_trend' WHERE queue = 'influx_refused'")


def topics(db: Connection) -> set[str]:
    return {topic for (topic,) in db.execute("SELECT topic FROM outbox WHERE queue = 'mqtt'")}


def sizes(db: Connection) -> dict[Queue, int]:
    return dict(db.execute("SELECT queue, count(*) FROM outbox GROUP BY queue"))
