// A case's log, and the check that nobody has altered it.

import { go } from "../lib/address.js";
import { button, facts, fill, h, heading } from "../lib/dom.js";
import { capitalised, moment } from "../lib/format.js";
import { field, givenIn } from "../parts/dialog.js";
import { longTable, table } from "../parts/lists.js";

/** @typedef {import("../lib/case.js").Case} Case */

const ANY = "Any";

/** @param {Case} it */
function verification(it) {
  const outcome = h("div", { role: "status" });
  const verify = button(
    "Verify the log",
    async () => {
      fill(outcome);
      const [{ log_head: head }] = await it.call("log_head");
      const problems = await it.call("log_problems", { head: givenIn(form).head?.trim() });
      fill(
        outcome,
        problems.length > 0
          ? h(
              "div",
              "problem",
              h("strong", {}, "The log has been altered"),
              table(problems, { Entry: (row) => row.entry, Problem: (row) => row.problem }),
            )
          : h(
              "p",
              {},
              h("strong", {}, "The log is intact. "),
              "Keep its head where the database’s administrators cannot write: ",
              h("code", {}, head),
            ),
      );
    },
    "primary",
  );
  const form = h("form", "row", field({ name: "head", label: "A head that you kept earlier, if any" }), verify);
  form.addEventListener("submit", (event) => (event.preventDefault(), verify.click()));
  return h("div", "card", form, outcome);
}

/** @param {Views["log"]} row */
function details(row) {
  const pairs = Object.entries({
    entry: row.entry,
    ...JSON.parse(row.summary ?? "{}"),
    ...JSON.parse(row.details ?? "{}"),
  });
  const text = (/** @type {unknown} */ value) => (typeof value === "string" ? value : JSON.stringify(value));
  return h(
    "details",
    {},
    h("summary", {}, capitalised(row.action)),
    facts(Object.fromEntries(pairs.map(([name, value]) => [name, text(value)]))),
  );
}

/**
 * @param {Case} it
 * @param {import("../lib/case.js").Visit} visit
 */
export async function logScreen(it, { values }) {
  const filtered = /** @type {const} */ (["actor", "action"]);
  /** @type {import("../lib/api.js").Selection["where"]} */
  const where = filtered.filter((name) => values[name]).map((name) => [name, "=", values[name]]);
  const [kinds, entries] = await Promise.all([
    it.view("log", { columns: [...filtered], count: true }),
    longTable((page) => it.view("log", { where, order: { ended_at: "desc", entry: "asc" }, ...page }), {
      When: (row) => moment(row.ended_at),
      Who: (row) => row.actor,
      What: details,
      Purpose: (row) => row.purpose,
      Authorisation: (row) => row.authorisation,
    }),
  ]);
  const filters = h(
    "form",
    "row",
    filtered.map((name) =>
      field({
        name,
        label: name === "actor" ? "Who" : "What",
        value: values[name],
        choices: [ANY, ...new Set(kinds.map((row) => row[name]).sort())],
      }),
    ),
  );
  filters.addEventListener("change", () =>
    go(
      it.address(
        "log",
        Object.fromEntries(
          [...filters.querySelectorAll("select")].map((choice) => [
            choice.name,
            choice.selectedIndex > 0 ? choice.value : null,
          ]),
        ),
      ),
    ),
  );
  return [heading("Log"), verification(it), filters, entries ?? h("p", "muted", "No entry passes these filters.")];
}
