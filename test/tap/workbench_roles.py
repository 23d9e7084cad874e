"""Reviewers work blind and by keys alone. Auditors and readers see only what they may."""

import json
import re

from browser import Browser
from desk import AWKWARD, Desk, run_steps, same, step
from selenium.webdriver import Keys

RECORDER = """
window.replies = [];
const plainFetch = fetch;
window.fetch = async (...request) => {
  const reply = await plainFetch(...request);
  replies.push([reply.url, await reply.clone().text()]);
  return reply;
};
"""

# All that the replies to a reviewer may hold, beside the case's own row and the person's duties.
REVIEW_COLUMNS = set(
    "case_name ticket side nth picture probe candidate verdict note given_at".split()
)


def ticket(page: Browser, other_than: str = "") -> str:
    script = "all('h1 small').map((e) => e.innerText).find((text) => text !== arguments[0])"
    return str(page.wait(script, other_than))


def start_reviewing(desk: Desk, login: str) -> Browser:
    page = desk.page
    page.open(desk.serve(login))
    page.keys(Keys.TAB, Keys.ENTER)
    ticket(page)
    return page


def tab_to(page: Browser, selector: str) -> None:
    for _ in range(50):
        if page.run("return document.activeElement.matches(arguments[0])", selector):
            return
        page.keys(Keys.TAB)
    raise AssertionError(f"the keyboard does not reach {selector}")


def first_verdicts(desk: Desk) -> list[tuple[str, str, str]]:
    return desk.sql("SELECT ticket, verdict, note FROM casework.open_verdicts", login="reviewer_1")


@step
def a_reviewer_steps_through_the_frames_and_zooms_both_faces(desk: Desk) -> None:
    page = start_reviewing(desk, "reviewer_1")
    same(page.texts("#side a.screen"), ["Review\n1"])
    desk.reload()
    frames = desk.sql(
        "SELECT picture FROM casework.review_frames(%s) WHERE side = 'candidate'",
        ticket(page),
        login="reviewer_1",
    )
    shown = []
    for _ in frames:
        shown.append(page.run("return all('.pane img')[1].src"))
        page.keys(Keys.RIGHT)
    first = frames.index(shown[0])
    assert len(frames) == 8 and shown == frames[first:] + frames[:first]
    page.keys(Keys.LEFT)
    same(page.texts("figcaption small"), ["frame 1 of 1", f"frame {first or 8} of 8"])

    transforms = "return all('.pane img').map((e) => getComputedStyle(e).transform)"
    seen = set()
    for keys in "++", Keys.SHIFT + Keys.LEFT, "0":
        page.keys(keys)
        probe, candidate = page.run(transforms)
        same(probe, candidate)
        seen.add(probe)
    same(len(seen), 3)


@step
def a_reviewer_observes_decides_and_amends(desk: Desk) -> None:
    page = start_reviewing(desk, "reviewer_1")
    first = ticket(page)
    page.keys("s", "o")
    assert page.run("""const faces = document.querySelectorAll(".pane")[1].getBoundingClientRect();
        return dialogs[0].getBoundingClientRect().left > faces.right"""), "the faces are covered"
    page.keys("ears", Keys.TAB, AWKWARD, Keys.ENTER)
    page.wait("dialogs.length === 0")
    same(page.texts("aside li"), [f"ears: {AWKWARD}"])
    page.run("all('main')[0].focus()")
    same(first_verdicts(desk), [])
    page.keys(Keys.ENTER)
    second = ticket(page, first)
    same(first_verdicts(desk), [(first, "same", None)])

    tab_to(page, "td a")
    page.keys(Keys.ENTER)
    same(ticket(page, second), first)
    page.keys("d", Keys.ENTER)
    page.keys("First-reviewer-only", Keys.ENTER)
    ticket(page, first)
    same(first_verdicts(desk), [(first, "different", "First-reviewer-only")])


@step
def the_second_reviewer_is_told_nothing_but_tickets_and_pictures(desk: Desk) -> None:
    secrets = (
        desk.sql("""SELECT unnest(ARRAY[search, track, source, source_sha256, camera, location,
            left(similarity::text, 5)]) FROM casework.results
        UNION SELECT person FROM casework.persons""")
        + ["First-reviewer-only", "different", "onerror"]
    )
    command = desk.page.driver.execute_cdp_cmd
    recorder = command("Page.addScriptToEvaluateOnNewDocument", {"source": RECORDER})
    page = start_reviewing(desk, "reviewer_2")
    command("Page.removeScriptToEvaluateOnNewDocument", recorder)
    markup = ""
    for waiting in 4, 3, 2, 1:
        page.see(f"{waiting} comparison")
        markup += page.run("return document.documentElement.outerHTML").replace("different", "")
        page.keys("i", Keys.ENTER)
    page.see("Nothing waits for your verdict")

    replies = page.run("return replies")
    asked = page.run("return performance.getEntriesByType('resource').map((e) => e.name)")
    same({url for url, _ in replies}, {url for url in asked if not re.search(r"\.\w+$", url)})
    for url, body in replies:
        if "review_" in url or "verdict" in url:
            assert {key for row in json.loads(body)["rows"] for key in row} <= REVIEW_COLUMNS, body
    # Times and pictures hold any digits and letters by chance.
    told = markup + "".join(body for _, body in replies)
    told = re.sub(r'data:image/[^"]*|"\d{4}-[^"]*"', "", told)
    same([secret for secret in secrets if secret and secret in told], [])
    same(
        desk.sql("SELECT reviewer, verdict FROM casework.verdicts WHERE place > 1 ORDER BY 1"),
        [("reviewer_1", "different"), ("reviewer_2", "inconclusive")],
    )


@step
def each_role_is_offered_only_its_own_screens(desk: Desk) -> None:
    screens = "search footage people watches staff retention log review".split()
    for login, own in (
        ("reviewer_2", ["review"]),
        ("reader", screens[:4]),
        ("investigator", screens[:4]),
        ("manager", screens[1:7]),
        ("auditor", screens[:7]),
    ):
        for screen in screens:
            page = desk.visit(login, screen)
            is_refused = "This page is not among yours" in page.texts("h2")
            same((login, screen, is_refused), (login, screen, screen not in own))
        same([text.split()[0].lower() for text in page.texts("#side a.screen")], own)
    desk.visit("auditor", "footage", "custody").see("This page is not among yours")


@step
def auditors_and_readers_see_answers_and_can_change_nothing(desk: Desk) -> None:
    [search] = desk.sql("SELECT search FROM casework.searches WHERE question = 'search'")
    entries = desk.sql("SELECT count(*) FROM casework.log")
    screens: dict[str, dict[str, str]] = {
        "": {"case": ""},
        **{name: {} for name in ("footage", "people", "watches", "staff", "retention", "log")},
        "source": {"source": desk.source("door.avi")},
        "person": {"person": "Subject A"},
        "search": {"search": search},
    }
    for login, wanted in ("reader", set()), ("auditor", {"Save report", "Verify the log"}):
        controls: set[str] = set()
        for screen, values in screens.items():
            page = desk.visit(login, screen, **values)
            controls.update(page.texts("main :is(button, canvas, [type=file], [type=checkbox])"))
        same(controls, wanted)
        same(len(page.texts(".candidate")), 10)
        page.press("Verdicts", ".candidate", "inconclusive")
        page.see(f"reviewer_1, ears: {AWKWARD}", "details p")
    same(desk.sql("SELECT count(*) FROM casework.log"), entries)


@step
def an_auditor_saves_a_report_and_verifies_the_log(desk: Desk) -> None:
    page = desk.page
    assert "reviewer_2" in desk.download(lambda: page.press("Save report")).read_text("utf-8")
    same(desk.last_entry("report")[0], "auditor")
    desk.visit("auditor", "log").press("Verify the log")
    page.see("The log is intact.")


run_steps()
