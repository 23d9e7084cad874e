"""Persons and watches in facevw_casework: what their defaults find, and how long they take."""

import statistics
import subprocess
from collections import Counter
from functools import partial
from pathlib import Path

from bench_casework import (
    BATCH,
    PROBES,
    TRACKS_A_PERSON,
    add,
    draw_embeddings,
    in_turns,
    open_database,
    ordinary_user,
)
from bench_footage import has_models
from harness import Connection, added_megabytes, data_folder, print_table, seconds

ASK = "'large', 'benchmark', 'none'"
CLIPS = 200

LISTED = """
SELECT source, expected_strangers, min_likeness
FROM casework.appearances(%s, 'benchmark', 'none', track => %s, person => %s)
"""


def timed(user: Connection, name: str, statements: list[str]) -> list[object]:
    times: list[float] = []

    def work() -> None:
        times.extend(seconds(partial(user.execute, statement)) for statement in statements)

    megabytes = added_megabytes(user, work)
    return [name, f"{sum(times):.1f}", f"{megabytes:.0f}"]


def time_appearances(user: Connection, tracks: int) -> list[str]:
    """Track n is of person n / TRACKS_A_PERSON."""
    for n in range(PROBES):
        first = (tracks * PROBES + n) * 2 * TRACKS_A_PERSON
        names = [str(first + track) for track in range(tracks)]
        user.execute("SELECT casework.add_person('large', %s, %s)", [f"{tracks}/{n}", names])
    search = f"SELECT * FROM casework.search({ASK}, track => %s)"
    appearances = f"SELECT * FROM casework.appearances({ASK}, person => %s)"
    return [
        str(tracks),
        *in_turns(
            [
                lambda n: user.execute(search, [str(n)]),
                lambda n: user.execute(appearances, [f"{tracks}/{n}"]),
            ],
            range(PROBES),
        ),
    ]


def time_watches(user: Connection, batches: int, arriving: int, watches: int) -> list[list[object]]:
    """Every watch is of a person who arrives, so each logs a search."""
    user.execute(
        f"SELECT count(casework.watch({ASK}, n::text, embedding => embedding))"
        " FROM (SELECT * FROM drawn WHERE batch >= %s AND n %% 8 = 0 LIMIT %s) chosen",
        [batches, watches],
    )
    adding = [
        f"SELECT casework.add_tracks('large', 'video {batch}', ARRAY("
        "SELECT casework.face(n::text, embedding => embedding, seconds => n % 1000 * 2)"
        f" FROM drawn WHERE batch = {batch}))"
        for batch in range(batches, batches + arriving)
    ]
    return [
        timed(user, f"Adding {arriving * BATCH:,} tracks under {watches:,} watches", adding),
        timed(user, "check_watch_list", [f"SELECT count(*) FROM casework.check_watch_list({ASK})"]),
    ]


def fill(batches: int, arriving: int) -> None:
    with open_database("persons", ["large"]) as admin, ordinary_user("persons") as user:
        draw_embeddings(admin, batches + arriving)
        for batch in range(batches):
            add(user, "large", batch)
        admin.execute("VACUUM ANALYZE")


def measure_speed(batches: int, arriving: int, watches: int) -> None:
    size = f"{batches * BATCH:,} tracks"
    fill(batches, arriving)
    with ordinary_user("persons") as user:
        print_table(
            f"A person's appearances among {size}",
            ["The person's tracks", "Logged search, ms", "Appearances, ms", "Ratio"],
            [time_appearances(user, tracks) for tracks in (1, 3, 8)],
        )
        grouping = f"SELECT count(*) FROM casework.group_tracks({ASK})"
        rows = [timed(user, "group_tracks", [grouping])]
        rows += time_watches(user, batches, arriving, watches)
    print_table(f"A case of {size}", ["", "Seconds", "Memory, MB"], rows)


def person_in(source: str) -> str:
    return Path(source).parent.name


def finding(
    user: Connection, name: str, probes: dict[str, tuple[str | None, str | None]]
) -> list[str]:
    """Each clip is a probe. Its own tracks are not strangers, nor are those of its person."""
    clips = Counter(person_in(source) for source in probes)
    found = sought = 0
    strangers, stranger_clips, expected, thresholds = [], [], [], []
    for source, probe in probes.items():
        rows = user.execute(LISTED, ["cctv", *probe]).fetchall()
        others = [row[0] for row in rows if person_in(row[0]) != person_in(source)]
        found += len({row[0] for row in rows} - {source, *others})
        sought += clips[person_in(source)] - 1
        strangers.append(len(others))
        stranger_clips.append(len(set(others)))
        expected.append(rows[0][1])
        thresholds.append(rows[0][2])
    means = [f"{statistics.mean(column):.2f}" for column in (stranger_clips, strangers, expected)]
    return [name, f"{statistics.median(thresholds):.3f}", f"{found / sought:.2f}", *means]


def pairs_within(keys: list[object]) -> int:
    return sum(n * (n - 1) for n in Counter(keys).values())


def report_accuracy(user: Connection) -> None:
    tracks = user.execute(
        "SELECT source, array_agg(track ORDER BY frames DESC, track)"
        " FROM casework.tracks GROUP BY 1"
    ).fetchall()
    grouped = user.execute(
        "SELECT person, source, min_likeness"
        " FROM casework.group_tracks('cctv', 'benchmark', 'none')"
    ).fetchall()
    right = pairs_within([(group, person_in(source)) for group, source, _ in grouped])
    precision = right / pairs_within([row[0] for row in grouped])
    recall = right / pairs_within([person_in(row[1]) for row in grouped])
    print_table(
        f"Grouping the {len(grouped)} tracks of {len(tracks)} clips",
        ["min_likeness", "Pairwise precision", "Pairwise recall"],
        [[grouped[0][2], f"{precision:.3f}", f"{recall:.3f}"]],
    )
    for source, names in tracks:
        user.execute("SELECT casework.add_person('cctv', %s, %s)", [source, names])
    print_table(
        f"Appearances among {len(tracks)} clips",
        ["Probe", "min_likeness", "Other clips", "Strangers' clips", "Their tracks", "Expected"],
        [
            finding(user, "The clip's longest track", {s: (names[0], None) for s, names in tracks}),
            finding(user, "All its tracks, as a person", {s: (None, s) for s, _ in tracks}),
        ],
    )


def measure_accuracy(clips: int) -> None:
    folder = data_folder("cctv")
    if folder is None or not has_models():
        return
    # The model's rates for strangers were measured on the others.
    people = sorted((folder / "48px").iterdir())[1::2]
    files = [str(file) for person in people for file in sorted(person.iterdir())][:clips]
    with open_database("cctv", ["cctv"]), ordinary_user("cctv") as user:
        command = ["facevw", "ingest", "-d", "cctv", "--case", "cctv", *files]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        report_accuracy(user)


def run(quick: bool) -> None:
    measure_speed(*((3, 1, 20) if quick else (100, 10, 1000)))
    measure_accuracy(20 if quick else CLIPS)
