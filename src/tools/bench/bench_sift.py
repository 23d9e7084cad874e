"""A SIFT short list from the index, re-ranked, against matching every image."""

import statistics
import time

from harness import (
    Connection, data_folder, fresh_database, load_crops, print_table, seconds, value_of,
)

SHORT_LIST = 100

EVERY_ROW = "SELECT * FROM stills WHERE track <> %(track)s"
LISTED_ROWS = f"""
    SELECT * FROM stills
    WHERE words @@ (TABLE probe) AND track <> %(track)s
    ORDER BY words <#> (TABLE probe), track LIMIT {SHORT_LIST}"""
SEARCH = """
    WITH probe AS (SELECT facevw_query('keys', %(sift)s::facesift))
    SELECT person FROM ({rows}) candidates ORDER BY {order}, track LIMIT 1"""
ORDERS = {
    "Distance": "facevw_sift_distance(%(sift)s::facesift, sift)",
    "Similarity": "facevw_sift_similarity(%(sift)s::facesift, sift) DESC",
}


def enrol(connection: Connection) -> float:
    """Makes the table "stills", and returns the time that one image's keypoints take."""
    elapsed = seconds(lambda: connection.execute(
        "CREATE TABLE described AS SELECT track, facevw_sift(image) AS sift FROM frames"))
    connection.execute("""
        SELECT facevw_train('keys', 'SELECT image FROM frames', method => 'sift');
        CREATE TABLE stills AS
        SELECT track, split_part(track, '/', 1) AS person, facevw_words('keys', sift) AS words, sift
        FROM described;
        CREATE INDEX ON stills USING gin (words facevw_ops)""")
    connection.execute("VACUUM ANALYZE stills")
    return elapsed / int(value_of(connection, "SELECT count(*) FROM stills"))


def compare(connection: Connection, order: str, step: int) -> list[tuple[float, float]]:
    """The error rate and mean time of the exhaustive search, then of the short list."""
    probes = connection.execute("SELECT track, person, sift FROM stills ORDER BY track").fetchall()
    outcomes: dict[str, list[tuple[bool, float]]] = {EVERY_ROW: [], LISTED_ROWS: []}
    for track, person, sift in probes[::step]:
        for rows, outcome in outcomes.items():
            search = SEARCH.format(rows=rows, order=order)
            start = time.perf_counter()
            first = connection.execute(search, {"track": track, "sift": sift}).fetchall()
            outcome.append((first != [(person,)], time.perf_counter() - start))
    return [
        (statistics.mean(wrong for wrong, _ in runs), statistics.mean(took for _, took in runs))
        for runs in outcomes.values()
    ]


def run(quick: bool) -> None:
    """Each Georgia Tech image, or each seventh, searches all the others."""
    folder = data_folder("gt")
    if folder is None:
        return
    with fresh_database("sift") as connection:
        load_crops(connection, folder, "frames", stills=True)
        describing = enrol(connection)
        table = []
        for name, order in ORDERS.items():
            (error, whole), (listed_error, listed) = compare(connection, order, 7 if quick else 1)
            table.append([
                name, f"{error:.1%}", f"{listed_error:.1%}", f"{whole * 1000:.1f}",
                f"{listed * 1000:.1f}", f"{listed / whole:.2f}",
                f"{(listed + describing) / (whole + describing):.2f}",
            ])
    print_table(
        f"SIFT: a short list of {SHORT_LIST} against every image"
        f" (finding an image's keypoints takes {describing * 1000:.1f} ms)",
        ["Order", "Error, all", "Error, list", "All, ms", "List, ms", "Ratio",
         "Ratio with finding the probe's keypoints"],
        table,
    )
