// A case's logged answer: its candidates, their reviews, and what can be done with them.

import { go, refresh } from "../lib/address.js";
import { call } from "../lib/api.js";
import { button, empty, facts, fill, h, heading, save } from "../lib/dom.js";
import { capitalised, counted, moment } from "../lib/format.js";
import { withArrows } from "../lib/keys.js";
import { candidateCard, caveat, hottestOf } from "./candidate.js";
import { coverageSentence } from "./coverage.js";
import { moreOnScroll, selection } from "./lists.js";
import { notify } from "./notices.js";
import { playCandidate } from "./player.js";
import { showTrack } from "./track.js";

/** @typedef {import("../lib/case.js").Case} Case */

const PAGE = 40;

/** @param {Views["searches"]} asked */
export function titleOf(asked) {
  const { gallery, probe_file: file, watch } = JSON.parse(asked.arguments ?? "{}");
  const subject = watch ?? asked.probe_person ?? asked.probe_track ?? file?.split("/").at(-1);
  const question = gallery ? `Search of ${gallery}` : capitalised(asked.question);
  return [question, subject && [": ", h("bdi", {}, subject)]];
}

/**
 * Whoever reads an answer must know that it covers only a part of the case.
 * @param {Views["searches"]} asked
 */
function scopeOf(asked) {
  const given = JSON.parse(asked.arguments ?? "{}");
  const limits = [
    given.sources && counted(given.sources, "source"),
    given.cameras?.join(" or "),
    given.locations?.join(" or "),
    given.seen_from && `from ${moment(given.seen_from)}`,
    given.seen_until && `until ${moment(given.seen_until)}`,
    given.source_metadata && `sources with ${JSON.stringify(given.source_metadata)}`,
  ].filter(Boolean);
  return limits.length > 0 && h("strong", {}, `Only this was searched: ${limits.join("; ")}. `);
}

/**
 * Asks a question, and goes to its answer.
 * @param {Case} it
 * @param {string} question
 * @param {Arguments} values
 * @param {(search: string) => void} [note] It is told the search first.
 */
export async function askAndShow(it, question, values, note) {
  const search = (await it.ask(/** @type {"search"} */ (question), values)).at(0)?.search;
  if (!search) return notify("No candidate was found. The question is in the log.");
  note?.(search);
  go(it.address("search", { search }));
}

/**
 * @param {string} search
 * @param {number[]} places
 */
export async function sendForReview(search, places) {
  const [{ request_review: sent }] = await call("request_review", { search, places });
  notify(`${counted(sent, "candidate")} sent for review.`);
  refresh();
}

/** @param {string} search */
async function saveReport(search) {
  const [{ report }] = await call("report", { search });
  const address = URL.createObjectURL(new Blob([report], { type: "text/html" }));
  save(address, `${search}.html`);
  URL.revokeObjectURL(address);
}

/**
 * What reviewers have said of each candidate, and what a gallery says of its references.
 * @param {Case} it
 * @param {Views["searches"]} asked
 * @returns {Promise<(place: number) => Child>}
 */
async function notesOn(it, { search, question }) {
  /** @type {import("../lib/api.js").Selection} */
  const own = { where: [["search", "=", search]] };
  const [verdicts, observations, references] = await Promise.all([
    it.view("verdicts", own),
    it.view("observations", own),
    question === "search references" ? it.view("reference_results", own) : [],
  ]);
  return (place) => {
    const here = (/** @type {{place: number}} */ row) => row.place === place;
    const said = [
      ...verdicts.filter(here).map((row) => `${row.reviewer}: ${row.verdict}${row.note ? `. ${row.note}` : ""}`),
      ...observations.filter(here).map((row) => `${row.reviewer}, ${row.feature}: ${row.observation}`),
    ];
    return [
      references
        .filter(here)
        .map(({ metadata }) =>
          facts(
            Object.fromEntries(
              Object.entries(JSON.parse(metadata ?? "{}") ?? {}).map(([name, value]) => [name, String(value)]),
            ),
          ),
        ),
      said.length > 0 &&
        h(
          "details",
          {},
          h("summary", {}, "Verdicts"),
          said.map((line) => h("p", {}, line)),
        ),
    ];
  };
}

/**
 * @param {Case} it
 * @param {Candidate} candidate
 * @param {string | null} person The one who was the probe.
 */
function trackActions(it, candidate, person) {
  const isLinked = candidate.person === person && candidate.link !== "suggested";
  const link = () => it.call("link_track", { person, track: candidate.track }).then(refresh);
  return h(
    "div",
    "actions",
    candidate.person &&
      h("a", { href: it.address("person", { person: candidate.person }) }, h("bdi", {}, candidate.person)),
    candidate.link === "suggested" && h("small", {}, "suggested"),
    h("span", "spacer"),
    it.mayInvestigate && [
      person &&
        candidate.hits !== null &&
        !isLinked &&
        button("Link", link, { title: `Give this track to ${person}, on your word` }),
      button("Track…", () => showTrack(it, candidate)),
    ],
  );
}

/**
 * @param {Case} it
 * @param {Views["searches"]} asked
 * @param {string | null} probe Its picture.
 */
export async function answer(it, asked, probe) {
  const { search } = asked;
  const isOfGallery = asked.question === "search references";
  const pendingNotes = notesOn(it, asked);
  const { bar, tickBox } = selection((/** @type {number[]} */ places) =>
    button("Send for review", () => sendForReview(search, places), "primary"),
  );
  const grid = withArrows(h("div", "candidates"));
  const coverage = h("span");
  /** @type {Candidate[]} */
  let first = [];
  let lastPlace = 0;

  const end = await moreOnScroll(async () => {
    const [page, notes] = await Promise.all([
      call("show_candidates", { search, after_place: lastPlace, candidates: PAGE }),
      pendingNotes,
    ]);
    if (lastPlace === 0) first = page;
    for (const candidate of page) {
      const { place, status, group_number: group, hits } = candidate;
      const maySend = it.mayInvestigate && (status === "unreviewed" || status === "outdated");
      lastPlace = place;
      grid.append(
        candidateCard(
          candidate,
          {
            probe,
            hottest: hottestOf(first),
            title: isOfGallery
              ? [`${place}. `, h("bdi", {}, candidate.track)]
              : hits === null && group
                ? `Group ${group}`
                : undefined,
            tickBox: maySend && tickBox(place, `candidate ${place}`),
            play:
              it.mayInvestigate && !isOfGallery && (() => playCandidate(it, candidate, hits === null ? null : probe)),
          },
          notes(place),
          !isOfGallery && trackActions(it, candidate, asked.probe_person),
        ),
      );
    }
    return page.length === PAGE;
  });
  if (!isOfGallery) coverageSentence(it).then((sentence) => fill(coverage, " ", sentence));

  const lost = first.length < PAGE ? asked.candidates - first.length : 0;
  return [
    heading(titleOf(asked), it.has("investigator", "auditor") && button("Save report", () => saveReport(search))),
    h(
      "p",
      "muted",
      `${counted(asked.candidates, "candidate")} · ${asked.actor} · ${moment(asked.started_at)} · `,
      h("bdi", {}, asked.purpose),
      " · ",
      h("bdi", {}, asked.authorisation),
    ),
    h(
      "p",
      "caution",
      scopeOf(asked),
      caveat(first[0]),
      asked.expected_strangers !== null &&
        ` Expect about ${Number(asked.expected_strangers.toPrecision(2))} of these tracks to be strangers’.`,
      coverage,
      lost > 0 && ` ${counted(lost, "candidate")} erased since.`,
    ),
    first.length > 0
      ? [grid, end, bar]
      : empty("No candidates", asked.erased ? "This search has been erased." : "No track answered this question."),
  ];
}
