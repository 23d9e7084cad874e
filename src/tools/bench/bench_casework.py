"""facevw_casework: what logging and policies add to a search, and how well it groups."""

import statistics
from functools import partial

import numpy as np
from harness import (
    Connection,
    added_megabytes,
    connect,
    data_folder,
    fresh_database,
    print_table,
    seconds,
    value_of,
)
from labelled import load_embeddings

TRACKS_A_PERSON = 4
PROBES = 60

# The frames go straight into the store, so that the index is built once and not row by row.
FILL = """
SET search_path = casework_store, public;
INSERT INTO sources (case_id, name, started_at)
SELECT case_id, 'video ' || n, now() FROM cases, generate_series(0, 99) n WHERE name = 'large';
INSERT INTO tracks (track_id, case_id, source_id, kind, name, frame_id, frames,
                    start_seconds, end_seconds, words, signature, raw_signature)
SELECT n, case_id, source_id, 'embedding', n, n, 1, n / 100 * 2, n / 100 * 2 + 5,
       facevw_track('bench', embedding), facevw_signature('bench', embedding),
       facevw_raw_signature(array_agg(embedding))
FROM drawn JOIN sources ON name = 'video ' || n % 100 GROUP BY n, case_id, source_id;
INSERT INTO frames (frame_id, track_id, case_id, frame, fingerprint, embedding)
SELECT n, n, case_id, 1, int4send(n), embedding FROM drawn JOIN tracks ON track_id = n;
UPDATE cases SET kind = 'embedding', tracks = (SELECT count(*) FROM drawn) WHERE name = 'large';
CREATE TABLE public.plain AS SELECT name AS track, words, signature::facesignature FROM tracks;
CREATE INDEX ON plain USING gin (words facevw_ops);
GRANT SELECT ON plain TO bench_investigator;
RESET search_path;
"""

PAIRS = """
WITH grouped AS (
    SELECT person AS found, split_part(track, '/', 1) AS truth
    FROM casework.group_tracks('ytf5', 'benchmark', 'none'))
SELECT both_ways / (SELECT sum(n * (n - 1)) FROM (SELECT count(*) n FROM grouped GROUP BY found) g),
       both_ways / (SELECT sum(n * (n - 1)) FROM (SELECT count(*) n FROM grouped GROUP BY truth) g)
FROM (SELECT sum(n * (n - 1)) AS both_ways
      FROM (SELECT count(*) n FROM grouped GROUP BY found, truth) g) pairs
"""


def open_database(case: str) -> Connection:
    admin = fresh_database("casework")
    admin.execute("CREATE EXTENSION facevw_casework")
    admin.execute("SELECT casework.open_case(%s)", [case])
    return admin


def draw_embeddings(admin: Connection, count: int) -> list[list[float]]:
    """Fills the table "drawn" with people scattered about a common mean, and gives probes."""
    random = np.random.default_rng(1)
    people = random.normal(2.4, 1, (count // TRACKS_A_PERSON, 128))
    tracks = np.repeat(people, TRACKS_A_PERSON, axis=0) + random.normal(0, 0.45, (count, 128))
    admin.execute("CREATE TABLE drawn (n integer, embedding real[])")
    with admin.cursor().copy("COPY drawn FROM STDIN (FORMAT binary)") as copy:
        copy.set_types(["integer", "real[]"])
        for number, embedding in enumerate(tracks, 1):
            copy.write_row((number, embedding.tolist()))
    return [(person + random.normal(0, 0.45, 128)).tolist() for person in people[:PROBES]]


def fill_case(admin: Connection) -> None:
    admin.execute(
        "DROP ROLE IF EXISTS bench_investigator;"
        "CREATE ROLE bench_investigator IN ROLE facevw_investigator;"
        "SELECT casework.assign('large', 'bench_investigator', 'investigator');"
        "SELECT facevw_train('bench', 'SELECT embedding FROM drawn LIMIT 5000');"
        "SELECT casework.use_codebook('bench'); SET maintenance_work_mem = '512MB'"
    )
    index = "casework_store.tracks_by_embedding"
    definition = value_of(admin, "SELECT pg_get_indexdef(%s::regclass)", index)
    admin.execute(f"DROP INDEX {index}")
    admin.execute(FILL)
    admin.execute(definition)
    admin.execute("VACUUM ANALYZE")


def time_searches(user: Connection, probes: list[list[float]]) -> list[object]:
    """The two searches take turns, so that other load on the machine hits both."""
    queries = [
        "SELECT track FROM facevw_search('plain', 'bench', %s::real[])",
        "SELECT track FROM casework.search('large', 'benchmark', 'none', NULL, %s::real[])",
    ]
    literals = ["{" + ",".join(f"{value:.5f}" for value in probe) + "}" for probe in probes]
    for literal in literals:
        core_rows, logged_rows = (user.execute(query, [literal]).fetchall() for query in queries)
        assert core_rows == logged_rows, "the two searches differ"
    times = [[seconds(partial(user.execute, q, [probe])) for q in queries] for probe in literals]
    core, logged = (statistics.median(column) for column in zip(*times))
    return [f"{core * 1000:.2f}", f"{logged * 1000:.2f}", f"{logged / core:.2f}"]


def time_grouping(user: Connection, videos: int) -> list[object]:
    query = (
        "SELECT count(*), max(person)"
        " FROM casework.group_tracks('large', 'benchmark', 'none', sources => %s)"
    )
    row: list[object] = []

    def group() -> None:
        cursor = user.cursor()
        took = seconds(partial(cursor.execute, query, [[f"video {n}" for n in range(videos)]]))
        row.extend([*cursor.fetchall()[0], f"{took:.1f}"])

    megabytes = added_megabytes(user, group)
    return [*row, f"{megabytes:.0f}"]


def measure_speed(tracks: int, grouped_videos: int) -> None:
    with open_database("large") as admin, connect("casework") as user:
        probes = draw_embeddings(admin, tracks)
        fill_case(admin)
        user.execute("SET SESSION AUTHORIZATION bench_investigator")
        print_table(
            "A logged search, synthetic embeddings, top 10",
            ["Tracks", "Core, ms", "Logged and under policies, ms", "Ratio"],
            [[f"{tracks:,}", *time_searches(user, probes)]],
        )
        print_table(
            "Grouping, with its results saved and logged",
            ["Tracks", "Groups", "Seconds", "Memory, MB"],
            [time_grouping(user, grouped_videos)],
        )


def measure_grouping() -> None:
    folder = data_folder("embeddings")
    if folder is None:
        return
    with open_database("ytf5") as admin:
        load_embeddings(admin, folder / "ytf5.csv.gz", "faces")
        admin.execute(
            "SELECT casework.add_tracks('ytf5', 'all', array_agg(casework.face("
            "person || '/' || track, frame, embedding => embedding))) FROM faces"
        )
        precision, recall = admin.execute(PAIRS).fetchall()[0]
    print_table(
        "Grouping YouTube Faces by dlib's embeddings, default settings",
        ["Pairwise precision", "Pairwise recall"],
        [[f"{precision:.3f}", f"{recall:.3f}"]],
    )


def run(quick: bool) -> None:
    measure_speed(*((3_000, 50) if quick else (100_000, 10)))
    measure_grouping()
