"""What the benchmarks share: connections, timing, memory and tables."""

import os
import re
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psycopg

Connection = psycopg.Connection[tuple[Any, ...]]

OUTPUT = Path("build/bench")


def connect(database: str) -> Connection:
    """A connection that uses one core and no JIT."""
    return psycopg.connect(
        dbname=database,
        autocommit=True,
        prepare_threshold=None,
        options="-c max_parallel_workers_per_gather=0 -c max_parallel_maintenance_workers=0"
        " -c jit=off",
    )


def drop_database(name: str) -> None:
    with connect("postgres") as admin:
        admin.execute(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")


def fresh_database(name: str) -> Connection:
    """A connection to a new database that has the extension."""
    drop_database(name)
    with connect("postgres") as admin:
        admin.execute(f"CREATE DATABASE {name}")
    connection = connect(name)
    connection.execute("CREATE EXTENSION facevw")
    return connection


def restart_server(statement: str) -> None:
    with connect("postgres") as admin:
        admin.execute(statement)
    log = f"{os.environ['FACEVW_SANDBOX']}/server.log"
    restart = ["src/tools/scripts/unprivileged", "pg_ctl", "restart", "--silent", "--log", log]
    subprocess.run(restart, check=True)


@contextmanager
def shared_buffers(size: str) -> Iterator[None]:
    restart_server(f"ALTER SYSTEM SET shared_buffers = '{size}'")
    try:
        yield
    finally:
        restart_server("ALTER SYSTEM RESET shared_buffers")


def value_of(connection: Connection, query: str, *parameters: object) -> Any:
    """The first column of the first row."""
    return connection.execute(query, parameters or None).fetchall()[0][0]


def data_folder(name: str) -> Path | None:
    """A data set below DATA, or None after saying that it is missing."""
    root = os.environ.get("FACEVW_DATA")
    if root and (Path(root) / name).exists():
        return Path(root) / name
    print(f"Skipped: needs {name} in the folder given by DATA=DIR.\n")
    return None


def load_crops(connection: Connection, folder: Path, table: str, stills: bool = False) -> None:
    """Runs facevw load."""
    command = ["facevw", "load", "-d", connection.info.dbname, "--table", table]
    command += ["--stills"] if stills else []
    subprocess.run([*command, str(folder)], check=True, stdout=subprocess.DEVNULL)


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median time of the work."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def private_megabytes(connection: Connection) -> float:
    """The backend's resident memory, shared buffers aside."""
    status = Path(f"/proc/{connection.info.backend_pid}/status").read_text()
    return int(re.findall(r"RssAnon:\s*(\d+)", status)[0]) / 1024


def added_megabytes(connection: Connection, work: Callable[[], object]) -> float:
    """How far the work raises the backend's private memory, at its peak."""
    before = peak = private_megabytes(connection)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(work)
        while not wait([running], timeout=0.005).done:
            peak = max(peak, private_megabytes(connection))
        running.result()
    return peak - before


def three_digits(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints Markdown, as the docs hold it."""
    print(f"### {title}\n")
    print("| " + " | ".join(header) + " |")
    print("|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(str(cell) for cell in row) + " |")
    print(flush=True)
