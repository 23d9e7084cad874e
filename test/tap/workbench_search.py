"""An investigator searches with photos and clips, and sends candidates on."""

from hashlib import sha256
from typing import Any
from urllib.parse import parse_qs

from desk import (
    AS_STATED,
    AUTHORISATION,
    AWKWARD,
    CAR_PARK,
    ONE_FACE,
    PURPOSE,
    THREE_FACES,
    Desk,
    ffmpeg,
    run_steps,
    same,
    step,
    unprivileged,
)


def answer(desk: Desk, earlier: str = "") -> str:
    """Waits for an answer other than the earlier one, and gives its search."""
    place = desk.page.wait(
        "all('.candidate').length && !(arguments[0] && location.hash.includes(arguments[0]))"
        " && location.hash",
        earlier,
    )
    return str(parse_qs(place)["search"][0])


def results(desk: Desk, search: str, columns: str) -> list[Any]:
    query = f"SELECT {columns} FROM casework.results WHERE search = %s ORDER BY place"
    return desk.sql(query, search)


@step
def a_purpose_is_asked_for_before_the_first_search(desk: Desk) -> None:
    page = desk.page
    page.open(desk.serve("investigator"))
    page.press("demo")
    page.see("Searches", "h1")
    page.drop(ONE_FACE)
    page.see("Why are you looking?")
    page.fill({"Purpose": PURPOSE, "Authorisation": AUTHORISATION})
    page.press("Continue")
    search = answer(desk)
    same(desk.last_entry("search"), AS_STATED)
    same(page.texts(".grounds bdi"), [PURPOSE, AUTHORISATION])

    places = results(desk, search, "camera || ' · ' || location")
    same(page.texts(".candidate .muted bdi"), places)
    same(sorted(places[:3]), ["Door · Shop", "Gate · Station", "Till · Shop"])
    same(page.run("return all('.candidate img').filter((e) => e.naturalWidth).length"), 40)
    page.see("A stranger scores this high in fewer than 1 in", ".candidate:first-child")
    page.see("A stranger scores this high in most searches", ".candidate:last-child")


@step
def it_is_logged_and_answered_as_from_the_command_line(desk: Desk) -> None:
    unprivileged(
        *("facevw", "search", "-U", "investigator", "--case", "demo", "--candidates", "20"),
        *("--purpose", PURPOSE, "--authorisation", AUTHORISATION, ONE_FACE),
    )
    command, page = desk.sql("""SELECT entry, (actor, purpose, authorisation, summary)::text,
            details::jsonb - '{probe_file,probe_model}'::text[] FROM casework.log
        WHERE action = 'search' ORDER BY ended_at DESC LIMIT 2""")
    same(page[1:], command[1:])
    same(page[2]["probe_file_sha256"], sha256(ONE_FACE.read_bytes()).hexdigest())
    same(*(results(desk, each[0], "track, similarity, fpir") for each in (page, command)))


@step
def filter_by_camera_place_and_time(desk: Desk) -> None:
    page = desk.visit("investigator", "search")
    page.press("Gate")
    page.drop(ONE_FACE)
    search = answer(desk)
    same(set(results(desk, search, "camera")), {"Gate"})
    page.see("Only this was searched: Gate.", ".caution")

    for label in "Gate", "Shop", "Search again":
        page.press(label, ".panel")
    search = answer(desk, search)
    same(set(results(desk, search, "camera")), {"Door", "Till"})

    page.press("Shop", ".panel")
    page.fill({"Seen from": "2024-07-01T18:02", "Seen until": "2024-07-01T18:03"})
    page.press("Search again")
    search = answer(desk, search)
    same(set(results(desk, search, "camera")), {"Platform"})
    page.see("searched: from 2024-07-01 18:02:00 GMT+2; until 2024-07-01 18:03:00 GMT+2.")

    page.driver.refresh()
    same(answer(desk), search)
    same(page.run("return all('[name=seen_until]')[0].value"), "2024-07-01T18:03")
    page.press("Search again")
    desk.refused("Drop the photo again")


@step
def pick_one_of_several_faces(desk: Desk) -> None:
    page = desk.visit("investigator", "search")
    page.drop(THREE_FACES)
    page.see("shows 3 faces. Pick the one")
    best, search = [], ""
    for index in range(3):
        page.wait("all('.choices button')")[index].click()
        search = answer(desk, search)
        best.append(results(desk, search, "similarity > 0.98")[:3].count(True))
    # Two of the three people pass two cameras each, and the third is in no video.
    same(sorted(best), [0, 2, 2])


@step
def a_double_click_is_one_search(desk: Desk) -> None:
    count = "SELECT count(*) FROM casework.searches"
    [before] = desk.sql(count)
    page = desk.visit("investigator", "search")
    page.drop(THREE_FACES)
    page.see("Pick the one")
    click = "all('.choices button')[0].dispatchEvent(new MouseEvent('click', {detail: %d}));"
    # An impatient click comes while the search runs, and a double click may end after it.
    page.run(click % 1 + click % 1)
    answer(desk)
    page.run(click % 2)
    page.press("Watches")
    page.see("Watches", "h1")
    same(desk.sql(count), [before + 1])


@step
def search_with_a_clip(desk: Desk) -> None:
    clip = desk.folder / f"{AWKWARD}.mkv"
    ffmpeg("-ss", "3.4", "-t", "0.6", "-i", CAR_PARK, "-vf", "crop=260:360:160:0", f"file:{clip}")
    page = desk.visit("investigator", "search")
    page.wait("all('input[type=file]')[0]").send_keys(str(clip))
    search = answer(desk)
    same(sorted(results(desk, search, "camera")[:3]), ["Door", "Gate", "Till"])
    same(page.texts("h1"), [f"Search: {clip.name}"])


@step
def search_a_reference_gallery(desk: Desk) -> None:
    page = desk.visit("investigator", "search")
    page.fill({"Search in": "custody"})
    page.drop(ONE_FACE)
    answer(desk)
    same(page.texts(".candidate h3")[0], "1. R-0130")
    page.see("2024-03-02", ".candidate:first-child dd")
    same(desk.last_entry("search references"), AS_STATED)


@step
def send_candidates_for_review_and_save_the_report(desk: Desk) -> None:
    page = desk.visit("investigator", "search")
    page.press("Search: one-face.jpg", "tr", "20 candidates")
    search = answer(desk)
    place = results(desk, search, "status").index("unreviewed") + 1
    page.press(f"Select candidate {place}")
    page.press("Send for review")
    same(results(desk, search, "status")[place - 1], "in review")
    page.see("in review", f".candidate:nth-child({place}) .badge")
    desk.reload()

    report = desk.download(lambda: page.press("Save report"))
    same(report.name, f"{search}.html")
    text = report.read_text(encoding="utf-8")
    assert text.rstrip().endswith("</html>") and "<img src=x" not in text
    for track in results(desk, search, "track"):
        assert track in text, track
    same(desk.last_entry("report"), AS_STATED)


@step
def bad_probes_say_what_to_do_and_are_not_searched(desk: Desk) -> None:
    searches = desk.sql("SELECT count(*) FROM casework.searches")
    blank, notes, huge = (desk.folder / name for name in ("blank.png", "notes.pdf", "huge.mp4"))
    ffmpeg("-f", "lavfi", "-i", "color=gray:64x64", "-frames:v", "1", blank)
    notes.write_text("%PDF-1.4")
    with huge.open("wb") as file:
        file.truncate(200 * 10**6 + 1)
    for files, message in (
        ([blank], "No face was found in “blank.png”.*Try a sharper picture"),
        ([notes], "“notes.pdf” cannot be used.*Drop a photo or a video"),
        ([huge], "over the limit of 200 MB.*Cut out the seconds"),
        ([ONE_FACE, THREE_FACES], "Drop a single file"),
    ):
        desk.visit("investigator", "search").drop(*files)
        desk.refused(message)
    same(desk.sql("SELECT count(*) FROM casework.searches"), searches)


@step
def a_lost_database_is_named_and_found_again(desk: Desk) -> None:
    page = desk.visit("investigator", "footage")
    page.press("Describe a camera")
    page.fill({"Camera": "Roof"})
    desk.database("stop")
    try:
        page.press("Save")
        desk.refused("database cannot be reached.*Try again when the database is back")
    finally:
        desk.database("start")
    page.press("Save")
    assert "Roof" in desk.sql("SELECT camera FROM casework.cameras")

    desk.visit("investigator", "search")
    desk.database("stop")
    try:
        page.drop(ONE_FACE)
        desk.refused("database cannot be reached.*Try again when the database is back")
        page.press("Watches")
        desk.refused("database cannot be reached.*Try again when the database is back")
    finally:
        desk.database("start")
    page.press("Try again")
    page.see("Watches", "h1")


run_steps()
