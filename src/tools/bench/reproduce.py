#!/usr/bin/python3
"""Rebuilds the tables of the two papers behind facevw, beside the published figures."""

import argparse
import sys
from pathlib import Path

import reproduce_data as data
from harness import fresh_database, print_table
from reproduce_runs import Collection, Run, draw

# Herrmann and Beyerer, on all of YouTube Faces.
PUBLISHED_FRAMES = 621_126
REGIONS = 16
PUBLISHED_INDICES = [  # method, global index, vocabulary, mAP, query and build seconds
    ("lbp", True, 64_000, 0.013, 0.062, 4500),
    ("intensity", False, 64_000, 0.046, 0.037, 860),
    ("ldp", False, 64_000, 0.022, 0.087, 520),
    ("lbp", False, 64_000, 0.052, 0.050, 510),
    ("lbp", False, 128_000, 0.058, 0.067, 910),
    ("lbp", False, 256_000, 0.061, 0.116, 1780),
    ("lbp", False, 512_000, 0.067, 0.123, 3660),
]
PUBLISHED_METHODS = {  # mAP, query seconds
    "NN": (0.145, 12.31),
    "MSM": (0.084, 0.281),
    "Best shot": (0.056, 0.074),
    "Inverted index": (0.067, 0.123),
}
BASELINES = {"NN": "nn", "MSM": "msm", "Best shot": "best_shot"}

# Neshov, on Georgia Tech: MAP, p@10 and error rate, in per cent.
PUBLISHED_SIFT = (48.689, 56.84, 22.667)
PUBLISHED_FEATURES = {
    "Scalable Color": ("scalable_color", (41.571, 44.88, 33.467)),
    "Edge Histogram": ("edge_histogram", (36.413, 42.04, 24.133)),
    "DCT coefficients": ("dct", (32.666, 39.12, 30.933)),
    "Tamura": ("tamura", (20.119, 23.827, 58.8)),
    "Gabor": ("gabor", (13.25, 12.453, 79.467)),
}

INDEXED_METHODS = ["lbp", "ldp", "intensity", "whitened"]


def scaled(vocabulary: int, frames: int) -> int:
    """The vocabulary in which a word stands for as many descriptors as it did in the paper."""
    smallest = min(row[2] for row in PUBLISHED_INDICES)
    words_a_region = round(smallest / REGIONS * min(frames / PUBLISHED_FRAMES, 1))
    return max(words_a_region, 2) * REGIONS * (vocabulary // smallest)


def index_table(videos: Collection, output: Path) -> Run:
    """Returns the run with the largest vocabulary, which the paper compares with the baselines."""
    runs = [
        videos.index(
            "ten-fold", method=method, global_index=shared, vocabulary=scaled(words, videos.frames)
        )
        for method, shared, words, *_ in PUBLISHED_INDICES
    ]
    local_lbp = slice(3, None)
    reference = runs[local_lbp][0]
    print_table(
        f"Features and vocabularies: {videos}, ten folds",
        ["Feature", "Indices", "Words", "mAP", "p against the fourth row", "Query, ms", "Build, s"],
        [
            [
                method,
                "global" if shared else "local",
                f"{scaled(words, videos.frames):,} ({words:,})",
                f"{run.map:.3f} ({published_map:.3f})",
                videos.p_values(run, reference),
                f"{run.query_ms:.2f} ({1000 * query:.0f})",
                f"{run.build_seconds:.1f} ({build:,})",
            ]
            for run, (method, shared, words, published_map, query, build) in zip(
                runs, PUBLISHED_INDICES
            )
        ],
    )
    sizes = [row[2] for row in PUBLISHED_INDICES[local_lbp]]
    curves = {
        f"Here, on {videos.name}": (sizes, [run.map for run in runs[local_lbp]]),
        "Published": (sizes, [row[3] for row in PUBLISHED_INDICES[local_lbp]]),
    }
    draw(output / "papers-vocabulary.svg", "LBP, local", "The paper's words", "mAP", curves, sizes)
    return runs[-1]


def baseline_runs(videos: Collection, protocol: str) -> dict[str, Run]:
    return {
        name: videos.scan(
            protocol,
            f"facevw_{kind}_similarity(p.value, c.value)",
            videos.describe(f"facevw_{kind}(image)"),
        )
        for name, kind in BASELINES.items()
    }


def method_table(videos: Collection, index: Run, output: Path) -> None:
    runs = baseline_runs(videos, "ten-fold") | {"Inverted index": index}
    print_table(
        f"The index and the baselines: {videos}, ten folds",
        ["Method", "mAP", "p against the index", "Query, ms"],
        [
            [
                name,
                f"{runs[name].map:.3f} ({published_map:.3f})",
                videos.p_values(runs[name], index),
                f"{runs[name].query_ms:.2f} ({1000 * query:,.0f})",
            ]
            for name, (published_map, query) in PUBLISHED_METHODS.items()
        ],
    )
    videos.draw_cmc(output / "papers-tracks.svg", runs)


def default_table(videos: Collection) -> None:
    protocol = "leave-one-out"
    runs = {f"`{method}`": videos.index(protocol, method=method) for method in INDEXED_METHODS}
    runs["`lbp`, global"] = videos.index(protocol, method="lbp", global_index=True)

    # SIFT is meant for stills, and takes far longer a frame than all the rest together.
    stills = f"SELECT DISTINCT ON (track) * FROM {videos.table} ORDER BY track, sha256(image)"
    runs["`sift`, one frame a track"] = videos.index(protocol, method="sift", frames=stills)
    runs |= baseline_runs(videos, protocol)
    print_table(
        f"Every method with its defaults: {videos}, leave one out",
        ["Method", "mAP", "Error rate", "Query, ms", "Build, s"],
        [
            [name, f"{run.map:.3f}", f"{run.error_rate:.3f}"]
            + [f"{run.query_ms:.2f}", f"{run.build_seconds:.1f}"]
            for name, run in runs.items()
        ],
    )


def still_table(stills: Collection, output: Path) -> None:
    def describe(kind: str) -> float:
        return stills.describe(f"facevw_{kind}((array_agg(image))[1])")

    def scan(kind: str, build_seconds: float, options: str = "") -> Run:
        score = f"-facevw_{kind}_distance(p.value, c.value{options})"
        return stills.scan("leave-one-out", score, build_seconds)

    build_seconds = describe("sift")
    filtered = scan("sift", build_seconds)
    runs = {
        "SIFT with the filter": filtered,
        "SIFT without": scan("sift", build_seconds, ", max_shift => 'Infinity'"),
    }
    published = {"SIFT with the filter": PUBLISHED_SIFT}
    for name, (kind, published[name]) in PUBLISHED_FEATURES.items():
        runs[name] = scan(kind, describe(kind))

    def row(name: str, run: Run) -> list[str]:
        cells = [f"{100 * share:.1f}" for share in (run.map, run.precision_at_10, run.error_rate)]
        if name in published:
            cells = [f"{cell} ({figure:.1f})" for cell, figure in zip(cells, published[name])]
        return [name, *cells, stills.p_values(run, filtered), f"{run.query_ms:.2f}"]

    print_table(
        f"SIFT and the global features: {stills}, leave one out",
        ["Feature", "MAP, %", "p@10, %", "Error rate, %", "p against the first row", "Query, ms"],
        [row(name, run) for name, run in runs.items()],
    )
    stills.draw_cmc(output / "papers-stills.svg", runs)


def reproduce(root: Path, output: Path) -> None:
    sets = {"videos": data.YOUTUBE_FACES, "long": data.LONG_TRACKS, "stills": data.GEORGIA_TECH}
    found = {table: data.find(root, layouts) for table, layouts in sets.items()}
    if not any(found.values()):
        names = ", ".join(name for layouts in sets.values() for name in layouts)
        raise data.LayoutError(f"{root} holds none of these folders: {names}")

    output.mkdir(parents=True, exist_ok=True)
    connection = fresh_database("reproduce")
    connection.execute("SET maintenance_work_mem = '2GB'; SET work_mem = '256MB'")
    print("Published figures are in parentheses. Each p is by probe, then by person.\n")
    for table, data_set in found.items():
        if data_set is None:
            print(f"Skipped: no {' or '.join(sets[table])} in {root}.\n")
            continue
        collection = Collection(connection, data_set, table)
        if table == "stills":
            still_table(collection, output)
            continue
        if table == "videos":
            method_table(collection, index_table(collection, output), output)
        default_table(collection)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder that holds the data sets")
    parser.add_argument("--output", type=Path, default=Path("build/reproduce"), help="for curves")
    arguments = parser.parse_args()
    if not arguments.data:
        sys.exit("Name the folder that holds the data sets: make reproduce DATA=DIR")
    try:
        reproduce(Path(arguments.data).resolve(), arguments.output)
    except data.LayoutError as problem:
        sys.exit(str(problem))


if __name__ == "__main__":
    main()
