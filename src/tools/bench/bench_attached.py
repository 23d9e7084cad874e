"""An attached table of embeddings: the default search, which is exact, beside the short list."""

from pathlib import Path

from contest import Contender, build_seconds, prewarm, race
from embedding_gallery import CAMERAS, make_gallery
from harness import data_folder, fresh_database, print_table, shared_buffers, three_digits

PROBES = 100
INSERTS = 200
PROBE = "'faces', 'faces', %(embedding)s::real[]"
SEARCH = f"SELECT track FROM facevw_search({PROBE}, shortlist => {{}})"
AMONG = f"""SELECT track FROM facevw_search_among(
    ARRAY(SELECT track FROM faces WHERE camera < {{}}), {PROBE})"""
SCAN = """SELECT track FROM faces, facevw_signature_of('faces', %(embedding)s::real[]) probe
    WHERE camera < {} ORDER BY facevw_similarity(signature, probe) DESC, track LIMIT 10"""


def measure(embeddings: Path, tracks: int) -> None:
    gallery = make_gallery(embeddings, tracks, PROBES)
    scans = {
        percent: Contender("Scan of all signatures", f"{percent} %", SCAN.format(cameras))
        for percent in (100, 50, 1)
        for cameras in [CAMERAS * percent // 100]
    }
    contenders = [
        (scans[100], 100),
        (Contender("facevw_search", "100 %", SEARCH.format("NULL")), 100),
        (Contender("With shortlist => 100", "100 %", SEARCH.format(100)), 100),
    ]
    for percent in (50, 1):
        among = AMONG.format(CAMERAS * percent // 100)
        contenders.append((scans[percent], percent))
        contenders.append((Contender("facevw_search_among", f"{percent} %", among), percent))

    with fresh_database("attached") as connection:
        connection.execute(
            """SET maintenance_work_mem = '1GB';
            CREATE TABLE faces (track integer PRIMARY KEY, camera integer, embedding real[])"""
        )
        with connection.cursor().copy("COPY faces FROM STDIN (FORMAT binary)") as copy:
            copy.set_types(["integer", "integer", "real[]"])
            for key, embedding in enumerate(gallery.embeddings):
                copy.write_row((key, int(gallery.cameras[key]), embedding.tolist()))
        connection.execute("SELECT facevw_train('faces', 'TABLE faces')")
        attaching, _ = build_seconds(connection, "SELECT facevw_attach('faces', 'faces')")
        connection.execute("CREATE INDEX ON faces (camera)")
        connection.execute("VACUUM ANALYZE faces")
        prewarm(connection)
        probes = [{"embedding": probe.tolist()} for probe in gallery.probes]
        race(connection, [contender for contender, _ in contenders], probes)
        inserting, _ = build_seconds(
            connection,
            f"""INSERT INTO faces
            SELECT -1 - track, camera, embedding FROM faces WHERE track < {INSERTS}""",
        )
    print_table(
        f"Best ten of {tracks:,} tracks, most of them synthetic, for {PROBES} probes",
        ["Method", "Tracks that pass", "ms", "Recall"],
        (
            [c.name, c.setting, three_digits(c.milliseconds)]
            + [f"{c.recall(scans[percent].found):.3f}"]
            for c, percent in contenders
        ),
    )
    print(
        f"Attaching took {attaching:.1f} CPU seconds,"
        f" and a later row {1000 * inserting / INSERTS:.2f} ms.\n"
    )


def run(quick: bool) -> None:
    embeddings = data_folder("embeddings/lfw.csv.gz")
    if embeddings:
        with shared_buffers("2GB"):
            measure(embeddings, 2_000 if quick else 100_000)
