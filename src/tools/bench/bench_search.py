"""The best ten of many synthetic tracks: FacevwScan beside its peers, with everything cached.

Times are the server's, for planning and execution. Every method has the same settings. The
machine's speed drifts, so all sizes are loaded first, and then take turns.
"""

import re
import statistics
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import product

from matplotlib.figure import Figure

from contest import build_seconds, prewarm
from harness import (
    OUTPUT,
    Connection,
    drop_database,
    fresh_database,
    print_table,
    shared_buffers,
    three_digits,
    value_of,
)
from search_methods import FILTERED, OWN, PEERS, RUM, SCAN, Method

GENERATOR = "build/bench/synthetic-words"
LOOP = "Plain C loop in memory"
ON_PEERS_PROBES = "FacevwScan on the same probes"
PROBE_WORDS = (64, 300, 1000)
USUAL_WORDS = 300
PROBES = 30
ROUNDS = 5

# Milliseconds by method, tracks and probe words.
Times = dict[tuple[str, int, int], float]


@dataclass(frozen=True)
class Gallery:
    """The same tracks in a database and in the plain loop."""

    tracks: int
    connection: Connection
    loop: "subprocess.Popen[str]"
    probes: list[str]
    storage: list[object]

    def run_loop(self, probe: str) -> tuple[float, list[int]]:
        """Milliseconds, and the best ranks."""
        assert self.loop.stdin and self.loop.stdout
        print(self.probes.index(probe), file=self.loop.stdin, flush=True)
        milliseconds, *ranks = self.loop.stdout.readline().split()
        return float(milliseconds), [int(rank) for rank in ranks]


def draw_probes(words: int) -> list[str]:
    command = [GENERATOR, "probes", str(words), str(PROBES)]
    return subprocess.check_output(command, text=True).split()


def load_tracks(connection: Connection, tracks: int) -> list[object]:
    """Returns a row for the table of sizes."""
    connection.execute(
        "CREATE TABLE tracks (id integer, camera integer, indexed_camera integer, words facewords)"
    )
    with subprocess.Popen([GENERATOR, "tracks", str(tracks)], stdout=subprocess.PIPE) as source:
        psql = ["psql", "-qd", connection.info.dbname]
        copy = "COPY tracks FROM STDIN (FORMAT binary)"
        subprocess.run([*psql, "-c", copy], stdin=source.stdout, check=True)
    create_index = "CREATE INDEX tracks_words ON tracks USING gin (words facevw_ops)"
    build, _ = build_seconds(connection, create_index)
    connection.execute("CREATE INDEX ON tracks (indexed_camera)")
    connection.execute("VACUUM ANALYZE tracks")
    table = value_of(connection, "SELECT pg_table_size('tracks')")
    index = value_of(connection, "SELECT pg_table_size('tracks_words')")
    return [f"{tracks:,}", f"{table / 2**20:,.0f}", f"{index / 2**20:,.0f}", f"{build:.1f}"]


def peers_for(connection: Connection, tracks: int) -> list[Method]:
    has_rum = "SELECT count(*) FROM pg_available_extensions WHERE name = 'rum'"
    installed = [peer for peer in PEERS if peer is not RUM or value_of(connection, has_rum)]
    return [peer for peer in installed if peer.max_tracks is None or tracks <= peer.max_tracks]


@contextmanager
def open_gallery(tracks: int, probes: list[str]) -> Iterator[Gallery]:
    command = [GENERATOR, "loop", str(tracks), str(len(probes))]
    with (
        fresh_database(f"search_{tracks}") as connection,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as loop,
    ):
        print(*probes, sep="\n", file=loop.stdin, flush=True)
        connection.execute("SET maintenance_work_mem = '1GB'; SET work_mem = '64MB'")
        storage = load_tracks(connection, tracks)
        for peer in peers_for(connection, tracks):
            for statement in peer.prepare:
                connection.execute(statement)
        yield Gallery(tracks, connection, loop, probes, storage)
    drop_database(f"search_{tracks}")


def server_milliseconds(connection: Connection, query: str, plan_node: str) -> float:
    lines = connection.execute(f"EXPLAIN (ANALYZE, TIMING OFF) {query}")
    plan = "\n".join(line for (line,) in lines)
    if plan_node not in plan:
        raise RuntimeError(f"the plan has no {plan_node}: {query[:80]}")
    return sum(map(float, re.findall(r"(?:Planning|Execution) Time: ([\d.]+)", plan)))


def check_ranks(gallery: Gallery, method: Method, probe: str) -> None:
    """Against the loop, or with a filter against the table scan. RUM has ranks of its own."""
    connection, query = gallery.connection, method.query_for(probe)
    found = [row[0] for row in connection.execute(query)]
    if method.is_filtered:
        with connection.transaction(force_rollback=True):
            connection.execute("SET facevw.enable_scan = off; SET enable_bitmapscan = off")
            expected = [row[0] for row in connection.execute(query)]
    else:
        expected = gallery.run_loop(probe)[1]
    if found != expected and method is not RUM:
        raise RuntimeError(f"{method.name} gives {found}, not {expected}")


def time_method(gallery: Gallery, method: Method, probes: list[str], check: bool) -> list[float]:
    connection = gallery.connection
    with connection.transaction():
        for setting in method.disabled:
            connection.execute(f"SET LOCAL {setting} = off")
        if check:
            check_ranks(gallery, method, probes[0])
        return [
            server_milliseconds(connection, method.query_for(probe), method.plan_node)
            for probe in probes
        ]


def measure(galleries: list[Gallery], probes: dict[int, list[str]]) -> Times:
    """Medians. The peers are so slow that they get one probe a round."""
    samples: dict[tuple[str, int, int], list[float]] = defaultdict(list)
    for gallery in galleries:
        gallery.connection.execute("CHECKPOINT")
        prewarm(gallery.connection)
    for turn, (words, group), gallery in product(range(ROUNDS), probes.items(), galleries):
        samples[LOOP, gallery.tracks, words] += [gallery.run_loop(probe)[0] for probe in group]
        for method in [*OWN, *peers_for(gallery.connection, gallery.tracks)]:
            chosen = group if method in OWN else [group[turn]]
            times = time_method(gallery, method, chosen, check=turn == 0)
            samples[method.name, gallery.tracks, words] += times
            if method is SCAN:
                samples[ON_PEERS_PROBES, gallery.tracks, words].append(times[turn])
    return {key: statistics.median(times) for key, times in samples.items()}


def print_times(times: Times, names: list[str], sizes: list[int]) -> None:
    def cell(name: str, tracks: int) -> str:
        if (name, tracks, USUAL_WORDS) not in times:
            return "not run"
        return " / ".join(three_digits(times[name, tracks, words]) for words in PROBE_WORDS)

    def usual(name: str, tracks: int) -> float | None:
        return times.get((name, tracks, USUAL_WORDS))

    def ratio(above: float | None, below: float | None) -> str:
        return f"{three_digits(above / below)} ×" if above and below else ""

    columns = [f"{tracks:,} tracks" for tracks in sizes]
    print_table(
        f"Best ten in ms, for probes of {' / '.join(map(str, PROBE_WORDS))} words",
        ["Method", *columns],
        ([name, *(cell(name, tracks) for tracks in sizes)] for name in names),
    )
    pairs = [(peer.name, ON_PEERS_PROBES) for peer in PEERS]
    pairs += [(method.name, SCAN.name) for method in FILTERED]
    rows = [
        [f"{above} / {below}", *(ratio(usual(above, size), usual(below, size)) for size in sizes)]
        for above, below in [*pairs, (SCAN.name, LOOP)]
    ]
    growth = (ratio(usual(SCAN.name, size), usual(SCAN.name, size // 10)) for size in sizes)
    rows.append([f"{SCAN.name} / itself on a tenth of the tracks", *growth])
    print_table(f"Ratios of times, for probes of {USUAL_WORDS} words", ["Ratio", *columns], rows)


def plot(times: Times, names: list[str], sizes: list[int]) -> None:
    figure = Figure(figsize=(11, 4.5), layout="constrained")
    panels = figure.subplots(1, len(PROBE_WORDS), sharey=True)
    for panel, words in zip(panels, PROBE_WORDS):
        for name in names:
            run = [tracks for tracks in sizes if (name, tracks, words) in times]
            panel.loglog(run, [times[name, tracks, words] for tracks in run], "o-", label=name)
        panel.set(title=f"Probes of {words:,} words", xlabel="Synthetic tracks")
        panel.set_xticks(sizes, [f"{tracks:,}" for tracks in sizes])
        panel.set_xticks([], minor=True)
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("Milliseconds for the best ten")
    panels[-1].legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    figure.savefig(OUTPUT / "search.svg")
    print(f"The plot is {OUTPUT / 'search.svg'}.\n")


def run(quick: bool) -> None:
    sizes = [3_000] if quick else [10_000, 100_000, 1_000_000]
    probes = {words: draw_probes(words) for words in PROBE_WORDS}
    every_probe = [probe for group in probes.values() for probe in group]
    with shared_buffers("1GB" if quick else "6GB"), ExitStack() as stack:
        galleries = [stack.enter_context(open_gallery(tracks, every_probe)) for tracks in sizes]
        if RUM not in peers_for(galleries[0].connection, sizes[0]):
            print("Skipped RUM: it needs the package postgresql-VERSION-rum.\n")
        times = measure(galleries, probes)

    names = [*(method.name for method in OWN + PEERS), LOOP]
    print_times(times, names, sizes)
    storage = [gallery.storage for gallery in galleries]
    print_table("Storage", ["Tracks", "Table, MB", "Index, MB", "Index build, CPU s"], storage)
    plot(times, names, sizes)
