"""Training on one core: k-means beside VLFeat and Faiss, and the paper's largest vocabulary."""

import io
import math
import os
import random
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from harness import (
    OUTPUT,
    Connection,
    connect,
    data_folder,
    fresh_database,
    print_table,
    seconds,
    value_of,
)
from numpy.typing import NDArray
from PIL import Image

DATABASE = "bench_training"
FACE_SIZE = 64
BINS = 60
EYE_REGION = 5
FRAMES_A_WORD = 12  # as facevw_train chooses by default

# Faiss never stops early, so it also runs for fewer rounds than its default.
PEERS = [("VLFeat ANN", "vlfeat", 25), ("Faiss", "faiss", 25), ("Faiss, 10 rounds", "faiss", 10)]

LARGEST_VOCABULARY = 512_000
LARGEST_FRAMES = 500_000
PAPER_SECONDS = 3660


class Clustering(NamedTuple):
    seconds: float
    kernel: str
    error: float


def jittered_frames(folder: Path, count: int) -> Iterator[bytes]:
    """The folder's frames again and again, each time turned, scaled and shifted a little."""
    paths = sorted(folder.glob("*/*/*"))
    sources = [Image.open(path).convert("L") for path in paths[:: max(len(paths) // count, 1)]]
    uniform = random.Random(1).uniform
    for number in range(count):
        source = sources[number % len(sources)]
        angle, scale = uniform(-0.06, 0.06), uniform(0.82, 0.88) * source.width / FACE_SIZE
        cos, sin = scale * math.cos(angle), scale * math.sin(angle)
        left = source.width * uniform(0.47, 0.53) - (cos - sin) * FACE_SIZE / 2
        top = source.height * uniform(0.47, 0.53) - (sin + cos) * FACE_SIZE / 2
        frame = source.transform(
            (FACE_SIZE, FACE_SIZE),
            Image.Transform.AFFINE,
            (cos, -sin, left, sin, cos, top),
            Image.Resampling.BILINEAR,
        )
        file = io.BytesIO()
        frame.save(file, "JPEG", quality=90)
        yield file.getvalue()


def load_frames(connection: Connection, folder: Path, count: int) -> None:
    connection.execute("CREATE UNLOGGED TABLE frames (frame integer, image bytea)")
    with connection.cursor().copy("COPY frames FROM STDIN (FORMAT binary)") as copy:
        copy.set_types(["integer", "bytea"])
        for row in enumerate(jittered_frames(folder, count)):
            copy.write_row(row)


def region_descriptors(connection: Connection, count: int) -> NDArray[np.uint8]:
    """One region's LBP histograms, which are what NN keeps of a frame."""
    rows = connection.execute(
        "SELECT (facevw_descriptor_values(facevw_nn(image)))[%s:%s]"
        " FROM frames WHERE frame < %s GROUP BY frame ORDER BY frame",
        (EYE_REGION * BINS + 1, (EYE_REGION + 1) * BINS, count),
        binary=True,
    )
    return np.array([values for (values,) in rows if values], dtype=np.uint8)


def quantisation_error(points: NDArray[np.uint8], centres: NDArray[np.float32]) -> float:
    """The mean squared distance to the nearest centre, found the same way for every tool."""
    norms = (centres**2).sum(axis=1)
    total = 0.0
    for part in np.array_split(points.astype(np.float32), len(points) // 1000 + 1):
        nearest = (norms - 2 * part @ centres.T).argmin(axis=1)
        total += float(((part - centres[nearest]) ** 2).sum())
    return total / len(points)


def cluster(points: NDArray[np.uint8], tool: str, *numbers: int) -> Clustering:
    # Settings that pin OpenBLAS to an older CPU's kernel would slow the peer.
    environment = {name: value for name, value in os.environ.items() if "OPENBLAS" not in name}
    output = subprocess.run(
        [str(OUTPUT / "time-kmeans"), tool, *map(str, (BINS, *numbers))],
        input=points.tobytes(),
        stdout=subprocess.PIPE,
        env=environment | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
        check=True,
    ).stdout
    line, centres = output.split(b"\n", 1)
    taken, kernel = line.decode().split(" ", 1)
    error = quantisation_error(points, np.frombuffer(centres, np.float32).reshape(-1, BINS))
    return Clustering(float(taken), kernel, error)


def compare_kmeans(connection: Connection, words: int) -> None:
    points = region_descriptors(connection, words * FRAMES_A_WORD)
    ours = cluster(points, "facevw", words)
    rows = [["facevw", ours.kernel, f"{ours.seconds:.3f}", "", f"{ours.error:.1f}", ""]]
    for name, tool, rounds in PEERS:
        peer = cluster(points, tool, words, rounds)
        speed = [f"{peer.seconds:.3f}", f"{peer.seconds / ours.seconds:.1f} ×"]
        error = [f"{peer.error:.1f}", f"{100 * (ours.error / peer.error - 1):+.1f} %"]
        rows.append([name, peer.kernel, *speed, *error])
    print_table(
        f"K-means of {len(points):,} LBP descriptors into {words:,} words",
        ["Tool", "Kernel", "Time, s", "facevw's speed", "Squared error", "facevw's error"],
        rows,
    )


def train_largest(vocabulary: int) -> None:
    """Uses a new backend, so that its peak memory is the training's."""
    with connect(DATABASE) as connection:
        connection.execute("SET maintenance_work_mem = '2GB'")
        taken = seconds(
            lambda: connection.execute(
                "SELECT facevw_train('largest', 'SELECT image FROM frames',"
                " method => 'lbp', vocabulary => %s)",
                (vocabulary,),
            )
        )
        status = Path(f"/proc/{connection.info.backend_pid}/status").read_text()
        peak = int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024
        frames, words = value_of(
            connection, "SELECT ARRAY[frames, vocabulary] FROM facevw_codebooks"
        )
    print_table(
        f"facevw_train; the paper took {PAPER_SECONDS:,} s for {LARGEST_VOCABULARY:,} words",
        ["Frames", "Words", "Time, s", "Peak memory with shared buffers, MB"],
        [[f"{frames:,}", f"{words:,}", f"{taken:.1f}", f"{peak:.0f}"]],
    )


def run(quick: bool) -> None:
    folder = data_folder("ytf5")
    if folder is None:
        return
    # A region's share of the paper's smallest vocabulary is 4,000 words.
    sizes = [1000] if quick else [1000, 4000]
    with fresh_database(DATABASE) as connection:
        load_frames(connection, folder, max(sizes) * FRAMES_A_WORD if quick else LARGEST_FRAMES)
        for words in sizes:
            compare_kmeans(connection, words)
    if not quick:
        train_largest(LARGEST_VOCABULARY)
    with connect("postgres") as admin:
        admin.execute(f"DROP DATABASE {DATABASE} WITH (FORCE)")
