"""facevw_casework: what its calls cost as cases fill, and how well it groups."""

import statistics
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
from bench_pixels import blends
from harness import (
    Connection,
    connect,
    data_folder,
    fresh_database,
    print_table,
    restart_server,
    seconds,
    shared_buffers,
    value_of,
)
from labelled import load_embeddings
from numpy.typing import NDArray

TRACKS_A_PERSON = 4
PROBES = 60
BATCH = 1000
SPARE_BATCHES = 10

ADD = """
SELECT casework.add_tracks(%(case)s, 'video ' || %(batch)s, ARRAY(
    SELECT casework.face(n::text, embedding => embedding, seconds => n %% 1000 * 2)
    FROM drawn WHERE batch = %(batch)s LIMIT %(tracks)s))
"""

# Only the rows that a search meets are made: the large case's tracks, with their embeddings rotated
# into other people's, and without words. They share its sources and frames.
CROWD = """
SELECT casework.open_case('crowd'), casework.assign('crowd', 'bench_user', 'investigator');
SET search_path = casework_store, public;
UPDATE cases SET (kind, method, dimensions, codebook, tracks) = (
    SELECT kind, method, dimensions, codebook, 10 * tracks FROM cases WHERE name = 'large')
WHERE name = 'crowd';
INSERT INTO tracks (case_id, source_id, frame_id, kind, name, embedding)
SELECT (SELECT case_id FROM cases WHERE name = 'crowd'), source_id, frame_id, kind,
       n || '/' || name, embedding[n + 1:] || embedding[:n]
FROM generate_series(1, 10) n, LATERAL (SELECT * FROM tracks WHERE case_id = 1 OFFSET 0) t;
RESET search_path;
"""

COPY = """
CREATE TABLE {0} AS SELECT name AS track, {1} FROM casework_store.tracks
WHERE case_id = (SELECT case_id FROM casework_store.cases WHERE name = '{0}');
CREATE INDEX ON {0} USING {2}; GRANT SELECT ON {0} TO PUBLIC; ANALYZE {0}
"""

SEARCH = "SELECT track FROM casework.search('{}', 'benchmark', 'none', NULL, %s::real[])"

PAIRS = """
WITH grouped AS (
    SELECT person AS found, split_part(track, '/', 1) AS truth
    FROM casework.group_tracks('ytf5', 'benchmark', 'none'))
SELECT both_ways / (SELECT sum(n * (n - 1)) FROM (SELECT count(*) n FROM grouped GROUP BY found) g),
       both_ways / (SELECT sum(n * (n - 1)) FROM (SELECT count(*) n FROM grouped GROUP BY truth) g)
FROM (SELECT sum(n * (n - 1)) AS both_ways
      FROM (SELECT count(*) n FROM grouped GROUP BY found, truth) g) pairs
"""


def open_database(name: str, cases: list[str]) -> Connection:
    admin = fresh_database(name)
    admin.execute("CREATE EXTENSION facevw_casework")
    if not admin.execute("SELECT 1 FROM pg_roles WHERE rolname = 'bench_user'").fetchall():
        admin.execute("CREATE ROLE bench_user IN ROLE facevw_investigator, facevw_manager")
    # Autovacuum would analyze the tables at a moment of its own choosing.
    for table in ("tracks", "frames", "sources", "results", "particulars", "log"):
        admin.execute(f"ALTER TABLE casework_store.{table} SET (autovacuum_enabled = off)")
    for case in cases:
        admin.execute("SELECT casework.open_case(%s)", [case])
        for duty in ("investigator", "manager"):
            admin.execute("SELECT casework.assign(%s, 'bench_user', %s)", [case, duty])
    return admin


def ordinary_user(database: str) -> Connection:
    user = connect(database)
    user.execute("SET SESSION AUTHORIZATION bench_user")
    return user


def draw_people(count: int) -> NDArray[np.float64]:
    return np.random.default_rng(1).normal(2.4, 1, (count, 128))


def draw_embeddings(admin: Connection, batches: int) -> None:
    """Fills the table "drawn" with the tracks of people who are scattered about a common mean."""
    people = np.repeat(draw_people(batches * BATCH // TRACKS_A_PERSON), TRACKS_A_PERSON, axis=0)
    tracks = people + np.random.default_rng(2).normal(0, 0.45, people.shape)
    admin.execute("CREATE TABLE drawn (n integer, batch integer, embedding real[])")
    with admin.cursor().copy("COPY drawn FROM STDIN (FORMAT binary)") as copy:
        copy.set_types(["integer", "integer", "real[]"])
        for number, embedding in enumerate(tracks):
            copy.write_row((number, number // BATCH, embedding.tolist()))
    admin.execute("CREATE INDEX ON drawn (batch); GRANT SELECT ON drawn TO PUBLIC; ANALYZE drawn")


def probes() -> list[str]:
    return ["{" + ",".join(f"{value:.5f}" for value in one) + "}" for one in draw_people(PROBES)]


def add(user: Connection, case: str, batch: int, tracks: int = BATCH) -> None:
    user.execute(ADD, {"case": case, "batch": batch, "tracks": tracks})


def fill_databases(batches: int) -> None:
    """Both get a small case. Only "filled" gets the large one."""
    for database, drawn in (("bare", 0), ("filled", batches)):
        cases = ["large", "small", *(f"empty {n}" for n in range(SPARE_BATCHES))]
        with open_database(database, cases) as admin, ordinary_user(database) as user:
            draw_embeddings(admin, drawn + SPARE_BATCHES)
            add(user, "small", 0, 200)
            for batch in range(SPARE_BATCHES, drawn + SPARE_BATCHES):
                add(user, "large", batch)


def in_turns(works: list[Callable[[int], object]], turns: range) -> list[str]:
    """The median milliseconds of two works, and their ratio. Other load hits both alike."""
    times = [[seconds(partial(work, turn)) for work in works] for turn in turns]
    first, second = (statistics.median(column) for column in zip(*times))
    return [f"{first * 1000:.2f}", f"{second * 1000:.2f}", f"{second / first:.2f}"]


def time_changes(state: str, turns: range) -> list[list[str]]:
    """Each turn adds a source to an empty case and to the large one, and then erases it."""
    with ordinary_user("bare") as bare, ordinary_user("filled") as filled:
        erase = "SELECT casework.erase_source(%s, 'video ' || %s, 'benchmark')"
        adding = in_turns(
            [lambda n: add(bare, f"empty {n}", n), partial(add, filled, "large")], turns
        )
        erasing = in_turns(
            [
                lambda n: bare.execute(erase, [f"empty {n}", n]),
                lambda n: filled.execute(erase, ["large", n]),
            ],
            turns,
        )
    return [[f"Adding, {state}", *adding], [f"Erasing, {state}", *erasing]]


def time_logging(database: str, core: str, logged: str, asked: Sequence[object]) -> list[str]:
    with ordinary_user(database) as user:
        for probe in asked:
            rows = user.execute(logged, [probe]).fetchall()
            assert {*user.execute(core, [probe])} == {*rows}, "the two searches differ"
        return in_turns(
            [lambda n: user.execute(core, [asked[n]]), lambda n: user.execute(logged, [asked[n]])],
            range(len(asked)),
        )


def time_embeddings(case: str) -> list[str]:
    """The core searches a copy of the case's tracks, in a table of the same name."""
    core = f"SELECT track FROM {case} ORDER BY embedding <=> %s::real[], track LIMIT 10"
    return time_logging("filled", core, SEARCH.format(case), probes())


def fill_pixels(people: list[Path], batches: int) -> None:
    with open_database("pixel_case", ["large"]) as admin, ordinary_user("pixel_case") as user:
        images = blends(people, batches * BATCH)
        for batch in range(batches):
            user.execute(
                "SELECT casework.add_tracks('large', %(source)s, ARRAY("
                "SELECT casework.face(%(source)s || '/' || n, image => image)"
                " FROM unnest(%(images)b) WITH ORDINALITY given (image, n)))",
                {"source": str(batch), "images": list(islice(images, BATCH))},
            )
        admin.execute(
            COPY.format("large", "words, signature::facesignature", "gin (words facevw_ops)")
            + "; ALTER TABLE large ADD PRIMARY KEY (track),"
            " ALTER words SET NOT NULL, ALTER signature SET NOT NULL"
        )
        admin.execute("VACUUM ANALYZE")


def time_pixels(people: list[Path]) -> list[str]:
    with connect("pixel_case") as admin:
        codebook = value_of(admin, "SELECT codebook FROM casework_store.cases")
    return time_logging(
        "pixel_case",
        f"SELECT track FROM facevw_search('large', '{codebook}', %b)",
        "SELECT track FROM casework.search('large', 'benchmark', 'none', %b)",
        list(blends(people, PROBES // 3)),
    )


def time_small_case(state: str) -> list[list[str]]:
    literals = probes()
    view = "SELECT * FROM casework.tracks WHERE case_name = 'small'"
    with ordinary_user("bare") as bare, ordinary_user("filled") as filled:
        searching = in_turns(
            [
                lambda n: bare.execute(SEARCH.format("small"), [literals[n]]),
                lambda n: filled.execute(SEARCH.format("small"), [literals[n]]),
            ],
            range(PROBES),
        )
        reading = in_turns(
            [lambda _: bare.execute(view), lambda _: filled.execute(view)], range(PROBES)
        )
    return [[f"Searching, {state}", *searching], [f"Reading its tracks, {state}", *reading]]


def administer(statement: str) -> None:
    with connect("filled") as admin:
        admin.execute(statement)


def measure_speed(batches: int) -> None:
    size = f"{batches * BATCH:,} tracks"
    fill_databases(batches)
    changes = time_changes("before ANALYZE", range(5))
    administer(COPY.format("large", "embedding", "facevw (embedding)"))
    searches = [[f"{size}, before ANALYZE", *time_embeddings("large")]]
    administer("VACUUM ANALYZE")
    changes += time_changes("after ANALYZE", range(5, SPARE_BATCHES))
    searches += [[size, *time_embeddings("large")]]
    print_table("A source of 1,000 tracks", ["", "Empty case, ms", f"{size}, ms", "Ratio"], changes)

    administer(CROWD)
    small = time_small_case("before ANALYZE")
    administer("ANALYZE")
    print_table(
        "A case of 200 tracks",
        ["", "Alone, ms", f"Beside {11 * batches * BATCH:,} tracks, ms", "Ratio"],
        small + time_small_case("after ANALYZE"),
    )

    administer(COPY.format("crowd", "embedding", "facevw (embedding)"))
    searches += [[f"{10 * batches * BATCH:,} tracks", *time_embeddings("crowd")]]
    # The case's index has grown among other pages, unlike the copy's. Now both are read afresh.
    restart_server("CHECKPOINT")
    searches += [["The same, after a restart", *time_embeddings("crowd")]]
    searches += [[f"{size}, beside those", *time_embeddings("large")]]
    if folder := data_folder("ytf5"):
        people = sorted(path for path in folder.iterdir() if path.is_dir())
        fill_pixels(people[::2], batches)
        searches += [[f"{size} of pixels", *time_pixels(people[1::2])]]
    print_table("The top 10", ["", "Core, ms", "Logged, ms", "Ratio"], searches)


def measure_grouping() -> None:
    folder = data_folder("embeddings")
    if folder is None:
        return
    with open_database("casework", ["ytf5"]) as admin:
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
    with shared_buffers("2GB"):
        measure_speed(3 if quick else 100)
    measure_grouping()
