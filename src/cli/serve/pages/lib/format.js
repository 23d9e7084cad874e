// Numbers, times and names, as people read them.

import { h } from "./dom.js";

const dayAndTime = new Intl.DateTimeFormat("sv", {
  year: "numeric",
  month: "2-digit",
  day: "2-digit",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  timeZoneName: "shortOffset",
});

/**
 * Year first, as the reports have it, and in the browser's time zone, which it names.
 * @param {string | number | null | undefined} time
 */
export function moment(time) {
  if (time == null) return "";
  const date = new Date(time);
  return isNaN(date.getTime()) ? String(time) : dayAndTime.format(date);
}

/**
 * A position in a video.
 * @param {number} seconds
 * @param {number} [digits]
 */
export function playTime(seconds, digits = 1) {
  const rounded = Number(Math.abs(seconds).toFixed(digits));
  const minutes = Math.floor(rounded / 60);
  const start = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}`;
  return `${seconds < 0 ? "-" : ""}${start}:${(100 + (rounded % 60)).toFixed(digits).slice(1)}`;
}

/**
 * @param {number} number
 * @param {string} noun
 */
export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {number} bytes */
export const size = (bytes) => (bytes < 1e9 ? `${bytes / 1e6} MB` : `${bytes / 1e9} GB`);

/** @param {string} path */
export const baseName = (path) => path.slice(path.lastIndexOf("/") + 1) || path;

/**
 * Recorders use the same names in every folder. An upload's folder is only the number of its job.
 * @param {string} path
 */
const folderOf = (path) => (path.match(/[^/]+\/(?=[^/]+$)/)?.[0] ?? "").replace(/^\d{8}-\d{6}-\d{6}\/$/, "");

/** @param {string} path */
export const fileName = (path) => h("bdi", { title: path }, h("span", "muted", folderOf(path)), baseName(path));

/** @param {Placed} track */
export const whereSeen = ({ camera, location, source }) =>
  [camera ?? folderOf(source) + baseName(source), location].filter(Boolean).join(" · ");

/** @param {Placed} track */
export const whenSeen = ({ seen_at, start_seconds, end_seconds }) =>
  seen_at ? moment(seen_at) : end_seconds ? `at ${playTime(start_seconds ?? 0)}` : "";

/**
 * A false-positive rate in plain words. Nothing supports a figure beyond 1 in 10,000.
 * @param {number | null} rate
 * @returns {Child}
 */
export function strangerRate(rate) {
  if (rate === null) return "How often a stranger scores this high is not known.";
  const searches = Number((1 / rate).toPrecision(rate > 0.1 ? 1 : 2));
  const share =
    rate > 0.6
      ? "most searches"
      : rate < 1e-4
        ? "fewer than 1 in 10,000 searches"
        : `about 1 in ${searches.toLocaleString("en")} searches`;
  return ["A stranger scores this high in ", h("strong", {}, share), "."];
}
