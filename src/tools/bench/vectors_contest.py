#!/usr/bin/python3
"""Usage: vectors_contest.py quick|full EMBEDDINGS. Runs on the server that has pgvector."""

import statistics
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from contest import Contender, Probe, build_seconds, prewarm, race
from embedding_gallery import CAMERAS, Gallery, copy_gallery, make_gallery, make_modern_gallery
from harness import (
    Connection,
    fresh_database,
    print_table,
    seconds,
    shared_buffers,
    three_digits,
    value_of,
)

FILTERED_CAMERAS = CAMERAS // 100
SCANNED, INDEXED = f"camera < {FILTERED_CAMERAS}", f"indexed_camera < {FILTERED_CAMERAS}"
FILTERED_PROBES = 60
INSERTS = 500

SHORTLISTS = (30, 100, 1000)
EF_SEARCHES = (40, 100, 200, 400, 700, 1000)
ITERATIVE_EF_SEARCHES = (10, 40, 100, 400)

# The iterative scan is allowed to go on until it has ten rows.
ITERATIVE = {
    "hnsw.iterative_scan": "relaxed_order",
    "hnsw.max_scan_tuples": 1_000_000,
    "hnsw.scan_mem_multiplier": 4,
}
ONE_CORE = {"max_parallel_workers_per_gather": 0}
TWO_CORES = {"max_parallel_workers_per_gather": 1, "parallel_setup_cost": 0}


@dataclass
class Column:
    """One gallery, who competes on it, and its figures by the names of the report's rows."""

    title: str
    make: Callable[[], Gallery]
    has_exact_peer: bool = True
    has_approximate_peers: bool = False
    figures: dict[str, str] = field(default_factory=dict)

    def note(self, name: str, value: float) -> float:
        self.figures[name] = three_digits(value)
        return value


def facevw(name: str, condition: str = "true") -> Contender:
    order = "embedding <=> %(embedding)s::real[]"
    query = f"SELECT track FROM faces WHERE {condition} ORDER BY {order} LIMIT 10"
    return Contender(name, "", query, "faces_exact")


def by_words(shortlist: int) -> Contender:
    arguments = f"'tracks', 'faces', %(embedding)s::real[], shortlist => {shortlist}"
    return Contender(
        "Words", f"short list {shortlist}", f"SELECT track FROM facevw_search({arguments})"
    )


def pgvector_query(condition: str) -> str:
    return f"SELECT track FROM vectors WHERE {condition} ORDER BY embedding <#> %(vector)s LIMIT 10"


def hnsw(ef_search: int, condition: str = "true") -> Contender:
    settings = {"hnsw.ef_search": ef_search, "enable_sort": "off"}
    name, more = ("HNSW", {}) if condition == "true" else ("1 %: iterative HNSW", ITERATIVE)
    query = pgvector_query(condition)
    return Contender(name, f"ef_search {ef_search}", query, "vectors_hnsw", settings | more)


def pgvector_exact(name: str, condition: str, nearest: list[list[int]]) -> Contender:
    settings = {"enable_indexscan": "off"}
    return Contender(name, "", pgvector_query(condition), settings=settings, exact=nearest)


def probes_of(gallery: Gallery) -> list[Probe]:
    texts = [",".join(f"{value:.9g}" for value in probe) for probe in gallery.probes.tolist()]
    return [{"embedding": f"{{{text}}}", "vector": f"[{text}]"} for text in texts]


def build(connection: Connection, column: Column, name: str, index: str, statement: str) -> float:
    cpu_seconds = column.note(f"{name}: build, CPU s", build_seconds(connection, statement)[0])
    column.note(f"{name}: MB", value_of(connection, "SELECT pg_table_size(%s)", index) / 2**20)
    return cpu_seconds


def set_up(connection: Connection, column: Column, gallery: Gallery) -> None:
    # HNSW's build is many times slower unless its whole graph fits in memory.
    connection.execute("CREATE EXTENSION vector; SET maintenance_work_mem = '2GB'")
    copy_gallery(connection, "faces", gallery, as_vectors=False)
    index = "CREATE INDEX faces_exact ON faces USING facevw (embedding)"
    own = build(connection, column, "facevw", "faces_exact", index)
    if column.has_exact_peer:
        copy_gallery(connection, "vectors", gallery, as_vectors=True)
    if column.has_approximate_peers:
        index = "CREATE INDEX vectors_hnsw ON vectors USING hnsw (embedding vector_ip_ops)"
        peer = build(connection, column, "HNSW", "vectors_hnsw", index)
        column.note("Times faster than HNSW's build", peer / own)
        training = f"SELECT embedding FROM faces WHERE track < {gallery.real}"
        words = f"""SELECT facevw_train('faces', '{training}');
            CREATE TABLE tracks AS
            SELECT track, facevw_track('faces', embedding) AS words,
                   facevw_signature('faces', embedding) AS signature
            FROM faces GROUP BY faces.track ORDER BY track;
            CREATE INDEX tracks_words ON tracks USING gin (words facevw_ops)"""
        build(connection, column, "Words", "tracks_words", words)
        connection.execute("VACUUM ANALYZE tracks")
    connection.execute("CHECKPOINT")


def run_race(
    connection: Connection,
    column: Column,
    gallery: Gallery,
    contenders: list[Contender],
    nearest: list[list[int]],
) -> None:
    race(connection, contenders, probes_of(gallery)[: len(nearest)])
    for contender in contenders:
        recall = contender.recall(nearest)
        cell = f"{three_digits(contender.milliseconds)} / {recall:.3f}"
        if len(nearest) == len(gallery.mates):
            cell += f" / {contender.mean_precision(gallery.mates):.3f}"
        column.figures[", ".join(filter(None, (contender.name, contender.setting)))] = cell
        if contender.name.startswith(("facevw", "1 %: facevw")) and contender.found != nearest:
            raise RuntimeError(f"{contender.name} is not exact")


def at_recall(peers: list[Contender], nearest: list[list[int]]) -> Contender:
    """The fastest that has a recall of 0.99, or else the one that comes nearest."""
    return min(peers, key=lambda peer: (-min(peer.recall(nearest), 0.99), peer.milliseconds))


def race_unfiltered(connection: Connection, column: Column, gallery: Gallery) -> None:
    nearest = gallery.nearest(CAMERAS)
    ours = facevw("facevw")
    exact = [pgvector_exact("pgvector exact", "true", nearest)] * column.has_exact_peer
    graphs = [hnsw(ef_search) for ef_search in EF_SEARCHES] * column.has_approximate_peers
    words = [by_words(shortlist) for shortlist in SHORTLISTS] * column.has_approximate_peers
    run_race(connection, column, gallery, [ours, *exact, *graphs, *words], nearest)

    command = ["build/bench/read-codes", *map(str, gallery.embeddings.shape)]
    loop = column.note(
        "A loop that only reads the codes, ms", float(subprocess.check_output(command))
    )
    column.note("Time against that loop", ours.milliseconds / loop)
    peers = {"pgvector exact": exact[0]} if exact else {}
    if graphs:
        peers |= {"HNSW at a recall of 0.99": at_recall(graphs, nearest), "default HNSW": graphs[0]}
    for name, peer in peers.items():
        column.note(f"Times faster than {name}", peer.milliseconds / ours.milliseconds)


def race_filtered(connection: Connection, column: Column, gallery: Gallery) -> None:
    nearest = gallery.nearest(FILTERED_CAMERAS)[:FILTERED_PROBES]
    ours = [facevw("1 %: facevw", SCANNED), facevw("1 %: facevw, B-tree", INDEXED)]
    for contender in ours:
        contender.index = None  # among few rows, the planner may do better without it
    exact = [
        pgvector_exact("1 %: pgvector exact", SCANNED, nearest),
        pgvector_exact("1 %: pgvector exact, B-tree", INDEXED, nearest),
    ] * column.has_exact_peer
    graphs = [hnsw(ef, SCANNED) for ef in ITERATIVE_EF_SEARCHES] * column.has_approximate_peers
    run_race(connection, column, gallery, [*ours, *exact, *graphs], nearest)
    for contender in ours if graphs else []:
        peers = at_recall(graphs, nearest), min(graphs, key=lambda peer: peer.milliseconds)
        name = f"{contender.name}: times faster than HNSW at a recall of 0.99 / at its fastest"
        ratios = (three_digits(peer.milliseconds / contender.milliseconds) for peer in peers)
        column.figures[name] = " / ".join(ratios)


def time_elapsed(connection: Connection, column: Column, gallery: Gallery) -> None:
    """What a backend's CPU time would not show: a second core, and probes that share a pass."""
    probes = probes_of(gallery)
    for name, settings in ("One core", ONE_CORE), ("Two cores", TWO_CORES):
        with connection.transaction():
            for setting, value in settings.items():
                connection.execute(f"SET LOCAL {setting} = {value}")
            times = [seconds(partial(connection.execute, facevw("").query, p)) for p in probes[:20]]
        column.note(f"{name}, elapsed ms", 1000 * statistics.median(times))

    connection.execute("CREATE TEMPORARY TABLE watches (probe real[], radius float8)")
    tenth = """INSERT INTO watches SELECT %(embedding)s::real[], embedding <=> %(embedding)s::real[]
               FROM faces ORDER BY 2 OFFSET 9 LIMIT 1"""
    connection.cursor().executemany(tenth, probes[:100])
    join = "SELECT count(*) FROM watches JOIN faces ON embedding <=> probe <= radius"
    count = len(probes[:100])
    column.note(
        "A probe of a join, ms", 1000 * seconds(lambda: connection.execute(join), 3) / count
    )


def time_inserts(connection: Connection, column: Column, gallery: Gallery) -> None:
    """Single rows just after a checkpoint, the table's own work included."""
    probes = (probes_of(gallery) * INSERTS)[:INSERTS]
    tables = [("facevw", "faces", "embedding"), ("HNSW", "vectors", "vector")]
    times = []
    for name, table, form in tables[: 1 + column.has_approximate_peers]:
        insert = f"INSERT INTO {table} VALUES (%(track)s, 0, 0, %({form})s)"
        contender = Contender(name, "", f"{insert} RETURNING track")
        connection.execute("CHECKPOINT")
        start = value_of(connection, "SELECT pg_current_wal_insert_lsn()::text")
        race(connection, [contender], [{**p, "track": -1 - n} for n, p in enumerate(probes)])
        written = value_of(connection, "SELECT pg_current_wal_insert_lsn() - %s::pg_lsn", start)
        times.append(column.note(f"{name}: an insert, ms", contender.milliseconds))
        column.note(f"{name}: an insert's WAL, kB", float(written) / INSERTS / 1000)
    if column.has_approximate_peers:
        column.note("Times faster than an insert into HNSW", times[1] / times[0])


def measure(connection: Connection, column: Column, gallery: Gallery) -> None:
    prewarm(connection)
    for step in race_unfiltered, race_filtered, time_elapsed, time_inserts:
        step(connection, column, gallery)


def columns_of(quick: bool, embeddings: Path) -> list[Column]:
    probes = 40 if quick else 200
    largest = 5_000 if quick else 1_000_000

    def real(tracks: int) -> Callable[[], Gallery]:
        return partial(make_gallery, embeddings, tracks, probes)

    columns = [
        Column(f"{tracks:,} × 128", real(tracks), has_approximate_peers=True)
        for tracks in ([largest] if quick else [10_000, 100_000, largest])
    ]
    columns += [] if quick else [Column("10,000,000 × 128", real(10_000_000), has_exact_peer=False)]
    return columns + [
        Column(
            f"{largest:,} × 512, {strong} strong",
            partial(make_modern_gallery, strong, largest, probes // 2),
        )
        for strong in (230, 512)
    ]


def main(quick: bool, embeddings: Path) -> None:
    columns = columns_of(quick, embeddings)
    with shared_buffers("512MB" if quick else "8GB"):
        for column in columns:
            gallery = column.make()
            with fresh_database("vectors") as connection:
                set_up(connection, column, gallery)
                measure(connection, column, gallery)
    names = dict.fromkeys(name for column in columns for name in column.figures)
    print_table(
        "The best ten: ms / recall / mAP, unless a row says otherwise",
        ["", *(column.title for column in columns)],
        ([name, *(column.figures.get(name, "") for column in columns)] for name in names),
    )


if __name__ == "__main__":
    main(sys.argv[1] == "quick", Path(sys.argv[2]))
