"""A manager opens, staffs and closes cases, holds and erases, and verifies the log."""

from desk import AWKWARD, Desk, run_steps, same, step, unprivileged


def sources(desk: Desk) -> list[str]:
    return desk.sql("""SELECT substring(source FROM '[^/]*$') FROM casework.sources
        WHERE case_name = 'demo' ORDER BY 1""")


@step
def open_a_case(desk: Desk) -> None:
    page = desk.visit("manager", case="")
    desk.form("Open a case", {"Name": "demo"}, "Open")
    desk.refused("demo")
    page.fill({"Name": AWKWARD})
    page.press("Open")
    page.see("Staff", "h1")
    same(page.texts(".case bdi"), [AWKWARD])
    same(
        desk.sql("SELECT person, duty FROM casework.members WHERE case_name = %s", AWKWARD),
        [("manager", "manager")],
    )
    desk.reload()


@step
def staff_it(desk: Desk) -> None:
    page = desk.visit("manager", "staff", AWKWARD)
    desk.form("Add reviewer", {"Login": "reader"}, "Add")
    desk.refused("facevw_reviewer")
    page.press("Cancel")
    desk.form("Add investigator", {"Login": "investigator"}, "Add")
    desk.form("Add reader", {"Login": "reader"}, "Add")
    desk.form("Remove", {}, "Remove", "li", "reader")
    same(page.texts(".card li bdi"), ["manager", "investigator"])
    same(
        desk.sql("SELECT person FROM casework.members WHERE case_name = %s ORDER BY 1", AWKWARD),
        ["investigator", "manager"],
    )


@step
def close_and_reopen_it(desk: Desk) -> None:
    state = "SELECT state FROM casework.cases WHERE case_name = %s"
    page = desk.visit("manager", "staff", AWKWARD)
    desk.form("Close the case", {}, "Close it")
    same(desk.sql(state, AWKWARD), ["closed"])
    same(desk.visit("investigator", "footage", AWKWARD).texts("main button"), [])
    desk.visit("manager", "staff", AWKWARD)
    page.press("Reopen the case")
    same(desk.sql(state, AWKWARD), ["open"])


@step
def grant_and_revoke_a_gallery(desk: Desk) -> None:
    granted = "SELECT case_name FROM casework.galleries WHERE gallery = 'wanted'"
    page = desk.visit("manager", case="")
    desk.form("Open a reference gallery", {"Name": "wanted"}, "Open")
    desk.form("Grant it to a case", {"Case": AWKWARD}, "Grant")
    assert AWKWARD in desk.sql(granted)
    page.press("Revoke", "tr", AWKWARD)
    assert AWKWARD not in desk.sql(granted)


@step
def a_hold_blocks_erasure(desk: Desk) -> None:
    page = desk.visit("manager", "source", source=desk.source("platform.mkv"))
    same(page.texts("img.face, canvas"), [])
    desk.form("Hold", {"Reason": AWKWARD}, "Place hold", "header")
    desk.form("Erase", {"Reason": "Too wide"}, "Erase this source", "header")
    desk.refused("hold")
    assert "platform.mkv" in sources(desk)
    desk.visit("manager", "retention")
    page.see(AWKWARD, "td")
    desk.reload()
    desk.form("Release hold", {}, "Release", "tr", "platform.mkv")
    same(desk.sql("SELECT camera FROM casework.sources WHERE hold IS NOT NULL"), ["Door"])


@step
def read_and_filter_the_log(desk: Desk) -> None:
    page = desk.visit("manager", "log")
    page.fill({"What": "place hold"})
    page.wait("all('tbody summary').every((e) => e.innerText === 'Place hold')")
    same(page.texts("tbody td:nth-child(2)"), ["manager"] * 2)
    desk.reload()
    page.press("Place hold")
    page.see(AWKWARD, "dd")


@step
def what_has_expired_is_erased_unless_it_is_held(desk: Desk) -> None:
    for file in "platform.mkv", "door.avi":
        desk.visit("manager", "source", source=desk.source(file))
        desk.form("Expiry", {"Keep until": "2024-08-01T12:00"}, "Set", "header")
    same(
        desk.sql("SELECT count(*) FROM casework.sources WHERE keep_until = '2024-08-01 10:00Z'"),
        [2],
    )
    page = desk.visit("manager", case="")
    desk.form("Erase what has expired", {}, "Erase")
    same(page.run("return news.at(-1)"), "6 tracks erased; 1 part kept by a hold.")
    same(sources(desk), ["door-later.mp4", "door.avi", "gate.mp4", "till.avi"])


@step
def erase_a_track_and_a_source_then_admit_it(desk: Desk) -> None:
    gate, damaged = desk.source("gate.mp4"), desk.source("door-later.mp4")
    tracks = "SELECT track FROM casework.tracks WHERE source = %s ORDER BY start_seconds"
    first, *others = desk.sql(tracks, gate)
    page = desk.visit("manager", "source", source=gate)
    desk.form("Erase", {"Reason": "A child"}, "Erase this track", "tr", first)
    same(desk.sql(tracks, gate), others)

    [digest] = desk.sql("SELECT sha256 FROM casework.sources WHERE source = %s", damaged)
    desk.visit("manager", "source", source=damaged)
    desk.form("Erase", {"Reason": "Too wide"}, "Erase this source", "header")
    page.see("The case has no such source")
    ingest = ("sh", "-c", 'facevw ingest -U investigator --case demo "$0" 2>&1 || true', damaged)
    assert digest in unprivileged(*ingest)
    assert "door-later.mp4" not in sources(desk)
    desk.visit("manager", "retention")
    desk.form("Let a file in", {"Its SHA-256": digest, "Reason": "A new order"}, "Let it in")
    unprivileged(*ingest)
    assert "door-later.mp4" in sources(desk)


@step
def purge(desk: Desk) -> None:
    is_due = "SELECT awaits_purge FROM casework.cases WHERE case_name = 'demo'"
    same(desk.sql(is_due), [True])
    page = desk.visit("manager", "retention")
    desk.form("Purge", {}, "Purge")
    same(desk.sql(is_due), [False])
    assert "A purge is due" not in page.texts("h2")


@step
def erase_searches_then_the_case(desk: Desk) -> None:
    page = desk.visit("manager", "retention")
    desk.form("Release hold", {}, "Release")
    values = {"Authorisation": "W-17", "Reason": "Refused"}
    desk.form("Erase searches", values, "Erase these searches")
    same(desk.sql("SELECT count(*) FROM casework.results"), [0])
    desk.form("Erase", {"Reason": "Dropped"}, "Erase this case", ".card")
    page.see("It has been erased.")
    same(sources(desk), [])


@step
def verify_the_log(desk: Desk) -> None:
    page = desk.visit("manager", "log")
    page.press("Verify the log")
    page.see("The log is intact.")
    same(page.texts("code"), desk.sql("SELECT casework.log_head('demo')"))
    desk.sql("""ALTER TABLE casework_store.log DISABLE TRIGGER append_only;
        UPDATE casework_store.log SET purpose = 'Another' WHERE action = 'search'""")
    page.press("Verify the log")
    [entry] = desk.sql("SELECT entry FROM casework.log WHERE action = 'search'")
    desk.refused(f"The log has been altered.*{entry}")


run_steps()
