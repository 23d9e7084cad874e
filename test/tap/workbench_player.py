"""An investigator plays sources in codecs that browsers lack, boxes faces and exports them."""

from pathlib import Path
from typing import Any

from browser import Browser
from desk import AS_STATED, Desk, ffmpeg, film, run_steps, same, step, unprivileged, whole_archive
from selenium.webdriver import ActionChains, Keys

WIDTH, FRAMES_A_SECOND = 640, 10

# The faces cross this row of pixels, so it tells the frames apart.
ROW = 165


def rows_of(source: str) -> list[bytes]:
    row = f"format=rgb24,crop={WIDTH}:1:0:{ROW},extractplanes=g"
    pixels = ffmpeg("-loglevel", "fatal", "-i", source, "-vf", row, "-f", "rawvideo", "-")
    return [pixels[start:][:WIDTH] for start in range(0, len(pixels), WIDTH)]


def shows_frame(page: Browser, rows: list[bytes], number: int) -> None:
    """Waits for the frame's time, and demands that no other frame is more like the picture."""
    page.see(f"0:{number / FRAMES_A_SECOND:06.3f}", "output")
    shown = page.run(
        """const copy = new OffscreenCanvas(arguments[0], 1).getContext("2d");
        copy.drawImage(all("canvas")[0], 0, -arguments[1]);
        return [...copy.getImageData(0, 0, arguments[0], 1).data].filter((_, i) => i % 4 === 1)""",
        WIDTH,
        ROW,
    )
    distances = [sum(abs(one - other) for one, other in zip(row, shown)) for row in rows]
    same(distances.index(min(distances)), number)


def add_file(desk: Desk, path: Path, person: int, *options: str) -> str:
    unprivileged(
        "facevw", "ingest", "-U", "investigator", "--case", "demo", *options, film(path, person)
    )
    return str(path)


@step
def a_candidate_plays_to_its_moment_with_the_box_on_the_face(desk: Desk) -> None:
    [(search, place, source)] = desk.sql(
        "SELECT search, place, source FROM casework.results WHERE status = 'confirmed'"
    )
    assert source.endswith("door.avi")
    [(seconds, *box)] = desk.sql(
        """SELECT seconds, box_left, box_top, box_width, box_height
        FROM casework.show_candidates(%s) JOIN casework.frames USING (track, seconds)
        WHERE place = %s""",
        search,
        place,
    )
    page = desk.visit("investigator", "search", search=search)
    page.press(f"Play candidate {place}")
    page.wait("all('.player .primary')[0].innerText === 'Play'")
    shows_frame(page, rows_of(source), round(seconds * FRAMES_A_SECOND))

    # This is where the box is on the screen, in the pixels of the picture that lies under it.
    drawn = page.run("""const [canvas, box] = all("canvas, rect.subject:not(.estimated)");
        const [outer, inner] = [canvas, box].map((each) => each.getBoundingClientRect());
        const scale = Math.min(outer.width / canvas.width, outer.height / canvas.height);
        const middle = (rect) => [rect.x + rect.width / 2, rect.y + rect.height / 2];
        return [canvas.width, canvas.height]
            .map((side, i) => side / 2 + (middle(inner)[i] - middle(outer)[i]) / scale)
            .concat(inner.width / scale, inner.height / scale)""")
    wanted = [box[0] + box[2] / 2, box[1] + box[3] / 2, box[2], box[3]]
    assert all(abs(one - other) < 3 for one, other in zip(drawn, wanted)), (drawn, wanted)
    same(desk.last_entry("show source"), AS_STATED)


@step
def export_it(desk: Desk) -> None:
    names = whole_archive(desk.download(lambda: desk.page.press("Export")))
    assert {".png", ".mp4"} <= {Path(name).suffix for name in names}, names
    same(desk.last_entry("export"), AS_STATED)
    desk.page.keys(Keys.ESCAPE)
    desk.close_job("Remove this copy")
    same(list(desk.folder.glob("store/jobs/*")), [])


@step
def frames_step_across_the_edges_of_what_was_fetched(desk: Desk) -> None:
    for file in "door.avi", "gate.mp4":
        rows = rows_of(desk.source(file))
        page = desk.visit("investigator", "source", source=desk.source(file), at="4.5")
        shows_frame(page, rows, 45)
        # Four seconds are fetched at a time. No key is lost, however fast they come.
        for key, numbers in (Keys.LEFT, (44, 43, 5, 4, 3, 0)), (Keys.RIGHT, (83, 84, 85, 86)):
            for number in numbers:
                now = round(float(page.texts("output")[0][2:]) * FRAMES_A_SECOND)
                page.keys(key * abs(number - now))
                shows_frame(page, rows, number)
    page.wait("location.hash.includes('at=8.6')")
    page.driver.refresh()
    shows_frame(page, rows, 86)


@step
def a_damaged_source_plays_to_its_end(desk: Desk) -> None:
    source = desk.source("till.avi")
    rows = rows_of(source)
    page = desk.visit("investigator", "source", source=source, at="8.5")
    shows_frame(page, rows, 85)
    page.keys(" ")
    page.wait("all('.player .primary')[0].innerText === 'Play'")
    assert float(page.texts("output")[0][2:]) >= (len(rows) - 2) / FRAMES_A_SECOND


def open_unexamined(desk: Desk, file: str) -> Browser:
    source = add_file(desk, desk.named / file, 130 if "mouse" in file else 99, "--min-face=300")
    page = desk.visit("investigator", "source", source=source)
    page.see("No face was found, which does not mean that nobody is there.")
    page.see("0:00.000", "output")
    return page


def accept_box(desk: Desk, file: str) -> list[str]:
    """Adds the face, and gives the cameras that have seen its like."""
    desk.page.see("It becomes a track of its own")
    desk.page.press("Add as a track")
    desk.page.see("Tracks (1)")
    desk.page.wait("all('rect.subject').length === 1")
    [track] = desk.sql("SELECT track FROM casework.tracks WHERE source = %s", desk.source(file))
    return desk.sql(
        """SELECT camera FROM casework.search('demo', 'Test', 'W-1', track => %s)
        WHERE similarity > 0.98 AND camera IS NOT NULL ORDER BY 1""",
        track,
    )


@step
def box_a_missed_face_by_mouse(desk: Desk) -> None:
    page = open_unexamined(desk, "mouse.mp4")
    page.see("Box a missed", "button").click()
    overlay = page.wait("all('svg.drawing')[0]")
    scale = page.run("return all('svg.drawing')[0].getScreenCTM().a")
    actions: Any = ActionChains
    mouse = actions(page.driver).move_to_element_with_offset(overlay, -35 * scale, -55 * scale)
    mouse.click_and_hold().move_by_offset(70 * scale, 90 * scale).release().perform()
    same(accept_box(desk, "mouse.mp4"), ["Door", "Gate", "Till"])
    same(desk.last_entry("add face")[0], "investigator")


@step
def box_a_missed_face_by_keys(desk: Desk) -> None:
    page = open_unexamined(desk, "keys.mp4")
    page.keys("b")
    page.wait("all('rect.drawn')[0]")
    page.keys(Keys.LEFT * 12, Keys.ENTER)
    page.see("The detector sees no face here")
    page.keys(Keys.ESCAPE)
    page.wait("dialogs.length === 0")
    page.keys("b")
    page.wait("all('rect.drawn')[0]")
    page.keys(Keys.UP, "+", Keys.ENTER)
    same(accept_box(desk, "keys.mp4"), ["Door", "Gate"])


@step
def a_photo_has_nothing_to_play(desk: Desk) -> None:
    page = desk.visit("investigator", "source", "custody", source=desk.source("130.jpg"))
    page.wait("all('rect.subject').length === 1 && !all('.player .primary')[0].checkVisibility()")


@step
def a_moved_source_is_found_in_a_named_folder(desk: Desk) -> None:
    source = add_file(desk, desk.folder / "old/moved.mp4", 22)
    Path(source).parent.rename(desk.folder / "new")
    played = desk.sql("SELECT count(*) FROM casework.log WHERE action = 'show source'")
    page = desk.visit("investigator", "source", source=source)
    desk.refused("moved.mp4: cannot be read.*with the folder that it has moved to")
    same(page.run("return all('.tile img').length"), 1)
    same(desk.sql("SELECT count(*) FROM casework.log WHERE action = 'show source'"), played)
    (desk.folder / "new").rename(desk.named / "new")
    page.press("Try again")
    page.see("0:00.000", "output")


@step
def a_changed_source_is_not_shown(desk: Desk) -> None:
    with (desk.named / "keys.mp4").open("ab") as file:
        file.write(b"!")
    page = desk.visit("investigator", "source", source=desk.source("keys.mp4"))
    desk.refused("keys.mp4: has changed.*Put it back")
    same(page.texts("output"), [""])


run_steps()
