// A candidate beside the probe.

import { badge, button, figure, h, picture, svg } from "../lib/dom.js";
import { strangerRate, whenSeen, whereSeen } from "../lib/format.js";

/** @param {Candidate[]} candidates They share one scale of heat. */
export const hottestOf = (candidates) =>
  Math.max(1, ...candidates.flatMap(({ heat }) => heat?.map((cell) => cell.heat) ?? []));

/**
 * @param {Candidate} candidate
 * @param {number} hottest
 */
function heatMap({ heat, picture: uri }, hottest) {
  if (!heat || !uri) return null;
  const { side } = heat[0];
  return figure(
    svg(
      "svg",
      {
        class: "face heat",
        viewBox: `0 0 ${side} ${side}`,
        role: "img",
        "aria-label": "The regions that share words with the probe",
      },
      svg("image", { href: uri, width: side, height: side, preserveAspectRatio: "none" }),
      heat.map(({ x, y, heat: hits }) =>
        svg("rect", { x, y, width: 1, height: 1, opacity: 0.75 * Math.min(hits / hottest, 1) }),
      ),
    ),
    "Shared regions",
  );
}

/**
 * @param {Candidate} candidate
 * @param {object} setting
 * @param {string | null} setting.probe Its picture.
 * @param {Child} [setting.title]
 * @param {Child} [setting.tickBox]
 * @param {(() => unknown) | false} [setting.play]
 * @param {number} [setting.hottest]
 * @param {Child[]} more
 */
export function candidateCard(candidate, { probe, title, tickBox, play, hottest }, ...more) {
  const { place, status, similarity, face_pixels, remark, changes } = candidate;
  const isScored = candidate.hits !== null;
  const face = picture(candidate.picture, `Candidate ${place}`);
  return h(
    "article",
    "candidate",
    h(
      "header",
      {},
      h("label", {}, tickBox, h("h3", {}, title ?? `Candidate ${place}`)),
      badge(remark),
      status !== "unreviewed" && badge(status),
    ),
    h(
      "div",
      "faces",
      isScored && figure(picture(probe, "Probe"), "Probe"),
      figure(
        play ? button(face, play, { class: "plain playable", "aria-label": `Play candidate ${place}` }) : face,
        ["Candidate", face_pixels && `${face_pixels} px`].filter(Boolean).join(" · "),
      ),
      heatMap(candidate, hottest ?? hottestOf([candidate])),
    ),
    isScored &&
      h(
        "p",
        { title: similarity === null ? `${candidate.hits} hits` : `Score ${similarity.toFixed(4)}` },
        strangerRate(candidate.fpir),
      ),
    h("p", "muted", h("bdi", { title: candidate.source }, whereSeen(candidate)), h("br"), whenSeen(candidate)),
    changes && h("p", "caution", `Changed since the search: ${changes}.`),
    more,
  );
}

/** @param {Candidate | undefined} first */
export const caveat = (first) => [
  "A score identifies nobody, and a person who is not listed may still be there. ",
  first?.fpir_from === "model" && "The rates come from the model’s results on public footage, not from this material.",
];
