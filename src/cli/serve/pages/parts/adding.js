// Adding footage to a case: by upload, or from the folders that "facevw serve" was started with.

import { Problem, request } from "../lib/api.js";
import { button, fill, h } from "../lib/dom.js";
import { baseName, counted, size } from "../lib/format.js";
import { dialog, field, givenIn } from "./dialog.js";
import { chooser, onFiles, requireSize, uploadAndRun } from "./files.js";
import { runJob } from "./jobs.js";

/** @typedef {{path: string, is_folder: boolean}} Entry */

const MOST_ENTRIES = 1000;

/**
 * Each case's options, since the screen is built again whenever a job ends.
 * @type {Map<string, import("./dialog.js").Given>}
 */
const chosenOptions = new Map();

/** @param {(path: string) => Promise<unknown>} add */
async function pickFromFolders(add) {
  const list = h("div", "folder");
  await dialog(
    "Add from your folders",
    (signal, close) => {
      const addButton = (/** @type {string} */ label, /** @type {string} */ path, kind = "") =>
        button(label, () => add(path).then(close), { class: kind, "aria-label": `Add ${baseName(path)}` });
      /** @param {string[]} trail */
      async function show(trail) {
        const path = trail.at(-1);
        /** @type {Entry[]} */
        const entries = await request("folder", { path });
        entries.sort(
          (one, other) =>
            Number(other.is_folder) - Number(one.is_folder) ||
            one.path.localeCompare(other.path, "en", { numeric: true }),
        );
        fill(
          list,
          path &&
            h(
              "div",
              "actions",
              button("Back", () => show(trail.slice(0, -1))),
              h("bdi", "spacer", path),
              addButton("Add this folder", path, "primary"),
            ),
          h(
            "ul",
            {},
            entries.slice(0, MOST_ENTRIES).map((entry) => {
              const name = h("bdi", {}, path ? baseName(entry.path) : entry.path);
              return h(
                "li",
                {},
                entry.is_folder ? button([name, "/"], () => show([...trail, entry.path]), "quiet") : name,
                addButton("Add", entry.path),
              );
            }),
          ),
          entries.length > MOST_ENTRIES &&
            h("p", "muted", `And ${entries.length - MOST_ENTRIES} more, which are added with the folder.`),
        );
        list.querySelector("button")?.focus();
      }
      show([]);
      return list;
    },
    "medium",
  );
}

/**
 * @param {import("../lib/case.js").Case} it
 * @param {import("../lib/case.js").Visit} visit
 */
export function adding(it, { session, signal }) {
  const chosen = chosenOptions.get(it.name) ?? {};
  const options = h(
    "form",
    "row",
    field({
      name: "min-face",
      label: "Smallest face, in pixels",
      type: "number",
      hint: "20 if empty",
      value: chosen["min-face"],
    }),
    field({ name: "rate", label: "Frames a second", type: "number", hint: "4 if empty", value: chosen.rate }),
    !it.row.method &&
      it.row.tracks === 0 &&
      field({
        name: "method",
        label: "Search by",
        choices: ["embedding", "whitened", "lbp"],
        hint: "The first footage decides.",
        value: chosen.method,
      }),
  );
  options.addEventListener("input", () => chosenOptions.set(it.name, givenIn(options)));
  const isNames = (/** @type {string} */ name) => it.isGallery && /\.csv$/i.test(name);
  const record = (/** @type {string} */ what) => ({
    command: "ingest",
    title: `Adding ${what}`,
    case_name: it.name,
    options: givenIn(options),
  });

  /** @param {import("./files.js").Named[]} files */
  async function upload(files) {
    const tables = files.filter(({ name }) => isNames(name));
    const tops = new Set(files.map(({ name }) => name.split("/")[0]));
    if (files.length === 0) throw new Problem({ message: "this folder holds no file", hint: "Drop another." });
    if (tables.length > 1)
      throw new Problem({ message: "several CSV files were given", hint: "Drop one, with the photos that it names." });
    requireSize(
      files,
      session.max_upload_bytes,
      "Nothing was sent. Start facevw serve with the file’s folder, and add it from there.",
    );
    await uploadAndRun(
      { ...record(tops.size === 1 ? [...tops][0] : counted(files.length, "file")), names: tables[0]?.name },
      files,
    );
  }

  const addPath = (/** @type {string} */ path) =>
    runJob({ ...record(baseName(path)), ...(isNames(path) ? { names: path } : { paths: [path] }) });

  onFiles(upload, signal);
  return h(
    "div",
    "drop",
    h(
      "strong",
      {},
      it.isGallery ? "Drop photos, with the CSV file that names them" : "Drop videos, photos, zip archives or folders",
    ),
    h(
      "small",
      {},
      it.isGallery && "It needs the columns “file” and “person”. ",
      `A copy is kept, of up to ${size(session.max_upload_bytes)} a file.`,
    ),
    h(
      "div",
      "actions",
      chooser("Choose files", { multiple: true }, upload, "primary"),
      chooser("Choose a folder", { webkitdirectory: true }, upload),
      session.has_folders &&
        button("From your folders", () => pickFromFolders(addPath), {
          title: "Without a copy, from the folders that facevw serve was started with",
        }),
    ),
    h("details", { open: chosenOptions.has(it.name) }, h("summary", {}, "Options"), options),
  );
}
