// One source: what is known of it, the footage itself, and its tracks.

import { refresh } from "../lib/address.js";
import { badge, empty, facts, fill, h, heading, section } from "../lib/dom.js";
import { counted, fileName, moment, playTime } from "../lib/format.js";
import { sourceForm } from "../parts/clocks.js";
import { coverageBar, durationOf, examinationsOf } from "../parts/coverage.js";
import { formButton } from "../parts/dialog.js";
import { keepingButtons, keepingText } from "../parts/keeping.js";
import { longTable, table } from "../parts/lists.js";
import { Player } from "../parts/player.js";
import { dismissal } from "../parts/track.js";
import { trackTile, wall } from "../parts/wall.js";

/** @typedef {import("../lib/case.js").Case} Case */

/**
 * The address follows the picture, so a reload comes back to the same frame.
 * @param {Case} it
 * @param {Views["sources"]} row
 * @param {import("../lib/case.js").Visit} visit
 */
async function viewer(it, row, { values, signal }) {
  const { source } = row;
  const duration = durationOf(row);
  const slider = h("input", {
    type: "range",
    min: 0,
    max: duration,
    step: 0.1,
    "aria-label": "Position",
    hidden: duration === 0,
  });
  const stream = h("input", {
    type: "number",
    min: 1,
    value: values.stream ?? 1,
    class: "short",
    title: "A file may hold several videos or pictures",
  });
  const trueTime = h("small", "spacer");
  const player = new Player(
    it,
    { case_name: it.name, ...(await it.grounds()), source, stream: stream.valueAsNumber },
    signal,
    [slider, trueTime, h("label", "muted", "Stream ", stream)],
  );
  let timer = 0;
  let at = Number(values.at) || 0;
  const remember = () =>
    signal.aborted ||
    history.replaceState(null, "", it.address("source", { source, at: String(at), stream: stream.value }));
  player.onFrame = (seconds) => {
    at = seconds;
    fill(trueTime, row.started_at && moment(Date.parse(row.started_at) + 1000 * seconds));
    if (!slider.matches(":active")) slider.valueAsNumber = seconds;
    clearTimeout(timer);
    timer = setTimeout(remember, 300);
  };
  slider.addEventListener("change", () => player.seek(slider.valueAsNumber));
  stream.addEventListener("change", () => (remember(), refresh()));
  player.onFaceAdded = () => (remember(), refresh());
  player.seek(at);
  return player.element;
}

/**
 * @param {Case} it
 * @param {string} source
 */
const trackTable = (it, source) =>
  longTable(
    (page) =>
      it.view("tracks", { where: [["source", "=", source]], order: { start_seconds: "asc", track: "asc" }, ...page }),
    {
      Track: ({ track }) => track,
      From: (row) => playTime(row.start_seconds ?? 0),
      To: (row) => playTime(row.end_seconds ?? 0),
      Frames: ({ frames }) => frames,
      Kept: (row) => keepingText(row),
      "": (row) => h("div", "actions", keepingButtons(it, row, { track: row.track })),
    },
  );

/** @param {Views["sources"]} row */
const examinationTable = (row) =>
  table(examinationsOf(row), {
    Status: ({ status }) => badge(String(status ?? "not recorded")),
    Frames: (each) => each.frames_examined && counted(Number(each.frames_examined), "frame"),
    "Smallest face": (each) => each.smallest_face && `${each.smallest_face} px`,
    Picture: (each) => each.codec && `${each.width} × ${each.height}, ${each.codec}`,
    Settings: ({ settings }) =>
      Object.entries(settings ?? {})
        .map(([name, value]) => `${name} ${value}`)
        .join(", "),
    Problem: ({ problem }) => problem && String(problem),
  });

/**
 * @param {Case} it
 * @param {import("../lib/case.js").Visit} visit
 */
export async function sourceScreen(it, visit) {
  const name = visit.values.source ?? "";
  const [[row], cameras] = await Promise.all([
    it.view("sources", { where: [["source", "=", name]] }),
    it.view("cameras"),
  ]);
  if (!row)
    return empty(
      "The case has no such source",
      "It may have been erased.",
      h("a", { href: it.address("footage") }, "Back to the footage"),
    );
  const player =
    it.mayInvestigate && row.sha256 !== null && row.status !== "unreadable" && (await viewer(it, row, visit));
  const [faces, tracks] = await Promise.all([
    it.mayInvestigate &&
      row.tracks > 0 &&
      wall(it, { source: name }, trackTile, (chosen) =>
        formButton(
          "Dismiss",
          dismissal(it, async () => chosen.map(({ track }) => track)),
        ),
      ),
    (!it.mayInvestigate || it.mayManage) && trackTable(it, name),
  ]);
  return [
    heading(
      [fileName(name), " ", badge(row.status)],
      it.mayInvestigate &&
        formButton(
          "Describe",
          sourceForm(
            it,
            [row],
            cameras.map(({ camera }) => camera),
          ),
        ),
      keepingButtons(it, row, { source: name }),
    ),
    h(
      "div",
      player ? "with-facts" : "",
      player,
      facts({
        Examined: coverageBar(row),
        Camera: row.camera,
        Place: row.location,
        "Clock at start": row.recording_start && `${row.recording_start.replace("T", " ")} ${row.time_zone ?? ""}`,
        Correction:
          row.clock_correction_seconds !== 0 &&
          `${row.clock_correction_seconds} s; ${row.correction_basis ?? "no basis given"}`,
        "True start": moment(row.started_at) || "Not known",
        Kept: (row.hold ?? row.keep_until) && keepingText(row),
        File: name,
        "SHA-256": row.sha256,
      }),
    ),
    section(
      `Tracks (${row.tracks})`,
      null,
      faces,
      tracks,
      row.tracks === 0 && h("p", "muted", "No face was found, which does not mean that nobody is there."),
    ),
    examinationsOf(row).length > 0 && section("Examinations", null, examinationTable(row)),
  ];
}
