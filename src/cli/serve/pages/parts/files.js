// Taking files from the person, and sending them to the server.

import { Problem, serverIsGone } from "../lib/api.js";
import { button, h } from "../lib/dom.js";
import { size } from "../lib/format.js";
import { newJob, showJobs, startJob, uploads } from "./jobs.js";

/** @typedef {{name: string, file: File}} Named The name is its path within what was given. */

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<Named[]>}
 */
async function filesIn(entry) {
  if (entry.isFile) {
    const file = await new Promise((...settle) => /** @type {FileSystemFileEntry} */ (entry).file(...settle));
    return [{ name: entry.fullPath.slice(1), file }];
  }
  // A folder gives its entries a hundred at a time.
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const files = [];
  for (let part; (part = await new Promise((...settle) => reader.readEntries(...settle))).length > 0; )
    for (const inner of part) files.push(await filesIn(inner));
  return files.flat();
}

/** @param {FileList | null | undefined} files */
const named = (files) => [...(files ?? [])].map((file) => ({ name: file.webkitRelativePath || file.name, file }));

/**
 * Takes what is dropped or pasted anywhere on the screen.
 * @param {(files: Named[]) => unknown} take
 * @param {AbortSignal} signal
 */
export function onFiles(take, signal) {
  const isFree = () => !document.querySelector("dialog[open]");
  const light = (/** @type {boolean} */ isOn) => document.body.classList.toggle("dropping", isOn);
  addEventListener("dragover", () => light(isFree()), { signal });
  addEventListener("dragleave", () => light(false), { signal });
  addEventListener(
    "drop",
    async ({ dataTransfer }) => {
      light(false);
      if (!isFree() || !dataTransfer?.files.length) return;
      const entries = [...dataTransfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
      await take(entries.length > 0 ? (await Promise.all(entries.map(filesIn))).flat() : named(dataTransfer.files));
    },
    { signal },
  );
  addEventListener(
    "paste",
    ({ clipboardData }) => {
      if (isFree() && clipboardData?.files.length) take(named(clipboardData.files));
    },
    { signal },
  );
}

/**
 * @param {string} label
 * @param {{multiple?: boolean, webkitdirectory?: boolean}} kind
 * @param {(files: Named[]) => unknown} take
 * @param {string} [look]
 */
export function chooser(label, kind, take, look) {
  const input = h("input", { type: "file", hidden: true, ...kind });
  input.addEventListener("change", () => {
    const files = named(input.files);
    input.value = "";
    if (files.length > 0) take(files);
  });
  return [input, button(label, () => input.click(), look)];
}

/**
 * The server refuses such a file too, but a browser would first send it.
 * @param {Named[]} files
 * @param {number} limit
 * @param {string} hint
 */
export function requireSize(files, limit, hint) {
  const large = files.find(({ file }) => file.size > limit);
  if (large) throw new Problem({ message: `“${large.name}” is over the limit of ${size(limit)}`, hint });
}

/**
 * Only XMLHttpRequest tells how much has been sent.
 * @param {string} id
 * @param {Named} named
 * @param {(bytes: number) => void} advance
 * @param {AbortSignal} signal
 */
function send(id, { name, file }, advance, signal) {
  return new Promise((resolve, reject) => {
    const sending = new XMLHttpRequest();
    sending.open("POST", `api/job/upload?${new URLSearchParams({ id, name })}`);
    sending.responseType = "json";
    sending.upload.onprogress = ({ loaded }) => advance(loaded);
    sending.onload = () =>
      sending.status === 200
        ? resolve(null)
        : reject(sending.response ? new Problem(sending.response) : serverIsGone());
    sending.onerror = () =>
      reject(
        new Problem({
          message: `“${name}” could not be sent`,
          hint: "See that it can be read and that facevw serve is running, then drop it again.",
        }),
      );
    sending.onabort = resolve;
    signal.onabort = () => sending.abort();
    sending.send(file);
  });
}

/**
 * Sends the files one by one, then starts their job.
 * @param {Arguments} record
 * @param {Named[]} files
 */
export async function uploadAndRun(record, files) {
  const id = await newJob(record);
  const upload = { share: 0, stop: new AbortController() };
  const total = files.reduce((sum, { file }) => sum + file.size, 1);
  const warn = (/** @type {Event} */ event) => event.preventDefault();
  let sent = 0;
  uploads.set(id, upload);
  addEventListener("beforeunload", warn);
  try {
    await showJobs();
    for (const each of files) {
      await send(id, each, (bytes) => (upload.share = (sent + bytes) / total), upload.stop.signal);
      if (upload.stop.signal.aborted) return;
      sent += each.file.size;
    }
    await startJob(id);
  } finally {
    uploads.delete(id);
    removeEventListener("beforeunload", warn);
    await showJobs();
  }
}
