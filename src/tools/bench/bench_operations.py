"""What running a gallery costs: inserts, bulk loads, the pending list, cold starts and pgbench.

The tracks are made by the embedding method from random vectors. Commits do not wait for the disk.
"""

import os
import statistics
import subprocess
from pathlib import Path

from contest import backend_seconds, build_seconds, prewarm
from harness import (
    OUTPUT,
    Connection,
    connect,
    fresh_database,
    print_table,
    restart_server,
    seconds,
    shared_buffers,
    three_digits,
    value_of,
)

DATABASE = "operations"
PROBES = 100
INSERTS_A_SECOND = 100

SEARCH = "SELECT * FROM facevw_search('tracks', 'faces', random_embedding({probe}), 10, 100)"
INSERT = "INSERT INTO tracks SELECT * FROM arrivals WHERE track = {track}"
CREATE_INDEX = "CREATE INDEX tracks_words ON tracks USING gin (words facevw_ops)"
ENCODE = """SELECT track, facevw_track('faces', embedding) AS words,
                   facevw_signature('faces', embedding) AS signature
    FROM generate_series({}, {}) track, random_embedding(track) embedding
    GROUP BY track ORDER BY track"""


def prepare(connection: Connection, tracks: int, arrivals: int) -> None:
    connection.execute(
        f"""SET maintenance_work_mem = '1GB';
        CREATE FUNCTION random_embedding(seed integer) RETURNS real[] IMMUTABLE
        RETURN ARRAY(SELECT hashint4(seed * 128 + i)::real FROM generate_series(0, 127) i);
        SELECT facevw_train('faces',
            'SELECT random_embedding(n) AS embedding FROM generate_series(1, 1000) n');
        CREATE TABLE gallery AS {ENCODE.format(1, tracks)};
        CREATE TABLE arrivals AS {ENCODE.format(tracks + 1, tracks + arrivals)};
        CREATE INDEX ON arrivals (track);
        CREATE TABLE tracks (LIKE gallery)"""
    )


def cost_of(connection: Connection, statements: list[str], tracks: int) -> list[str]:
    """From a checkpoint on, so the WAL has a whole image of each page that is changed."""
    connection.execute("CHECKPOINT")
    start = value_of(connection, "SELECT pg_current_wal_insert_lsn()")
    times = [build_seconds(connection, statement)[0] for statement in statements]
    wal = value_of(connection, "SELECT (pg_current_wal_insert_lsn() - %s)::float8", start)
    longest = three_digits(1000 * max(times)) if len(times) > 1 else ""
    return [three_digits(1000 * sum(times) / tracks), longest, three_digits(wal / tracks / 1000)]


def set_fastupdate(connection: Connection, setting: str) -> None:
    connection.execute(f"ALTER INDEX tracks_words SET (fastupdate = {setting})")
    connection.execute("SELECT gin_clean_pending_list('tracks_words')")


def load(connection: Connection, tracks: int) -> list[object]:
    statement = f"INSERT INTO tracks TABLE gallery; {CREATE_INDEX}"
    row: list[object] = ["Bulk load, then CREATE INDEX", f"{tracks:,}"]
    row += cost_of(connection, [statement], tracks)
    connection.execute("DROP TABLE gallery")
    connection.execute("VACUUM ANALYZE")
    table, index = (
        value_of(connection, "SELECT pg_table_size(%s)", name) / tracks
        for name in ("tracks", "tracks_words")
    )
    print(f"Each of {tracks:,} tracks takes {table:,.0f} bytes, and {index:,.0f} in the index.\n")
    return row


def single_inserts(connection: Connection, setting: str, keys: range) -> list[object]:
    """Emptying the pending list is part of the cost."""
    set_fastupdate(connection, setting)
    statements = [INSERT.format(track=key) for key in keys]
    statements.append("SELECT gin_clean_pending_list('tracks_words')")
    name = f"One INSERT a track, fastupdate {setting}"
    return [name, f"{len(keys):,}", *cost_of(connection, statements, len(keys))]


def search_all(connection: Connection) -> tuple[str, list[object]]:
    """The median CPU time, and the rows."""
    times = []
    rows: list[object] = []
    for probe in range(PROBES):
        start = backend_seconds(connection)
        rows += connection.execute(SEARCH.format(probe=-probe))
        times.append(backend_seconds(connection) - start)
    return three_digits(1000 * statistics.median(times)), rows


def pending_list(connection: Connection, arrivals: int) -> tuple[list[object], list[list[object]]]:
    """Returns a row for the table of writes, and two for that of searches."""
    set_fastupdate(connection, "on")
    insert = "SET LOCAL gin_pending_list_limit = '1GB'; INSERT INTO tracks TABLE arrivals"
    clean = "SELECT gin_clean_pending_list('tracks_words')"
    with connection.transaction():
        pending = cost_of(connection, [insert], arrivals)
        before, rows_before = search_all(connection)
    cleaning = cost_of(connection, [clean], arrivals)
    after, rows_after = search_all(connection)
    if rows_before != rows_after:
        raise RuntimeError("the pending list changes the rows")
    milliseconds, wal = (three_digits(float(pending[i]) + float(cleaning[i])) for i in (0, 2))
    name = "Bulk load into the pending list, then cleaning"
    return [name, f"{arrivals:,}", milliseconds, "", wal], [
        [f"With {arrivals:,} tracks in the pending list", before],
        ["After gin_clean_pending_list", after],
    ]


def first_search(probe: int) -> float:
    with connect(DATABASE) as connection:
        return seconds(lambda: connection.execute(SEARCH.format(probe=-probe)))


def cold_search(probe: int, from_disk: bool) -> float:
    restart_server("CHECKPOINT")
    if from_disk:
        with connect("postgres") as admin:
            folder = value_of(admin, "SELECT oid FROM pg_database WHERE datname = %s", DATABASE)
        for path in Path(os.environ["PGDATA"], "base", str(folder)).iterdir():
            with path.open("rb") as file:
                os.fdatasync(file)
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    return first_search(probe)


def pgbench(name: str, script: str, duration: int, *options: str) -> "subprocess.Popen[bytes]":
    for old in OUTPUT.glob(f"pgbench-{name}.*"):
        old.unlink()
    path = OUTPUT / f"{name}.pgbench"
    path.write_text(f"{script};\n")
    command = ["pgbench", "--no-vacuum", f"--file={path}", f"--time={duration}", "--log"]
    command += [f"--log-prefix={OUTPUT}/pgbench-{name}", *options, DATABASE]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL)


def percentiles(name: str) -> str:
    """Of the time from when a transaction was due until it ended."""
    (log,) = OUTPUT.glob(f"pgbench-{name}.*")
    times = [int(line.split()[2]) / 1000 for line in log.read_text().splitlines()]
    cuts = statistics.quantiles(times, n=100, method="inclusive")
    return " / ".join(map(three_digits, (cuts[49], cuts[98], max(times))))


def under_load(connection: Connection, setting: str | None, keys: range, length: int) -> list[str]:
    set_fastupdate(connection, setting or "off")
    search = f"\\set probe random(-1000000, -1)\n{SEARCH.format(probe=':probe')}"
    insert = f"\\set track random({keys[0]}, {keys[-1]})\n{INSERT.format(track=':track')}"
    clients = [pgbench("search", search, length)]
    if setting:
        clients.append(pgbench("insert", insert, length, f"--rate={INSERTS_A_SECOND}"))
    if any([client.wait() for client in clients]):
        raise RuntimeError("pgbench failed")
    if not setting:
        return ["None", percentiles("search"), ""]
    name = f"{INSERTS_A_SECOND} a second, fastupdate {setting}"
    return [name, percentiles("search"), percentiles("insert")]


def run(quick: bool) -> None:
    tracks, arrivals, singles = (2_000, 1_000, 100) if quick else (100_000, 20_000, 4_000)
    duration, repeats = (1, 1) if quick else (30, 5)
    keys = range(tracks + 1, tracks + arrivals + 1)
    with shared_buffers("2GB"):
        with fresh_database(DATABASE) as connection:
            prepare(connection, tracks, arrivals)
            writes = [load(connection, tracks)]
        starts = {
            "Empty shared buffers": [cold_search(n, False) for n in range(repeats)],
            "Nothing cached, read from disk": [cold_search(n, True) for n in range(repeats)],
        }
        with connect(DATABASE) as connection:
            connection.execute("SET maintenance_work_mem = '1GB'")
            prewarm(connection)
            starts["Everything cached"] = [first_search(n) for n in range(4 * repeats)]
            searches: list[list[object]] = [["Just after CREATE INDEX", search_all(connection)[0]]]
            bulk, pending = pending_list(connection, arrivals)
            writes += [bulk, single_inserts(connection, "on", keys[:singles])]
            writes.append(single_inserts(connection, "off", keys[-singles:]))
            loads = [under_load(connection, s, keys, duration) for s in (None, "on", "off")]

    print_table(
        "Writing", ["How", "Tracks", "CPU ms a track", "Longest, ms", "WAL, kB a track"], writes
    )
    print_table("A search", ["When", "CPU ms"], searches + pending)
    print_table(
        "A new connection's first search",
        ["Cache", "Elapsed ms"],
        ([name, three_digits(1000 * statistics.median(times))] for name, times in starts.items()),
    )
    print_table(
        "One client searching under pgbench: median / 99th percentile / longest, in elapsed ms",
        ["Inserts", "A search", "An insert"],
        loads,
    )
