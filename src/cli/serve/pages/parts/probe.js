// From a dropped photo or clip to the one face that is searched for.

import { Problem, pngUri, task } from "../lib/api.js";
import { button, fill, h, picture } from "../lib/dom.js";
import { counted, playTime, size } from "../lib/format.js";
import { withArrows } from "../lib/keys.js";
import { chooser, onFiles, requireSize } from "./files.js";
import { problemText } from "./notices.js";

/** @typedef {{name: string, faces: Face[], remarks: string[], chosen?: Face}} Probe */

const SMALLEST_FACE = "8";

/**
 * @param {import("../lib/case.js").Visit} visit
 * @param {string | undefined} caseName
 * @param {Probe | null} earlier The probe to start with.
 * @param {(probe: Probe, face: Face) => Promise<unknown>} search
 */
export function probePicker({ session, signal }, caseName, earlier, search) {
  const found = h("div", { class: "found", "aria-live": "polite" });
  let reading = new AbortController();
  /** @type {Face | null} */
  let sought = null;
  signal.addEventListener("abort", () => reading.abort());

  /**
   * @param {Probe} probe
   * @param {Face} face
   */
  async function choose(probe, face) {
    // The face gets a new button, which does not know that its search is running.
    if (face === sought) return;
    sought = face;
    probe.chosen = face;
    show(probe);
    await search(probe, face).finally(() => (sought = null));
  }

  /** @param {Probe} probe */
  function show(probe) {
    const choice = (/** @type {Face} */ face, /** @type {number} */ index) =>
      h(
        "div",
        {},
        button(
          [
            picture(pngUri(face.png), `Face ${index + 1}`),
            h(
              "small",
              {},
              [`${face.box[2]} px`, face.seconds > 0 && playTime(face.seconds), face.is_doubtful && "doubtful"]
                .filter(Boolean)
                .join(" · "),
            ),
          ],
          () => choose(probe, face),
          { class: "plain", "aria-pressed": String(face === probe.chosen) },
        ),
      );
    fill(
      found,
      h(
        "p",
        {},
        h("bdi", {}, probe.name),
        ` shows ${counted(probe.faces.length, "face")}. `,
        !probe.chosen && h("strong", {}, "Pick the one to search for."),
      ),
      withArrows(h("div", "choices", probe.faces.map(choice))),
      probe.remarks.map((remark) => h("p", "caution", remark)),
    );
    if (!probe.chosen) found.querySelector("button")?.focus();
  }

  /**
   * @param {import("./files.js").Named[]} files
   * @param {string} [minFace]
   * @returns {Promise<Probe>}
   */
  async function read(files, minFace) {
    if (files.length !== 1)
      throw new Problem({ message: "one photo or clip is searched at a time", hint: "Drop a single file." });
    requireSize(files, session.max_probe_bytes, "Cut out the seconds that show the face, and drop those.");
    const [{ name, file }] = files;
    const query = new URLSearchParams({
      name,
      ...(caseName && { case_name: caseName }),
      ...(minFace && { min_face: minFace }),
    });
    /** @type {Face[]} */
    const faces = [];
    fill(found, h("p", {}, "Looking for faces…"), h("progress"));
    const remarks = await task(
      `probe?${query}`,
      file,
      (/** @type {Face} */ face) => faces.push(face),
      reading.signal,
    ).catch((problem) => {
      if (problem instanceof Problem && problem.message.startsWith(`${name}:`))
        Object.assign(problem, {
          message: `“${name}” cannot be used${problem.message.slice(name.length)}`,
          hint: "Drop a photo or a video, such as a JPEG, PNG, HEIC or MP4.",
        });
      throw problem;
    });
    return { name, faces, remarks };
  }

  /**
   * @param {import("./files.js").Named[]} files
   * @param {string} [minFace]
   */
  async function take(files, minFace) {
    reading.abort();
    const own = (reading = new AbortController());
    const probe = await read(files, minFace).catch(
      (problem) => void (own.signal.aborted || fill(found, problemText(problem))),
    );
    if (!probe) return;
    if (probe.faces.length === 1 && !probe.faces[0].is_doubtful) await choose(probe, probe.faces[0]);
    else if (probe.faces.length > 0) show(probe);
    else
      fill(
        found,
        problemText({
          message: `no face was found in “${probe.name}”`,
          hint: "Try a sharper picture, or one in which the face is larger.",
        }),
        !minFace && button("Look for smaller faces", () => take(files, SMALLEST_FACE)),
      );
  }

  onFiles(take, signal);
  if (earlier) show(earlier);
  return h(
    "div",
    "probe",
    h(
      "div",
      "drop",
      h("strong", {}, "Drop a photo or a clip"),
      h("small", {}, `or paste one; up to ${size(session.max_probe_bytes)}`),
      chooser("Choose a file", {}, take, earlier ? "" : "primary"),
    ),
    found,
  );
}
