// The frames of a source around one moment. More are fetched a few seconds at a time.

import { task } from "../lib/api.js";

const SPAN_SECONDS = 4;
const KEPT_SECONDS = 3 * SPAN_SECONDS;

/** A frame's time is rounded to less than this. */
export const TOLERANCE = 1e-4;

/** A box is shown for this long before a track's first stored frame, and after its last. */
const HOLD_SECONDS = 0.3;

/**
 * @typedef {{frame?: Frame, faces?: Sighting[], stream?: number, has_earlier?: boolean, next?: number | null}} Line
 */

export class Reel {
  /** @type {Frame[]} */
  #frames = [];
  /** @type {Map<string, Sighting[]>} */
  #tracks = new Map();
  /** @type {Promise<void> | null} */
  #loading = null;
  #arrivals = new EventTarget();

  /**
   * @param {Arguments} source What names the source to the server.
   * @param {number} start
   * @param {AbortSignal} signal
   */
  constructor(source, start, signal) {
    this.source = source;
    this.signal = signal;
    /** The earliest time that has been fetched, and the time from which nothing has. */
    this.start = start;
    /** @type {number | null} */
    this.next = start;
    this.hasEarlier = false;
    /** @type {number | undefined} */
    this.stream = undefined;
  }

  /**
   * @param {number} from
   * @param {number} to
   * @param {(end: Line) => void} finish
   */
  #load(from, to, finish) {
    /** @type {Frame[]} */
    const earlier = [];
    /** @param {Line} line */
    const receive = ({ frame, faces, stream, ...end }) => {
      if (faces) {
        this.stream = stream;
        const here = faces.filter((face) => face.stream === stream);
        for (const [track, own] of Map.groupBy(here, (face) => face.track)) this.#tracks.set(track, own);
      } else if (!frame) {
        this.#frames.unshift(...earlier);
        finish(end);
      } else if (from < this.start - 2 * TOLERANCE) earlier.push(frame);
      else if (frame.seconds > (this.#frames.at(-1)?.seconds ?? -Infinity)) this.#frames.push(frame);
      this.#arrivals.dispatchEvent(new Event("line"));
    };
    const request = { ...this.source, stream: this.stream ?? this.source.stream, from, to };
    this.#loading = task("playback", request, receive, this.signal)
      .then(() => {})
      .finally(() => (this.#loading = null));
    return this.#loading;
  }

  #loadLater() {
    const from = (this.next ?? 0) - TOLERANCE;
    const isFirst = this.next === this.start;
    return this.#load(from, from + SPAN_SECONDS, (end) => {
      this.next = end.next ?? null;
      if (isFirst) this.hasEarlier = Boolean(end.has_earlier);
      const kept = this.#frames.filter((frame) => frame.seconds > from - KEPT_SECONDS);
      if (kept.length === 0 || kept.length === this.#frames.length) return;
      [this.#frames, this.start, this.hasEarlier] = [kept, kept[0].seconds, true];
    });
  }

  #loadEarlier() {
    const to = this.start - TOLERANCE;
    return this.#load(to - SPAN_SECONDS, to, (end) => {
      this.start = to - SPAN_SECONDS + TOLERANCE;
      this.hasEarlier = Boolean(end.has_earlier);
      const dropped = this.#frames.findIndex((frame) => frame.seconds > to + KEPT_SECONDS);
      if (dropped > 0) this.next = this.#frames.splice(dropped)[0].seconds;
    });
  }

  /**
   * The first frame from this time on, as soon as it has come.
   * @param {number} seconds
   * @returns {Promise<Frame | undefined>}
   */
  async from(seconds) {
    for (;;) {
      const found = this.#frames.find((frame) => frame.seconds >= seconds);
      if (found || (this.next === null && !this.#loading)) return found;
      await Promise.race([
        this.#loading ?? this.#loadLater(),
        new Promise((resolve) => this.#arrivals.addEventListener("line", resolve, { once: true })),
      ]);
    }
  }

  /**
   * The last frame before this time.
   * @param {number} seconds
   */
  async before(seconds) {
    for (;;) {
      const found = this.#frames.findLast((frame) => frame.seconds < seconds);
      if (found || (!this.hasEarlier && !this.#loading)) return found;
      await (this.#loading ?? this.#loadEarlier());
    }
  }

  /** Whether the source is a photo. A failure shows when frames are needed. */
  async isStill() {
    await this.#loading?.catch(() => {});
    return this.#frames.length === 1 && this.next === null && !this.hasEarlier;
  }

  /**
   * Fetches what follows before playing runs out of frames. A failure shows when they are needed.
   * @param {number} seconds
   */
  prefetch(seconds) {
    if (!this.#loading && this.next !== null && this.next - seconds < SPAN_SECONDS / 2)
      this.#loadLater().catch(() => {});
  }

  /**
   * Only a few frames of a track are stored. Between two, its box is estimated.
   * @param {number} seconds
   */
  boxesAt(seconds) {
    return [...this.#tracks].flatMap(([track, faces]) => {
      const stored = faces.find((face) => Math.abs(face.seconds - seconds) < TOLERANCE);
      const following = faces.findIndex((face) => face.seconds > seconds);
      // Before the first frame and after the last, the face goes on as between the nearest two.
      const first = Math.max(0, following < 0 ? faces.length - 2 : following - 1);
      const [one, other] = stored ? [stored, stored] : [faces[first], faces[first + 1] ?? faces[first]];
      if (seconds < faces[0].seconds - HOLD_SECONDS || seconds > faces[faces.length - 1].seconds + HOLD_SECONDS)
        return [];
      const share = one.seconds === other.seconds ? 0 : (seconds - one.seconds) / (other.seconds - one.seconds);
      const box = /** @type {Box} */ (one.box.map((value, i) => value + share * (other.box[i] - value)));
      return [{ track, box, isEstimated: !stored }];
    });
  }
}
