"""Galleries of embeddings: real faces among synthetic distractors, or synthetic ones alone."""

import csv
import gzip
import json
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from harness import Connection

Vectors = NDArray[np.float32]

CAMERAS = 1000
CLUSTERS = 16
CHUNK = 50_000

FLOAT4_OID = 700


@dataclass(frozen=True)
class Gallery:
    """A track's key is its row in embeddings. The real ones come first."""

    embeddings: Vectors
    cameras: NDArray[np.int64]
    real: int
    probes: Vectors
    mates: list[set[int]]  # each probe's other photos

    def nearest(self, cameras: int) -> list[list[int]]:
        """Each probe's best ten among the first cameras' tracks, by brute force."""
        probes = unit(self.probes)
        kept = []
        for start in range(0, len(self.embeddings), CHUNK):
            keys = start + np.flatnonzero(self.cameras[start:][:CHUNK] < cameras)
            scores = probes @ unit(self.embeddings[keys]).T
            kept.append(keys[np.argpartition(-scores, min(20, len(keys) - 1))[:, :20]])
        # Single precision finds the best twenty, and double precision puts them in order.
        best = []
        for probe, keys in zip(self.probes, np.hstack(kept)):
            rows = self.embeddings[keys].astype(np.float64)
            best.append(
                keys[np.argsort(-rows @ probe / np.linalg.norm(rows, axis=1))[:10]].tolist()
            )
        return best


def unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.float32)


def draw_distractors(strangers: Vectors, count: int, random: np.random.Generator) -> Vectors:
    """From a mixture of Gaussians: a single one would lack the crowds that look-alikes form."""
    centres = strangers[random.choice(len(strangers), CLUSTERS, replace=False)]
    for _ in range(10):
        nearest = (strangers @ centres.T - (centres**2).sum(axis=1) / 2).argmax(axis=1)
        clusters = [strangers[nearest == cluster] for cluster in np.unique(nearest)]
        centres = np.array([cluster.mean(axis=0) for cluster in clusters])

    drawn = np.empty((count, strangers.shape[1]), np.float32)
    chosen = random.choice(len(clusters), count, p=[len(c) / len(strangers) for c in clusters])
    for number, cluster in enumerate(clusters):
        rows = chosen == number
        variances, axes = np.linalg.eigh(np.cov(cluster.T, bias=True))
        spread = (axes * np.sqrt(variances.clip(0))).T.astype(np.float32)
        noise = random.standard_normal((rows.sum(), len(spread)), np.float32)
        drawn[rows] = centres[number] + noise @ spread
    return drawn


def make_gallery(path: Path, tracks: int, probes: int) -> Gallery:
    """A probe is one photo of a person who has more, and is not in the gallery."""
    photos = defaultdict(list)
    with gzip.open(path, "rt") as file:
        for row in csv.DictReader(file):
            photos[row["person"]].append(json.loads(f"[{row['embedding'][1:-1]}]"))

    random = np.random.default_rng(0)
    listed = list(photos.values())
    people = [listed[number] for number in random.permutation(len(listed))]
    sought = [person for person in people if len(person) > 1][:probes]
    others = [person for person in people if person not in sought]
    real: list[list[float]] = []
    mates = []
    for person in sought:
        mates.append(set(range(len(real), len(real) + len(person) - 1)))
        real += person[1:]
    real = (real + [photo for person in others for photo in person])[:tracks]

    strangers = np.array([person[0] for person in others], np.float32)
    distractors = draw_distractors(strangers, tracks - len(real), random)
    return Gallery(
        np.concatenate([np.array(real, np.float32), distractors]),
        random.integers(CAMERAS, size=tracks),
        len(real),
        np.array([person[0] for person in sought], np.float32),
        mates,
    )


def make_modern_gallery(strong: int, tracks: int, probes: int) -> Gallery:
    """Random vectors of 512 values, of which so many are strong, as a modern model's are.

    Each probe has one mate, at a cosine of about 0.35.
    """
    random = np.random.default_rng(0)
    sizes = np.where(np.arange(512) < strong, 1, 0.1).astype(np.float32)
    embeddings = random.standard_normal((tracks, 512), np.float32)
    embeddings *= sizes
    noise = random.standard_normal((probes, 512), np.float32) * sizes
    sought = np.asarray(0.35 * unit(embeddings[:probes]) + 0.94 * unit(noise), np.float32)
    cameras = random.integers(CAMERAS, size=tracks)
    return Gallery(embeddings, cameras, 0, sought, [{key} for key in range(probes)])


def copy_gallery(connection: Connection, table: str, gallery: Gallery, as_vectors: bool) -> None:
    """Makes a table (track, camera, indexed_camera, embedding), by binary COPY.

    pgvector gets vectors of length 1, so that it can use its fastest distance.
    """
    count, size = gallery.embeddings.shape
    connection.execute(
        f"CREATE TABLE {table} (track integer PRIMARY KEY, camera integer, indexed_camera integer,"
        f" embedding {f'vector({size})' if as_vectors else 'real[]'})"
    )
    # A vector starts with its length. An array starts with its shape, and each value has a size.
    start = (4 + 4 * size, size << 16) if as_vectors else (20 + 8 * size, 1, 0, FLOAT4_OID, size, 1)
    value = [("value", ">f4")] if as_vectors else [("size", ">i4"), ("value", ">f4")]
    layout = [("fields", ">i2"), ("header", ">i4", 6 + len(start)), ("embedding", value, size)]
    # Through psql, since psycopg queues all that the server has not taken yet, in quadratic time.
    command = [
        "psql",
        "-qd",
        connection.info.dbname,
        "-c",
        f"COPY {table} FROM STDIN (FORMAT binary)",
    ]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as psql:
        assert psql.stdin is not None
        psql.stdin.write(b"PGCOPY\n\xff\r\n\0" + bytes(8))
        for first in range(0, count, CHUNK):
            keys = np.arange(first, min(first + CHUNK, count))
            cameras, embeddings = gallery.cameras[keys], gallery.embeddings[keys]
            header = (4, keys, 4, cameras, 4, cameras, *start)
            rows = np.empty(len(keys), layout)
            rows["fields"] = 4
            rows["header"] = np.column_stack(np.broadcast_arrays(*header))
            rows["embedding"]["value"] = unit(embeddings) if as_vectors else embeddings
            if not as_vectors:
                rows["embedding"]["size"] = 4
            psql.stdin.write(rows.tobytes())
        psql.stdin.write(b"\xff\xff")
    if psql.returncode != 0:
        raise RuntimeError(f"could not fill {table}")
    connection.execute(f"CREATE INDEX ON {table} (indexed_camera)")
    connection.execute(f"VACUUM ANALYZE {table}")
