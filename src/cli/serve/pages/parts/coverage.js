// What was and was not examined.

import { h, spanning } from "../lib/dom.js";
import { counted, playTime } from "../lib/format.js";

/**
 * A record as "facevw ingest" writes it. One that was added in SQL may hold anything.
 * @typedef {{status?: string, problem?: string, examined?: string, unreadable?: string, smallest_face?: number,
 *   frames_examined?: number, codec?: string, width?: number, height?: number, settings?: object}} Examination
 */

/** @type {Record<string, string>} */
export const STATUSES = {
  complete: "examined whole",
  partial: "examined only in part",
  unreadable: "unreadable",
  "not recorded": "without a record",
};

/** @param {import("../lib/case.js").Case} it */
export async function statusCounts(it) {
  const rows = await it.view("sources", { columns: ["status"], count: true });
  return Object.keys(STATUSES).flatMap((status) => rows.filter((row) => row.status === status));
}

/** @param {import("../lib/case.js").Case} it */
export async function coverageSentence(it) {
  const gaps = (await statusCounts(it)).filter(({ status }) => status === "partial" || status === "unreadable");
  return (
    gaps.length > 0 &&
    h(
      "a",
      { href: it.address("footage") },
      gaps.map(({ status, count }) => `${counted(count, "source")} ${STATUSES[status]}`).join(", "),
      ".",
    )
  );
}

/**
 * @param {Views["sources"]} source
 * @returns {Examination[]}
 */
export const examinationsOf = (source) => JSON.parse(source.examinations).filter(Boolean);

/** @param {unknown} text Ranges of seconds, in SQL's form. */
const spansIn = (text) =>
  [...String(text).matchAll(/\[(-?[\d.]+),([-\d.]+|inf)\]/g)].map(([, start, end]) => [
    Number(start),
    end === "inf" ? Infinity : Number(end),
  ]);

/** @param {Views["sources"]} source */
export const durationOf = (source) =>
  Math.max(
    0,
    ...examinationsOf(source)
      .flatMap((each) => [...spansIn(each.examined), ...spansIn(each.unreadable)].flat())
      .filter(isFinite),
  );

/**
 * The source from start to end, with what could not be read over what was examined.
 * @param {Views["sources"]} source
 */
export function coverageBar(source) {
  const duration = durationOf(source);
  const bar = h("div", { class: "coverage", "data-word": duration === 0 && source.status });
  for (const kind of /** @type {const} */ (["examined", "unreadable"]))
    for (const [start, end] of duration > 0 ? examinationsOf(source).flatMap((each) => spansIn(each[kind])) : []) {
      const title = `${kind}: ${playTime(start)} to ${isFinite(end) ? playTime(end) : "the end"}`;
      bar.append(
        spanning(h("span", { class: kind, title }), Math.max(start / duration, 0), Math.min(end / duration, 1)),
      );
    }
  return bar;
}
