// The tray of jobs: ingests, exports and hand-overs, which go on in the server when the page closes.

import { request, withoutPrefix } from "../lib/api.js";
import { button, fill, h, save } from "../lib/dom.js";

const POLL_MILLISECONDS = 500;
const RETRY_MILLISECONDS = 5000;

/** @typedef {{share: number, stop: AbortController}} Upload */

/**
 * The jobs whose files this tab is sending.
 * @type {Map<string, Upload>}
 */
export const uploads = new Map();

/** @type {Map<string, {look: string, element: HTMLElement}>} */
const shown = new Map();

/** Those that were seen running, and those that this tab has started. */
const [running, started] = [new Set(), new Set()];

/** @type {number | undefined} */
let timer;

/** @param {Job} job */
const download = (job) => save(`api/job/download?id=${job.id}`, `${job.title}.zip`);

/** @param {Job} job */
function stateOf({ id, state, status }) {
  if (uploads.has(id)) return "Sending the files. Keep this tab open until that is done.";
  return {
    new: "The upload has not finished. Add the files that arrived, then drop the rest again.",
    running: "Running. It goes on if you close this tab.",
    cancelled: "Cancelled. What was finished is kept.",
    interrupted: "Interrupted. What was finished is kept, and is not done twice.",
    ended: ["Done.", "Done, but see below."][status ?? 0] ?? "Stopped by an error. Mend its cause, then resume.",
  }[state];
}

/** @param {Job} job */
function card(job) {
  const { id, state } = job;
  const upload = uploads.get(id);
  const isActive = upload !== undefined || state === "running";
  const isFinished = state === "ended" && (job.status ?? 0) <= 1;
  const step = (/** @type {string} */ name) => () => request(`job/${name}`, { id }).then(showJobs);
  // An export only lists the paths that it has written. An upload is named without the job's folder.
  const messages = job.messages.split("\n").filter((line) => line && !line.startsWith("/"));
  return h(
    "article",
    { class: "job", "data-state": state },
    h("strong", {}, job.title),
    job.case_name && h("small", {}, " · ", h("bdi", {}, job.case_name)),
    h("p", "muted", stateOf(job)),
    isActive && h("progress", { "aria-label": "Progress" }),
    messages.length > 0 &&
      h(
        "ul",
        { tabindex: 0 },
        messages.map((line) => h("li", {}, withoutPrefix(line).split(`/${id}/`).at(-1))),
      ),
    h(
      "div",
      "actions",
      isActive
        ? button("Cancel", upload ? () => upload.stop.abort() : step("cancel"))
        : [
            job.has_files && button("Save", () => download(job), "primary"),
            !isFinished && button(state === "new" ? "Add what arrived" : "Resume", () => startJob(id), "primary"),
            button(state === "new" ? "Discard" : job.has_files ? "Remove this copy" : "Close", step("remove")),
          ],
    ),
  );
}

/** @param {Job} job */
function noteEnd(job) {
  if (job.state === "running") running.add(job.id);
  else if (running.delete(job.id)) {
    if (started.has(job.id) && job.has_files) download(job);
    dispatchEvent(new Event("job-end"));
  }
}

/** A card is made again only when it changes, so that it keeps the keyboard's focus. */
export async function showJobs() {
  const tray = /** @type {HTMLElement} */ (document.getElementById("jobs"));
  /** @type {Job[] | null} */
  const jobs = await request("jobs").catch(() => null);
  clearTimeout(timer);
  if (!jobs) {
    timer = setTimeout(showJobs, RETRY_MILLISECONDS);
    return;
  }
  const cards = jobs
    .sort((one, other) => other.id.localeCompare(one.id))
    .map((job) => {
      const look = JSON.stringify([{ ...job, progress: null }, uploads.has(job.id)]);
      const earlier = shown.get(job.id);
      const element = earlier?.look === look ? earlier.element : card(job);
      const share = uploads.get(job.id)?.share ?? job.progress;
      shown.set(job.id, { look, element });
      if (share !== null) element.querySelector("progress")?.setAttribute("value", String(share));
      noteEnd(job);
      return element;
    });
  const list = tray.querySelector("div") ?? h("div");
  if (!list.isConnected) tray.append(h("details", { open: true }, h("summary", {}, "Jobs"), list));
  if (cards.length !== list.children.length || cards.some((each, i) => each !== list.children[i])) fill(list, cards);
  tray.hidden = jobs.length === 0;
  if (uploads.size > 0 || running.size > 0) timer = setTimeout(showJobs, POLL_MILLISECONDS);
}

/**
 * @param {Arguments} record The command and what it needs: see src/cli/serve/command.c.
 * @returns {Promise<string>} Its id.
 */
export const newJob = async (record) => (await request("job/new", record)).id;

/** @param {string} id */
export async function startJob(id) {
  await request("job/start", { id });
  running.add(id);
  started.add(id);
  await showJobs();
}

/** @param {Arguments} record */
export const runJob = async (record) => startJob(await newJob(record));
