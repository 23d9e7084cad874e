"""An investigator adds and describes footage. Whatever interrupts that, nothing is lost."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from browser import until
from desk import AWKWARD, FILES, Desk, film, run_steps, same, step

# The database stops an ingest at a file of this name for as long as a test holds a lock.
STALLING = """
CREATE OR REPLACE FUNCTION public.stall() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(18) WHERE NEW.name LIKE '%/stall.mp4';
    RETURN NEW;
END $$;
CREATE OR REPLACE TRIGGER stall BEFORE INSERT ON casework_store.sources
FOR EACH ROW EXECUTE FUNCTION public.stall()
"""


def added(desk: Desk, case: str) -> dict[str, int]:
    """The number of tracks in each source. Its file must be there, and be what was recorded."""
    rows = desk.sql(
        "SELECT source, sha256, tracks FROM casework.sources WHERE case_name = %s", case
    )
    for source, digest, _ in rows:
        same(sha256(Path(source).read_bytes()).hexdigest(), digest)
    return {Path(source).name: tracks for source, _, tracks in rows}


def start_case(desk: Desk, case: str) -> None:
    desk.open_case(case)
    desk.visit("investigator", "footage", case).see("The case has no footage")


@contextmanager
def stalled_ingest(desk: Desk, case: str) -> Iterator[None]:
    """Within it, an ingest has finished one file and is held up at the second."""
    start_case(desk, case)
    desk.sql(STALLING)
    with desk.connect() as holder:
        holder.execute("SELECT pg_advisory_lock(18)")
        desk.page.drop(desk.named / "pair")
        until(
            lambda: desk.sql("SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"),
            "the second file",
        )
        same(added(desk, case), {"first.mp4": 1})
        yield


def finish(desk: Desk, case: str) -> None:
    desk.job("Done.")
    same(added(desk, case), {"first.mp4": 1, "stall.mp4": 1})
    desk.close_job()


@contextmanager
def closed_tab(desk: Desk) -> Iterator[None]:
    """Closes the tab, and opens the workbench in a new one afterwards."""
    driver = desk.page.driver
    old = driver.current_window_handle
    driver.switch_to.new_window("tab")
    new = driver.current_window_handle
    driver.switch_to.window(old)
    driver.close()
    driver.switch_to.window(new)
    yield
    desk.prepare_tab(desk.page)
    desk.page.open(desk.address)


@step
def choose_files(desk: Desk) -> None:
    start_case(desk, AWKWARD)
    files = [film(desk.folder / f"{AWKWARD}.mp4", 130), film(desk.folder / "plain.mkv", 99)]
    desk.page.wait("all('input[multiple]')[0]").send_keys("\n".join(map(str, files)))
    desk.job("Done.")
    same(added(desk, AWKWARD), {file.name: 1 for file in files})
    same(desk.last_entry("add tracks")[0], "investigator")
    desk.close_job()
    desk.page.press(files[0].name)
    desk.page.see("0:00.000", "output")
    desk.page.see(files[0].name, "h1")
    desk.reload()
    desk.visit("investigator", "footage", AWKWARD).fill({"Find a file": "%41 #"})
    desk.page.wait("all('tbody a').length === 1")
    desk.reload()


@step
def add_from_a_named_folder(desk: Desk) -> None:
    film(desk.named / "pair/first.mp4", 22)
    film(desk.named / "pair/inner/stall.mp4", 26)
    start_case(desk, "named")
    desk.page.press("From your folders")
    desk.page.press(f"{desk.named}/")
    desk.page.press("Add pair")
    finish(desk, "named")
    same(desk.source("first.mp4"), str(desk.named / "pair/first.mp4"))


@step
def options_outlast_the_end_of_a_job(desk: Desk) -> None:
    start_case(desk, "options")
    desk.page.press("Options")
    desk.page.wait("all('[name=min-face]')[0]").send_keys("300")
    for file, person in ("one.mp4", 22), ("two.mp4", 26):
        desk.page.drop(film(desk.folder / file, person))
        desk.job("Done.")
        desk.page.see(file, "tbody")
        desk.close_job()
    same(added(desk, "options"), {"one.mp4": 0, "two.mp4": 0})


@step
def cancel_and_resume_a_dropped_folder(desk: Desk) -> None:
    with stalled_ingest(desk, "cancelled"):
        desk.page.wait("all('.job progress')[0]?.value > 0")
        desk.page.press("Cancel", ".job")
        desk.job("Cancelled. What was finished is kept.")
    same(added(desk, "cancelled"), {"first.mp4": 1})
    desk.page.press("Resume")
    finish(desk, "cancelled")


@step
def an_ingest_outlasts_its_tab(desk: Desk) -> None:
    with stalled_ingest(desk, "closed"), closed_tab(desk):
        pass
    finish(desk, "closed")


@step
def resume_after_the_server_was_killed(desk: Desk) -> None:
    with stalled_ingest(desk, "killed"):
        desk.servers["investigator"][1].kill()
        until(lambda: desk.page.run("return fetch('api/jobs').then(() => 0, () => 1)"), "its end")
        desk.page.press("People")
        desk.refused("does not answer.*Start it again")
        desk.serve("investigator")
        desk.visit("investigator", "footage", "killed")
        desk.job("Interrupted.")
    desk.page.press("Resume")
    finish(desk, "killed")


@step
def resume_after_the_database_was_lost(desk: Desk) -> None:
    with stalled_ingest(desk, "lost"):
        desk.visit("investigator", "people", "lost")
        desk.database("restart")
    desk.job("Mend its cause, then resume.")
    desk.page.press("Resume")
    finish(desk, "lost")


@step
def a_tab_that_is_closed_during_an_upload_leaves_only_whole_files(desk: Desk) -> None:
    start_case(desk, "upload")
    large = desk.folder / "large.mp4"
    with large.open("wb") as file:
        file.truncate(10**9)
    slow = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 10**6}
    desk.page.driver.execute_cdp_cmd("Network.enable", {})
    desk.page.driver.execute_cdp_cmd("Network.emulateNetworkConditions", slow)
    desk.page.drop(desk.named / "pair/first.mp4", large)
    desk.page.wait("all('.job progress')[0]?.value > 0.0005")
    with closed_tab(desk):
        until(lambda: not list(desk.folder.glob("store/jobs/*/upload.*")), "the part to go")
    desk.job("The upload has not finished. Add the files that arrived")
    same(list(desk.folder.glob("store/**/large.mp4")), [])
    desk.page.press("Add what arrived")
    desk.job("Done.")
    same(added(desk, "upload"), {"first.mp4": 1})
    desk.close_job()


@step
def a_file_over_the_limit_is_not_sent(desk: Desk) -> None:
    huge = desk.folder / "huge.mp4"
    with huge.open("wb") as file:
        file.truncate(20 * 10**9 + 1)
    desk.visit("investigator", "footage").drop(huge)
    desk.refused("over the limit of 20 GB.*add it from there")
    same(list(desk.folder.glob("store/jobs/*")), [])


@step
def a_wrong_kind_of_file_is_named_and_the_rest_is_added(desk: Desk) -> None:
    start_case(desk, "mixed")
    (desk.folder / "notes.pdf").write_text("%PDF-1.4")
    desk.page.drop(desk.folder / "notes.pdf", desk.named / "pair/first.mp4")
    assert "notes.pdf" in desk.job("Done, but see below.")
    same(added(desk, "mixed"), {"first.mp4": 1, "notes.pdf": 0})
    desk.page.see("unreadable", "tbody .badge")
    desk.close_job()


@step
def add_references_with_their_names(desk: Desk) -> None:
    folder = desk.folder / "more"
    folder.mkdir()
    shutil.copy(FILES / "to-try/one-face.jpg", folder / "1.jpg")
    (folder / "names.csv").write_text("file,person\n1.jpg,R-é\n", encoding="utf-8")
    desk.visit("investigator", "footage", "custody").drop(folder)
    desk.job("Done.")
    same(desk.sql("SELECT case_name FROM casework.timelines WHERE person = 'R-é'"), ["custody"])
    desk.close_job()


@step
def describe_a_camera_and_its_sources(desk: Desk) -> None:
    page = desk.visit("investigator", "footage", "named")
    camera = {"Camera": AWKWARD, "Place": "Quay", "Time zone of the clock": "Europe/London"}
    desk.form("Describe a camera", {**camera, "Correction in seconds": "-90"}, "Save")
    for box in page.wait("all('tbody input')"):
        box.click()
    desk.form("Describe", {"Camera": AWKWARD}, "Save", ".selection")
    page.press("pair/first.mp4")
    start = "Start, as the camera’s clock showed it"
    desk.form("Describe", {start: "2024-10-27 01:30"}, "Save")
    desk.refused("offset")
    page.fill({start: "2024-07-01 12:00:00"})
    page.press("Save")
    page.see("2024-07-01 12:58:30 GMT+2", "dd")
    same(
        desk.sql(
            """SELECT camera, location, started_at = '2024-07-01 10:58:30Z' FROM casework.sources
            WHERE case_name = 'named' ORDER BY source"""
        ),
        [(AWKWARD, "Quay", True), (AWKWARD, "Quay", None)],
    )


@step
def see_what_was_not_examined(desk: Desk) -> None:
    page = desk.visit("investigator", "footage")
    same(
        page.texts(".totals a"),
        ["3 sources\nexamined whole", "1 source\nexamined only in part", "1 source\nunreadable"],
    )
    page.see("only in part", ".totals a").click()
    page.wait("all('tbody a').length === 1")
    same(page.texts("tbody a"), ["shop/till.avi"])
    assert page.run("return all('.coverage .unreadable')[0].offsetWidth") > 0
    desk.reload()


run_steps()
