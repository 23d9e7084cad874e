"""The face models: hard pictures, small faces, and the scores of strangers.

Probes are ingested like the gallery and compared in SQL, which spares loading the models for each.
Settings are chosen on every second person, starting with the first; the others are held out.
"""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy
from numpy.typing import NDArray

from bench_footage import DATABASE, has_models, ingest
from harness import Connection, data_folder, fresh_database, print_table, value_of

# The narrowest face of each size class, and the shares of strangers, as in 83-strangers.sql.
SIZES = {"small": 0, "medium": 28, "large": 48}
RATES = [1e-1, 1e-2, 1e-3, 1e-4]
LEAST_OVERLAP = 0.3

Box = list[float]


@dataclass
class Tracks:
    """The tracks of a table, each file's most prominent one first."""

    files: list[Path]
    widths: NDArray[numpy.float64]
    embeddings: NDArray[numpy.float64]

    def people(self) -> NDArray[numpy.str_]:
        return numpy.array([file.parent.name for file in self.files])


def ingested(connection: Connection, table: str, files: list[Path]) -> Tracks:
    ingest(table, *files)
    rows = connection.execute(
        f"SELECT min(source), (array_agg(width(box) ORDER BY face_quality DESC))[1], mean_embedding"
        f" FROM {table} JOIN {table}_tracks USING (track) GROUP BY track, 3"
        f" ORDER BY 1, max(confidence) < 0, sum(width(box)) DESC"
    ).fetchall()
    sources, widths, embeddings = zip(*rows)
    return Tracks(list(map(Path, sources)), numpy.array(widths), numpy.array(embeddings))


def recognition(name: str, files: list[Path], probes: Tracks, gallery: Tracks) -> list[object]:
    """A probe without a face is a miss, and the clip that a photo was taken from is left out."""
    counts = numpy.zeros(3)
    for file in set(files) & set(probes.files):
        scores = gallery.embeddings @ probes.embeddings[probes.files.index(file)]
        listed = [gallery.files[i] for i in numpy.argsort(-scores)[:30]]
        right = [
            other.parent.name == file.parent.name
            for other in listed
            if other.parts[-2:] != file.with_suffix(".mp4").parts[-2:]
        ]
        counts += [1, right[0], any(right[:10])]
    return [name, len(files), len(gallery.files), *(f"{n / len(files):.3f}" for n in counts)]


def overlap(a: Box, b: Box) -> float:
    shared = 1.0
    for axis in (0, 1):
        shared *= max(0, min(a[axis] + a[axis + 2], b[axis] + b[axis + 2]) - max(a[axis], b[axis]))
    return shared / (a[2] * a[3] + b[2] * b[3] - shared)


def crowds(connection: Connection, hard: Path, step: int) -> None:
    labels = json.loads((hard / "boxes.json").read_text())
    names = sorted(labels)[::step]
    ingest("crowds", *(hard / "crowds" / name for name in names))
    found, false = [], []
    for name in names:
        boxes = value_of(
            connection,
            "SELECT ARRAY(SELECT ARRAY[(box[1])[0], (box[1])[1], width(box), height(box)]"
            " FROM crowds WHERE source = %s)",
            str(hard / "crowds" / name),
        )
        large = [face for face in labels[name] if face[2] >= 20]
        found += [any(overlap(face, box) >= LEAST_OVERLAP for box in boxes) for face in large]
        false += [all(overlap(face, box) < LEAST_OVERLAP for face in labels[name]) for box in boxes]
    print_table(
        "Crowds",
        ["Faces of 20 pixels and more", "Found", "Boxes", "That are no face"],
        [[len(found), f"{numpy.mean(found):.3f}", len(false), f"{numpy.mean(false):.3f}"]],
    )


def stranger_scores(sets: list[Tracks], people: list[str]) -> dict[tuple[int, int], list[float]]:
    """The scores of all pairs of tracks of different people, by the pair's size classes."""
    names = numpy.concatenate([tracks.people() for tracks in sets])
    chosen = numpy.isin(names, people)
    widths = numpy.concatenate([tracks.widths for tracks in sets])[chosen]
    embeddings = numpy.concatenate([tracks.embeddings for tracks in sets])[chosen]
    least = numpy.array(list(SIZES.values()))
    sizes = least[numpy.searchsorted(least, widths, "right") - 1]
    scores, differ = embeddings @ embeddings.T, names[chosen, None] != names[None, chosen]
    return {
        (narrow, wide): list(scores[differ & numpy.outer(sizes == narrow, sizes == wide)])
        for narrow in SIZES.values() for wide in SIZES.values() if narrow <= wide
    }


def strangers(connection: Connection, sets: list[Tracks]) -> None:
    people = sorted({file.parent.name for tracks in sets for file in tracks.files})
    header = ["Widths from", "Pairs", *(f"1 in {1 / rate:,.0f}" for rate in RATES)]
    print_table(
        "The similarity that strangers reach, measured on every second person",
        header,
        [
            [sizes, len(scores), *(f"{numpy.quantile(scores, 1 - rate):.4f}" for rate in RATES)]
            for sizes, scores in stranger_scores(sets, people[::2]).items() if scores
        ],
    )
    rows = []
    for sizes, scores in stranger_scores(sets, people[1::2]).items():
        stated = value_of(
            connection,
            "SELECT ARRAY(SELECT facevw_stranger_rate((SELECT min(model) FROM photos), s, %s, %s)"
            " FROM unnest(%s::real[]) s)",
            *sizes,
            [float(numpy.quantile(scores, 1 - rate)) for rate in RATES if scores],
        )
        rows.append([sizes, len(scores), *(f"{r / s:.2f}" for r, s in zip(RATES, stated))])
    print_table("The true rate over the shipped one, on the other people", header, rows)


def run(quick: bool) -> None:
    hard, small = data_folder("hard"), data_folder("cctv")
    if not hard or not small or not has_models():
        return
    hard, small, step = hard.resolve(), small.resolve(), 20 if quick else 1

    def files_in(folder: Path) -> list[Path]:
        return [f for person in sorted(folder.iterdir())[::step] for f in sorted(person.iterdir())]

    with fresh_database(DATABASE) as connection:
        gallery = ingested(connection, "gallery", files_in(hard / "gallery"))
        rows = []
        for name in ("profile", "cctv"):
            files = files_in(hard / name)
            probes = ingested(connection, name, files)
            people = sorted({file.parent for file in files})
            for part, chosen in ("all", people), ("held out", people[1::2]):
                own = [file for file in files if file.parent in chosen]
                rows.append(recognition(f"hard/{name}, {part}", own, probes, gallery))
        files = files_in(small / "probes")
        sets = [ingested(connection, "photos", files)]
        for name in ("48px", "24px"):
            sets.append(ingested(connection, f"clips_{name}", files_in(small / name)))
            rows.append(recognition(f"cctv/{name}", files, sets[0], sets[-1]))
        header = ["Set", "Probes", "Tracks searched", "Face found", "Person first", "In ten"]
        print_table("Recognition", header, rows)
        crowds(connection, hard, step)
        strangers(connection, sets)
