// A case's sources and cameras, and what was and was not examined.

import { go, refresh } from "../lib/address.js";
import { containing } from "../lib/api.js";
import { badge, empty, h, heading, section } from "../lib/dom.js";
import { counted, fileName, moment, playTime } from "../lib/format.js";
import { adding } from "../parts/adding.js";
import { cameraForm, sourceForm } from "../parts/clocks.js";
import { STATUSES, coverageBar, durationOf, examinationsOf, statusCounts } from "../parts/coverage.js";
import { formButton } from "../parts/dialog.js";
import { handOverButton } from "../parts/handover.js";
import { longTable, selection, table } from "../parts/lists.js";

/** @typedef {import("../lib/case.js").Case} Case */
/** @typedef {Partial<Views["cameras"]> & {camera: string}} Camera */

/**
 * Those that have been described, and those that only a source names.
 * @param {Case} it
 * @returns {Promise<Camera[]>}
 */
async function camerasOf(it) {
  const [described, named] = await Promise.all([
    it.view("cameras"),
    it.view("sources", { columns: ["camera"], count: true }),
  ]);
  const others = named.flatMap(({ camera }) =>
    camera && !described.some((row) => row.camera === camera) ? { camera } : [],
  );
  return [...described, ...others].sort((one, other) => one.camera.localeCompare(other.camera));
}

/**
 * @param {Case} it
 * @param {Camera[]} cameras
 */
const cameraSection = (it, cameras) =>
  (it.mayInvestigate || cameras.length > 0) &&
  section(
    "Cameras",
    it.mayInvestigate && formButton("Describe a camera", cameraForm(it, {})),
    cameras.length > 0
      ? table(cameras, {
          Camera: ({ camera }) => camera,
          Place: ({ location }) => location,
          "Time zone": ({ time_zone }) => time_zone,
          Correction: (row) => [
            row.clock_correction_seconds ? `${row.clock_correction_seconds} s ` : "",
            h("small", {}, row.correction_basis),
          ],
          "": (row) => it.mayInvestigate && h("div", "actions", formButton("Describe", cameraForm(it, row))),
        })
      : h("p", "muted", "With its cameras and their clocks, a case can be searched by place and by true time."),
  );

/**
 * @param {Case} it
 * @param {import("../lib/case.js").Visit} visit
 */
export async function footageScreen(it, visit) {
  const { status, name } = visit.values;
  const cameras = await camerasOf(it);
  const { bar, tickBox } = selection((/** @type {Views["sources"][]} */ chosen) =>
    formButton(
      "Describe",
      () =>
        sourceForm(
          it,
          chosen,
          cameras.map(({ camera }) => camera),
        ),
      "primary",
    ),
  );
  /** @type {import("../lib/api.js").Selection["where"]} */
  const where = [];
  if (status) where.push(["status", "=", status]);
  if (name) where.push(["source", "ILIKE", containing(name)]);

  const [counts, sources] = await Promise.all([
    statusCounts(it),
    longTable((page) => it.view("sources", { where, order: { source: "asc" }, ...page }), {
      Source: (row) =>
        h(
          "div",
          "actions",
          it.mayInvestigate && tickBox(row, row.source),
          h("a", { href: it.address("source", { source: row.source }) }, fileName(row.source)),
          row.hold && badge("on hold"),
        ),
      Camera: (row) => [row.camera, row.location].filter(Boolean).join(" · "),
      Start: (row) => moment(row.started_at),
      Length: (row) => durationOf(row) > 0 && playTime(durationOf(row), 0),
      Examined: (row) => [
        coverageBar(row),
        row.status !== "complete" &&
          h("small", {}, badge(row.status), " ", String(examinationsOf(row).at(-1)?.problem ?? "")),
      ],
      Tracks: (row) => row.tracks,
    }),
  ]);

  // A form that is open, a choice or a name that is being typed is worth more than a fresh list.
  const isBusy = () => !bar.hidden || document.querySelector("dialog[open]") || input.value !== input.defaultValue;
  addEventListener("job-end", () => isBusy() || refresh(), { signal: visit.signal });
  const input = h("input", { type: "search", value: name, placeholder: "Find a file", "aria-label": "Find a file" });
  input.addEventListener("change", () => go(it.address("footage", { status, name: input.value })));
  return [
    heading("Footage", counts.length > 0 && [input, it.mayInvestigate && !it.isGallery && handOverButton(it)]),
    it.mayInvestigate && adding(it, visit),
    counts.length === 0
      ? empty(
          "The case has no footage",
          it.mayInvestigate
            ? "Drop some above. Each file is listed here with what could be examined of it."
            : "Its investigators add it.",
        )
      : [
          h(
            "nav",
            { class: "totals", "aria-label": "Sources by what was examined" },
            counts.map((row) =>
              h(
                "a",
                {
                  href: it.address("footage", { name, status: row.status === status ? null : row.status }),
                  "data-word": row.status,
                  "aria-current": row.status === status && "true",
                },
                h("strong", {}, counted(row.count, "source")),
                STATUSES[row.status],
              ),
            ),
          ),
          sources ?? empty("No such source", "Clear the filters to see them all."),
          bar,
        ],
    !it.isGallery && cameraSection(it, cameras),
  ];
}
