// The frame around the screens: it follows the address, and offers what the person's duties allow.

import { address, currentAddress, go, refresh } from "./lib/address.js";
import { request } from "./lib/api.js";
import { Case, SEEING } from "./lib/case.js";
import { badge, button, empty, fill, h } from "./lib/dom.js";
import { onKeys } from "./lib/keys.js";
import { Cancelled } from "./parts/dialog.js";
import { showHelp } from "./parts/help.js";
import { showJobs } from "./parts/jobs.js";
import { notify, problemText } from "./parts/notices.js";
import { casesScreen } from "./screens/cases.js";
import { footageScreen } from "./screens/footage.js";
import { galleryScreen } from "./screens/gallery.js";
import { logScreen } from "./screens/log.js";
import { peopleScreen } from "./screens/people.js";
import { personScreen } from "./screens/person.js";
import { retentionScreen } from "./screens/retention.js";
import { reviewScreen } from "./screens/review.js";
import { searchScreen } from "./screens/search.js";
import { sourceScreen } from "./screens/source.js";
import { staffScreen } from "./screens/staff.js";
import { watchesScreen } from "./screens/watches.js";

/**
 * @typedef {object} Screen
 * @property {string} name In the address.
 * @property {(it: Case, visit: import("./lib/case.js").Visit) => Promise<Child>} show
 * @property {Duty[]} duties
 * @property {string} title Of its entry in the menu, which a part of another screen shares.
 */

/** @type {Screen[]} */
const SCREENS = [
  { name: "review", show: reviewScreen, duties: ["reviewer"], title: "Review" },
  { name: "search", show: searchScreen, duties: SEEING, title: "Search" },
  { name: "footage", show: footageScreen, duties: [...SEEING, "manager"], title: "Footage" },
  { name: "source", show: sourceScreen, duties: [...SEEING, "manager"], title: "Footage" },
  { name: "people", show: peopleScreen, duties: [...SEEING, "manager"], title: "People" },
  { name: "person", show: personScreen, duties: SEEING, title: "People" },
  { name: "watches", show: watchesScreen, duties: [...SEEING, "manager"], title: "Watches" },
  { name: "staff", show: staffScreen, duties: ["manager", "auditor"], title: "Staff" },
  { name: "retention", show: retentionScreen, duties: ["manager", "auditor"], title: "Retention" },
  { name: "log", show: logScreen, duties: ["manager", "auditor"], title: "Log" },
];

const STATES = {
  open: null,
  closed: "This case is closed, so nothing can be added or searched. A manager can reopen it.",
  erased: "This case has been erased. Its faces and answers are gone, and its log remains.",
};

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const side = /** @type {HTMLElement} */ (document.getElementById("side"));

/** @type {Session | undefined} */
let session;
let visit = new AbortController();

/** @param {Case} it */
function groundsButton(it) {
  const grounds = it.statedGrounds;
  return button(
    [
      h("small", {}, "Logged as"),
      grounds
        ? [h("bdi", {}, grounds.purpose), h("bdi", "muted", grounds.authorisation)]
        : h("span", {}, "State a purpose"),
    ],
    () => it.stateGrounds(),
    "grounds",
  );
}

/**
 * @param {Session} who
 * @param {Case} [it]
 * @param {Screen} [current]
 */
function showMenu(who, it, current) {
  const offered = SCREENS.filter((screen, i) => it?.has(...screen.duties) && screen.title !== SCREENS[i - 1]?.title);
  fill(
    side,
    h(
      "a",
      { class: "brand", href: address("") },
      h("img", { src: "icon.svg", alt: "" }),
      who.table ? "facevw" : "All cases",
    ),
    it && [
      h(
        "div",
        "case",
        h("bdi", {}, it.name),
        " ",
        it.row.state !== "open" && badge(it.row.state),
        it.isGallery && badge("gallery"),
      ),
      offered.map(({ name, title }, i) =>
        h(
          "a",
          { class: "screen", href: it.address(name), "aria-current": title === current?.title && "page" },
          title,
          h("kbd", { "aria-hidden": "true" }, i + 1),
        ),
      ),
      it.mayInvestigate && groundsButton(it),
    ],
    h(
      "footer",
      {},
      h("div", {}, h("bdi", {}, who.user), h("small", {}, who.database)),
      button("?", showHelp, { class: "quiet", "aria-label": "Keys" }),
    ),
  );
}

/**
 * @param {AbortSignal} signal
 * @returns {Promise<Child>}
 */
async function currentScreen(signal) {
  const { screen: name, values } = currentAddress();
  const who = /** @type {Session} */ (session ??= await request("session"));
  const all = who.table ? [] : await Case.all();
  const it = all.find((each) => each.name === values.case);
  const allowed = SCREENS.filter((screen) => it?.has(...screen.duties));
  const screen = name ? allowed.find((each) => each.name === name) : allowed.at(0);
  signal.throwIfAborted();
  showMenu(who, it, screen);
  addEventListener("grounds", () => showMenu(who, it, screen), { signal });
  document.title = [screen?.title, it?.name, "facevw"].filter(Boolean).join(" · ");
  if (who.table) return galleryScreen({ session: who, values, signal });
  if (!values.case) return casesScreen(all, who);
  if (it && screen) {
    const state = STATES[it.row.state];
    return [state && h("p", "caution", state), await screen.show(it, { session: who, values, signal })];
  }
  return empty(
    "This page is not among yours",
    "Your duties do not cover it, or the case does not exist.",
    h("a", { href: address("") }, "Your cases"),
  );
}

/** @param {unknown} problem */
const failure = (problem) =>
  problem instanceof Cancelled
    ? empty(
        "Faces are shown only for a stated purpose",
        "It goes into the case’s log with your name.",
        button("State a purpose", refresh, "primary"),
      )
    : h("div", "empty", problemText(problem), button("Try again", refresh, "primary"));

/** @param {boolean} isNewPlace Otherwise the screen keeps its position. */
async function show(isNewPlace) {
  visit.abort();
  const { signal } = (visit = new AbortController());
  main.ariaBusy = "true";
  const content = await currentScreen(signal).catch(failure);
  if (signal.aborted) return;
  const position = isNewPlace ? 0 : scrollY;
  fill(main, content);
  // A long list starts again with its first page, and needs room until it has loaded as far as it was.
  main.style.setProperty("--reached", `${position}px`);
  main.ariaBusy = "false";
  scrollTo(0, position);
  if (!document.querySelector("dialog[open]")) main.focus({ preventScroll: true });
}

/** @param {unknown} problem */
function report(problem) {
  const isExpected = problem instanceof Cancelled || (problem instanceof Error && problem.name === "AbortError");
  if (!isExpected) notify(problem instanceof Error ? problem : new Error(String(problem)));
}

/** @param {number} index */
const openScreen = (index) => () => {
  const link = side.querySelectorAll("a.screen")[index];
  if (link instanceof HTMLAnchorElement) go(link.hash);
};

function focusFirstFaceInSight() {
  const faces = [...main.querySelectorAll(":is(.wall, .candidates) > *")];
  const control = faces.find((each) => each.getBoundingClientRect().top >= 0)?.querySelector("a, button");
  if (control instanceof HTMLElement) control.focus();
}

// This also comes when only the address's fragment changes.
addEventListener("popstate", () => show(true));
addEventListener("refresh", () => show(false));
addEventListener("unhandledrejection", (event) => (event.preventDefault(), report(event.reason)));
addEventListener("error", (event) => report(event.error));

// A file that is dropped where no screen takes it would replace the page.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());

onKeys(main, {
  "?": showHelp,
  f: focusFirstFaceInSight,
  a: () => /** @type {HTMLElement | null} */ (main.querySelector(".selection button"))?.focus(),
  ...Object.fromEntries(SCREENS.map((_, index) => [index + 1, openScreen(index)])),
});
// Another tab may have started or closed a job.
addEventListener("focus", showJobs);
show(true);
showJobs();
