"""Evaluates one method on one data set through facevw's own SQL, and draws curves."""

import itertools
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import matplotlib
from harness import Connection, seconds, value_of
from matplotlib.figure import Figure
from psycopg import sql
from reproduce_data import DataSet, LayoutError

TIMED_PROBES = 30
CURVE_PLACES = 50

Curve = tuple[Sequence[float], Sequence[float]]


@dataclass(frozen=True)
class Run:
    outcomes: str  # a query
    map: float
    precision_at_10: float
    error_rate: float
    query_ms: float
    build_seconds: float


class Collection:
    """A data set, loaded into a table."""

    def __init__(self, connection: Connection, data: DataSet, table: str) -> None:
        self.connection = connection
        self.name = data.folder.name
        self.table = table
        self.numbers = itertools.count()

        connection.execute(f"CREATE TABLE {table} (person text, track text, image bytea)")
        with connection.cursor().copy(f"COPY {table} FROM STDIN (FORMAT binary)") as copy:
            for frame in data.frames():
                copy.write_row((frame.person, frame.track, frame.image))
        self.people, self.tracks, self.frames = connection.execute(
            f"SELECT count(DISTINCT person), count(DISTINCT track), count(*) FROM {table}"
        ).fetchall()[0]
        if self.tracks == self.people:
            raise LayoutError(f"{data.folder} holds no person with two tracks or stills")

    def __str__(self) -> str:
        return (
            f"{self.name} ({self.people:,} people, {self.tracks:,} tracks, {self.frames:,} frames)"
        )

    def store(self, function: str, **arguments: object) -> str:
        """Keeps the outcomes that the function gives, and returns a query for them."""
        table = f"{self.table}_outcomes_{next(self.numbers)}"
        named = sql.SQL(", ").join(
            sql.SQL("{} => {}").format(sql.Identifier(name), sql.Literal(value))
            for name, value in arguments.items()
        )
        self.connection.execute(
            sql.SQL(f"CREATE TABLE {table} AS SELECT * FROM {function}({{}})").format(named)
        )
        return f"TABLE {table}"

    def figures(self, outcomes: str, columns: str) -> list[float]:
        query = f"SELECT {columns} FROM facevw_summary(%s)"
        return list(self.connection.execute(query, [outcomes]).fetchall()[0])

    def index(self, protocol: str, **options: object) -> Run:
        """Words in a GIN index, ranked by hits alone, with options for facevw_outcomes."""
        options.setdefault("frames", f"TABLE {self.table}")
        outcomes = self.store("facevw_outcomes", protocol=protocol, shortlist=0, **options)
        columns = "map, precision_at_10, error_rate, query_ms, build_seconds"
        return Run(outcomes, *self.figures(outcomes, columns))

    def describe(self, descriptor: str) -> float:
        """Fills the table that scan reads, from an aggregate over `image`. Returns the seconds."""
        self.connection.execute("DROP TABLE IF EXISTS described")
        start = time.perf_counter()
        self.connection.execute(
            f"CREATE TABLE described AS SELECT track, {descriptor} AS value FROM {self.table}"
            " WHERE (facevw_inspect(image)).sharpness IS NOT NULL GROUP BY track"
        )
        return time.perf_counter() - start

    def scan(self, protocol: str, score: str, build_seconds: float) -> Run:
        """A score of p.value and c.value, for which a search reads every row."""
        outcomes = self.store(
            "facevw_score_outcomes",
            scores=f"SELECT p.track AS probe, c.track AS candidate, {score} AS score"
            " FROM described p, described c",
            labels=f"TABLE {self.table}",
            protocol=protocol,
        )
        searches = (
            f"SELECT count(*) FROM (TABLE described ORDER BY md5(track) LIMIT {TIMED_PROBES}) p,"
            f" LATERAL (SELECT FROM described c ORDER BY {score} DESC, track LIMIT 10) best"
        )
        total = seconds(lambda: value_of(self.connection, searches))
        query_ms = 1000 * total / min(TIMED_PROBES, self.tracks)
        accuracy = self.figures(outcomes, "map, precision_at_10, error_rate")
        return Run(outcomes, accuracy[0], accuracy[1], accuracy[2], query_ms, build_seconds)

    def p_values(self, run: Run, reference: Run) -> str:
        """By probe, as the papers test, and by person."""
        if run is reference:
            return ""
        values = self.connection.execute(
            "SELECT p_value_by_probe, p_value FROM facevw_significance(%s, %s)",
            [run.outcomes, reference.outcomes],
        ).fetchall()[0]
        return " / ".join("< 0.001" if value < 0.001 else f"{value:.3f}" for value in values)

    def draw_cmc(self, path: Path, runs: Mapping[str, Run]) -> None:
        curves: dict[str, Curve] = {}
        for name, run in runs.items():
            rows = self.connection.execute(
                "SELECT place, found FROM facevw_cmc(%s, %s)", [run.outcomes, CURVE_PLACES]
            ).fetchall()
            curves[name] = ([row[0] for row in rows], [row[1] for row in rows])
        draw(path, self.name, "Place", "Probes with a mate by then", curves, [1, 2, 5, 10, 20, 50])


def draw(
    path: Path, title: str, x: str, y: str, curves: Mapping[str, Curve], ticks: Iterable[int]
) -> None:
    """Writes an SVG with a logarithmic x axis. The same curves give the same bytes."""
    figure = Figure(figsize=(7.5, 4), layout="constrained")
    axes = figure.subplots()
    for (name, points), style in zip(curves.items(), itertools.cycle(["-", "--", "-.", ":"])):
        axes.plot(*points, style, label=name)
    axes.set(title=title, xlabel=x, ylabel=y, xscale="log")
    axes.set_ylim(bottom=0)
    ticks = list(ticks)
    axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "facevw"}):
        figure.savefig(path, metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    print(f"Drew {path}\n", flush=True)
