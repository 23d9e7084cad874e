// A wall of faces that loads as it is scrolled. Each page is a logged question.

import { call } from "../lib/api.js";
import { badge, button, h, picture } from "../lib/dom.js";
import { counted, whenSeen, whereSeen } from "../lib/format.js";
import { withArrows } from "../lib/keys.js";
import { moreOnScroll, selection } from "./lists.js";
import { showTrack } from "./track.js";

/** @typedef {import("../lib/case.js").Case} Case */

const PAGE = 60;

/**
 * @param {Case} it
 * @param {Candidate} candidate
 * @returns {Child}
 */
export const trackTile = (it, candidate) => [
  button(
    [picture(candidate.picture, ""), h("bdi", {}, whereSeen(candidate)), h("small", {}, whenSeen(candidate))],
    () => showTrack(it, candidate),
    "plain",
  ),
  h(
    "div",
    "marks",
    badge(candidate.mark ?? candidate.link),
    candidate.is_disputed && badge("disputed"),
    badge(candidate.remark),
  ),
];

/**
 * @param {Case} it
 * @param {Candidate} candidate
 * @returns {Child}
 */
export function personTile(it, candidate) {
  const { person, link, person_tracks: tracks } = candidate;
  if (!person) return trackTile(it, { ...candidate, link: "not grouped" });
  return [
    h(
      "a",
      { href: it.address("person", { person }) },
      picture(candidate.picture, ""),
      h(link === "suggested" ? "span" : "strong", {}, h("bdi", {}, person)),
      h("small", {}, counted(tracks ?? 1, "track")),
    ),
    h("div", "marks", link === "confirmed" && badge(link), badge(candidate.remark)),
  ];
}

/**
 * @param {Case} it
 * @param {Arguments} part The arguments of casework.browse that say which tracks.
 * @param {typeof trackTile} tile
 * @param {(chosen: Candidate[]) => Child} actions
 * @returns {Promise<Child>} Null if there is no track.
 */
export async function wall(it, part, tile, actions) {
  const { bar, tickBox } = selection(actions);
  const grid = withArrows(h("div", "wall"));
  // A change to the case shifts the pages, so a track may come twice.
  const seen = new Set();
  let skip = 0;
  const end = await moreOnScroll(async () => {
    const listed = it.row.tracks > 0 ? await it.ask("browse", { ...part, skip, candidates: PAGE }) : [];
    const page = listed.length > 0 ? await call("show_candidates", { search: listed[0].search }) : [];
    skip += listed.length;
    for (const candidate of page.filter(({ track }) => !seen.has(track))) {
      seen.add(candidate.track);
      grid.append(
        h(
          "div",
          "tile",
          tile(it, candidate),
          tickBox(candidate, (tile === personTile && candidate.person) || candidate.track),
        ),
      );
    }
    return listed.length === PAGE;
  });
  return seen.size > 0 ? [grid, end, bar] : null;
}
