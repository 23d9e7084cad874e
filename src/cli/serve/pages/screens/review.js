// Blind review. A ticket is all that this screen knows: the database tells a reviewer nothing else.

import { go } from "../lib/address.js";
import { call } from "../lib/api.js";
import { badge, button, empty, fill, h, heading, picture, section } from "../lib/dom.js";
import { capitalised, counted } from "../lib/format.js";
import { onKeys } from "../lib/keys.js";
import { ask, field, givenIn } from "../parts/dialog.js";
import { table } from "../parts/lists.js";
import { notify } from "../parts/notices.js";
import { linkedZoom } from "../parts/zoom.js";

/** @typedef {import("../lib/case.js").Case} Case */

const VERDICTS = ["same", "different", "inconclusive"];
const FEATURES = [
  "face shape",
  "hairline",
  "forehead",
  "eyebrows",
  "eyes",
  "nose",
  "ears",
  "mouth",
  "chin",
  "skin",
  "marks and scars",
];

/**
 * One side of the comparison, with all its frames below it.
 * @param {string} name
 * @param {string[]} pictures
 * @param {string} best The one to start with.
 */
function side(name, pictures, best) {
  const image = h("img", { alt: name, draggable: "false" });
  const pane = h("div", "pane", image);
  const count = h("small");
  const strip = pictures.map((uri, index) =>
    button(picture(uri, `${name}, frame ${index + 1}`), () => show(index), "plain"),
  );
  let current = 0;
  /** @param {number} index */
  function show(index) {
    current = (index + pictures.length) % pictures.length;
    image.src = pictures[current];
    fill(count, `frame ${current + 1} of ${pictures.length}`);
    strip.forEach((each, i) => (each.ariaPressed = String(i === current)));
  }
  show(Math.max(pictures.indexOf(best), 0));
  return {
    pane,
    step: (/** @type {number} */ by) => () => show(current + by),
    element: h("figure", {}, h("figcaption", {}, h("strong", {}, name), " ", count), pane, h("div", "strip", strip)),
  };
}

/**
 * @param {string} ticket
 * @param {Element} noted
 */
const observe = (ticket, noted) =>
  ask({
    title: "Note a feature",
    fields: [
      { name: "feature", label: "Feature", required: true, suggestions: FEATURES },
      { name: "observation", label: "What you see", required: true },
    ],
    submit: "Note",
    async action(given) {
      await call("observe", { ticket, ...given });
      noted.append(h("li", {}, `${given.feature}: ${given.observation}`));
    },
  });

/**
 * A key only chooses a verdict. It takes Enter to give it.
 * @param {string} ticket
 * @param {Views["open_verdicts"] | undefined} earlier The person's own.
 * @param {() => void} next
 */
function verdictForm(ticket, earlier, next) {
  const choices = VERDICTS.map((value) => h("input", { type: "radio", name: "verdict", value, required: true }));
  const form = h(
    "form",
    "verdict",
    h(
      "fieldset",
      "ticks",
      h("legend", {}, earlier ? `You said “${earlier.verdict}”. Amend it to:` : "Do these show the same person?"),
      choices.map((input) =>
        h("label", {}, input, h("kbd", {}, input.value[0].toUpperCase()), capitalised(input.value)),
      ),
    ),
    field({ name: "note", label: earlier ? "Reason for the change" : "Note", required: Boolean(earlier) }),
  );
  const submit = button(
    earlier ? "Amend the verdict" : "Give the verdict",
    async () => {
      if (!form.reportValidity()) return;
      const { verdict, note } = givenIn(form);
      await (earlier
        ? call("amend_verdict", { ticket, verdict, reason: note })
        : call("review", { ticket, verdict, note }));
      notify(`Your verdict “${verdict}” is recorded.`);
      next();
    },
    "primary",
  );
  form.append(submit);
  form.addEventListener("submit", (event) => (event.preventDefault(), submit.click()));
  const choose = (/** @type {HTMLInputElement} */ input) => () => (input.click(), submit.focus());
  const keys = Object.fromEntries(choices.map((input) => [input.value[0], choose(input)]));
  return { form, keys: { ...keys, Enter: () => submit.click() } };
}

/**
 * @param {Case} it
 * @param {Views["open_verdicts"][]} verdicts
 */
const openVerdicts = (it, verdicts) =>
  verdicts.length > 0 &&
  section(
    "Your verdicts that can still be amended",
    null,
    table(verdicts, {
      Ticket: ({ ticket }) => h("a", { href: it.address("review", { ticket }) }, ticket),
      Verdict: ({ verdict }) => badge(verdict),
      Note: ({ note }) => note,
    }),
  );

/**
 * @param {Case} it
 * @param {import("../lib/case.js").Visit} visit
 */
export async function reviewScreen(it, { values, signal }) {
  const [queue, verdicts] = await Promise.all([
    it.view("review_queue", { columns: ["ticket"], order: { ticket: "asc" } }),
    it.view("open_verdicts"),
  ]);
  const tickets = queue.map((row) => row.ticket);
  const earlier = verdicts.find((row) => row.ticket === values.ticket);
  const ticket = earlier?.ticket ?? tickets.find((each) => each >= (values.ticket ?? "")) ?? tickets.at(0);
  const [frames, [best]] = ticket
    ? await Promise.all([call("review_frames", { ticket }), call("review_pictures", { ticket })])
    : [[], []];
  if (!ticket || frames.length === 0)
    return [
      heading("Review"),
      empty("Nothing waits for your verdict", "Comparisons appear here when an investigator sends them."),
      openVerdicts(it, verdicts),
    ];

  if (!signal.aborted) history.replaceState(null, "", it.address("review", { ticket }));
  const next = () => go(it.address("review", { ticket: tickets.find((each) => each > ticket) }));
  const [probe, candidate] = /** @type {const} */ (["probe", "candidate"]).map((name) =>
    side(
      capitalised(name),
      frames.filter((frame) => frame.side === name).map((frame) => frame.picture),
      best[name],
    ),
  );
  const { form, keys } = verdictForm(ticket, earlier, next);
  const noted = h("ul");
  const comparison = h(
    "div",
    "comparison",
    probe.element,
    candidate.element,
    h(
      "aside",
      {},
      form,
      button([h("kbd", {}, "O"), "Note a feature"], () => observe(ticket, noted)),
      noted,
      h(
        "small",
        {},
        "← → and ↑ ↓ change the frames. Scroll or press + and − to zoom both faces, and drag to pan. L lightens them.",
      ),
    ),
  );
  onKeys(
    comparison,
    {
      ...linkedZoom([probe.pane, candidate.pane]),
      ...keys,
      ArrowUp: probe.step(-1),
      ArrowDown: probe.step(1),
      ArrowLeft: candidate.step(-1),
      ArrowRight: candidate.step(1),
      o: () => observe(ticket, noted),
      n: next,
    },
    signal,
  );
  return [
    heading(
      ["Review ", h("small", {}, ticket)],
      h("span", "muted", `${counted(tickets.length, "comparison")} waiting`),
      button([h("kbd", {}, "N"), "Next"], next),
    ),
    comparison,
    openVerdicts(it, verdicts),
  ];
}
