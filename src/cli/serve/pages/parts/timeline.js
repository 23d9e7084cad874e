// Where and when a person was seen, with a lane for each camera.

import { button, h, spanning } from "../lib/dom.js";
import { moment, playTime, whenSeen, whereSeen } from "../lib/format.js";

/** @typedef {Views["timelines"]} Row */

/**
 * @param {Row[]} rows
 * @param {(row: Row) => number} startOf In seconds.
 * @param {(seconds: number) => string} label
 * @param {((row: Row) => unknown) | false} play
 */
function lanes(rows, startOf, label, play) {
  const endOf = (/** @type {Row} */ row) => startOf(row) + (row.end_seconds ?? 0) - (row.start_seconds ?? 0);
  const first = rows.reduce((least, row) => Math.min(least, startOf(row)), Infinity);
  const last = rows.reduce((most, row) => Math.max(most, endOf(row)), first + 1);
  const share = (/** @type {number} */ seconds) => (seconds - first) / (last - first);
  /** @param {Row} row */
  function mark(row) {
    const title = `${whereSeen(row)} ${whenSeen(row)}, ${row.link}`;
    const attributes = { title, "aria-label": title, "data-word": row.link };
    const made = play ? button("", () => play(row), attributes) : h("span", { ...attributes, role: "img" });
    return spanning(made, share(startOf(row)), share(endOf(row)));
  }
  return h(
    "div",
    "timeline",
    [...Map.groupBy(rows, whereSeen)].map(([name, own]) => [h("bdi", {}, name), h("div", "lane", own.map(mark))]),
    h("span"),
    h(
      "small",
      "axis",
      [first, (first + last) / 2, last].map((seconds) => h("span", {}, label(seconds))),
    ),
  );
}

/**
 * Sources without a known start have an axis of their own, since they share no clock with the rest.
 * @param {Row[]} rows In order of time.
 * @param {((row: Row) => unknown) | false} play
 */
export function timeline(rows, play) {
  const [timed, untimed] = [rows.filter((row) => row.seen_at), rows.filter((row) => !row.seen_at)];
  return [
    timed.length > 0 &&
      lanes(
        timed,
        (row) => Date.parse(row.seen_at ?? "") / 1000,
        (seconds) => moment(seconds * 1000),
        play,
      ),
    untimed.length > 0 && [
      h("p", "muted", "These sources have no start time yet, so each is shown from its own beginning."),
      lanes(untimed, (row) => row.start_seconds ?? 0, playTime, play),
    ],
  ];
}
