// Forms that say where a camera is, and what its clock showed.

import { baseName, counted } from "../lib/format.js";

/** @typedef {import("../lib/case.js").Case} Case */
/** @typedef {import("./dialog.js").Field} Field */

/**
 * @param {Partial<Views["cameras"]> | Views["sources"]} known
 * @returns {Field[]}
 */
const clockFields = (known) => [
  { name: "location", label: "Place", value: known.location },
  {
    name: "time_zone",
    label: "Time zone of the clock",
    value: known.time_zone,
    suggestions: Intl.supportedValuesOf("timeZone"),
  },
  {
    name: "clock_correction",
    label: "Correction in seconds",
    type: "number",
    value: known.clock_correction_seconds || null,
    hint: "It is added to the clock: −90 for one that ran 90 seconds fast.",
  },
  { name: "correction_basis", label: "How that is known", value: known.correction_basis },
];

/**
 * A source takes what is not given from its camera, so only what was changed is sent.
 * @param {Field[]} fields
 * @param {import("./dialog.js").Given} given
 */
function changesIn(fields, given) {
  const changes = Object.fromEntries(
    fields
      .filter(({ name, value }) => (given[name] ?? "") !== String(value ?? ""))
      .map(({ name }) => [name, given[name]]),
  );
  if ("clock_correction" in changes) changes.clock_correction = `${changes.clock_correction ?? 0} seconds`;
  return changes;
}

/**
 * @param {Case} it
 * @param {Partial<Views["cameras"]>} known
 * @returns {import("./dialog.js").Form}
 */
export function cameraForm(it, known) {
  const fields = clockFields(known);
  return {
    title: known.camera ? `Describe camera ${known.camera}` : "Describe a camera",
    text: "This holds for all of the camera’s sources, now and later.",
    fields: known.camera ? fields : [{ name: "camera", label: "Camera", required: true }, ...fields],
    submit: "Save",
    action: (given) =>
      it.call("describe_camera", { camera: known.camera ?? given.camera, ...changesIn(fields, given) }),
  };
}

/** @param {Views["sources"]} source */
function startOf({ recording_start: start, utc_offset_seconds: offset }) {
  if (!start) return null;
  const zone =
    offset === null ? "" : (offset < 0 ? "-" : "+") + new Date(Math.abs(offset) * 1000).toISOString().slice(11, 16);
  return start.replace("T", " ") + zone;
}

/**
 * @param {Case} it
 * @param {Views["sources"][]} sources Several share all but their start.
 * @param {string[]} cameras
 * @returns {import("./dialog.js").Form}
 */
export function sourceForm(it, sources, cameras) {
  const only = sources.length === 1 ? sources[0] : undefined;
  /** @type {Field[]} */
  const start = only
    ? [
        {
          name: "recording_start",
          label: "Start, as the camera’s clock showed it",
          value: startOf(only),
          hint: "Such as 2024-07-01 12:00:30, or with an offset: 2024-07-01 12:00:30+02.",
        },
      ]
    : [];
  const fields = [
    { name: "camera", label: "Camera", value: only?.camera, suggestions: cameras },
    ...start,
    ...clockFields(only ?? {}),
  ];
  return {
    title: `Describe ${only ? baseName(only.source) : counted(sources.length, "source")}`,
    text: "What you leave empty stays as it is, or comes from the camera.",
    fields,
    submit: "Save",
    async action(given) {
      for (const { source } of sources) await it.call("describe_source", { source, ...changesIn(fields, given) });
    },
  };
}
