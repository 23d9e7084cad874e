// Searching a case, and its earlier searches.

import { Problem, asBytea, call } from "../lib/api.js";
import { button, empty, h, heading, picture } from "../lib/dom.js";
import { counted, moment } from "../lib/format.js";
import { answer, askAndShow, titleOf } from "../parts/answer.js";
import { boxLiteral } from "../parts/boxing.js";
import { ask, field, givenIn } from "../parts/dialog.js";
import { longTable } from "../parts/lists.js";
import { probePicker } from "../parts/probe.js";
import { watchForm } from "../parts/watch.js";

/** @typedef {import("../lib/case.js").Case} Case */
/** @typedef {import("../parts/probe.js").Probe} Probe */

const OWN_TRACKS = "This case";
const COLUMNS = [
  "search",
  "question",
  "started_at",
  "actor",
  "purpose",
  "authorisation",
  "candidates",
  "probe_track",
  "probe_person",
  "arguments",
  "erased",
  "expected_strangers",
];

/**
 * The dropped face of each search, so that it can be searched again. It is never stored, since a
 * copy in the browser would outlast its erasure.
 * @type {Map<string, Probe>}
 */
const probes = new Map();

/** @param {Face} face */
const faceArguments = (face) => ({ image: asBytea(face.png), embedding: face.embeddings });

/**
 * @param {string} name
 * @param {string} label
 * @param {(string | null)[]} choices
 * @param {string[] | undefined} ticked
 */
function tickList(name, label, choices, ticked) {
  const values = [...new Set(choices)].filter((value) => value !== null).sort();
  return (
    values.length > 0 &&
    h(
      "fieldset",
      "ticks",
      h("legend", {}, label),
      values.map((value) =>
        h(
          "label",
          {},
          h("input", { type: "checkbox", name, value, checked: ticked?.includes(value) }),
          h("bdi", {}, value),
        ),
      ),
    )
  );
}

/**
 * The filters start as the shown search had them.
 * @param {Case} it
 * @param {Views["searches"] | undefined} asked
 */
async function filterForm(it, asked) {
  const [sources, grants] = await Promise.all([
    it.view("sources", { columns: ["camera", "location"], count: true }),
    it.view("galleries"),
  ]);
  const earlier = JSON.parse(asked?.arguments ?? "{}");
  const time = (/** @type {string} */ name, /** @type {string} */ label) =>
    field({ name, label, type: "datetime-local", value: moment(earlier[name]).slice(0, 19) });
  const filters = h(
    "fieldset",
    { disabled: Boolean(earlier.gallery), hidden: Boolean(earlier.gallery) },
    tickList(
      "cameras",
      "Only these cameras",
      sources.map((row) => row.camera),
      earlier.cameras,
    ),
    tickList(
      "locations",
      "Only these places",
      sources.map((row) => row.location),
      earlier.locations,
    ),
    time("seen_from", "Seen from"),
    time("seen_until", "Seen until"),
    h(
      "small",
      {},
      `Times in ${Intl.DateTimeFormat().resolvedOptions().timeZone}. A source without a start always passes.`,
    ),
  );
  const galleries = grants.map((row) => row.gallery);
  const form = h(
    "form",
    {},
    h(
      "div",
      "row",
      galleries.length > 0 &&
        field({ name: "gallery", label: "Search in", choices: [OWN_TRACKS, ...galleries], value: earlier.gallery }),
      field({
        name: "candidates",
        label: "Candidates",
        choices: ["10", "20", "50", "200"],
        value: String(earlier.candidates ?? 20),
      }),
    ),
    filters,
  );
  form.addEventListener("change", () => (filters.hidden = filters.disabled = galleryIn(form) !== undefined));
  return form;
}

/** @param {HTMLFormElement} form */
function galleryIn(form) {
  const choice = form.elements.namedItem("gallery");
  return choice instanceof HTMLSelectElement && choice.selectedIndex > 0 ? choice.value : undefined;
}

/** @param {HTMLFormElement} form */
function filtersIn(form) {
  const { candidates, seen_from: from, seen_until: until } = givenIn(form);
  const ticked = (/** @type {string} */ name) => {
    const values = new FormData(form).getAll(name);
    return values.length > 0 ? values : undefined;
  };
  return {
    candidates,
    gallery: galleryIn(form),
    cameras: ticked("cameras"),
    locations: ticked("locations"),
    seen_from: from && new Date(from),
    seen_until: until && new Date(until),
  };
}

/**
 * @param {Case} it
 * @param {import("../lib/case.js").Visit} visit
 * @param {Views["searches"] | undefined} asked
 */
async function panel(it, visit, asked) {
  const form = await filterForm(it, asked);
  let dropped = probes.get(asked?.search ?? "") ?? null;
  const stored = asked?.probe_person
    ? { person: asked.probe_person }
    : asked?.probe_track
      ? { track: asked.probe_track }
      : null;

  async function search() {
    const filters = filtersIn(form);
    const question = filters.gallery ? "search_references" : "search";
    const face = dropped?.chosen;
    if (!dropped || !face) {
      if (!stored)
        throw new Problem({
          message: "there is no face to search for",
          hint: "Drop the photo again: the browser keeps no probe through a reload.",
        });
      return askAndShow(it, question, { ...stored, ...filters });
    }
    const probe = { ...dropped };
    const origin = {
      file: probe.name,
      sha256: face.sha256,
      box: boxLiteral(face.box),
      seconds: face.seconds,
      model: face.model,
    };
    await askAndShow(it, question, { ...faceArguments(face), origin, ...filters }, (id) => probes.set(id, probe));
  }

  const again = button("Search again", search, "primary");
  const watched = dropped?.chosen ? faceArguments(dropped.chosen) : stored;
  form.addEventListener("submit", (event) => event.preventDefault());
  return h(
    "aside",
    "panel",
    probePicker(visit, it.name, dropped && { ...dropped }, (probe) => ((dropped = probe), search())),
    form,
    asked && h("div", "actions", again, watched && button("Watch", () => ask(watchForm(it, watched)))),
  );
}

/** @param {Case} it */
async function history(it) {
  const list = await longTable(
    (page) =>
      it.view("searches", {
        columns: [...COLUMNS, "probe_thumbnail"],
        where: [["question", "<>", "browse"]],
        order: { started_at: "desc" },
        ...page,
      }),
    {
      Probe: (asked) => asked.probe_thumbnail && picture(asked.probe_thumbnail, ""),
      Question: (asked) => h("a", { href: it.address("search", { search: asked.search }) }, titleOf(asked)),
      Answer: (asked) => (asked.erased ? "Erased" : counted(asked.candidates, "candidate")),
      "Asked by": (asked) => [asked.actor, h("br"), h("small", {}, moment(asked.started_at))],
      Purpose: (asked) => [asked.purpose, h("br"), h("small", {}, asked.authorisation)],
    },
  );
  const advice = !it.mayInvestigate
    ? "The investigators’ searches will be listed here."
    : it.row.tracks > 0
      ? [
          "Drop a photo or a clip. Without one, start from ",
          h("a", { href: it.address("people") }, "the people in the case"),
          ".",
        ]
      : ["The case has no faces yet, so first ", h("a", { href: it.address("footage") }, "add footage"), "."];
  return [heading("Searches"), list ?? empty("Nothing has been searched yet", advice)];
}

/**
 * @param {Case} it
 * @param {import("../lib/case.js").Visit} visit
 */
export async function searchScreen(it, visit) {
  const { search: id } = visit.values;
  const [[asked], [shown]] = id
    ? await Promise.all([
        it.view("searches", { columns: COLUMNS, where: [["search", "=", id]] }),
        call("show_probe", { search: id }),
      ])
    : [[], []];
  if (id && !asked)
    throw new Problem({ message: "this search belongs to another case", hint: "Open it from that case’s searches." });
  const [side, body] = await Promise.all([
    it.mayInvestigate && panel(it, visit, asked),
    asked ? answer(it, asked, shown?.show_probe ?? null) : history(it),
  ]);
  return h("div", side ? "with-panel" : "", side, h("div", {}, body));
}
