"""Promised against observed false-positive rates, on people left out of the calibration."""

import itertools
import math
import random
import statistics
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import psycopg
from harness import Connection, data_folder, fresh_database, print_table, value_of
from labelled import load_embeddings, load_images

GALLERIES = 50
RATES = [0.01, 0.1, 0.3]

# Frequent faces would make up most of the pairs, and add hardly any evidence.
MOST_TRACKS_A_PERSON = 5

Case = tuple[str, str, int, float]  # score, tracks a person, people in the gallery, wanted rate

SCORES = {
    "hits": "facevw_rank(c.words, p.query)",
    "similarity": "facevw_similarity(p.signature, c.signature)",
}

PROMISE = """SELECT t, facevw_fpir('faces', %(kind)s, t, %(tracks)s, %(people)s)
             FROM facevw_threshold('faces', %(kind)s, %(rate)s, %(tracks)s, %(people)s) t"""


class LeftOut:
    """For each track of these people, the best score of each of the others."""

    def __init__(self, connection: Connection, kind: str, people: list[str], single: bool) -> None:
        rows = connection.execute(
            f"""SELECT p.person, ARRAY(
                    SELECT max({SCORES[kind]})::float8 FROM tracks c
                    WHERE c.person = ANY (%(people)s) AND (c.nth = 1 OR NOT {single})
                    GROUP BY c.person ORDER BY c.person COLLATE "C")
                FROM tracks p WHERE p.person = ANY (%(people)s)""",
            {"people": people},
            binary=True,
        ).fetchall()
        self.owner = np.searchsorted(sorted(people), [person for person, _ in rows])
        self.best = np.array([scores for _, scores in rows])
        self.tracks = np.bincount(self.owner)

    def fpir(self, threshold: float, size: int, seed: int) -> float:
        """The mean over random galleries, each searched by everyone who is not in it."""
        generator = np.random.default_rng(seed)
        reached = self.best >= threshold
        rates = []
        for _ in range(GALLERIES):
            gallery = generator.choice(len(self.tracks), size, replace=False)
            weights = ~np.isin(self.owner, gallery) / self.tracks[self.owner]
            rates.append(np.average(reached[:, gallery].any(axis=1), weights=weights))
        return float(np.mean(rates))


def trial(
    connection: Connection, people: list[str], seed: int
) -> Iterator[tuple[Case, tuple[float, float]]]:
    """Calibrates on half of the people. Gives each case with its promised and observed rate."""
    shuffled = random.Random(seed).sample(people, len(people))
    used, left_out = shuffled[0::2], shuffled[1::2]
    connection.execute(
        "SELECT facevw_calibrate('faces', format('SELECT * FROM frames WHERE person = ANY (%%L)',"
        " %s::text[]))",
        [used],
    )
    small = len(left_out) * 9 // 100
    for kind, single in itertools.product(SCORES, (True, False)):
        strangers = LeftOut(connection, kind, left_out, single)
        for size, rate in itertools.product((small, 10 * small), RATES):
            tracks = size if single else round(size * strangers.tracks.mean())
            try:
                threshold, promised = connection.execute(
                    PROMISE, {"kind": kind, "rate": rate, "tracks": tracks, "people": size}
                ).fetchall()[0]
            except psycopg.errors.DataException:
                continue
            case = (kind, "one" if single else "all", size, rate)
            yield case, (promised, strangers.fpir(threshold, size, seed))


def measure(connection: Connection, title: str, frame: str, method: str, quick: bool) -> None:
    connection.execute(
        f"""DELETE FROM frames WHERE track IN (
                SELECT track FROM (
                    SELECT track, dense_rank() OVER (PARTITION BY person ORDER BY track) AS nth,
                           dense_rank() OVER (ORDER BY person) AS number
                    FROM frames) ranked
                WHERE nth > {MOST_TRACKS_A_PERSON} OR {quick} AND number > 600);
            SELECT facevw_train('faces', 'SELECT track, {frame} FROM frames', method => '{method}');
            CREATE TABLE tracks AS
            SELECT person, row_number() OVER (PARTITION BY person ORDER BY md5(track)) AS nth,
                   facevw_track('faces', {frame}) AS words,
                   facevw_track_query('faces', {frame}) AS query,
                   facevw_signature('faces', {frame}) AS signature
            FROM frames GROUP BY person, track"""
    )
    people = sorted(value_of(connection, "SELECT array_agg(DISTINCT person) FROM tracks"))
    splits = 3 if quick or len(people) > 1000 else 10
    results = defaultdict(list)
    for seed in range(splits):
        for case, rates in trial(connection, people, seed):
            results[case].append(rates)

    def row(case: Case, rates: list[tuple[float, float]]) -> list[object]:
        means = [f"{statistics.mean(column):.3f}" for column in zip(*rates)]
        spread = math.sqrt(statistics.mean((seen - promised) ** 2 for promised, seen in rates))
        return [*case, f"{len(rates)} of {splits}", *means, f"{spread:.3f}"]

    print_table(
        f"{title}, `{method}`: calibrated on {(len(people) + 1) // 2:,} people",
        ["Score", "Tracks a person", "People in the gallery", "Wanted", "Splits that support it"]
        + ["Promised", "Observed", "One split's error (RMS)"],
        [row(case, rates) for case, rates in sorted(results.items())],
    )


def run(quick: bool) -> None:
    for name, frame, method in [
        ("ytf5", "image", "whitened"),
        ("embeddings/ytf5.csv.gz", "embedding", "embedding"),
        ("embeddings/lfw.csv.gz", "embedding", "embedding"),
    ]:
        if path := data_folder(name):
            with fresh_database("calibration") as connection:
                connection.execute("SET work_mem = '256MB'")
                if frame == "image":
                    load_images(connection, path, "frames")
                else:
                    load_embeddings(connection, path, "frames")
                measure(connection, name, frame, method, quick)
