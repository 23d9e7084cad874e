"""An investigator sorts out who is who, follows a person, watches for them and hands them over."""

from desk import AS_STATED, AWKWARD, Desk, film, run_steps, same, step, whole_archive
from selenium.webdriver import Keys


def links(desk: Desk, person: str) -> list[tuple[str, str]]:
    query = "SELECT camera, link FROM casework.timelines WHERE person = %s ORDER BY seen_at"
    return desk.sql(query, person)


def seen_by(desk: Desk, *cameras: str) -> str:
    """A person whom only these cameras have seen, and who is still only suggested."""
    query = """SELECT person FROM casework.timelines GROUP BY person
        HAVING array_agg(camera ORDER BY seen_at) = %s AND every(link = 'suggested') ORDER BY 1"""
    return str(desk.sql(query, list(cameras))[0])


def select_track(desk: Desk, person: str, camera: str) -> None:
    query = "SELECT track FROM casework.timelines WHERE person = %s AND camera = %s"
    desk.page.press(f"Select {desk.sql(query, person, camera)[0]}")


@step
def the_wall_shows_everybody_once(desk: Desk) -> None:
    page = desk.visit("investigator", "people")
    labels = page.texts(".tile bdi")
    same(labels[0], "Subject A")
    same(
        sorted(labels),
        desk.sql("SELECT person FROM casework.persons WHERE case_name = 'demo' ORDER BY 1"),
    )
    same(page.run("return all('.tile img').filter((e) => e.naturalWidth).length"), len(labels))
    same(desk.last_entry("browse"), AS_STATED)
    desk.reload()


@step
def label_and_merge(desk: Desk) -> None:
    one, other = seen_by(desk, "Door", "Till"), seen_by(desk, "Platform")
    page = desk.visit("investigator", "people")
    page.press(f"Select {one}")
    desk.form("Label", {"Label": "Subject A"}, "Label")
    desk.refused("Subject A")
    page.fill({"Label": AWKWARD})
    page.press("Label")
    same(sorted(link for _, link in links(desk, AWKWARD)), ["investigator", "suggested"])

    page.press(f"Select {other}")
    page.press(f"Select {AWKWARD}")
    desk.form("Merge", {}, "Merge")
    same([camera for camera, _ in links(desk, AWKWARD)], ["Platform", "Door", "Till"])
    same(links(desk, other), [])
    page.press(AWKWARD)
    page.see(AWKWARD, "h1")
    desk.reload()


@step
def split_a_person(desk: Desk) -> None:
    desk.visit("investigator", "person", person=AWKWARD)
    select_track(desk, AWKWARD, "Platform")
    desk.form("Split off", {"The new person’s label": "Red cap"}, "Split")
    same([camera for camera, _ in links(desk, "Red cap")], ["Platform"])
    desk.page.see("Tracks (2)")
    desk.visit("investigator", "people", show="list").fill({"Find a label": "%41 #"})
    desk.page.wait("all('tbody a').length === 1")
    same(desk.page.texts("tbody a"), [AWKWARD])
    desk.reload()


@step
def split_a_track(desk: Desk) -> None:
    page = desk.visit("investigator", "person", person="Red cap")
    page.press("Platform · Station", ".tile")
    same(desk.last_entry("show track"), AS_STATED)
    page.press("Select frame 7")
    page.press("Select frame 8")
    page.press("Split off as another person")
    same(desk.sql("SELECT frames FROM casework.tracks WHERE frames IN (2, 6) ORDER BY 1"), [2, 6])


@step
def dismiss_and_restore_by_keys(desk: Desk) -> None:
    page = desk.visit("investigator", "people")
    page.keys("f")
    page.keys(Keys.RIGHT * 3)
    person = page.run("return document.activeElement.querySelector('bdi').innerText")
    same(person, page.texts(".tile bdi")[3])
    tracks = desk.sql("SELECT track FROM casework.timelines WHERE person = %s ORDER BY 1", person)
    page.keys("x", "a", Keys.TAB, Keys.ENTER)
    page.see(f"Dismiss {len(tracks)} tracks", "h2")
    page.press("Dismiss")
    same(desk.sql("SELECT track FROM casework.marks WHERE mark = 'bystander' ORDER BY 1"), tracks)
    assert person not in page.texts(".tile bdi")
    page.press("Dismissed")
    for track in tracks:
        page.press(f"Select {track}")
    page.press("Restore")
    page.see("Nothing is dismissed")
    same(desk.sql("SELECT track FROM casework.marks"), [])


@step
def a_timeline_crosses_the_cameras(desk: Desk) -> None:
    page = desk.visit("investigator", "person", person="Subject A")
    same(page.texts(".timeline bdi"), ["Gate · Station", "Door · Shop", "Till · Shop"])
    lefts = page.run("return all('.lane button').map((e) => e.getBoundingClientRect().left)")
    assert lefts[0] < lefts[1] < lefts[2], lefts
    select_track(desk, "Subject A", "Gate")
    page.press("This is them")
    same(
        links(desk, "Subject A"),
        [("Gate", "investigator"), ("Door", "confirmed"), ("Till", "suggested")],
    )


@step
def a_timeline_plays_to_a_frame_with_a_box_and_tells_its_true_time(desk: Desk) -> None:
    desk.sql("""UPDATE casework_store.tracks SET start_seconds = start_seconds - 2 WHERE name = (
        SELECT track FROM casework.timelines WHERE person = 'Subject A' AND camera = 'Door')""")
    page = desk.visit("investigator", "person", person="Subject A")
    page.wait("all('.lane button')")[1].click()
    page.wait("all('output')[0]?.innerText && all('.player .primary')[0].innerText === 'Play'")
    same(page.run("return all('rect.subject:not(.estimated)').length"), 1)
    same(page.texts("h2 small"), [f"2024-07-01 18:12:{page.texts('output')[0][2:4]} GMT+2"])


@step
def find_appearances_and_companions(desk: Desk) -> None:
    page = desk.visit("investigator", "person", person="Subject A")
    page.press("Find appearances")
    page.see("Appearances: Subject A", "h1")
    assert "Till · Shop" in page.texts(".candidate .muted bdi")
    same(desk.last_entry("appearances"), AS_STATED)
    desk.reload()

    desk.visit("investigator", "person", person="Subject A")
    desk.form("Companions", {}, "Find")
    page.see("Companions: Subject A", "h1")
    assert seen_by(desk, "Gate", "Door") in page.texts(".candidate a")
    same(desk.last_entry("companions"), AS_STATED)


@step
def a_watch_gets_a_hit_from_new_footage(desk: Desk) -> None:
    hits = """SELECT outcome, note FROM casework.watch_hits
        WHERE watch = %s AND source LIKE '%%/new.mp4'"""
    page = desk.visit("investigator", "person", person=AWKWARD)
    desk.form("Watch", {"Least likeness": "0.97"}, "Watch")
    same(desk.last_entry("watch"), AS_STATED)
    desk.visit("investigator", "footage").drop(film(desk.folder / "new.mp4", 146))
    desk.job("Done.")
    desk.close_job()
    same(desk.sql(hits, AWKWARD), [("waiting", None)])
    desk.visit("investigator", "watches")
    desk.reload()
    desk.form("Followed up", {"Note": AWKWARD}, "Record", ".candidate", "new.mp4")
    same(desk.sql(hits, AWKWARD), [("followed up", AWKWARD)])
    same(page.texts("section tbody td:last-child"), [AWKWARD])
    desk.form("End", {}, "End", "tr", AWKWARD)
    same(desk.sql("SELECT watch FROM casework.watch_list"), ["Subject A"])


@step
def hand_a_person_over(desk: Desk) -> None:
    page = desk.visit("investigator", "people")
    page.press("new.mp4", ".tile")
    desk.form("Give to a person", {"Person": "-é/2"}, "Link")
    desk.visit("investigator", "person", person="-é/2")
    names = whole_archive(desk.download(lambda: page.press("Hand over")))
    assert {"SHA256SUMS", "report.html", "originals/1.mp4", "viewing/1.mp4"} <= set(names), names
    same(desk.last_entry("hand over"), AS_STATED)
    desk.close_job("Remove this copy")


@step
def a_long_wall_loads_as_it_scrolls_and_can_be_grouped(desk: Desk) -> None:
    desk.open_case("crowd")
    desk.sql("""SELECT casework.add_tracks('crowd', 'hall', ARRAY(
            SELECT casework.face('t' || n,
                image => (SELECT image FROM casework_store.frames LIMIT 1),
                embedding => ARRAY(SELECT (i = n % 100)::int::real FROM generate_series(0, 127) i))
            FROM generate_series(1, 200) n))""")
    page = desk.visit("investigator", "people", "crowd")
    assert len(page.texts(".tile")) < 200
    page.wait("(all('.more')[0].scrollIntoView(), all('.tile').length === 200)")
    same(page.run("return new Set(all('.tile input').map((e) => e.ariaLabel)).size"), 200)

    # After a change, the wall is where it was.
    last = page.run("return all('.tile input').at(-1).ariaLabel")
    page.press(last)
    position = page.run("return scrollY")
    page.keys("a", Keys.ENTER)
    page.keys("Last", Keys.ENTER)
    page.wait("all('.tile').length === 200 && all('.tile bdi')[0].innerText === 'Last'")
    assert abs(page.run("return scrollY") - position) < 100
    desk.sql("SELECT casework.erase_person('crowd', 'Last', 'Test')", login="manager")

    desk.form("Group the tracks", {}, "Group")
    page.wait("(all('.more')[0].scrollIntoView(), all('.tile').length === 100)")
    same(set(page.texts(".tile small")), {"2 tracks"})
    same(desk.last_entry("suggest persons"), AS_STATED)


run_steps()
