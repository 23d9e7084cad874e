// The watch list, and the tracks that it has found.

import { refresh } from "../lib/address.js";
import { call } from "../lib/api.js";
import { SEEING } from "../lib/case.js";
import { badge, button, empty, h, heading, section } from "../lib/dom.js";
import { counted, moment, whenSeen, whereSeen } from "../lib/format.js";
import { withArrows } from "../lib/keys.js";
import { sendForReview } from "../parts/answer.js";
import { candidateCard } from "../parts/candidate.js";
import { formButton } from "../parts/dialog.js";
import { longTable, moreOnScroll, table } from "../parts/lists.js";
import { notify } from "../parts/notices.js";
import { playCandidate } from "../parts/player.js";

/** @typedef {import("../lib/case.js").Case} Case */

const PAGE = 12;

/**
 * @param {Case} it
 * @param {Views["watch_hits"]} hit
 */
async function hitCard(it, { watch, track, search, place, camera, location, seen_at }) {
  const [[found], [{ show_probe: probe }]] = await Promise.all([
    call("show_candidates", { search, after_place: place - 1, candidates: 1 }),
    call("show_probe", { search }),
  ]);
  // A hit is found as its footage arrives, which is usually before that is described.
  const candidate = { ...found, camera, location, seen_at, changes: null };
  const settle = (/** @type {string} */ label, /** @type {string} */ outcome) =>
    formButton(label, {
      title: `Record this hit as ${outcome}`,
      fields: [{ name: "note", label: "Note" }],
      submit: "Record",
      action: ({ note }) => it.call("settle_hit", { watch, track, outcome, note }),
    });
  return candidateCard(
    candidate,
    { probe, title: h("bdi", {}, watch), play: it.mayInvestigate && (() => playCandidate(it, candidate, probe)) },
    it.mayInvestigate &&
      h(
        "div",
        "actions",
        candidate.status === "unreviewed" && button("Send for review", () => sendForReview(search, [place])),
        settle("Followed up", "followed up"),
        settle("Dismiss", "dismissed"),
      ),
  );
}

/** @param {Case} it */
async function waiting(it) {
  const hits = await it.view("watch_hits", {
    where: [["outcome", "=", "waiting"]],
    order: { found_at: "desc", place: "asc" },
  });
  const grid = withArrows(h("div", "candidates"));
  const end = await moreOnScroll(async () => {
    const page = hits.slice(grid.children.length, grid.children.length + PAGE);
    grid.append(...(await Promise.all(page.map((hit) => hitCard(it, hit)))));
    return grid.children.length < hits.length;
  });
  return section(
    `Waiting (${hits.length})`,
    null,
    hits.length > 0 ? [grid, end] : h("p", "muted", "No hit is waiting."),
  );
}

/** @param {Case} it */
async function settled(it) {
  const hits = await longTable(
    (page) =>
      it.view("watch_hits", {
        where: [["outcome", "<>", "waiting"]],
        order: { settled_at: "desc", place: "asc" },
        ...page,
      }),
    {
      Watch: ({ watch, search }) => h("a", { href: it.address("search", { search }) }, watch),
      Seen: (hit) => `${whereSeen(hit)} ${whenSeen(hit)}`,
      Outcome: ({ outcome }) => badge(outcome),
      By: (hit) => `${hit.settled_by}, ${moment(hit.settled_at)}`,
      Note: ({ note }) => note,
    },
  );
  return hits && section("Settled", null, hits);
}

/** @param {Case} it */
async function checkEarlierFootage(it) {
  notify(`${counted((await it.ask("check_watch_list")).length, "candidate")} found.`);
  refresh();
}

/** @param {Case} it */
export async function watchesScreen(it) {
  const seesHits = it.has(...SEEING);
  const [list, open, closed] = await Promise.all([
    it.view("watch_list", { order: { watch: "asc" } }),
    seesHits && waiting(it),
    seesHits && settled(it),
  ]);
  const mayEnd = it.row.state === "open" && it.has("investigator", "manager");
  return [
    heading(
      "Watches",
      it.mayInvestigate && list.length > 0 && button("Check earlier footage", () => checkEarlierFootage(it)),
    ),
    list.length > 0
      ? table(list, {
          Watch: ({ watch }) => watch,
          For: ({ probe_person: person, probe_track: track }) =>
            person ? h("bdi", {}, person) : track ? `Track ${track}` : "A photo",
          Authorisation: ({ authorisation }) => authorisation,
          "": ({ watch }) =>
            mayEnd &&
            h(
              "div",
              "actions",
              formButton("End", {
                title: `End the watch ${watch}`,
                text: "Its hits stay.",
                submit: "End",
                action: () => it.call("unwatch", { name: watch }),
              }),
            ),
        })
      : it.has("investigator", "manager", "auditor") &&
        empty(
          "Nobody is watched for",
          "A watch compares all new footage with one face. Investigators set it on a person’s page, or after a search.",
        ),
    open,
    closed,
  ];
}
