"""Real face embeddings among synthetic distractors that are drawn to resemble them."""

import csv
import gzip
import json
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

# As facevw's signatures do. Exact search ranks better so than by the plain distance.
CENTRING = 0.75


@dataclass(frozen=True)
class Gallery:
    """A track's key is its row in embeddings. The real ones come first."""

    embeddings: Vectors
    cameras: NDArray[np.int64]
    real: int
    probes: Vectors
    mates: list[set[int]]  # each probe's other photos

    def centred(self, vectors: Vectors) -> Vectors:
        """What pgvector gets: unit vectors, so that it can use its fastest distance."""
        return unit(unit(vectors) - CENTRING * unit(self.embeddings[: self.real]).mean(axis=0))

    def nearest(self, cameras: int) -> list[list[int]]:
        """Each probe's best ten among the first cameras' tracks."""
        keys = np.flatnonzero(self.cameras < cameras)
        vectors = self.centred(self.embeddings[keys])
        best = []
        for probes in np.array_split(self.centred(self.probes), 10):
            for scores in probes @ vectors.T:
                ten = np.argpartition(-scores, 10)[:10]
                best.append(keys[ten[np.argsort(-scores[ten])]].tolist())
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
        covariance = np.cov(cluster.T, bias=True)
        drawn[rows] = random.multivariate_normal(centres[number], covariance, rows.sum())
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


def copy_vectors(connection: Connection, table: str, gallery: Gallery, vectors: Vectors) -> None:
    """Makes a table (track, camera, indexed_camera, embedding vector), by binary COPY."""
    dimensions = vectors.shape[1]
    connection.execute(
        f"CREATE TABLE {table} (track integer PRIMARY KEY, camera integer, indexed_camera integer,"
        f" embedding vector({dimensions}))"
    )
    layout = [("fields", ">i2"), ("sizes_and_values", ">i4", 8), ("embedding", ">f4", dimensions)]
    with connection.cursor().copy(f"COPY {table} FROM STDIN (FORMAT binary)") as copy:
        copy.write(b"PGCOPY\n\xff\r\n\0" + bytes(8))
        for start in range(0, len(vectors), CHUNK):
            keys = np.arange(start, min(start + CHUNK, len(vectors)))
            cameras = gallery.cameras[keys]
            header = (4, keys, 4, cameras, 4, cameras, 4 + 4 * dimensions, dimensions << 16)
            rows = np.empty(len(keys), layout)
            rows["fields"] = 4
            rows["sizes_and_values"] = np.column_stack(np.broadcast_arrays(*header))
            rows["embedding"] = vectors[keys]
            copy.write(rows.tobytes())
        copy.write(b"\xff\xff")
    connection.execute(f"VACUUM ANALYZE {table}")
