// Who has which duty in a case, and which cases may search a reference gallery.

import { refresh } from "../lib/address.js";
import { call, view } from "../lib/api.js";
import { button, h, heading, section } from "../lib/dom.js";
import { capitalised } from "../lib/format.js";
import { formButton } from "../parts/dialog.js";
import { table } from "../parts/lists.js";

/** @typedef {import("../lib/case.js").Case} Case */

const DUTIES = {
  manager: "Staffs and closes the case, places holds, and erases.",
  investigator: "Adds footage, searches, and sends candidates for review.",
  reviewer: "Compares faces without scores or names. It takes two to confirm a candidate.",
  auditor: "Reads everything, verifies the log, and prints reports.",
  reader: "Reads what has been searched.",
};

/**
 * @param {Case} it
 * @param {string} person
 */
const removeButton = (it, person) =>
  formButton(
    "Remove",
    {
      title: `Remove ${person}`,
      text: "They lose all their duties here.",
      submit: "Remove",
      action: () => it.call("unassign", { person }),
    },
    "quiet",
  );

/** @param {Case} it */
async function grants(it) {
  const rows = await view("galleries", {
    where: [
      ["gallery", "=", it.name],
      ["case_name", "IS NOT NULL"],
    ],
  });
  const revoke = (/** @type {string | null} */ name) =>
    call("revoke_references", { gallery: it.name, case_name: name }).then(refresh);
  return section(
    "Cases that may search this gallery",
    it.mayManage &&
      formButton("Grant it to a case", {
        title: "Let a case search this gallery",
        fields: [{ name: "case_name", label: "Case", required: true }],
        submit: "Grant",
        action: (given) => call("grant_references", { gallery: it.name, ...given }),
      }),
    rows.length > 0
      ? table(rows, {
          Case: (row) => row.case_name,
          "": (row) =>
            it.mayManage &&
            h(
              "div",
              "actions",
              button("Revoke", () => revoke(row.case_name)),
            ),
        })
      : h("p", "muted", "None may yet."),
  );
}

/** @param {Case} it */
const stateButton = (it) =>
  it.row.state === "open"
    ? formButton("Close the case", {
        title: "Close the case",
        text: "It can then be read, reported and erased, but not searched, reviewed or added to. You can reopen it.",
        submit: "Close it",
        action: () => it.call("close_case"),
      })
    : button("Reopen the case", () => it.call("reopen_case").then(refresh));

/**
 * @param {Case} it
 * @param {import("../lib/case.js").Visit} visit
 */
export async function staffScreen(it, { session }) {
  const [members, granted] = await Promise.all([
    it.view("members", { order: { person: "asc" } }),
    it.isGallery && grants(it),
  ]);
  /** @param {[string, string]} entry */
  function card([duty, task]) {
    const holders = members.filter((row) => row.duty === duty).map((row) => row.person);
    const suggestions = session.rows
      .filter((row) => row.duty === duty && !holders.includes(row.person))
      .map((row) => row.person);
    return h(
      "article",
      "card",
      h("h2", {}, `${capitalised(duty)}s`),
      h("p", "muted", task),
      h(
        "ul",
        {},
        holders.map((person) => h("li", {}, h("bdi", {}, person), it.has("manager") && removeButton(it, person))),
      ),
      it.has("manager") &&
        formButton(`Add ${duty}`, {
          title: `Give the duty of ${duty}`,
          fields: [
            {
              name: "person",
              label: "Login",
              required: true,
              suggestions,
              hint: `It must be a member of the role facevw_${duty}.`,
            },
          ],
          submit: "Add",
          action: ({ person }) => it.call("assign", { person, duty }),
        }),
    );
  }
  return [
    heading("Staff", it.mayManage && stateButton(it)),
    h("div", "cards", Object.entries(DUTIES).map(card)),
    granted,
  ];
}
