// One person: where and when they were seen, and their tracks.

import { go, refresh } from "../lib/address.js";
import { Problem } from "../lib/api.js";
import { badge, button, empty, h, heading, section } from "../lib/dom.js";
import { fileName, whenSeen, whereSeen } from "../lib/format.js";
import { askAndShow } from "../parts/answer.js";
import { ask, formButton } from "../parts/dialog.js";
import { handOverButton } from "../parts/handover.js";
import { table } from "../parts/lists.js";
import { playCandidate } from "../parts/player.js";
import { timeline } from "../parts/timeline.js";
import { dismissal } from "../parts/track.js";
import { trackTile, wall } from "../parts/wall.js";
import { watchForm } from "../parts/watch.js";

/** @typedef {import("../lib/case.js").Case} Case */

/**
 * @param {Case} it
 * @param {string} person
 * @param {Candidate[]} chosen
 */
function trackActions(it, person, chosen) {
  const tracks = chosen.map(({ track }) => track);
  const forEach = (/** @type {string} */ name) => async () => {
    try {
      for (const track of tracks) await it.call(name, { person, track });
    } finally {
      refresh();
    }
  };
  return [
    button("This is them", forEach("link_track"), "primary"),
    button("Not them", forEach("unlink_track")),
    formButton("Split off", {
      title: "Split these off as another person",
      fields: [{ name: "label", label: "The new person’s label", required: true }],
      submit: "Split",
      action: ({ label }) => it.call("split_person", { person, tracks, new_person: label }),
    }),
    formButton(
      "Dismiss",
      dismissal(it, async () => tracks),
    ),
  ];
}

/**
 * @param {Case} it
 * @param {string} person
 * @param {string | undefined} watch The name of theirs.
 */
const questions = (it, person, watch) => [
  button("Find appearances", () => askAndShow(it, "appearances", { person }), "primary"),
  button("Best candidates", () => askAndShow(it, "search", { person, candidates: 20 })),
  button("Companions", () =>
    ask({
      title: "Who is seen with this person?",
      fields: [
        { name: "within_seconds", label: "Seconds before or after them", type: "number", value: 0, required: true },
      ],
      submit: "Find",
      action: (given) => askAndShow(it, "companions", { person, ...given }),
    }),
  ),
  watch
    ? button("End the watch", () => it.call("unwatch", { name: watch }).then(refresh))
    : formButton("Watch", watchForm(it, { person }, person)),
  handOverButton(it, person),
];

/**
 * @param {Case} it
 * @param {string} person
 */
const renameButton = (it, person) =>
  button("Label", () =>
    ask({
      title: "Label this person",
      fields: [{ name: "label", label: "Label", value: person, required: true }],
      submit: "Save",
      async action({ label }) {
        await it.call("describe_person", { person, label });
        go(it.address("person", { person: label }));
      },
    }),
  );

/**
 * A track may begin seconds before its first stored frame, and has no box until then.
 * @param {Case} it
 * @param {Views["timelines"]} row
 */
async function playTrack(it, row) {
  const [first] = await it.view("frames", {
    columns: ["seconds"],
    where: [["track", "=", row.track]],
    order: { seconds: "asc" },
    limit: 1,
  });
  await playCandidate(it, { ...row, ...first });
}

/**
 * @param {Case} it
 * @param {import("../lib/case.js").Visit} visit
 */
export async function personScreen(it, { values: { person: label = "" } }) {
  /** @type {import("../lib/api.js").Selection} */
  const own = { where: [["person", "=", label]] };
  const [known, rows, watches] = await Promise.all([
    it.view("persons", { ...own, columns: ["person"] }),
    it.view("timelines", { ...own, order: { seen_at: "asc", source: "asc", start_seconds: "asc" } }),
    it.view("watch_list", { where: [["probe_person", "=", label]] }),
  ]);
  if (known.length === 0)
    throw new Problem({
      message: `the case has no person “${label}”`,
      hint: "They may have been merged, labelled anew or erased. Look under People.",
    });
  const isFirm = rows.some(({ link }) => link !== "suggested");
  const tracks = it.mayInvestigate
    ? await wall(it, { person: label }, trackTile, (chosen) => trackActions(it, label, chosen))
    : table(rows, {
        When: whenSeen,
        Where: whereSeen,
        Link: ({ link }) => badge(link),
        File: ({ source }) => fileName(source),
        Track: ({ track }) => track,
      });
  return [
    heading(
      [h("bdi", {}, label), " ", watches.length > 0 && badge("watched")],
      it.mayInvestigate && [renameButton(it, label), isFirm && questions(it, label, watches.at(0)?.watch)],
    ),
    rows.length === 0
      ? empty("This person has no track", "Open any track, and give it to them.")
      : [
          !isFirm &&
            it.mayInvestigate &&
            h(
              "p",
              "caution",
              "These tracks are only suggested. Select those that you take for one person and press “This is them”. Then you can look for them, watch for them and hand them over.",
            ),
          section(
            "Timeline",
            h(
              "small",
              {},
              ["confirmed", "investigator", "suggested"].map((word) => [" ", badge(word)]),
            ),
            timeline(rows, it.mayInvestigate && ((row) => playTrack(it, row))),
          ),
          section(`Tracks (${rows.length})`, null, tracks),
        ],
  ];
}
