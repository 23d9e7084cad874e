"""A plain gallery has the search page too, and pixel methods show the regions that count."""

import shutil
from pathlib import Path

from browser import Browser
from desk import AWKWARD, FILES, ONE_FACE, Desk, film, run_steps, same, step
from desk import unprivileged, whole_archive
from selenium.webdriver import Keys

SOUGHT = f"{AWKWARD}.avi"


def search_table(desk: Desk, *options: str) -> Browser:
    """Ingests the named folder into a database without casework, and drops a photo."""
    database = f"plain_{len(options)}"
    desk.sql(f"CREATE DATABASE {database}")
    unprivileged("psql", "--dbname", database, "--command", "CREATE EXTENSION facevw")
    unprivileged("facevw", "ingest", "--dbname", database, *options, desk.named)
    page = desk.page
    page.open(desk.serve("postgres", "--dbname", database))
    page.see("Drop a photo or a clip to search")
    same(page.texts("#side a.screen"), [])
    page.drop(ONE_FACE)
    page.wait("all('.candidate').length")
    return page


def shows_regions(page: Browser) -> None:
    """The first candidate has the most heat, as it has the most words in common."""
    heat = page.wait("""all(".heat").length && all(".candidate")
            .map((each) => [...each.querySelectorAll(".heat rect")]
            .reduce((sum, cell) => sum + Number(getComputedStyle(cell).opacity), 0))""")
    assert heat[0] == max(heat) > min(heat), heat


@step
def search_a_table_by_embeddings(desk: Desk) -> None:
    film(desk.named / SOUGHT, 130)
    for name in "44.jpg", "50.jpg", "54.jpg", "87.jpg":
        shutil.copy(FILES / "references" / name, desk.named)
    page = search_table(desk)
    same(page.texts(".candidate .muted bdi")[0], f"named/{SOUGHT}")
    same((len(page.texts(".candidate")), page.texts(".heat")), (5, []))
    desk.reload()


@step
def play_and_export_its_candidate(desk: Desk) -> None:
    page = desk.page
    page.press("Play candidate 1")
    page.wait("all('.player .primary')[0].innerText === 'Play' && all('rect.subject').length")
    assert "Box a missed face" not in page.texts("button")
    names = whole_archive(desk.download(lambda: page.press("Export")))
    assert {".png", ".mp4"} <= {Path(name).suffix for name in names}, names
    page.keys(Keys.ESCAPE)
    desk.close_job("Remove this copy")


@step
def search_a_table_by_pixels(desk: Desk) -> None:
    page = search_table(desk, "--method=lbp")
    same(page.texts(".candidate .muted bdi")[0], f"named/{SOUGHT}")
    shows_regions(page)


@step
def search_a_case_by_pixels(desk: Desk) -> None:
    desk.open_case("pixels")
    desk.serve("investigator", "--dbname=postgres")
    page = desk.visit("investigator", "footage", "pixels")
    page.press("Options")
    page.fill({"Search by": "whitened"})
    page.drop(desk.named)
    desk.job("Done.")
    desk.close_job()
    same(desk.sql("SELECT method FROM casework.cases WHERE case_name = 'pixels'"), ["whitened"])
    desk.visit("investigator", "search", "pixels").drop(ONE_FACE)
    shows_regions(page)
    same(page.texts(".candidate .muted bdi")[0], f"named/{SOUGHT}")


run_steps()
