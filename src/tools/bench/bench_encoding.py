"""The time and memory that turning frames into words takes."""

import statistics
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

from harness import (
    Connection,
    added_megabytes,
    connect,
    data_folder,
    fresh_database,
    load_crops,
    print_table,
    seconds,
    value_of,
)

DATABASE = "encoding"
CODEBOOKS = {"lbp": "method => 'lbp', vocabulary => 64000", "whitened": "method => 'whitened'"}
INSPECT = "SELECT count((facevw_inspect(image)).width) FROM frames"
STILLS = "SELECT count(facevw_words('whitened', image)) FROM frames"
TRACKS = """SELECT count(words) FROM
    (SELECT facevw_track('{}', image) AS words FROM frames GROUP BY track) tracks"""


def decoding_seconds(folder: Path) -> float:
    files = [str(path.relative_to(folder)) for path in sorted(folder.rglob("*.jpg"))]
    program = Path("build/bin/decode-images").resolve()
    return float(subprocess.check_output([str(program), *files], cwd=folder))


def query_seconds(connection: Connection, query: str, instructions: str = "avx512") -> float:
    connection.execute(f"SET facevw.max_instructions = {instructions}")
    return seconds(lambda: value_of(connection, query))


def instruction_sets() -> list[str]:
    """From the widest down. Without AVX-512, its row would only repeat that of AVX2."""
    has_avx512 = "avx512_vnni" in Path("/proc/cpuinfo").read_text()
    return ["avx512", "avx2", "plain"] if has_avx512 else ["avx2", "plain"]


def measure_speed(connection: Connection, folder: Path, rounds: int) -> None:
    works: dict[str, Callable[[], float]] = {
        "Decoding alone, in a C loop": partial(decoding_seconds, folder),
        "`facevw_inspect`": partial(query_seconds, connection, INSPECT),
    }
    for codebook in CODEBOOKS:
        for instructions in instruction_sets()[: None if rounds > 1 else 1]:
            works[f"`{codebook}` tracks, {instructions}"] = partial(
                query_seconds, connection, TRACKS.format(codebook), instructions
            )
    works["`whitened` stills"] = partial(query_seconds, connection, STILLS)

    # Taking turns spreads the machine's noise over all of them.
    times = [{name: work() for name, work in works.items()} for _ in range(rounds)]
    medians = {name: statistics.median(turn[name] for turn in times) for name in works}
    frames = value_of(connection, "SELECT count(*) FROM frames")
    decoding = next(iter(medians.values()))
    print_table(
        f"Encoding {frames:,} frames",
        ["Work", "µs a frame", "Frames a second", "Times decoding"],
        [
            [name, f"{time / frames * 1e6:.0f}", f"{frames / time:,.0f}", f"{time / decoding:.1f}"]
            for name, time in medians.items()
        ],
    )


def memory_of(codebook: str, frames: int, group: str, setting: str) -> str:
    """What one statement adds to a new backend that already holds the codebook."""
    with connect(DATABASE) as connection:
        connection.execute(f"SET jit = on; SET {setting}")
        value_of(connection, "SELECT facevw_words(%s, image) FROM frames LIMIT 1", codebook)
        query = f"""SELECT count(words) FROM (
            SELECT facevw_track(%s, image) AS words
            FROM (SELECT row_number() OVER () AS n, image
                  FROM (SELECT image, generate_series(1, 13) FROM frames) repeated
                  LIMIT {frames}) numbered
            GROUP BY {group}) tracks"""
        return f"{added_megabytes(connection, lambda: value_of(connection, query, codebook)):.1f}"


def measure_memory() -> None:
    statements = [
        ("One track of 10,000 frames", 10_000, "()", "enable_sort = on"),
        ("100,000 tracks, grouped by sorting", 100_000, "n", "enable_hashagg = off"),
        ("100,000 tracks, grouped by hashing", 100_000, "n", "enable_sort = off"),
    ]
    print_table(
        "Peak memory beyond the codebook, MB",
        ["Statement", *CODEBOOKS],
        [
            [name, *(memory_of(codebook, frames, group, setting) for codebook in CODEBOOKS)]
            for name, frames, group, setting in statements
        ],
    )


def run(quick: bool) -> None:
    folder = data_folder("ytf-long")
    if folder is None:
        return
    with fresh_database(DATABASE) as connection:
        load_crops(connection, folder, "frames")
        connection.execute("VACUUM ANALYZE frames")
        for name, options in CODEBOOKS.items():
            connection.execute(f"SELECT facevw_train('{name}', 'TABLE frames', {options})")
        measure_speed(connection, folder, 1 if quick else 3)
    if not quick:
        measure_memory()
