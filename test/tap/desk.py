"""What the workbench's tests share: a copy of the worked case, its servers, and one browser.

These tests run as the caller, since Chromium needs a sandbox unless it runs as root, and many
containers allow none. The database and "facevw serve" run unprivileged.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from zipfile import ZipFile

import psycopg
from browser import Browser, serving, until

PROJECT = Path(os.environ["FACEVW_PROJECT"])
SANDBOX = Path(os.environ["FACEVW_SANDBOX"])
UNPRIVILEGED = PROJECT / "src/tools/scripts/unprivileged"

# The first test of a run makes these, and no test changes them.
WORKED = SANDBOX / "worked"
FILES = WORKED / "files"
ONE_FACE, THREE_FACES, CAR_PARK = (
    FILES / "to-try" / name for name in ("one-face.jpg", "three-faces.jpg", "car-park.mp4")
)

AWKWARD = """<img src=x onerror=alert(1)> "it's" 5%41 #1? a&b=c+d \\ é顔"""
PURPOSE, AUTHORISATION = f"Why {AWKWARD}", "W-18"
AS_STATED = ("investigator", PURPOSE, AUTHORISATION)

# The pages catch their own errors and show them, so whatever they show as a problem is logged too.
# Good news fades by itself, so it is kept here.
WATCHDOG = """
window.news = [];
new MutationObserver((changes) => {
  for (const node of changes.flatMap((change) => [...change.addedNodes])) {
    if (/\\bmatch/i.test(node.textContent)) console.error("The page says 'match'.");
    if (!(node instanceof Element)) continue;
    if (node.matches(".notice")) news.push(node.firstChild.textContent);
    for (const each of [node, ...node.querySelectorAll(".problem")])
      if (each.matches(".problem")) console.error(`Problem: ${each.textContent}`);
  }
}).observe(document, { childList: true, subtree: true });
"""


def same(got: object, wanted: object) -> None:
    assert got == wanted, f"got {got!r}, wanted {wanted!r}"


def unprivileged(*command: str | Path) -> str:
    done = subprocess.run([UNPRIVILEGED, *command], capture_output=True, text=True)
    assert done.returncode == 0, f"{command}: {done.stderr}"
    return done.stdout


def ffmpeg(*arguments: str | Path, given: bytes = b"") -> bytes:
    return subprocess.check_output(["ffmpeg", "-loglevel", "error", "-y", *arguments], input=given)


def film(path: Path, person: int) -> Path:
    """Half a second in which one drawn person walks by."""
    path.parent.mkdir(parents=True, exist_ok=True)
    pictures = subprocess.check_output(["draw-scene", "1", "5", f"{person}@0"])
    ffmpeg("-f", "ppm_pipe", "-framerate", "10", "-i", "-", f"file:{path}", given=pictures)
    return path


def whole_archive(path: Path) -> list[str]:
    """The names in a saved archive, whose checksums must hold."""
    with ZipFile(path) as archive:
        same(archive.testzip(), None)
        names = archive.namelist()
        if "SHA256SUMS" in names:
            same(
                sorted(archive.read("SHA256SUMS").decode().splitlines()),
                sorted(
                    f"{sha256(archive.read(name)).hexdigest()}  {name}"
                    for name in names
                    if name != "SHA256SUMS"
                ),
            )
        return sorted(names)


class Desk:
    def __init__(self, cleanup: ExitStack) -> None:
        self.cleanup = cleanup
        self.folder = Path(unprivileged("mktemp", "-d", SANDBOX / "desk.XXXXXX").strip())
        self.named = self.folder / "named"
        self.named.mkdir()
        self.servers: dict[str, tuple[str, subprocess.Popen[str]]] = {}
        self.address = ""
        self.expects_refusals = False
        cleanup.callback(shutil.rmtree, self.folder)
        os.environ["PGHOST"] = str(self.folder)
        if not (WORKED / "data").exists():
            self.work_the_case()
        unprivileged("cp", "-a", WORKED / "data", self.folder)
        self.database("start")
        cleanup.callback(self.database, "stop")

    def work_the_case(self) -> None:
        unprivileged(
            *("initdb", "--no-sync", "--auth=trust", "--username=postgres", "--encoding=UTF8"),
            *("--locale=C", self.folder / "data"),
        )
        self.database("start")
        try:
            unprivileged("env", "FACEVW_FACES=", PROJECT / "src/tools/demo/worked-case", FILES)
        finally:
            self.database("stop")
        (self.folder / "data").rename(WORKED / "data")

    def database(self, action: str) -> None:
        unprivileged(
            *("pg_ctl", action, "--pgdata", self.folder / "data", "--timeout=300"),
            *("--log", self.folder / "log"),
            f"--options=-k {self.folder} -c listen_addresses= -c fsync=off -c jit=off",
        )

    def connect(self, login: str = "postgres") -> psycopg.Connection[Any]:
        return psycopg.connect(user=login, autocommit=True)

    def sql(self, query: str, *values: object, login: str = "postgres") -> list[Any]:
        """The rows, or their values if there is one column."""
        with self.connect(login) as connection:
            cursor = connection.execute(query, values or None)
            rows = cursor.fetchall() if cursor.description else []
            return [row[0] if len(row) == 1 else row for row in rows]

    def open_case(self, name: str) -> None:
        self.sql("SELECT casework.open_case(%s)", name, login="manager")
        self.sql(
            "SELECT casework.assign(%s, 'investigator', 'investigator')", name, login="manager"
        )

    def source(self, file: str) -> str:
        """The whole name of the source that has this file name."""
        names = self.sql("SELECT source FROM casework.sources")
        return str(next(name for name in names if name.endswith(f"/{file}")))

    def last_entry(self, action: str) -> Any:
        """Who did it, why, and under which authorisation."""
        return self.sql(
            """SELECT actor, purpose, authorisation FROM casework.log
            WHERE action = %s ORDER BY ended_at DESC LIMIT 1""",
            action,
        )[0]

    def serve(self, login: str, *options: str | Path) -> str:
        """Replaces the login's server. By default its one named folder is self.named."""
        if login in self.servers:
            self.servers[login][1].terminate()
        command: list[str | Path] = [UNPRIVILEGED, "facevw", "serve", "--username", login]
        command += ["--store", self.folder / "store", *(options or [self.named])]
        self.servers[login] = self.cleanup.enter_context(serving(command))
        return self.servers[login][0]

    @cached_property
    def page(self) -> Browser:
        page = self.cleanup.enter_context(Browser())
        self.prepare_tab(page)
        return page

    def prepare_tab(self, page: Browser) -> None:
        command = page.driver.execute_cdp_cmd
        command("Page.addScriptToEvaluateOnNewDocument", {"source": WATCHDOG})
        command("Emulation.setTimezoneOverride", {"timezoneId": "Europe/Berlin"})

    def visit(self, login: str, screen: str = "", case: str = "demo", **values: str) -> Browser:
        """Goes to a screen, with the purpose already stated."""
        address = self.servers[login][0] if login in self.servers else self.serve(login)
        if address != self.address:
            self.page.open(address)
            self.address = address
        self.page.run(
            """const [name, purpose, authorisation, place] = arguments;
            sessionStorage.setItem(`grounds ${name}`, JSON.stringify({purpose, authorisation}));
            for (const dialog of dialogs) dialog.close();
            history.pushState(null, "", place);
            dispatchEvent(new PopStateEvent("popstate"));""",
            case,
            PURPOSE,
            AUTHORISATION,
            f"#/{screen}?{urlencode({'case': case, **values})}",
        )
        self.page.wait("dialogs.length === 0")
        return self.page

    def form(self, opener: str, values: dict[str, str], submit: str, *where: str) -> None:
        """Opens a form, fills it in and sends it."""
        self.page.press(opener, *where)
        self.page.fill(values)
        self.page.press(submit)

    def reload(self) -> None:
        """Demands that the screen comes back as it was."""
        before = self.page.wait("document.querySelector('main').innerText")
        self.page.driver.refresh()
        self.page.wait("document.querySelector('main').innerText === arguments[0]", before)

    def download(self, start: Callable[[], object]) -> Path:
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        self.page.driver.execute_cdp_cmd(
            "Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(folder)}
        )
        start()
        return Path(until(lambda: [*filter(is_saved, folder.glob("[!.]*"))], "a download")[0])

    def job(self, state: str) -> str:
        """Waits until the newest job says this, and gives all that it says."""
        return str(self.page.see(state, ".job:first-child").text)

    def close_job(self, label: str = "Close") -> None:
        self.page.press(label, ".job")
        self.page.wait("all('.job').length === 0")

    def refused(self, pattern: str) -> None:
        """Waits for a problem, demands that it says this, and takes it off the console."""
        said = self.page.wait("all('.problem').at(-1)?.textContent")
        assert re.search(pattern, said), said
        self.page.run("for (const each of all('.notice:has(.problem)')) each.remove()")
        self.expects_refusals = True
        complaints = self.complaints()
        assert len(complaints) == 1 and "Problem: " in complaints[0], complaints

    def complaints(self) -> list[str]:
        """What is new on the console. The browser notes each refused request there too."""
        entries = self.page.driver.get_log("browser") if "page" in vars(self) else []
        ignored = "network" if self.expects_refusals else None
        return [each["message"] for each in entries if each["source"] != ignored]


def is_saved(path: Path) -> bool:
    return path.suffix != ".crdownload" and path.stat().st_size > 0


def reason_to_skip() -> str | None:
    errors = subprocess.run(
        [UNPRIVILEGED, "facevw", "ingest", "--dbname", "port=invalid", "absent"],
        capture_output=True,
        text=True,
    ).stderr
    if "needs FFmpeg" in errors:
        return "needs a client built with FFmpeg"
    if "cannot read the model" in errors:
        return "needs the models, in a folder that all can read: make models"
    return None


STEPS: list[Callable[[Desk], None]] = []
step = STEPS.append


def run_steps() -> None:
    """Each step is one test, named by its function. Any complaint on the console fails it."""
    if reason := reason_to_skip():
        print(f"1..0 # SKIP {reason}")
        return
    print(f"1..{len(STEPS)}")
    with ExitStack() as cleanup:
        desk = Desk(cleanup)
        for number, each in enumerate(STEPS, 1):
            name = f"{number} - {each.__name__.replace('_', ' ')}"
            desk.expects_refusals = False
            try:
                each(desk)
                same(desk.complaints(), [])
                print(f"ok {name}", flush=True)
            except Exception:
                print(f"not ok {name}", flush=True)
                print(traceback.format_exc()[:3000], *desk.complaints(), sep="\n", file=sys.stderr)
                if desk.address:
                    print(desk.page.run("return document.body.innerText")[-800:], file=sys.stderr)
                desk.address = ""
