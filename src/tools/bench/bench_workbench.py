"""facevw serve: how soon its pages can be used in a large case, also while footage is added."""

import os
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlencode

import psycopg
from bench_casework import BATCH, draw_embeddings
from browser import Browser, serving
from harness import Connection, connect, drop_database, load_crops, print_table, seconds, value_of

DATABASE = "workbench"
TURNS = 5
TRACKS_A_SOURCE = 100
PICTURES = 200
SEARCHES = 500
REVIEWS = 200
LONG_VIDEO_SECONDS = 3600

ADD = f"""
SELECT casework.add_tracks('demo', %(source)s, ARRAY(
           SELECT casework.face(n::text, 1, image, embedding, n %% {TRACKS_A_SOURCE} * 2,
                                box '(0,0),(64,80)')
           FROM drawn JOIN pictures ON frame_id = n %% {PICTURES} + 1
           WHERE batch = %(number)s * {TRACKS_A_SOURCE} / {BATCH}
             AND n / {TRACKS_A_SOURCE} = %(number)s)),
       casework.describe_source('demo', %(source)s, 'Camera ' || %(number)s %% 20, 'Town',
                                timestamptz '2024-07-02Z' + %(number)s * interval '5 minutes')
"""

ASK = "SELECT search FROM casework.search('demo', 'benchmark', 'W-17', track => %s)"

PHOTO_SEARCH = "SELECT min(search) FROM casework.searches WHERE arguments LIKE '%one-face%'"

GROUNDS = {"purpose": "benchmark", "authorisation": "W-17"}

# A page counts as usable once it is built and the browser has drawn it.
PAINTED = "requestAnimationFrame(() => setTimeout(arguments[0]))"


def login(name: str) -> Connection:
    return psycopg.connect(dbname=DATABASE, user=name, autocommit=True)


def fill(folder: Path, tracks: int) -> None:
    """The demo's worked case gains so many tracks, all grouped, and searches and reviews."""
    drop_database(DATABASE)
    with connect("postgres") as admin:
        admin.execute(f"CREATE DATABASE {DATABASE}")
    environment = os.environ | {"PGDATABASE": DATABASE, "FACEVW_FACES": ""}
    work: list[str | Path] = ["src/tools/demo/worked-case", folder]
    subprocess.run(work, env=environment, check=True, capture_output=True)
    subprocess.run(["build/bin/draw-faces", folder / "crops", str(PICTURES), "1", "1"], check=True)
    with connect(DATABASE) as admin, login("investigator") as user:
        tables = "SELECT tablename FROM pg_tables WHERE schemaname = 'casework_store'"
        for (table,) in admin.execute(tables).fetchall():
            admin.execute(f"ALTER TABLE casework_store.{table} SET (autovacuum_enabled = off)")
        load_crops(admin, folder / "crops", "pictures")
        admin.execute("GRANT SELECT ON pictures TO PUBLIC")
        draw_embeddings(admin, tracks // BATCH)
        for number in range(tracks // TRACKS_A_SOURCE):
            user.execute(ADD, {"source": f"video {number}", "number": number})
        user.execute("SELECT casework.suggest_persons('demo', 'benchmark', 'W-17')")
        for number in range(SEARCHES):
            search = value_of(user, ASK, str(number * 4))
            if number < REVIEWS:
                user.execute("SELECT casework.request_review(%s, '{1}')", [search])
    for reviewer in ("reviewer_1", "reviewer_2"):
        with login(reviewer) as user:
            user.execute(
                "SELECT casework.review(ticket, 'same')"
                f" FROM (SELECT ticket FROM casework.review_queue LIMIT {REVIEWS // 2}) half"
            )


@contextmanager
def workbench(folder: Path, name: str) -> Iterator[str]:
    options = ["--dbname", DATABASE, "--username", name, "--store", str(folder / "store")]
    with serving(["facevw", "serve", *options, folder]) as (address, _):
        yield address


def page(screen: str, **values: str) -> str:
    return f"#/{screen}?" + urlencode({"case": "demo", **values})


def summary(times: list[float]) -> str:
    return f"{statistics.median(times):.2f} ({max(times):.2f})"


def timed(browser: Browser, start: str, step: Callable[[], object]) -> str:
    """Each turn starts from a newly loaded page."""

    def work() -> None:
        step()
        browser.driver.execute_async_script(PAINTED)

    times = []
    for _ in range(TURNS):
        browser.open(start) if start else browser.driver.get("about:blank")
        times.append(seconds(work))
    return summary(times)


def measure(browser: Browser, folder: Path, addresses: dict[str, str]) -> dict[str, str]:
    own = addresses["investigator"]
    with login("investigator") as user:
        search = value_of(user, PHOTO_SEARCH)

    def loading(name: str, fragment: str, selector: str) -> str:
        def load() -> None:
            browser.driver.get(addresses[name] + fragment)
            browser.wait("all(arguments[0]).length", selector)

        return timed(browser, "", load)

    def drop_photo() -> None:
        browser.drop(folder / "to-try/one-face.jpg")
        browser.wait("all('.candidate').length")

    def scroll() -> None:
        tiles = browser.run("scrollTo(0, 1e6); return all('.tile').length")
        browser.wait("all('.tile').length > arguments[0]", tiles)

    def play() -> None:
        browser.run("all('.playable')[0].click()")
        browser.wait("all('output')[0]?.textContent")

    return {
        "Cases": loading("investigator", "", "td"),
        "Earlier searches": loading("investigator", page("search"), "td"),
        "An answer": loading("investigator", page("search", search=search), ".candidate"),
        "A dropped photo's candidates": timed(browser, own + page("search"), drop_photo),
        "A candidate's first frame": timed(browser, own + page("search", search=search), play),
        "Footage": loading("investigator", page("footage"), "td"),
        "A source": loading("investigator", page("source", source="video 7"), ".tile"),
        "The wall": loading("investigator", page("people"), ".tile"),
        "The wall's next 60": timed(browser, own + page("people"), scroll),
        "The list of persons": loading("investigator", page("people", show="list"), "td"),
        "A person": loading("investigator", page("person", person="Subject A"), ".tile"),
        "Watches": loading("investigator", page("watches"), ".candidate"),
        "Review": loading("reviewer_1", page("review"), ".pane"),
        "Retention": loading("manager", page("retention"), "td"),
        "The log": loading("manager", page("log"), "td"),
    }


@contextmanager
def adding_footage(browser: Browser, folder: Path, address: str) -> Iterator[None]:
    """An ingest that the workbench has started runs all the while."""
    loop = ["-stream_loop", "-1", "-i", str(folder / "to-try/car-park.mp4")]
    length = ["-t", str(LONG_VIDEO_SECONDS), "-codec", "copy", str(folder / "long.mp4")]
    subprocess.run(["ffmpeg", "-nostdin", "-loglevel", "error", "-y", *loop, *length], check=True)
    browser.open(address + page("footage"))
    browser.drop(folder / "long.mp4")
    browser.see("Running", ".job")
    yield
    browser.open(address + page("footage"))
    browser.press("Cancel")
    browser.see("Cancelled", ".job")


def report(folder: Path, tracks: int) -> None:
    with Browser() as browser, ExitStack() as stack:
        addresses = {
            name: stack.enter_context(workbench(folder, name))
            for name in ("investigator", "reviewer_1", "manager")
        }
        browser.open(addresses["investigator"])
        browser.run("sessionStorage['grounds demo'] = JSON.stringify(arguments[0])", GROUNDS)
        fresh = measure(browser, folder, addresses)
        with connect(DATABASE) as admin:
            admin.execute("ANALYZE")
        analysed = measure(browser, folder, addresses)
        with adding_footage(browser, folder, addresses["investigator"]):
            busy = measure(browser, folder, addresses)
    print_table(
        f"Seconds until it is shown, in a case of {tracks:,} tracks: median (slowest)",
        ["", "Before ANALYZE", "After ANALYZE", "While footage is added"],
        [[name, fresh[name], analysed[name], busy[name]] for name in fresh],
    )


def run(quick: bool) -> None:
    tracks = 5000 if quick else 100000
    with tempfile.TemporaryDirectory() as folder:
        fill(Path(folder), tracks)
        report(Path(folder), tracks)
    drop_database(DATABASE)
