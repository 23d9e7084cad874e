"""Finds the papers' data sets in a folder, in each layout in which they come, and reads them."""

import io
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

# YouTube Faces widens each face's box by this factor before it aligns the frame.
ALIGNED_MARGIN = 2.2

Box = tuple[float, float, float, float]  # left, top, right, bottom


@dataclass(frozen=True)
class Frame:
    person: str
    track: str
    image: bytes


Reader = Callable[[Path], Iterator[Frame]]


@dataclass(frozen=True)
class DataSet:
    folder: Path
    reader: Reader

    def frames(self) -> Iterator[Frame]:
        return self.reader(self.folder)


class LayoutError(Exception):
    """The folder does not hold what its name promises."""


def files(folder: Path, pattern: str) -> list[Path]:
    return sorted(path for path in folder.glob(pattern) if not path.name.startswith("."))


def pictures(folder: Path, depth: int) -> list[Path]:
    found = files(folder, "/".join("*" * depth))
    return [path for path in found if path.suffix.lower() in (".jpg", ".jpeg", ".png")]


def cut(picture: Image.Image, box: Box, mode: str) -> bytes:
    """The part of the box that lies in the picture, without further loss."""
    left, top, right, bottom = (round(edge) for edge in box)
    inside = (max(left, 0), max(top, 0), min(right, picture.width), min(bottom, picture.height))
    encoded = io.BytesIO()
    picture.crop(inside).convert(mode).save(encoded, "PNG", compress_level=1)
    return encoded.getvalue()


def centred(x: float, y: float, width: float, height: float) -> Box:
    return (x - width / 2, y - height / 2, x + width / 2, y + height / 2)


def video_frame(path: Path, image: bytes) -> Frame:
    return Frame(path.parts[-3], "/".join(path.parts[-3:-1]), image)


def track_crops(folder: Path) -> Iterator[Frame]:
    """PERSON/TRACK/FRAME"""
    for path in pictures(folder, 3):
        yield video_frame(path, path.read_bytes())


def aligned_frames(folder: Path) -> Iterator[Frame]:
    """PERSON/VIDEO/aligned_detect_VIDEO.FRAME.jpg, with the face in the middle."""
    for path in pictures(folder, 3):
        with Image.open(path) as picture:
            width, height = picture.size
            box = centred(width / 2, height / 2, width / ALIGNED_MARGIN, height / ALIGNED_MARGIN)
            yield video_frame(path, cut(picture, box, "L"))


def boxed_frames(folder: Path) -> Iterator[Frame]:
    """PERSON.labeled_faces.txt has a line a frame: its path, 0, the face's centre and size, …"""
    for listing in files(folder, "*.labeled_faces.txt"):
        for line in filter(str.strip, listing.read_text("utf-8-sig").splitlines()):
            try:
                name, _, x, y, width, height, *_ = line.split(",")
                path = folder / name.replace("\\", "/")
                with Image.open(path) as picture:
                    box = centred(float(x), float(y), float(width), float(height))
                    yield video_frame(path, cut(picture, box, "L"))
            except (ValueError, OSError) as problem:
                raise LayoutError(f"{listing}: cannot use the line {line!r}: {problem}") from None


def still(path: Path, image: bytes) -> Frame:
    return Frame(path.parent.name, f"{path.parent.name}/{path.stem}", image)


def still_crops(folder: Path) -> Iterator[Frame]:
    """sNN/NN.jpg"""
    for path in pictures(folder, 2):
        yield still(path, path.read_bytes())


def flat_crops(folder: Path) -> Iterator[Frame]:
    """sNN_NN.jpg"""
    for path in pictures(folder, 1):
        yield Frame(path.stem.partition("_")[0], path.stem.replace("_", "/"), path.read_bytes())


def boxed_stills(folder: Path) -> Iterator[Frame]:
    """sNN/NN.jpg; labels/labNNN gives, in the same order, a face's four edges and its person."""
    boxes: dict[str, list[Box]] = defaultdict(list)
    for label in files(folder.parent, "labels/lab*") or files(folder, "labels/lab*"):
        try:
            left, top, right, bottom, person = label.read_text("utf-8-sig").split()
            boxes[person].append((float(left), float(top), float(right), float(bottom)))
        except ValueError:
            raise LayoutError(f"{label}: expected four numbers and a person") from None

    for person in sorted({path.parent.name for path in pictures(folder, 2)}):
        paths = pictures(folder / person, 1)
        if len(paths) != len(boxes[person]):
            raise LayoutError(
                f"{folder / person} has {len(paths)} pictures, but {len(boxes[person])} files in"
                f" {folder.parent / 'labels'} name {person}"
            )
        for path, box in zip(paths, boxes[person]):
            with Image.open(path) as picture:
                yield still(path, cut(picture, box, "RGB"))


# Each set's layouts, the best first.
YOUTUBE_FACES: dict[str, Reader] = {
    "aligned_images_DB": aligned_frames,
    "frame_images_DB": boxed_frames,
    "ytf5": track_crops,
}
LONG_TRACKS: dict[str, Reader] = {"ytf-long": track_crops}
GEORGIA_TECH: dict[str, Reader] = {
    "cropped_faces": flat_crops,
    "gt": still_crops,
    "gt_db": boxed_stills,
}


def find(root: Path, layouts: dict[str, Reader]) -> DataSet | None:
    """A set in the root, or up to two folders below it, where its archive unpacks."""
    for name, reader in layouts.items():
        for folder in [root, root / name, *sorted(root.glob(f"*/{name}"))]:
            if folder.name == name and folder.is_dir():
                return DataSet(folder, reader)
    return None
