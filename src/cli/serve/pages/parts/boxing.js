// Boxing a face that the detector has missed.

import { asBytea, pngUri, task } from "../lib/api.js";
import { picture, svg } from "../lib/dom.js";
import { ask } from "./dialog.js";

/** A key moves the box by this share of its width. */
const KEY_STEP = 0.2;

/**
 * Lets the person drag a box over the frame, or place one with the keys.
 * @param {SVGElement} overlay It shows the whole frame, centred.
 * @param {Frame} frame
 * @param {AbortSignal} signal
 * @returns {Promise<Box | null>} Null if they give up.
 */
export function drawBox(overlay, frame, signal) {
  const drawing = new AbortController();
  const options = { signal: drawing.signal, capture: true };
  const outline = svg("rect", { class: "drawn" });
  const side = Math.min(frame.width, frame.height) / 5;
  /** @type {Box} */
  let box;
  /** @type {number[] | null} */
  let corner = null;

  /** @param {Box} next */
  function show(next) {
    box = next;
    ["x", "y", "width", "height"].forEach((name, i) => outline.setAttribute(name, String(box[i])));
  }

  /** @param {PointerEvent} event */
  function pointOf(event) {
    const { left, top, width, height } = overlay.getBoundingClientRect();
    const scale = Math.min(width / frame.width, height / frame.height);
    return [
      (event.clientX - left - width / 2) / scale + frame.width / 2,
      (event.clientY - top - height / 2) / scale + frame.height / 2,
    ];
  }

  /** @param {string} key */
  function nudge(key) {
    const [left, top, width, height] = box;
    const [x, y] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[key] ?? [0, 0];
    const growth = ({ "+": 1, "=": 1, "-": -1 }[key] ?? 0) * KEY_STEP;
    show([
      left + width * (x * KEY_STEP - growth / 2),
      top + width * y * KEY_STEP - (height * growth) / 2,
      width * (1 + growth),
      height * (1 + growth),
    ]);
  }

  show([(frame.width - side) / 2, (frame.height - side * 1.2) / 2, side, side * 1.2]);
  overlay.append(outline);
  overlay.classList.add("drawing");
  return new Promise((resolve) => {
    /** @param {Box | null} result */
    function finish(result) {
      drawing.abort();
      outline.remove();
      overlay.classList.remove("drawing");
      resolve(result);
    }
    signal.addEventListener("abort", () => finish(null), options);
    overlay.addEventListener(
      "pointerdown",
      (event) => {
        corner = pointOf(event);
        overlay.setPointerCapture(event.pointerId);
      },
      options,
    );
    overlay.addEventListener(
      "pointermove",
      (event) => {
        event.stopPropagation();
        if (!corner) return;
        const [[x, y], [startX, startY]] = [pointOf(event), corner];
        show([Math.min(x, startX), Math.min(y, startY), Math.abs(x - startX), Math.abs(y - startY)]);
      },
      options,
    );
    overlay.addEventListener("pointerup", () => corner && finish(box), options);
    addEventListener(
      "keydown",
      (event) => {
        if (event.ctrlKey || event.metaKey || event.altKey) return;
        event.preventDefault();
        if (event.key === "Enter" || event.key === "Escape") finish(event.key === "Enter" ? box : null);
        else nudge(event.key);
      },
      options,
    );
  });
}

/** @param {Box} box */
export const boxLiteral = ([left, top, width, height]) => `(${left},${top}),(${left + width},${top + height})`;

/**
 * Shows the face that the box holds, and adds it as a track if the person agrees.
 * @param {import("../lib/case.js").Case} it
 * @param {import("./reel.js").Reel} reel
 * @param {number} seconds
 * @param {Box} box
 */
export async function addBoxedFace(it, reel, seconds, [left, top, width, height]) {
  const box = { left, top, right: left + width, bottom: top + height };
  /** @type {Face[]} */
  const faces = [];
  await task("box", { ...reel.source, stream: reel.stream, seconds, box }, (/** @type {Face} */ face) =>
    faces.push(face),
  );
  const [face] = faces;
  return ask({
    title: "Add this face?",
    text: [
      picture(pngUri(face.png), "The boxed face"),
      face.is_doubtful
        ? "The detector sees no face here, so the box is taken as you drew it. Scores will say little unless it holds an upright face from brow to chin."
        : "It becomes a track of its own, which searches and watches will find.",
    ],
    submit: "Add as a track",
    action: () =>
      it.call("add_face", {
        source: reel.source.source,
        track: `boxed-${crypto.randomUUID().slice(0, 8)}`,
        image: asBytea(face.png),
        // The list holds one embedding, which goes without the outer braces.
        embedding: face.embeddings.slice(1, -1),
        seconds: face.seconds,
        box: boxLiteral(face.box),
        stream: reel.stream,
      }),
  });
}
