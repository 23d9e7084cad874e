// A manager's holds, dates of expiry and erasure, for a case, a source or a track.

import { badge } from "../lib/dom.js";
import { baseName, moment } from "../lib/format.js";
import { formButton } from "./dialog.js";

/** @typedef {import("../lib/case.js").Case} Case */

/** @type {import("./dialog.js").Field} */
export const REASON = {
  name: "reason",
  label: "Reason",
  required: true,
  hint: "It stays in the log, so keep personal data out of it.",
};

/** @param {Kept} kept */
export const keepingText = ({ hold, keep_until }) => [
  hold && [badge("on hold"), " ", hold, " "],
  keep_until && `Expires ${moment(keep_until)}`,
];

/**
 * @param {Case} it
 * @param {Kept} kept
 * @param {{source?: string, track?: string}} part With neither, the whole case.
 */
export function keepingButtons(it, kept, part) {
  const kind = part.track ? "track" : part.source ? "source" : "case";
  const name = `${kind} ${part.track ?? (part.source ? baseName(part.source) : it.name)}`;
  return (
    it.mayManage && [
      kept.hold
        ? formButton("Release hold", {
            title: `Release the hold on ${name}`,
            text: `It was placed for this reason: ${kept.hold}`,
            submit: "Release",
            action: () => it.call("release_hold", part),
          })
        : formButton("Hold", {
            title: `Place a legal hold on ${name}`,
            text: "Nothing that it covers can be erased until the hold is released.",
            fields: [REASON],
            submit: "Place hold",
            action: ({ reason }) => it.call("place_hold", { ...part, reason }),
          }),
      formButton("Expiry", {
        title: `Set the expiry of ${name}`,
        text: "From then on, “Erase what has expired” erases it. Leave the date empty to keep it.",
        fields: [
          {
            name: "until",
            label: "Keep until",
            type: "datetime-local",
            value: kept.keep_until && moment(kept.keep_until).slice(0, 19),
          },
        ],
        submit: "Set",
        action: ({ until }) => it.call("set_retention", { ...part, keep_until: until ? new Date(until) : null }),
      }),
      formButton(
        "Erase",
        {
          title: `Erase ${name}`,
          text: "Its faces, saved results and verdicts go for good. The log’s entries stay, and so do the original files.",
          fields: [REASON],
          submit: `Erase this ${kind}`,
          isFinal: true,
          action: ({ reason }) => it.call(`erase_${kind}`, { ...part, reason }),
        },
        "risky",
      ),
    ]
  );
}
