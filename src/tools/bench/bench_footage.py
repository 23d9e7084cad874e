"""facevw ingest and search: accuracy on real clips, mixed tracks, speed and memory."""

import itertools
import json
import os
import re
import subprocess
import tempfile
import time
from bisect import bisect_right
from dataclasses import dataclass
from pathlib import Path

from harness import Connection, data_folder, fresh_database, print_table, seconds, value_of

DATABASE = "footage"
WIDTH, HEIGHT, FRAME_RATE = 480, 360, 24
FFMPEG = ["ffmpeg", "-nostdin", "-loglevel", "error", "-y"]
H264 = ["-pix_fmt", "yuv420p", "-preset", "veryfast"]


@dataclass
class Run:
    """What an ingest took."""

    wall: float
    cpu: float
    megabytes: list[float]  # resident, every tenth of a second


@dataclass
class Reel:
    """Clips joined end to end."""

    path: Path
    starts: list[float]
    people: list[str]
    length: float

    def people_between(self, start: float, end: float) -> set[str]:
        first, last = (bisect_right(self.starts, time + 1e-3) for time in (start, end))
        return set(self.people[first - 1:last])


def ffmpeg(*arguments: object) -> bytes:
    return subprocess.check_output([*FFMPEG, *map(str, arguments)])


def has_models() -> bool:
    if subprocess.run(["facevw", "models", "check"], capture_output=True).returncode == 0:
        return True
    print("Skipped: needs the models; make models installs them.\n")
    return False


def ingest(table: str, *arguments: object, client: str = "facevw") -> Run:
    command = [client, "ingest", "-d", DATABASE, "--jobs", "2", "--table", table]
    start, megabytes = time.perf_counter(), []
    with subprocess.Popen([*command, *map(str, arguments)], stdout=subprocess.DEVNULL) as process:
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            status = Path(f"/proc/{process.pid}/status").read_text()
            megabytes += [int(size) / 1024 for size in re.findall(r"VmRSS:\s*(\d+)", status)]
            time.sleep(0.1)
    if ended[1] != 0:
        raise RuntimeError(f"facevw ingest failed on {arguments}")
    return Run(time.perf_counter() - start, ended[2].ru_utime + ended[2].ru_stime, megabytes)


def sources_found(table: str, probe: Path) -> list[Path]:
    """The files of the candidates for the most prominent face, best first, without the probe."""
    command = ["facevw", "search", "-d", DATABASE, "--table", table, "--format", "json"]
    result = subprocess.run([*command, "--face", "1", "-n", "50", probe], capture_output=True)
    if result.returncode > 1:
        raise RuntimeError(result.stderr)
    sources = dict.fromkeys(Path(row["source"]) for row in json.loads(result.stdout or "[]"))
    return [source for source in sources if source != probe]


def accuracy(connection: Connection, clips: list[Path]) -> None:
    ingest("clips", *clips)
    with_track = value_of(connection, "SELECT count(*) FROM clips_sources WHERE tracks > 0")
    right = [[s.parent == clip.parent for s in sources_found("clips", clip)] for clip in clips]
    counts = [with_track, *(sum(any(found[:top]) for found in right) for top in (1, 5))]
    print_table(
        "Searching with each clip",
        ["Clips", "With a track", "Same person first", "In the first five"],
        [[len(clips), *(f"{count} ({count / len(clips):.0%})" for count in counts)]],
    )


def join(clips: list[Path], path: Path) -> Reel:
    fit = (
        f"fps={FRAME_RATE},scale={WIDTH}:{HEIGHT}:force_original_aspect_ratio=decrease"
        f":force_divisible_by=2,pad={WIDTH}:{HEIGHT}:-1:-1"
    )
    raw = ["-f", "rawvideo", "-pix_fmt", "yuv420p"]
    shape = ["-s", f"{WIDTH}x{HEIGHT}", "-r", str(FRAME_RATE)]
    times = [0.0]
    command = [*FFMPEG, *raw, *shape, "-i", "-", *H264, str(path)]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as encoder:
        assert encoder.stdin
        for clip in clips:
            size = encoder.stdin.write(ffmpeg("-i", clip, "-vf", fit, *raw, "-"))
            times.append(times[-1] + size / (WIDTH * HEIGHT * 1.5 * FRAME_RATE))
    return Reel(path, times[:-1], [clip.parent.name for clip in clips], times[-1])


def mixed_tracks(connection: Connection, table: str, reels: list[Reel]) -> list[int]:
    """All tracks, and those that reach into two people's clips, given the reels left to right."""
    tracks = connection.execute(
        f"SELECT track_start, track_end, array_agg(floor((center(box))[0] / {WIDTH})::integer)"
        f" FROM {table} GROUP BY track, 1, 2"
    ).fetchall()
    people = [
        {person for side in sides for person in reels[side].people_between(start, end)}
        for start, end, sides in tracks
    ]
    return [len(tracks), sum(len(shown) > 1 for shown in people)]


def speed_row(name: str, length: float, run: Run) -> list[str]:
    rates = [f"{length / run.wall:.2f}", f"{run.cpu / length:.2f}"]
    return [name, f"{length:.0f}", *rates, f"{max(run.megabytes):.0f}"]


def mixing_and_speed(connection: Connection, clips: list[Path], folder: Path, quick: bool) -> None:
    by_person = [list(own) for _, own in itertools.groupby(clips, lambda clip: clip.parent)]
    shuffled = [clip for turn in itertools.zip_longest(*by_person) for clip in turn if clip]
    half = len(shuffled) // 2
    whole = join(shuffled, folder / "joined.mp4")
    speeds = [speed_row("480 × 360", whole.length, ingest("joined", whole.path))]
    mixed = [["End to end", *mixed_tracks(connection, "joined", [whole])]]

    if not quick:
        left = join(shuffled[:half], folder / "left.mp4")
        right = join(shuffled[half:], folder / "right.mp4")
        both = folder / "both.mp4"
        ffmpeg("-i", left.path, "-i", right.path, "-lavfi", "hstack=shortest=1", *H264, both)
        ingest("beside", both)
        mixed.append(["Side by side", *mixed_tracks(connection, "beside", [left, right])])

    length, large = 1 if quick else 10, folder / "large.mp4"
    ffmpeg("-t", length, "-i", whole.path, "-vf", "scale=-1:1080,pad=1920:0:-1", *H264, large)
    speeds.append(speed_row("1920 × 1080", length, ingest("large", large)))
    print_table("Joined clips", ["Clips placed", "Tracks", "That mix people"], mixed)
    print_table(
        "Ingest with two jobs, start-up included",
        ["Footage", "Seconds", "Times real time", "CPU s for each second", "Peak MB"],
        speeds,
    )


def doorway(connection: Connection, video: Path, folder: Path, quick: bool) -> None:
    """A crowd at a door, alone and after a minute in which the empty first seconds repeat."""
    rows = []

    def measure(name: str, table: str, *arguments: object, client: str = "facevw") -> None:
        cpu = ingest(table, *arguments, client=client).cpu
        counts = connection.execute(
            f"SELECT count(DISTINCT track), count(*), left(md5(string_agg("
            f"format('%s %s', time, embedding), '' ORDER BY time, embedding)), 8) FROM {table}"
        )
        rows.append([name, f"{cpu:.1f}", *counts.fetchall()[0]])

    measure("The crowd", "crowd", video, *(["--to", 6] if quick else []))
    if not quick:
        built = subprocess.run([Path(__file__).with_name("first-client")], stdout=subprocess.PIPE)
        if built.returncode == 0:
            old = built.stdout.decode().strip()
            measure("With 0.1.0's client", "old", video, "--models", old, client=f"{old}/facevw")
        waiting = folder / "waiting.mp4"
        ffmpeg("-i", video, "-vf", "loop=20:90,setpts=N/30/TB", *H264, waiting)
        measure("After an empty minute", "skipping", waiting)
        measure("The same with --no-skip", "scanning", waiting, "--no-skip")
    print_table("A doorway", ["Ingest", "CPU s", "Tracks", "Frames", "Their digest"], rows)


def photo_search(clip: Path, folder: Path, quick: bool) -> None:
    rows = []
    for width, height in [(WIDTH, HEIGHT), (4000, 3000)]:
        photo = folder / f"{width}.jpg"
        fit = f"scale=-1:{height},crop=min(iw\\,{width})"
        ffmpeg("-i", clip, "-frames:v", 1, "-vf", fit, photo)
        before, repeats = os.times(), 1 if quick else 5
        wall = seconds(lambda: sources_found("joined", photo), repeats)
        cpu = (sum(os.times()[2:4]) - sum(before[2:4])) / repeats
        rows.append([f"{width} × {height}", f"{wall:.2f}", f"{cpu:.2f}"])
    print_table("facevw search, start to finish", ["Photo", "Seconds", "CPU s"], rows)


def long_video(connection: Connection, folder: Path) -> None:
    """Small, with one frame a second; a drawn face changes every four, and shows half the time."""
    subprocess.run(["build/bin/draw-faces", folder / "drawn", "450", "1", "1"], check=True)
    video = folder / "hour.mp4"
    faces = ["-r", "1/8", "-pattern_type", "glob", "-i", folder / "drawn/*/*/1.png"]
    scene = "pad=160:120:32:12:gray,fps=1,drawbox=c=gray:t=fill:enable=gte(mod(n\\,8)\\,4)"
    ffmpeg(*faces, "-vf", scene, *H264, video)
    sizes = ingest("hour", "--min-face", 60, video).megabytes
    quarters = [sizes[len(sizes) * part // 4:len(sizes) * (part + 1) // 4] for part in range(4)]
    tracks = value_of(connection, "SELECT tracks FROM hour_sources")
    print_table(
        "Peak MB over an hour of 160 × 120 video",
        ["Tracks", "First quarter", "Second", "Third", "Fourth"],
        [[tracks, *(f"{max(quarter):.0f}" for quarter in quarters)]],
    )


def run(quick: bool) -> None:
    if not has_models():
        return
    videos, door = data_folder("videos"), data_folder("hard/doorway.mp4")
    with fresh_database(DATABASE) as connection, tempfile.TemporaryDirectory() as scratch:
        if videos:
            clips = sorted(videos.resolve().glob("*/*.mp4"))[:3 if quick else None]
            accuracy(connection, clips[:2] if quick else clips)
            mixing_and_speed(connection, clips[1:] if quick else clips, Path(scratch), quick)
            photo_search(clips[0], Path(scratch), quick)
        if door:
            doorway(connection, door, Path(scratch), quick)
        if not quick:
            long_video(connection, Path(scratch))
