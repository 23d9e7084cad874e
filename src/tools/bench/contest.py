"""Times searches side by side, and scores the ten tracks that each returns.

Times are the backend's CPU time. With everything cached, that is the latency on an idle machine,
and other work on the machine changes it little.
"""

import statistics
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from harness import Connection

BLOCK = 20
SLOW_PROBES_A_BLOCK = 1

Probe = Mapping[str, object]


@dataclass
class Contender:
    """A query for ten keys, and what it has returned and taken so far."""

    name: str
    setting: str
    query: str
    index: str | None = None  # must be scanned, or the time is not this contender's
    settings: Mapping[str, object] = field(default_factory=dict)
    exact: list[list[int]] | None = None  # spares a slow query most of the probes
    found: list[list[int]] = field(default_factory=list)
    times: list[float] = field(default_factory=list)

    @property
    def milliseconds(self) -> float:
        return 1000 * statistics.median(self.times)

    def recall(self, nearest: Sequence[Sequence[int]]) -> float:
        pairs = zip(self.exact or self.found, nearest, strict=True)
        return statistics.mean(len({*found} & {*best}) / len(best) for found, best in pairs)

    def mean_precision(self, mates: Sequence[set[int]]) -> float:
        """mAP at ten: a list that starts with all the mates, or is full of them, scores 1."""
        precisions = []
        for found, own in zip(self.exact or self.found, mates, strict=True):
            places = [place for place, key in enumerate(found, 1) if key in own]
            precisions.append(
                sum(hits / place for hits, place in enumerate(places, 1)) / min(len(own), 10)
            )
        return statistics.mean(precisions)


def backend_seconds(connection: Connection) -> float:
    """The backend's CPU time so far. This is Linux's clock_getcpuclockid, which Python lacks."""
    return time.clock_gettime(~connection.info.backend_pid << 3 | 2)


def build_seconds(connection: Connection, statement: str) -> tuple[float, float]:
    """The statement's CPU time and elapsed time."""
    cpu, elapsed = backend_seconds(connection), time.perf_counter()
    connection.execute(statement)
    return backend_seconds(connection) - cpu, time.perf_counter() - elapsed


def index_scans(connection: Connection, index: str) -> int:
    query = "SELECT pg_stat_get_xact_numscans(%s::regclass)"
    return int(connection.execute(query, [index]).fetchall()[0][0])


def run_block(connection: Connection, contender: Contender, probes: Sequence[Probe]) -> None:
    with connection.transaction():
        for name, value in contender.settings.items():
            connection.execute(f"SET LOCAL {name} = {value}")
        scans = contender.index and index_scans(connection, contender.index)
        for probe in probes:
            start = backend_seconds(connection)
            rows = connection.execute(contender.query, probe).fetchall()
            contender.times.append(backend_seconds(connection) - start)
            contender.found.append([int(row[0]) for row in rows])
        if contender.index and index_scans(connection, contender.index) == scans:
            raise RuntimeError(f"{contender.name} did not use {contender.index}")


def race(connection: Connection, contenders: Sequence[Contender], probes: Sequence[Probe]) -> None:
    """The contenders take turns, so that all of them meet the same state of the machine."""
    for start in range(0, len(probes), BLOCK):
        for contender in contenders:
            count = SLOW_PROBES_A_BLOCK if contender.exact else BLOCK
            run_block(connection, contender, probes[start:][:count])
            if contender.exact and {*contender.found[-1]} != {*contender.exact[start]}:
                raise RuntimeError(f"{contender.name} is not exact for probe {start}")


def prewarm(connection: Connection) -> None:
    """Reads every table and index of the schema public into the buffers."""
    connection.execute("CREATE EXTENSION IF NOT EXISTS pg_prewarm")
    connection.execute(
        "SELECT pg_prewarm(part) FROM pg_class, unnest(ARRAY[oid, reltoastrelid]) part"
        " WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'i') AND part <> 0"
    )
