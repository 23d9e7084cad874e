#!/usr/bin/python3
"""Usage: vectors_contest.py quick|full EMBEDDINGS. Runs on the server that has pgvector."""

import sys
from collections.abc import Mapping
from pathlib import Path

from contest import Contender, build_seconds, prewarm, race
from embedding_gallery import CAMERAS, Gallery, copy_vectors, make_gallery
from harness import Connection, fresh_database, shared_buffers, value_of
from vectors_report import EXACT, FACEVW, HNSW, WITH_BTREE, Build, Outcome, Result, report

FILTERED_CAMERAS = CAMERAS // 100
FILTERED_PROBES = 100
SHORTLISTS = (10, 30, 100, 300, 1000)
EF_SEARCHES = (10, 20, 40, 100, 200, 400, 1000)
ITERATIVE_EF_SEARCHES = (10, 40, 100, 400)

# The iterative scan is allowed to go on until it has ten rows.
ITERATIVE = {
    "hnsw.iterative_scan": "relaxed_order",
    "hnsw.max_scan_tuples": 1_000_000,
    "hnsw.scan_mem_multiplier": 4,
}


def build_hnsw(connection: Connection, gallery: Gallery) -> list[Build]:
    copy_vectors(connection, "vectors", gallery, gallery.centred(gallery.embeddings))
    index = "CREATE INDEX vectors_hnsw ON vectors USING hnsw (embedding vector_ip_ops)"
    times = build_seconds(connection, index)
    return [Build(HNSW, "index", *times, size(connection, "vectors_hnsw"))]


def build_facevw(connection: Connection, gallery: Gallery) -> list[Build]:
    copy_vectors(connection, "frames", gallery, gallery.embeddings)
    training = f"SELECT embedding FROM frames WHERE track < {gallery.real}"
    encoding = build_seconds(
        connection,
        f"""SELECT facevw_train('faces', '{training}');
        CREATE TABLE tracks AS
        SELECT track, camera, indexed_camera, facevw_track('faces', embedding) AS words,
               facevw_signature('faces', embedding) AS signature
        FROM frames GROUP BY frames.track ORDER BY track""",
    )
    connection.execute("DROP TABLE frames")
    index = build_seconds(
        connection, "CREATE INDEX tracks_words ON tracks USING gin (words facevw_ops)"
    )
    connection.execute("VACUUM ANALYZE tracks")
    return [
        Build(FACEVW, "training and encoding", *encoding, size(connection, "tracks")),
        Build(FACEVW, "index", *index, size(connection, "tracks_words")),
    ]


def size(connection: Connection, relation: str) -> int:
    return int(value_of(connection, "SELECT pg_table_size(%s)", relation))


def facevw(relation: str, shortlist: int, name: str = FACEVW) -> Contender:
    query = (
        f"SELECT track FROM facevw_search('{relation}', 'faces', %(embedding)s::real[],"
        f" shortlist => {shortlist})"
    )
    return Contender(name, f"shortlist {shortlist}", query)


def pgvector_query(condition: str) -> str:
    order = "embedding <#> %(centred)s"
    return f"SELECT track FROM vectors WHERE {condition} ORDER BY {order} LIMIT 10"


def hnsw(condition: str, ef_search: int, more: Mapping[str, object]) -> Contender:
    settings = {"hnsw.ef_search": ef_search, "enable_sort": "off", **more}
    query = pgvector_query(condition)
    return Contender(HNSW, f"ef_search {ef_search}", query, "vectors_hnsw", settings)


def exact(condition: str, nearest: list[list[int]], name: str = EXACT) -> Contender:
    settings = {"enable_indexscan": "off"}
    return Contender(name, "", pgvector_query(condition), settings=settings, exact=nearest)


def array_text(values: list[float]) -> str:
    return ",".join(f"{value:.8g}" for value in values)


def measure(connection: Connection, gallery: Gallery, builds: list[Build]) -> Result:
    scanned, indexed = f"camera < {FILTERED_CAMERAS}", f"indexed_camera < {FILTERED_CAMERAS}"
    connection.execute(
        f"""CREATE INDEX ON tracks (indexed_camera);
        CREATE INDEX ON vectors (indexed_camera);
        CREATE VIEW some_tracks AS SELECT * FROM tracks WHERE {scanned};
        CREATE VIEW some_indexed_tracks AS SELECT * FROM tracks WHERE {indexed};
        CHECKPOINT"""
    )
    prewarm(connection)

    nearest = gallery.nearest(CAMERAS)
    nearest_filtered = gallery.nearest(FILTERED_CAMERAS)[:FILTERED_PROBES]
    unfiltered = [
        exact("true", nearest),
        *(facevw("tracks", shortlist) for shortlist in SHORTLISTS),
        *(hnsw("true", ef_search, {}) for ef_search in EF_SEARCHES),
    ]
    filtered = [
        exact(scanned, nearest_filtered),
        exact(indexed, nearest_filtered, f"{EXACT}, B-tree on the filter"),
        *(facevw("some_tracks", shortlist) for shortlist in SHORTLISTS),
        *(facevw("some_indexed_tracks", shortlist, WITH_BTREE) for shortlist in SHORTLISTS),
        *(hnsw(scanned, ef_search, ITERATIVE) for ef_search in ITERATIVE_EF_SEARCHES),
    ]
    probes = [
        {"embedding": f"{{{array_text(embedding)}}}", "centred": f"[{array_text(centred)}]"}
        for embedding, centred in zip(
            gallery.probes.tolist(), gallery.centred(gallery.probes).tolist()
        )
    ]
    race(connection, unfiltered, probes)
    race(connection, filtered, probes[:FILTERED_PROBES])

    def outcome(contender: Contender, best: list[list[int]]) -> Outcome:
        scores = contender.recall(best), contender.mean_precision(gallery.mates[: len(best)])
        return Outcome(contender.name, contender.setting, contender.milliseconds, *scores)

    return Result(
        len(gallery.embeddings),
        gallery.real,
        builds,
        [outcome(contender, nearest) for contender in unfiltered],
        [outcome(contender, nearest_filtered) for contender in filtered],
    )


def run_size(embeddings: Path, tracks: int, probes: int) -> Result:
    gallery = make_gallery(embeddings, tracks, probes)
    with fresh_database("vectors") as connection:
        # HNSW's build is many times slower unless its whole graph fits in memory.
        connection.execute("SET maintenance_work_mem = '2GB'; SET work_mem = '64MB'")
        connection.execute("CREATE EXTENSION vector")
        builds = build_facevw(connection, gallery) + build_hnsw(connection, gallery)
        return measure(connection, gallery, builds)


def main(quick: bool, embeddings: Path) -> None:
    sizes = [5_000] if quick else [10_000, 100_000, 1_000_000]
    with shared_buffers("512MB" if quick else "4GB"):
        report([run_size(embeddings, tracks, 40 if quick else 500) for tracks in sizes])


if __name__ == "__main__":
    main(sys.argv[1] == "quick", Path(sys.argv[2]))
