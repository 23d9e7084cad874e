"""Each method's accuracy against its cost, with default settings and no person labels."""

import itertools

import numpy as np
from harness import Connection, data_folder, fresh_database, print_table, value_of
from labelled import load_aligned, load_embeddings, load_images
from numpy.typing import NDArray

# Designs were compared on the other half of the people only.
HELD_OUT = "get_byte(decode(md5(person), 'hex'), 0) % 2 = 1"

NUMBERS = itertools.count()


class Trial:
    """A codebook, and a gallery encoded with it."""

    def __init__(
        self, connection: Connection, gallery: str, method: str, training: str | None = None
    ) -> None:
        self.connection = connection
        self.gallery = gallery
        self.name = f"trial_{next(NUMBERS)}"
        frame = "embedding" if method == "embedding" else "image"
        arguments = f"('{self.name}', {frame})"
        connection.execute(
            "SELECT facevw_train(%s, %s, method => %s)",
            [self.name, training or f"SELECT track, {frame} FROM {gallery}", method],
        )
        connection.execute(
            f"""CREATE TABLE {self.name} AS
            SELECT person, track, facevw_track{arguments} AS words,
                   facevw_track_query{arguments} AS query, facevw_signature{arguments} AS signature
            FROM {gallery} GROUP BY person, track"""
        )
        connection.execute(f"CREATE INDEX ON {self.name} USING gin (words facevw_ops)")
        connection.execute(f"ANALYZE {self.name}")
        self.labels = f"SELECT *, {HELD_OUT} AS subgroup FROM {gallery}"

    def store(self, outcomes: str, *parameters: object) -> str:
        table = f"outcomes_{next(NUMBERS)}"
        self.connection.execute(f"CREATE TABLE {table} AS SELECT * FROM {outcomes}", parameters)
        return f"TABLE {table}"

    def outcomes(self, shortlist: int) -> str:
        call = "facevw_outcomes(%s, codebook => %s, shortlist => %s)"
        return self.store(call, self.labels, self.name, shortlist)

    def score_outcomes(self, scores: str) -> str:
        return self.store("facevw_score_outcomes(%s, %s)", scores, self.labels)

    def costs(self) -> list[str]:
        """Words a track, and the postings that a probe reads for each of the other rows."""
        words, postings = self.connection.execute(
            f"""WITH stored AS (SELECT unnest(words[2:]) AS word, count(*)
                                FROM {self.name} GROUP BY 1),
                 sought AS (SELECT unnest((facevw_query_words(query))[2:]) AS word, count(*)
                            FROM {self.name} GROUP BY 1)
            SELECT avg(cardinality(words) - 1),
                   ((SELECT sum(stored.count * sought.count) FROM stored JOIN sought USING (word))
                    - sum(cardinality(words) - 1)) / count(*) / (count(*) - 1)
            FROM {self.name}"""
        ).fetchall()[0]
        return [f"{words:.0f}", f"{postings:.2f}"]


def figures(connection: Connection, outcomes: str) -> list[str]:
    """The mAP, that of the held-out people's probes, and the error rate."""
    query = "SELECT subgroup, map, error_rate FROM facevw_summary(%s)"
    by_group = {row[0]: row[1:] for row in connection.execute(query, [outcomes])}
    return [
        f"{by_group[None][0]:.3f}",
        f"{by_group['true'][0]:.3f}",
        f"{by_group[None][1] * 100:.1f} %",
    ]


def row_of(trial: Trial, data: str, method: str) -> list[str]:
    by_hits = figures(trial.connection, trial.outcomes(0))
    if method != "whitened":
        return [data, method, *trial.costs(), by_hits[0], "", "", by_hits[2]]
    reranked = figures(trial.connection, trial.outcomes(100))
    return [data, method, *trial.costs(), by_hits[0], *reranked]


def embedding_rows(trial: Trial, data: str) -> list[list[str]]:
    """Beside exact search: the Euclidean distance between the tracks' mean embeddings.

    These are ranked here, with ties in a seeded order, as that is quicker for many tracks.
    """
    cursor = trial.connection.cursor(binary=True)
    tracks, names, held_out, frames = zip(
        *cursor.execute(
            f"SELECT track, person, {HELD_OUT}, array_agg(embedding) FROM {trial.gallery}"
            " GROUP BY person, track ORDER BY track"
        )
    )
    cursor.execute(
        f"CREATE TABLE {trial.name}_words AS SELECT words FROM {trial.name} ORDER BY track"
    )
    cursor.execute(f"CREATE INDEX ON {trial.name} (track)")
    number = {track: i for i, track in enumerate(tracks)}
    people = np.unique(names, return_inverse=True)[1]
    points = np.array([np.mean(embeddings, axis=0) for embeddings in frames])
    norms = (points**2).sum(axis=1)
    tie_breaks = np.random.default_rng(0).random(len(tracks))
    probes = np.flatnonzero(np.bincount(people)[people] > 1)

    def outcome(probe: int, scores: NDArray[np.float64]) -> tuple[float, bool]:
        order = np.argsort(-scores)
        places = 1 + np.flatnonzero(people[order[order != probe]] == people[probe])
        return float(np.mean(np.arange(1, len(places) + 1) / places)), places[0] > 1

    outcomes = []
    for probe in probes:
        hits, shortlist, similarities = cursor.execute(
            f"""SELECT (SELECT string_agg(int4send(facevw_rank(words, p.query)), '')
                        FROM {trial.name}_words), s.*
            FROM {trial.name} p, LATERAL (
                SELECT array_agg(track), array_agg(similarity)
                FROM facevw_search('{trial.name}', '{trial.name}', p.query, 101, 100,
                                   probe_signature => p.signature)) s
            WHERE track = %s""",
            [tracks[probe]],
        ).fetchall()[0]
        by_hits = np.frombuffer(hits, ">i4") + tie_breaks
        reranked = by_hits.copy()
        reranked[[number[track] for track in shortlist]] = by_hits.max() + 2 + similarities
        exact = 2 * points @ points[probe] - norms
        outcomes.append([outcome(probe, scores) for scores in (by_hits, reranked, exact)])

    def columns(results: NDArray[np.float64]) -> list[str]:
        precisions, wrong = results.T
        held_out_mean = precisions[np.array(held_out)[probes]].mean()
        return [f"{precisions.mean():.3f}", f"{held_out_mean:.3f}", f"{wrong.mean() * 100:.1f} %"]

    first, second, third = (columns(results) for results in np.array(outcomes).swapaxes(0, 1))
    return [
        [data, "embedding", *trial.costs(), first[0], *second],
        [data, "Exact search", "", "", "", *third],
    ]


def fused_row(trial: Trial, data: str) -> list[str]:
    """Through facevw_search, so mates beyond the short list count as missed."""
    trial.connection.execute(
        f"""CREATE TABLE {trial.name}_sift AS SELECT t.*, facevw_sift(image) AS sift
        FROM {trial.name} t JOIN {trial.gallery} USING (track)"""
    )
    outcomes = trial.score_outcomes(
        f"""SELECT p.track AS probe, s.track AS candidate, s.similarity AS score
        FROM {trial.name}_sift p, facevw_search('{trial.name}_sift', '{trial.name}', p.query, 101,
            shortlist => 100, probe_signature => p.signature, probe_sift => p.sift) s"""
    )
    return [data, "whitened, with SIFT", "", "", "", *figures(trial.connection, outcomes)]


def compare_with_nn(trial: Trial) -> None:
    trial.connection.execute(
        f"CREATE TABLE nn AS SELECT track, facevw_nn(image) FROM {trial.gallery} GROUP BY track"
    )
    nearest = trial.score_outcomes(
        """SELECT p.track AS probe, c.track AS candidate,
                  facevw_nn_similarity(p.facevw_nn, c.facevw_nn) AS score FROM nn p, nn c"""
    )
    query = "SELECT p_value FROM facevw_significance(%s, %s)"
    p_value = value_of(trial.connection, query, trial.outcomes(0), nearest)
    print(f"NN on {trial.gallery}: mAP {figures(trial.connection, nearest)[0]};", end=" ")
    print(f"against whitened by hits, p = {p_value:.5f} by person.\n")


def transfer_rows(connection: Connection, table: str, method: str) -> list[list[str]]:
    """The held-out people alone, with codebooks that learned from different people."""
    frame = "embedding" if method == "embedding" else "image"
    connection.execute(f"CREATE VIEW {table}_half AS SELECT * FROM {table} WHERE {HELD_OUT}")
    trainings = {
        "The gallery": f"SELECT track, {frame} FROM {table}_half",
        "Other people": f"SELECT track, {frame} FROM {table} WHERE NOT {HELD_OUT}",
    }
    if method == "whitened":
        trainings["Other people, labelled"] = f"SELECT * FROM {table} WHERE NOT {HELD_OUT}"
    rows = []
    for name, training in trainings.items():
        trial = Trial(connection, f"{table}_half", method, training)
        scores = [figures(connection, trial.outcomes(shortlist))[0] for shortlist in (0, 100)]
        rows.append([table, name, *scores])
    return rows


def long_tracks_row(connection: Connection, method: str) -> list[str]:
    """Long tracks' share of the wrong places in the first ten, over their share of the tracks."""
    trial = Trial(connection, "mixed", method)
    shares = [
        value_of(
            connection,
            f"""SELECT avg(starts_with(c.track, 'long ')::integer)
                       FILTER (WHERE c.person <> p.person)
                / (SELECT avg(starts_with(track, 'long ')::integer) FROM {trial.name})
            FROM {trial.name} p, facevw_search('{trial.name}', '{trial.name}', p.query, 11,
                 shortlist => {shortlist}, probe_signature => p.signature) s
            JOIN {trial.name} c USING (track)""",
        )
        for shortlist in (0, 100)
    ]
    return [method, *(f"{share:.2f}" for share in shares)]


def run(quick: bool) -> None:
    names = ["ytf5", "gt", "gt-eyes.csv", "ytf-long", "embeddings"]
    paths = {name: path for name in names if (path := data_folder(name))}
    if len(paths) < len(names):
        return
    header = ["Data", "Method", "Words a track", "Postings a row", "mAP by hits", "Re-ranked"]
    header += ["Re-ranked, held-out probes", "First is wrong"]

    with fresh_database("accuracy") as connection:
        rows = []
        for data in ("ytf5",) if quick else ("ytf5", "lfw"):
            table = f"{data}_embeddings"
            load_embeddings(connection, paths["embeddings"] / f"{data}.csv.gz", table)
            rows += embedding_rows(Trial(connection, table, "embedding"), data)
        print_table("Embeddings", header, rows)
        if quick:
            return

        load_images(connection, paths["ytf5"], "ytf5")
        load_images(connection, paths["gt"], "gt", stills=True)
        load_aligned(connection, paths["gt-eyes.csv"], "gt", "gt_by_eyes")
        galleries = ("ytf5", "gt", "gt_by_eyes")
        whitened = {data: Trial(connection, data, "whitened") for data in galleries}
        rows = [row_of(trial, data, "whitened") for data, trial in whitened.items()]
        rows.append(fused_row(whitened["gt"], "gt"))
        for data, method in itertools.product(("ytf5", "gt"), ("lbp", "ldp", "intensity")):
            rows.append(row_of(Trial(connection, data, method), data, method))
        rows.sort(key=lambda row: row[0])
        print_table("Pixels", header, rows)
        compare_with_nn(whitened["ytf5"])

        print_table(
            "Codebooks from other people",
            ["Data", "Trained on", "mAP by hits", "Re-ranked"],
            transfer_rows(connection, "ytf5", "whitened")
            + transfer_rows(connection, "gt", "whitened")
            + transfer_rows(connection, "ytf5_embeddings", "embedding"),
        )

        load_images(connection, paths["ytf-long"], "long")
        connection.execute(
            "CREATE VIEW mixed AS SELECT person, track, image FROM ytf5"
            " UNION ALL SELECT person, 'long ' || track, image FROM long"
        )
        print_table(
            "Long tracks among the wrong candidates, as a multiple of their share",
            ["Method", "By hits", "Re-ranked"],
            [long_tracks_row(connection, method) for method in ("whitened", "lbp")],
        )
