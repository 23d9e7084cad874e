// Holds, dates of expiry and erasure.

import { call } from "../lib/api.js";
import { h, heading, section } from "../lib/dom.js";
import { fileName } from "../lib/format.js";
import { formButton } from "../parts/dialog.js";
import { REASON, keepingButtons, keepingText } from "../parts/keeping.js";
import { longTable } from "../parts/lists.js";
import { notify } from "../parts/notices.js";

/** @typedef {import("../lib/case.js").Case} Case */

/**
 * @param {Case} it
 * @param {"sources" | "tracks"} name
 * @param {"hold" | "keep_until"} column
 */
async function keptParts(it, name, column) {
  const key = name === "sources" ? "source" : "track";
  const rows = await longTable(
    (page) =>
      it.view(name, {
        columns: [...new Set(["source", key, "hold", "keep_until"])],
        where: [[column, "IS NOT NULL"]],
        order: { [key]: "asc" },
        ...page,
      }),
    {
      Part: (row) => [
        h("a", { href: it.address("source", { source: row.source }) }, fileName(row.source)),
        "track" in row && `, track ${row.track}`,
      ],
      Kept: (row) => keepingText(row),
      "": (row) =>
        h("div", "actions", keepingButtons(it, row, "track" in row ? { track: row.track } : { source: row.source })),
    },
  );
  return (
    rows &&
    section(`${name === "sources" ? "Sources" : "Tracks"} ${column === "hold" ? "on hold" : "that expire"}`, null, rows)
  );
}

/**
 * @param {string} title
 * @param {Child} text
 * @param {Child} actions
 */
const card = (title, text, actions) =>
  h("article", "card", h("h2", {}, title), h("p", "muted", text), h("div", "actions", actions));

/** @param {Case} it */
const erasureCards = (it) => [
  card(
    "Searches",
    "If an authorisation is refused, erase the probes, results and watches under it.",
    formButton(
      "Erase searches",
      {
        title: "Erase the searches under an authorisation",
        fields: [{ name: "authorisation", label: "Authorisation", required: true }, REASON],
        submit: "Erase these searches",
        isFinal: true,
        action: (given) => it.call("erase_searches", given).then(() => notify("The searches are erased.")),
      },
      "risky",
    ),
  ),
  card(
    "Erased files",
    "An erased file stays out, even under another name, until you let it in.",
    formButton("Let a file in", {
      title: "Let an erased file in again",
      fields: [
        {
          name: "sha256",
          label: "Its SHA-256",
          required: true,
          hint: "The investigator was given it when the file was refused.",
        },
        REASON,
      ],
      submit: "Let it in",
      action: (given) => it.call("admit_source", given).then(() => notify("The file can be added again.")),
    }),
  ),
];

const purgeCard = () =>
  card(
    "A purge is due",
    "What was erased is still in the database’s files.",
    formButton(
      "Purge",
      {
        title: "Clear the data files",
        text: "This writes all casework tables anew. Everybody’s work waits until it is done.",
        submit: "Purge",
        action: () => call("purge").then(() => notify("The data files are clear.")),
      },
      "primary",
    ),
  );

/** @param {Case} it */
export async function retentionScreen(it) {
  const parts = await Promise.all(
    /** @type {const} */ (["hold", "keep_until"]).flatMap((column) => [
      keptParts(it, "sources", column),
      keptParts(it, "tracks", column),
    ]),
  );
  const { state, hold, keep_until, awaits_purge } = it.row;
  return [
    heading("Retention"),
    h(
      "div",
      "cards",
      awaits_purge && it.has("manager") && purgeCard(),
      card(
        "The whole case",
        state === "erased"
          ? "It has been erased."
          : (hold ?? keep_until)
            ? keepingText(it.row)
            : "It has no hold, and does not expire.",
        keepingButtons(it, it.row, {}),
      ),
      it.mayManage && erasureCards(it),
    ),
    parts,
    it.mayManage &&
      h(
        "p",
        "muted",
        "To hold or erase a source or a track, open it under ",
        h("a", { href: it.address("footage") }, "Footage"),
        ".",
      ),
  ];
}
