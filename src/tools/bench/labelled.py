"""Loads the labelled data sets as tables with the columns person and track."""

import gzip
from pathlib import Path

from harness import Connection, load_crops


def load_images(connection: Connection, folder: Path, table: str, stills: bool = False) -> None:
    """A folder with a subfolder for each person."""
    load_crops(connection, folder, table, stills)
    connection.execute(
        f"ALTER TABLE {table} ADD person text"
        " GENERATED ALWAYS AS (split_part(track, '/', 1)) STORED"
    )


def load_embeddings(connection: Connection, path: Path, table: str) -> None:
    connection.execute(
        f"CREATE TABLE {table} (person text, track text, frame integer, embedding real[])"
    )
    with connection.cursor().copy(f"COPY {table} FROM STDIN (FORMAT csv, HEADER)") as copy:
        copy.write(gzip.decompress(path.read_bytes()))


def load_aligned(connection: Connection, eyes: Path, stills: str, table: str) -> None:
    """The stills, aligned by a CSV file of their eyes' positions."""
    connection.execute(
        "CREATE TEMPORARY TABLE eyes (source text, lx float8, ly float8, rx float8, ry float8)"
    )
    with connection.cursor().copy("COPY eyes FROM STDIN (FORMAT csv, HEADER)") as copy:
        copy.write(eyes.read_bytes())
    connection.execute(
        f"""CREATE TABLE {table} AS
        SELECT person, track, facevw_align(image, point(lx, ly), point(rx, ry)) AS image
        FROM {stills} JOIN eyes USING (source)"""
    )
    connection.execute("DROP TABLE eyes")
