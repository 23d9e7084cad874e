// One track: its stored frames, and the corrections that can be made to it.

import { refresh } from "../lib/address.js";
import { asPicture } from "../lib/api.js";
import { button, facts, h, picture } from "../lib/dom.js";
import { counted, fileName, playTime, whenSeen, whereSeen } from "../lib/format.js";
import { askAndShow } from "./answer.js";
import { ask, dialog } from "./dialog.js";
import { selection } from "./lists.js";
import { notify } from "./notices.js";
import { playCandidate } from "./player.js";

/** @typedef {import("../lib/case.js").Case} Case */

/**
 * @param {Case} it
 * @param {() => Promise<string[]>} tracks
 * @returns {import("./dialog.js").Form}
 */
export const dismissal = (it, tracks) => ({
  title: "Dismiss",
  text: "Searches and watches leave dismissed tracks out. You can restore them under People, Dismissed.",
  fields: [{ name: "mark", label: "As", choices: ["bystander", "no face"] }],
  submit: "Dismiss",
  async action({ mark }) {
    const all = await tracks();
    for (const track of all) await it.call("mark_track", { track, mark });
    notify(`${counted(all.length, "track")} dismissed.`);
  },
});

/**
 * @param {Case} it
 * @param {string} track
 * @returns {import("./dialog.js").Form}
 */
const linking = (it, track) => ({
  title: "Give the track to a person",
  text: "The link rests on your word. A label that nobody has makes a new person.",
  fields: [{ name: "person", label: "Person", required: true }],
  submit: "Link",
  async action({ person }) {
    const known = await it.view("persons", { columns: ["person"], where: [["person", "=", person]] });
    await (known.length > 0
      ? it.call("link_track", { person, track })
      : it.call("add_person", { person, tracks: [track] }));
  },
});

/**
 * @param {Case} it
 * @param {Candidate} candidate
 */
export async function showTrack(it, candidate) {
  const { track, person, link, mark } = candidate;
  const frames = await it.ask("show_track", { track });
  await dialog(
    ["Track ", h("bdi", {}, track)],
    (signal, close) => {
      const finish = () => (close(), refresh());
      const form = (/** @type {import("./dialog.js").Form} */ what) => async () => (await ask(what)) && finish();
      const { bar, tickBox } = selection((/** @type {number[]} */ moved) =>
        button(
          "Split off as another person",
          () => it.call("split_track", { track, moved_frames: moved }).then(finish),
          "primary",
        ),
      );
      return [
        h(
          "div",
          "actions",
          button("Play", () => playCandidate(it, candidate), "primary"),
          button("Search with it", () => askAndShow(it, "search", { track, candidates: 20 })),
          mark
            ? button("Restore", () => it.call("mark_track", { track, mark: null }).then(finish))
            : [
                button("Give to a person", form(linking(it, track))),
                button("Dismiss", form(dismissal(it, async () => [track]))),
              ],
        ),
        h(
          "div",
          "wall",
          frames.map(({ frame, seconds, image }) =>
            h(
              "label",
              "tile",
              picture(image && asPicture(image), `Frame ${frame}`),
              frames.length > 1 && tickBox(frame, `frame ${frame}`),
              h("small", {}, seconds === null ? `Frame ${frame}` : playTime(seconds, 2)),
            ),
          ),
        ),
        frames.length > 1 && h("small", {}, "If some frames show somebody else, select them to split them off."),
        bar,
        facts({
          Where: whereSeen(candidate),
          When: whenSeen(candidate),
          File: h("a", { href: it.address("source", { source: candidate.source }) }, fileName(candidate.source)),
          Person: person && [h("a", { href: it.address("person", { person }) }, person), ` (${link})`],
          Dismissed: mark,
        }),
      ];
    },
    "medium",
  );
}
