// The person's cases and reference galleries.

import { address, go } from "../lib/address.js";
import { call } from "../lib/api.js";
import { badge, button, empty, h, heading, section } from "../lib/dom.js";
import { counted, moment } from "../lib/format.js";
import { ask, formButton } from "../parts/dialog.js";
import { keepingText } from "../parts/keeping.js";
import { table } from "../parts/lists.js";
import { notify } from "../parts/notices.js";

/** @param {boolean} isGallery */
function openButton(isGallery) {
  const kind = isGallery ? "reference gallery" : "case";
  return button(
    `Open a ${kind}`,
    () =>
      ask({
        title: `Open a ${kind}`,
        text: "You become its manager. Its name cannot be erased, so keep personal data out of it.",
        fields: [{ name: "name", label: "Name", required: true }],
        submit: "Open",
        async action({ name }) {
          await (isGallery ? call("open_references", { gallery: name }) : call("open_case", { case_name: name }));
          go(address("staff", { case: name }));
        },
      }),
    isGallery ? "" : "primary",
  );
}

const expiryButton = () =>
  formButton(
    "Erase what has expired",
    {
      title: "Erase what has expired",
      text: "This erases every case, source and track of yours whose date has passed, unless it is on hold.",
      submit: "Erase",
      isFinal: true,
      async action() {
        const rows = await call("erase_expired");
        const total = (/** @type {"erased_tracks" | "parts_on_hold"} */ column) =>
          rows.reduce((sum, row) => sum + row[column], 0);
        notify(
          `${counted(total("erased_tracks"), "track")} erased; ${counted(total("parts_on_hold"), "part")} kept by a hold.`,
        );
      },
    },
    "risky",
  );

/** @param {import("../lib/case.js").Case[]} cases */
const caseTable = (cases) =>
  table(cases, {
    Name: (it) => h("a", { href: it.address("") }, h("strong", {}, h("bdi", {}, it.name))),
    State: (it) => [badge(it.row.state), " ", it.has("manager") && keepingText(it.row)],
    "Your duties": (it) => it.duties.map(({ duty }) => duty).join(", "),
    Tracks: (it) => it.row.tracks.toLocaleString("en"),
    Opened: (it) => moment(it.row.opened_at),
  });

/**
 * @param {import("../lib/case.js").Case[]} all
 * @param {Session} session
 */
export function casesScreen(all, session) {
  const mayOpen = session.rows.some(({ person, duty }) => person === session.user && duty === "manager");
  const [plain, galleries] = [all.filter((it) => !it.isGallery), all.filter((it) => it.isGallery)];
  return [
    heading(
      "Cases",
      all.some((it) => it.mayManage) && expiryButton(),
      mayOpen && [openButton(true), openButton(false)],
    ),
    plain.length > 0
      ? caseTable(plain)
      : empty(
          "You have no case yet",
          mayOpen ? "Open one, then give people their duties in it." : "Ask a case’s manager to give you a duty in it.",
        ),
    galleries.length > 0 && section("Reference galleries", null, caseTable(galleries)),
  ];
}
