"""Growth with size, the time to refuse, the delay before a cancel is answered, and leaks.

It fails if a bound is broken. Times are the backend's CPU time, so other work does not break one.
"""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg

from harness import (
    Connection,
    added_megabytes,
    connect,
    fresh_database,
    print_table,
    private_megabytes,
    three_digits,
    value_of,
)
from limits_inputs import fill

DATABASE = "limits"
MOST_SECONDS = 1.0
MEMORY_SLACK_MB = 10
MOST_LEAKED_KB = 100

broken: list[str] = []


def require(holds: bool, what: str) -> str:
    if not holds:
        broken.append(what)
    return "Yes" if holds else "No"


def cpu_seconds(connection: Connection) -> float:
    return int(Path(f"/proc/{connection.info.backend_pid}/schedstat").read_text().split()[0]) / 1e9


def warm_connection() -> Connection:
    """One that already holds the codebooks."""
    connection = connect(DATABASE)
    connection.execute("""
        SELECT facevw_words('whitened', image), facevw_words('lbp', image) FROM images(1) image;
        SET facevw.progress_interval = -1""")
    return connection


def cost_of(statement: str) -> tuple[float, float, str | None]:
    """Seconds, added megabytes and the SQLSTATE of any error. Its effects are rolled back."""
    sqlstate = None

    def work() -> None:
        nonlocal sqlstate
        try:
            connection.execute(f"BEGIN; {statement}; ROLLBACK")
        except psycopg.Error as error:
            sqlstate = error.sqlstate or str(error)

    with warm_connection() as connection:
        start = cpu_seconds(connection)
        megabytes = added_megabytes(connection, work)
        return cpu_seconds(connection) - start, megabytes, sqlstate


def measure_growth(pixels: int, rows: int) -> None:
    repeated = "(SELECT image, generate_series(1, {} / 400) FROM frames) repeated"
    search = """
        SELECT max((SELECT track FROM rows_%s WHERE words @@ q ORDER BY words <#> q LIMIT 1))
        FROM generate_series(1, 50) n, facevw_query(words(n, %s)) q"""
    # The usual size, the power by which time and memory may grow, and the statement.
    jobs = {
        "Frames of a `whitened` track": (
            400, 1, 0, f"SELECT facevw_track('whitened', image) FROM {repeated}"),
        "Frames of an `lbp` track": (
            800, 1, 0, f"SELECT facevw_track('lbp', image) FROM {repeated}"),
        "Words of 5,000 ranked tracks": (
            448, 1, 1, """SELECT sum(facevw_rank(w, facevw_query(words({0} * 9 / 10, {0}))))
                FROM (SELECT words(0, {0}), generate_series(1, 5000)) t (w)"""),
        "Words of a probe, 50 searches": (1280, 1, 1, search % (rows // 10, "{}")),
        "Pixels of a JPEG": (pixels // 10, 1, 1, "SELECT facevw_words('lbp', blob('jpeg {}'))"),
        "Pixels of a PNG": (pixels // 10, 1, 1, "SELECT facevw_words('lbp', blob('png {}'))"),
        "Rows encoded": (
            rows // 10, 1, 0, f"SELECT count(facevw_words('lbp', image)) FROM {repeated}"),
        "Rows of a training query": (rows // 10, 1, 0, """SET maintenance_work_mem = '4MB';
            SELECT facevw_train('x', 'SELECT array_fill(1::real, ARRAY[511])
                                      || generate_series(1, {})::real AS embedding')"""),
        "Rows of a table, 50 searches": (rows // 10, 1, 1, search % ("{}", 1280)),
        "Tracks grouped": (rows // 100, 2, 1, """SELECT facevw_group(ARRAY(
            SELECT facevw_raw_signature(embedding) FROM shots WHERE track < {}), 0.7)"""),
        "Tracks calibrated": (100, 2, 1, "SELECT facevw_calibrate('embedding', shots({}))"),
        "Tracks evaluated": (100, 2, 1, "SELECT facevw_evaluate(shots({}))"),
    }
    table = []
    for name, (size, time_power, memory_power, statement) in jobs.items():
        usual, large = (cost_of(statement.format(size * factor)) for factor in (1, 10))
        holds = (
            usual[2] is None
            and large[2] is None
            and large[0] <= 2 * 10**time_power * usual[0]
            and large[1] <= 10**memory_power * usual[1] + MEMORY_SLACK_MB
        )
        table.append([
            name, f"{size:,}", ["", "Linear", "Square"][time_power],
            f"{three_digits(usual[0] * 1000)} / {three_digits(large[0] * 1000)}",
            f"{usual[1]:.1f} / {large[1]:.1f}", require(holds, f"{name}: {usual}, {large}")])
    header = ["Size", "Usual", "Job", "ms", "MB", "Met"]
    print_table("At the usual size / ten times it", header, table)


def measure_refusals() -> None:
    statements = {
        "30,000 pixels a side": "SELECT facevw_words('lbp', blob('oversized'))",
        "A million values in an embedding":
            "SELECT facevw_raw_signature(array_fill(1::real, '{1000000}'))",
        "1,000,001 words": "SELECT words(0, 1000001)::facewords",
        "A vocabulary too large for the memory":
            "SELECT facevw_train('x', 'TABLE frames', method => 'lbp', vocabulary => 512000)",
        "200,001 tracks to group":
            "SELECT facevw_group(array_fill(facevw_raw_signature('{1}'), '{200001}'), 0.5)",
        "20,001 tracks to calibrate": "SELECT facevw_calibrate('embedding', shots(20001))",
        "20,001 tracks to evaluate": "SELECT facevw_evaluate(shots(20001))",
    }
    table = []
    for name, statement in statements.items():
        seconds, megabytes, sqlstate = cost_of(statement)
        holds = sqlstate == "54000" and seconds < MOST_SECONDS and megabytes < 100
        table.append([name, three_digits(seconds * 1000), f"{megabytes:.1f}",
                      require(holds, f"refusing {name}: {sqlstate}")])
    print_table("Refusals", ["Input", "ms", "MB", "Met"], table)


def longest_delay(statement: str, budget: float) -> tuple[float, float]:
    """How long the statement ran before it ended or was cancelled, and its longest deaf spell.

    A backend logs its memory on request at the points where it would answer a cancel. So asking
    again and again times every phase in one run.
    """
    log = Path(os.environ["FACEVW_SANDBOX"]) / "server.log"
    with (
        warm_connection() as connection,
        connect(DATABASE) as admin,
        log.open("rb") as messages,
        ThreadPoolExecutor() as pool,
    ):
        pid = connection.info.backend_pid
        start = cpu_seconds(connection)
        running = pool.submit(connection.execute, f"BEGIN; {statement}; ROLLBACK")
        longest = 0.0
        while not running.done():
            asked = cpu_seconds(connection)
            cancels = asked - start > budget
            request = "pg_cancel_backend" if cancels else "pg_log_backend_memory_contexts"
            messages.seek(0, os.SEEK_END)
            admin.execute(f"SELECT {request}({pid})")
            while not running.done() and (cancels or f"[{pid}]".encode() not in messages.read()):
                time.sleep(0.01)
            longest = max(longest, cpu_seconds(connection) - asked)
            time.sleep(0.04)
        if not isinstance(running.exception(), psycopg.errors.QueryCanceled):
            running.result()
        return cpu_seconds(connection) - start, longest


def measure_cancel(pixels: int, quick: bool) -> None:
    scores = 3_000_000 if quick else 20_000_000
    plain = "SET facevw.max_instructions = plain;"
    probe = "SELECT track FROM tracks WHERE words @@ facevw_query(tag || (words(0, %d))[2:])"
    probe = f"SELECT count(*) FROM facevw_codebooks, LATERAL ({probe}) t WHERE name = 'embedding'"
    calls = {
        "Training `whitened`, LAPACK included": "SELECT facevw_train('x', 'TABLE frames')",
        "Training `lbp`": f"""{plain} SELECT facevw_train('x', 'TABLE frames', method => 'lbp',
            grid => 8, global_index => true, vocabulary => 20000)""",
        "Training `sift`": "SELECT facevw_train('x', 'TABLE frames LIMIT 40', method => 'sift')",
        "Training `embedding`": """SET maintenance_work_mem = '1GB'; SELECT facevw_train('x',
            'SELECT array_fill(1::real, ARRAY[2047]) || generate_series(1, 120000)::real
             AS embedding')""",
        "Loading and using the largest codebook":
            f"{plain} SELECT facevw_track('largest', image) FROM images(8) image",
        "A long track": "SELECT facevw_query('whitened', ARRAY(SELECT images(5000)))",
        "The largest PNG": f"SELECT facevw_thumbnail(blob('png {pixels}'))",
        "The largest JPEG, turned": "SELECT facevw_crop(blob('turned'), '(0,0),(3000,3000)')",
        "A JPEG of 448 scans": "SELECT facevw_inspect(blob('slowest'))",
        "SIFT of noise": "SELECT facevw_sift(blob('noise'), n / 1e9) FROM generate_series(1, 5) n",
        "Matching 1,024 keypoints": f"""{plain} SELECT sum(facevw_sift_similarity(s, s, n))
            FROM sift('keypoints') s, generate_series(1, 20) n""",
        "NN of 10,000 frames": f"""{plain} SELECT facevw_nn_similarity(d, d)
            FROM (SELECT blob('nn')::text::facedescriptor OFFSET 0) nn (d)""",
        "MSM, LAPACK included": "SELECT facevw_msm(image) FROM frames",
        "Grouping 200,000 tracks": f"""SELECT facevw_group(array_fill(facevw_raw_signature(
            array_fill(1::real, ARRAY[{128 if quick else 2048}])), ARRAY[200000]), 0.5)""",
        "Calibrating 700 tracks": "SELECT facevw_calibrate('embedding', shots(700))",
        "Calibrating 20,000 tracks": "SELECT facevw_calibrate('embedding', shots(20000))",
        "Evaluating 700 tracks": "SELECT facevw_evaluate(shots(700))",
        "Evaluating 20,000 tracks": "SELECT facevw_evaluate(shots(20000))",
        "Sorting a probe's scores": f"""SELECT facevw_internal.measure_ranking('{{0.5}}',
            ARRAY(SELECT random() FROM (SELECT generate_series(1, {scores})) n), 1)""",
        "A randomization test":
            "SELECT facevw_randomization_test(array_fill(1::float8, '{10000000}'), 100)",
        "The scan, with a million words": f"SET enable_seqscan = off; {probe % 1_000_000}",
        "A bitmap scan, with 10,000 words":
            f"SET enable_seqscan = off; SET facevw.enable_scan = off; {probe % 10_000}",
        "1,000 confirmed tracks": """SELECT facevw_search('tracks', 'embedding', embedding,
            confirmed => ARRAY(SELECT generate_series(1, 1000)::text))
            FROM shots WHERE track = 0""",
        "Indexing 100,000 words": """CREATE TABLE t AS SELECT words(0, 100000);
            CREATE INDEX ON t USING gin (words facevw_ops)""",
        "Inserting 100,000 words": """CREATE TABLE t (words integer[]);
            CREATE INDEX ON t USING gin (words facevw_ops) WITH (fastupdate = off);
            INSERT INTO t VALUES (words(0, 100000))""",
    }
    table = []
    for name, statement in calls.items():
        ran, delay = longest_delay(statement, 2 if quick else 6)
        table.append([name, three_digits(ran), f"{delay * 1000:.0f}",
                      require(delay < MOST_SECONDS, f"cancelling {name}")])
    print_table("Cancel", ["Call", "Seconds watched", "Longest delay, ms", "Met"], table)


def held_kilobytes(connection: Connection, statement: str, calls: int) -> tuple[float, float]:
    """In memory contexts and in the whole process, after so many failures of the statement."""
    for call in range(calls):
        try:
            connection.execute(statement.format(1 + call % 3))
        except (psycopg.errors.QueryCanceled, psycopg.DataError):
            continue
        raise AssertionError(f"did not fail: {statement}")
    contexts = value_of(connection, "SELECT sum(used_bytes) FROM pg_backend_memory_contexts")
    return float(contexts) / 1024, private_megabytes(connection) * 1024


def measure_leaks(pixels: int, calls: int) -> None:
    cancelled = "SET LOCAL statement_timeout = {};"
    statements = {
        "A cut PNG": "SELECT facevw_track('lbp', substr(image, 1, 900)) FROM frames",
        "A cut JPEG": f"""SELECT facevw_query('lbp', substr(bytes, 1, 700))
            FROM blobs WHERE name = 'jpeg {pixels // 10}'""",
        "Too little to train on": "SELECT facevw_train('x', 'TABLE frames LIMIT 1')",
        "Mixed codebooks in a scan":
            "SELECT FROM tracks ORDER BY words <#> facevw_query(words(0, 10)) LIMIT 1",
        "A cancelled JPEG": f"{cancelled} SELECT facevw_inspect(blob('slowest'))",
        "Cancelled SIFT": f"{cancelled} SELECT count(facevw_sift(image)) FROM frames",
        "Cancelled training": f"{cancelled} SELECT facevw_train('x', 'TABLE frames')",
        "Cancelled searches": f"""{cancelled}
            SELECT count(*) FROM shots, facevw_search('tracks', 'embedding', embedding)""",
    }
    table = []
    for name, statement in statements.items():
        with warm_connection() as connection:
            connection.execute("SET log_min_messages = fatal")
            before = held_kilobytes(connection, statement, calls // 10)
            after = held_kilobytes(connection, statement, calls)
        contexts, process = after[0] - before[0], after[1] - before[1]
        holds = contexts < MOST_LEAKED_KB and process < 10 * MOST_LEAKED_KB
        table.append([name, f"{contexts:.0f}", f"{process:.0f}", require(holds, f"leak: {name}")])
    print_table(f"kB gained over {calls:,} calls", ["Call", "Contexts", "Process", "Met"], table)


def run(quick: bool) -> None:
    pixels, rows = (12_000_000, 20_000) if quick else (120_000_000, 100_000)
    with fresh_database(DATABASE) as connection:
        fill(connection, pixels / 1e6, rows, 4096 if quick else 65_536)
    measure_growth(pixels, rows)
    measure_refusals()
    measure_cancel(pixels, quick)
    measure_leaks(pixels, 500 if quick else 10_000)
    if broken:
        raise SystemExit("Bounds broken:\n" + "\n".join(broken))
