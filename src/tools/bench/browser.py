"""Starts "facevw serve", and works its pages in headless Chromium as a person would."""

import os
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.common.exceptions import (
    ElementClickInterceptedException,
    StaleElementReferenceException,
)
from selenium.webdriver.chrome.service import Service

PATIENCE_SECONDS = 300
POLL_SECONDS = 0.02

# Scripts look in the topmost dialog if one is open, since the rest cannot be used then.
PRELUDE = """
const dialogs = [...document.querySelectorAll("dialog")];
const all = (selector) => [...(dialogs.at(-1) ?? document).querySelectorAll(selector)];
const isReady = dialogs.length > 0 || document.querySelector("main")?.ariaBusy === "false";
"""


def until(find: Callable[[], Any], what: str) -> Any:
    """Waits for a true value, and gives it. A long wait looks less often."""
    start = time.monotonic()
    while not (found := find()):
        waited = time.monotonic() - start
        if waited > PATIENCE_SECONDS:
            raise TimeoutError(f"waited in vain for {what}")
        time.sleep(max(POLL_SECONDS, waited / 20))
    return found


@contextmanager
def serving(command: Sequence[str | Path]) -> Iterator[tuple[str, subprocess.Popen[str]]]:
    """Runs a whole command line of "facevw serve". Gives its address and its process."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            address = server.stdout.readline().strip()
            if not address:
                raise RuntimeError("facevw serve did not start")
            yield address, server
        finally:
            server.terminate()


def program(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise RuntimeError(f"{name} is missing; install chromium and chromium-driver")
    return path


class Browser:
    """One window. A step that the page answers at once returns when the screen is ready."""

    def __init__(self, width: int = 1366, height: int = 768) -> None:
        selenium: Any = webdriver
        options = selenium.ChromeOptions()
        options.binary_location = program("chromium")
        options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
        for flag in (
            "headless",
            f"window-size={width},{height}",
            "no-first-run",
            "disable-gpu",
            "disable-quic",
            "disable-background-networking",
            "disable-component-update",
            "disable-sync",
            "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ):
            options.add_argument(f"--{flag}")
        # Chromium refuses to start as root with its sandbox.
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        self.driver = selenium.Chrome(service=Service(program("chromedriver")), options=options)

    def __enter__(self) -> "Browser":
        return self

    def __exit__(self, *failure: object) -> None:
        self.driver.quit()

    def run(self, script: str, *arguments: object) -> Any:
        """The script may use all(selector), dialogs, isReady and arguments."""
        return self.driver.execute_script(PRELUDE + script, *arguments)

    def wait(self, expression: str, *arguments: object) -> Any:
        """Waits until the screen is ready and the JavaScript expression is true, and gives it."""
        script = f"return isReady && ({expression})"
        return until(lambda: self.run(script, *arguments), f"{expression} {arguments}")

    def open(self, address: str) -> None:
        """Loads the page anew, even if only the address's fragment differs."""
        self.driver.get("about:blank")
        self.driver.get(address)
        self.wait("true")

    def texts(self, selector: str) -> list[str]:
        return list(self.run("return all(arguments[0]).map((e) => e.innerText.trim())", selector))

    def see(self, text: str, selector: str = ":scope > *") -> Any:
        """Waits for an element that shows the text, and gives the first."""
        return self.wait(
            "all(arguments[1]).find((e) => e.innerText?.includes(arguments[0]))", text, selector
        )

    def press(self, label: str, within: str = "", holding: str = "") -> None:
        """Clicks a control by its text or its ARIA label, perhaps in a part that holds a text."""

        def click() -> Any:
            control, dialogs = self.wait(
                """((found) => found && [found, dialogs.length])(
                    all(`${arguments[1]} :is(a, button, summary, .ticks label, input)`).find((e) =>
                        [e.ariaLabel, e.innerText.split("\\n")[0]].includes(arguments[0])
                        && e.closest(arguments[1] || "*").textContent.includes(arguments[2])
                        && !e.ariaBusy && e.checkVisibility()))""",
                label,
                within,
                holding,
            )
            try:
                self.run(
                    "window.pressed = arguments[0]; pressed.scrollIntoView({block: 'center'})",
                    control,
                )
                control.click()
            except (StaleElementReferenceException, ElementClickInterceptedException):
                return None
            return [dialogs]

        # A button that opens a dialog stays busy until that closes.
        self.wait(
            """dialogs.length > arguments[0]
                || dialogs.every((e) => e.open) && !(pressed.isConnected && pressed.ariaBusy)""",
            *until(click, f"a click on {label}"),
        )

    def fill(self, values: Mapping[str, str]) -> None:
        """Sets fields by their labels."""
        for label, value in values.items():
            control = self.wait(
                """all("label.field").find((e) => e.firstChild.textContent === arguments[0])
                    ?.control ?? all("input").find((e) => e.ariaLabel === arguments[0])""",
                label,
            )
            self.run(
                """arguments[0].value = arguments[1];
                arguments[0].dispatchEvent(new Event("change", {bubbles: true}))""",
                control,
                value,
            )

    def keys(self, *keys: str) -> None:
        """Types into whatever has the focus."""
        self.driver.switch_to.active_element.send_keys(*keys)

    def drop(self, *paths: Path) -> None:
        """Drops files or folders on the page."""
        files = [str(path.absolute()) for path in paths]
        data = {"items": [], "files": files, "dragOperationsMask": 1}
        for step in ("dragEnter", "dragOver", "drop"):
            self.driver.execute_cdp_cmd(
                "Input.dispatchDragEvent", {"type": step, "x": 500, "y": 200, "data": data}
            )
