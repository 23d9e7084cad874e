// Everybody in a case.

import { go, refresh } from "../lib/address.js";
import { containing } from "../lib/api.js";
import { SEEING } from "../lib/case.js";
import { button, empty, h, heading } from "../lib/dom.js";
import { counted, moment } from "../lib/format.js";
import { formButton } from "../parts/dialog.js";
import { REASON } from "../parts/keeping.js";
import { longTable } from "../parts/lists.js";
import { notify } from "../parts/notices.js";
import { dismissal } from "../parts/track.js";
import { personTile, trackTile, wall } from "../parts/wall.js";
import { LEAST_LIKENESS } from "../parts/watch.js";

/** @typedef {import("../lib/case.js").Case} Case */

/**
 * The label goes to the first person among the chosen, and the others join them.
 * @param {Case} it
 * @param {Candidate[]} chosen
 * @returns {import("../parts/dialog.js").Form}
 */
function labelling(it, chosen) {
  const rank = (/** @type {Candidate} */ { person, link }) => (!person ? 2 : Number(link === "suggested"));
  const [first, ...others] = chosen.toSorted((one, other) => rank(one) - rank(other));
  let kept = first.person;
  return {
    title: others.length > 0 ? `Merge these ${chosen.length} into one person` : "Label this person",
    text: "The faces that you have selected are linked to the person, on your word. Their other tracks stay suggestions.",
    fields: [{ name: "label", label: "Label", value: kept, required: true }],
    submit: others.length > 0 ? "Merge" : "Label",
    // Each step is struck off when it is done, so that the form can be sent again after a failure.
    async action({ label }) {
      if (!kept) await it.call("add_person", { person: label, tracks: [first.track] });
      else if (kept !== label) await it.call("describe_person", { person: kept, label });
      kept = label;
      for (; others.length > 0; others.shift())
        if (others[0].person) await it.call("merge_persons", { person: kept, other_person: others[0].person });
      for (const { track, link } of chosen)
        if (!link || link === "suggested") await it.call("link_track", { person: kept, track });
    },
  };
}

/**
 * @param {Case} it
 * @param {Candidate[]} chosen
 */
async function tracksOf(it, chosen) {
  const lists = await Promise.all(
    chosen.map(({ person, track }) =>
      person ? it.view("timelines", { columns: ["track"], where: [["person", "=", person]] }) : [{ track }],
    ),
  );
  return lists.flat().map(({ track }) => track);
}

/** @param {Case} it */
async function everybody(it) {
  const faces = await wall(it, {}, personTile, (chosen) => [
    formButton(chosen.length > 1 ? "Merge" : "Label", () => labelling(it, chosen), "primary"),
    formButton("Dismiss", {
      ...dismissal(it, () => tracksOf(it, chosen)),
      // One face stands for a whole group, which may hold somebody else too.
      title: `Dismiss ${counted(
        chosen.reduce((sum, each) => sum + (each.person_tracks ?? 1), 0),
        "track",
      )}`,
    }),
  ]);
  return faces
    ? [h("p", "muted", "Groups are suggestions: one person may have several, and one may hold several people."), faces]
    : empty(
        "Nobody is here yet",
        "The faces in the case’s footage will fill this wall.",
        h("a", { href: it.address("footage") }, "Add footage"),
      );
}

/** @param {Case} it */
async function dismissed(it) {
  /** @param {Candidate[]} chosen */
  async function restore(chosen) {
    for (const { track } of chosen) await it.call("mark_track", { track, mark: null });
    refresh();
  }
  const faces = await wall(it, { marked: true }, trackTile, (chosen) =>
    button("Restore", () => restore(chosen), "primary"),
  );
  return (
    faces ??
    empty("Nothing is dismissed", "Bystanders, and things that are no face, wait here in case you change your mind.")
  );
}

/**
 * @param {Case} it
 * @param {string} person
 */
const eraseButton = (it, person) =>
  formButton(
    "Erase",
    {
      title: `Erase person ${person}`,
      text: `Their label, links, watches and searches go for good. ${it.isGallery ? "So do their photos." : "Their tracks stay."}`,
      fields: [REASON],
      submit: "Erase this person",
      isFinal: true,
      action: ({ reason }) => it.call("erase_person", { person, reason }),
    },
    "risky",
  );

/**
 * Without pictures, which only an investigator of an open case is shown.
 * @param {Case} it
 * @param {string | undefined} label
 */
async function list(it, label) {
  const persons = await longTable(
    async (page) => {
      const order = /** @type {const} */ ({ person: "asc" });
      const labels = await it.view("labels", {
        where: label ? [["person", "ILIKE", containing(label)]] : [],
        order,
        ...page,
      });
      return it.view("persons", { where: [["person", "= ANY", labels.map(({ person }) => person)]], order });
    },
    {
      Person: ({ person }) => (it.has(...SEEING) ? h("a", { href: it.address("person", { person }) }, person) : person),
      Confirmed: (row) => row.confirmed_tracks,
      Linked: (row) => row.investigator_tracks,
      Suggested: (row) => row.suggested_tracks,
      "First seen": (row) => moment(row.first_seen),
      "Last seen": (row) => moment(row.last_seen),
      "": ({ person }) => it.mayManage && h("div", "actions", eraseButton(it, person)),
    },
  );
  return (
    persons ??
    empty(
      "No person is listed",
      label ? "No label holds this text." : "Investigators make persons from the case’s tracks.",
    )
  );
}

/** @param {Case} it */
const groupButton = (it) =>
  formButton(
    "Group the tracks",
    {
      title: "Group the tracks",
      text: "Each track without a person is suggested for one. Earlier links stay. A large case takes about a minute.",
      fields: [LEAST_LIKENESS],
      submit: "Group",
      async action(given) {
        const [{ suggest_persons: tracks }] = await it.ask("suggest_persons", given);
        notify(`${counted(tracks, "track")} grouped.`);
      },
    },
    "primary",
  );

/**
 * @param {Case} it
 * @param {import("../lib/case.js").Visit} visit
 */
export async function peopleScreen(it, { values: { label, show } }) {
  const input = h("input", { type: "search", value: label, placeholder: "Find a label", "aria-label": "Find a label" });
  input.addEventListener("change", () => go(it.address("people", { show: "list", label: input.value })));
  const shown = it.mayInvestigate ? show : "list";
  const tab = (/** @type {string} */ name, /** @type {string | undefined} */ value) =>
    h("a", { href: it.address("people", { show: value }), "aria-current": value === shown && "true" }, name);
  return [
    heading(
      "People",
      it.mayInvestigate && h("nav", "tabs", tab("Wall", undefined), tab("List", "list"), tab("Dismissed", "dismissed")),
      input,
      it.mayInvestigate && it.row.tracks > 0 && !it.isGallery && groupButton(it),
    ),
    await (shown === "list" ? list(it, label) : shown === "dismissed" ? dismissed(it) : everybody(it)),
  ];
}
