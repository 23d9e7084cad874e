"""The default method for images: facevw_search beside a scan of all the signatures.

Half the people give the real tracks and the probes. Each distractor is synthetic: a blend of two
faces of the other half. The default short list was chosen with the halves the other way round.
"""

import io
import random
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from contest import Contender, build_seconds, prewarm, race
from harness import (
    Connection,
    data_folder,
    fresh_database,
    print_table,
    shared_buffers,
    three_digits,
    value_of,
)

SHORTLISTS = ("NULL", 100, 1000)
SCAN = """SELECT track FROM tracks
    ORDER BY facevw_similarity(signature, (SELECT facevw_signature('faces', %(image)s))) DESC, track
    LIMIT 10"""


def blends(people: list[Path], count: int) -> Iterator[bytes]:
    faces = [Image.open(path).copy() for person in people for path in sorted(person.glob("*/*"))]
    chance = random.Random(0)
    for _ in range(count):
        first, second = chance.sample(faces, 2)
        file = io.BytesIO()
        Image.blend(first, second, 0.5).save(file, "PNG", compress_level=0)
        yield file.getvalue()


def load_frames(
    connection: Connection, people: list[Path], tracks: int
) -> tuple[list[bytes], list[set[int]]]:
    """Returns frames of each sought person's first track, which is left out, and their mates."""
    connection.execute("CREATE TABLE frames (track integer, is_real boolean, image bytea)")
    connection.execute("ALTER TABLE frames ALTER image SET STORAGE PLAIN")
    probes, mates, key = [], [], 0
    with connection.cursor().copy("COPY frames FROM STDIN (FORMAT binary)") as copy:
        copy.set_types(["integer", "boolean", "bytea"])
        for person in people[1::2]:
            first, *others = sorted(person.iterdir())
            for frame in sorted(first.iterdir())[::2] if others else []:
                probes.append(frame.read_bytes())
                mates.append(set(range(key, key + len(others))))
            for track in others:
                for frame in sorted(track.iterdir()):
                    copy.write_row((key, True, frame.read_bytes()))
                key += 1
        for key, image in enumerate(blends(people[::2], tracks - key), key):
            copy.write_row((key, False, image))
    connection.execute("CREATE INDEX ON frames (track); ANALYZE frames")
    return probes, mates


def mates_lost(contender: Contender, scan: Contender, mates: list[set[int]]) -> str:
    """Of the probes' mates that the scan puts in its ten."""
    wanted = [own & {*best} for own, best in zip(mates, scan.found, strict=True)]
    lost = sum(len(own - {*found}) for own, found in zip(wanted, contender.found, strict=True))
    return f"{lost} of {sum(map(len, wanted))}"


def measure(people: list[Path], tracks: int) -> None:
    with fresh_database("pixels") as connection:
        connection.execute("SET maintenance_work_mem = '1GB'; SET work_mem = '64MB'")
        probes, mates = load_frames(connection, people, tracks)
        connection.execute("SELECT facevw_train('faces', 'SELECT * FROM frames WHERE is_real')")
        encoding, _ = build_seconds(
            connection,
            """CREATE TABLE tracks AS
            SELECT track, facevw_track('faces', image) AS words,
                   facevw_signature('faces', image) AS signature
            FROM frames GROUP BY track""",
        )
        indexing, _ = build_seconds(
            connection, "CREATE INDEX tracks_words ON tracks USING gin (words facevw_ops)"
        )
        connection.execute(
            """DROP TABLE frames;
            ALTER TABLE tracks ADD PRIMARY KEY (track), ALTER words SET NOT NULL,
                               ALTER signature SET NOT NULL"""
        )
        connection.execute("VACUUM ANALYZE tracks")
        prewarm(connection)

        search = "SELECT track FROM facevw_search('tracks', 'faces', %(image)s, shortlist => {})"
        scan = Contender("Scan of all signatures", "", SCAN)
        contenders = [
            scan,
            *(Contender("facevw_search", f"shortlist {n}", search.format(n)) for n in SHORTLISTS),
        ]
        race(connection, contenders, [{"image": probe} for probe in probes])
        table, index = (
            value_of(connection, "SELECT pg_table_size(%s)", name) / tracks
            for name in ("tracks", "tracks_words")
        )
    print_table(
        f"Best ten of {tracks:,} tracks, most of them synthetic, for {len(probes)} photos",
        ["Method", "Setting", "ms", "Recall", "mAP at ten", "Mates lost"],
        (
            [c.name, c.setting, three_digits(c.milliseconds)]
            + [f"{c.recall(scan.found):.3f}", f"{c.mean_precision(mates):.3f}"]
            + [mates_lost(c, scan, mates)]
            for c in contenders
        ),
    )
    print(
        f"Encoding took {encoding:.1f} and indexing {indexing:.1f} CPU seconds."
        f" A track takes {table:,.0f} bytes in the table and {index:,.0f} in the index.\n"
    )


def run(quick: bool) -> None:
    folder = data_folder("ytf5")
    if folder:
        people = sorted(path for path in folder.iterdir() if path.is_dir())
        with shared_buffers("2GB"):
            for tracks in [1_000] if quick else [10_000, 100_000]:
                measure(people[:30] if quick else people, tracks)
