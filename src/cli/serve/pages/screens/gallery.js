// Searching a plain gallery: a table of "facevw ingest", without cases or a log.

import { refresh } from "../lib/address.js";
import { asBytea, call, pngUri } from "../lib/api.js";
import { empty, h, heading } from "../lib/dom.js";
import { withArrows } from "../lib/keys.js";
import { candidateCard, caveat, hottestOf } from "../parts/candidate.js";
import { field, givenIn } from "../parts/dialog.js";
import { playCandidate } from "../parts/player.js";
import { probePicker } from "../parts/probe.js";

/**
 * @param {Face} face
 * @param {string} count
 * @returns {Promise<Candidate[]>}
 */
async function candidatesFor(face, count) {
  const image = asBytea(face.png);
  const rows = await call("search_gallery", { probe_image: image, embeddings: face.embeddings, candidates: count });
  const [regions] = await Promise.all([
    call("shared_words", { probe_image: image, tracks: rows.map((row) => row.track) }),
    // This fails if the gallery has moved to another model since the probe was read.
    call("gallery_model", { wanted: face.model }),
  ]);
  return rows.map((row) => ({
    ...row,
    seconds: row.time,
    start_seconds: row.track_start,
    end_seconds: row.track_end,
    face_pixels: row.face_size,
    similarity: row.score,
    fpir: row.false_positive_rate,
    fpir_from: row.rate_from,
    heat: regions.find(({ track }) => track === row.track)?.heat ?? null,
    picture: pngUri(row.image),
  }));
}

/**
 * No log holds such a search, so the tab's history keeps its probe through a reload.
 * @param {import("../lib/case.js").Visit} visit
 */
export async function galleryScreen(visit) {
  /** @type {{probe: import("../parts/probe.js").Probe | null, count: string}} */
  const { probe, count } = history.state ?? { probe: null, count: "20" };
  const face = probe?.chosen;
  const form = h(
    "form",
    {},
    field({ name: "count", label: "Candidates", choices: ["10", "20", "50", "200"], value: count }),
  );
  /** @param {typeof probe} next */
  async function search(next) {
    history.pushState({ probe: next, count: givenIn(form).count }, "");
    refresh();
  }
  form.addEventListener("change", () => search(probe));

  const [candidates, [{ coverage }]] = await Promise.all([face ? candidatesFor(face, count) : [], call("coverage")]);
  const shown = face ? pngUri(face.png) : null;
  const hottest = hottestOf(candidates);
  return h(
    "div",
    "with-panel",
    h("aside", "panel", probePicker(visit, undefined, probe, search), form),
    h(
      "div",
      {},
      heading(["Search of ", visit.session.table]),
      face
        ? [
            h("p", "caution", caveat(candidates[0])),
            h("p", "muted", coverage),
            withArrows(
              h(
                "div",
                "candidates",
                candidates.map((candidate) =>
                  candidateCard(candidate, {
                    probe: shown,
                    hottest,
                    play: () => playCandidate(null, candidate, shown),
                  }),
                ),
              ),
            ),
          ]
        : empty("Drop a photo or a clip to search", coverage),
    ),
  );
}
