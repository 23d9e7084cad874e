// Plays a source frame by frame, with its faces boxed.

import { refresh } from "../lib/address.js";
import { Problem } from "../lib/api.js";
import { button, facts, figure, fill, h, picture, svg } from "../lib/dom.js";
import { fileName, moment, playTime, whereSeen } from "../lib/format.js";
import { onKeys } from "../lib/keys.js";
import { addBoxedFace, drawBox } from "./boxing.js";
import { dialog } from "./dialog.js";
import { runJob } from "./jobs.js";
import { notify, problemText } from "./notices.js";
import { Reel, TOLERANCE } from "./reel.js";
import { linkedZoom } from "./zoom.js";

/** @typedef {import("../lib/case.js").Case} Case */

const LEAD_SECONDS = 1;
const INTRODUCTION_SECONDS = 1.5;
const LONGEST_PAUSE_SECONDS = 1;

export class Player {
  #canvas = h("canvas", { role: "img", "aria-label": "The frame" });
  #boxes = svg("g", {});
  #overlay = svg("svg", {}, this.#boxes);
  #status = h("div", "status");
  #clock = h("output", { "aria-label": "Time in the source", "aria-live": "off" });
  #playButton = button("Play", () => void this.#toggle(), "primary");
  #motion = h("span", "motion");
  /** Each new command ends the one before it. */
  #command = 0;
  #isPlaying = false;
  #fetching = new AbortController();
  /** @type {Reel | undefined} */
  #reel;
  /** @type {Frame | undefined} */
  #frame;
  /**
   * While a step is under way, those that have been asked for since.
   * @type {number[] | null}
   */
  #steps = null;

  /**
   * @param {Case | null} it
   * @param {Arguments} source What names the source, and the track to point out, to the server.
   * @param {AbortSignal} signal
   * @param {Child} [controls]
   */
  constructor(it, source, signal, controls) {
    this.it = it;
    this.source = source;
    this.signal = signal;
    /** @type {(seconds: number) => void} */
    this.onFrame = () => {};
    this.onFaceAdded = () => {};
    const stage = h(
      "div",
      { class: "stage", tabindex: 0, autofocus: true },
      h("div", {}, this.#canvas, this.#overlay),
      this.#status,
    );
    const [back, forward] = [() => void this.#step(-1), () => void this.#step(1)];
    const boxButton = it && button("Box a missed face", () => this.#boxFace(it), { title: "B" });
    this.#motion.append(
      this.#playButton,
      // Every click counts here, however fast they come.
      h("button", { onclick: back, "aria-label": "Previous frame", title: "←" }, "◀"),
      h("button", { onclick: forward, "aria-label": "Next frame", title: "→" }, "▶"),
      this.#clock,
    );
    this.element = h(
      "div",
      "player",
      stage,
      h("div", "actions", this.#motion, controls, boxButton),
      h(
        "small",
        {},
        "Dashed boxes are estimated. A face may have no box as it comes and goes. Scroll to zoom; L lightens.",
      ),
    );
    onKeys(
      this.element,
      {
        ...linkedZoom([stage]),
        " ": () => this.#toggle(),
        ArrowLeft: back,
        ArrowRight: forward,
        b: () => boxButton?.click(),
      },
      signal,
    );
    signal.addEventListener("abort", () => {
      this.#command++;
      this.#fetching.abort();
    });
  }

  /** @param {(isCurrent: () => boolean) => Promise<unknown>} work */
  async #run(work, isPlaying = false) {
    const command = ++this.#command;
    const isCurrent = () => command === this.#command;
    this.#setState(isPlaying);
    try {
      await work(isCurrent);
    } catch (problem) {
      if (isCurrent())
        fill(
          this.#status,
          problemText(problem),
          button("Try again", () => this.seek(this.#frame?.seconds ?? this.#reel?.start ?? 0)),
        );
    }
    if (isCurrent()) this.#setState(false);
  }

  /** @param {boolean} isPlaying */
  #setState(isPlaying) {
    this.#steps = null;
    this.#isPlaying = isPlaying;
    fill(this.#playButton, isPlaying ? "Pause" : "Play");
  }

  /**
   * @param {Frame | undefined} frame
   * @param {() => boolean} isCurrent
   */
  async #show(frame, isCurrent) {
    if (!frame) return;
    const image = h("img", { src: `data:image/jpeg;base64,${frame.jpeg}` });
    await image.decode();
    if (!isCurrent()) return;
    this.#frame = frame;
    Object.assign(this.#canvas, { width: frame.width, height: frame.height });
    this.#canvas.getContext("2d")?.drawImage(image, 0, 0);
    this.#overlay.setAttribute("viewBox", `0 0 ${frame.width} ${frame.height}`);
    fill(
      this.#boxes,
      this.#reel?.boxesAt(frame.seconds).map(({ track, box: [x, y, width, height], isEstimated }) => {
        const isSubject = (this.source.track ?? track) === track;
        return svg("rect", {
          x,
          y,
          width,
          height,
          class: `${isSubject ? "subject" : "other"} ${isEstimated ? "estimated" : ""}`,
        });
      }),
    );
    fill(this.#clock, playTime(frame.seconds, 3));
    fill(this.#status);
    this.onFrame(frame.seconds);
  }

  /**
   * @param {number} seconds
   * @param {() => boolean} isCurrent
   */
  async #open(seconds, isCurrent) {
    this.#fetching.abort();
    this.#fetching = new AbortController();
    const reel = (this.#reel = new Reel(this.source, seconds, this.#fetching.signal));
    fill(this.#status, h("p", {}, "Checking the file, and reading its frames…"));
    const frame = (await reel.from(seconds - TOLERANCE)) ?? (await reel.before(seconds));
    if (!frame) throw new Problem({ message: "the source has no picture here" });
    reel.isStill().then((isStill) => (this.#motion.hidden = isStill));
    await this.#show(frame, isCurrent);
    return reel;
  }

  /**
   * @param {() => boolean} isCurrent
   * @param {number} until
   */
  async #play(isCurrent, until) {
    for (let due = performance.now(); isCurrent() && this.#frame && this.#frame.seconds < until; ) {
      const now = this.#frame.seconds;
      if (until === Infinity) this.#reel?.prefetch(now);
      const next = await this.#reel?.from(now + TOLERANCE);
      if (!next) return;
      due = Math.max(performance.now(), due + 1000 * Math.min(next.seconds - now, LONGEST_PAUSE_SECONDS));
      await new Promise((resolve) => setTimeout(resolve, due - performance.now()));
      await this.#show(next, isCurrent);
    }
  }

  #toggle() {
    const plays = !this.#isPlaying;
    if (this.#frame) return this.#run(async (isCurrent) => plays && this.#play(isCurrent, Infinity), plays);
  }

  /** @param {1 | -1} direction */
  #step(direction) {
    const [reel, start] = [this.#reel, this.#frame];
    if (!reel || !start) return;
    if (this.#steps) return this.#steps.push(direction);
    return this.#run(async (isCurrent) => {
      const steps = (this.#steps = [direction]);
      for (let frame = start; isCurrent() && steps.length > 0; await this.#show(frame, isCurrent))
        for (const step of steps.splice(0)) {
          const next = step > 0 ? reel.from(frame.seconds + TOLERANCE) : reel.before(frame.seconds - TOLERANCE);
          frame = (await next) ?? frame;
        }
    });
  }

  /** @param {number} seconds */
  seek(seconds) {
    this.#frame = undefined;
    return this.#run((isCurrent) => this.#open(seconds, isCurrent));
  }

  /**
   * Plays across the moment, then rests on it.
   * @param {number} seconds
   */
  introduce(seconds) {
    if (matchMedia("(prefers-reduced-motion)").matches) return this.seek(seconds);
    return this.#run(async (isCurrent) => {
      const reel = await this.#open(seconds - LEAD_SECONDS, isCurrent);
      await this.#play(isCurrent, seconds + INTRODUCTION_SECONDS);
      await this.#show(await reel.from(seconds - TOLERANCE), isCurrent);
    }, true);
  }

  /** @param {Case} it */
  async #boxFace(it) {
    const [reel, frame] = [this.#reel, this.#frame];
    if (!reel || !frame) return;
    await this.#run(async () => {});
    fill(
      this.#status,
      h("p", "advice", "Drag a box from brow to chin. Or move this one with the arrows, + and −, then press Enter."),
    );
    const box = await drawBox(this.#overlay, frame, this.signal);
    fill(this.#status);
    if (!box || !(await addBoxedFace(it, reel, frame.seconds, box))) return;
    notify("The face has been added.");
    this.onFaceAdded();
    await this.seek(frame.seconds);
  }
}

/**
 * @param {Case | null} it Null for a plain gallery.
 * @param {Placed & Partial<Candidate>} candidate
 * @param {string | null} [probe] Its picture.
 */
export async function playCandidate(it, candidate, probe) {
  const { track, source, sha256, seen_at: seenAt } = candidate;
  const start = candidate.start_seconds ?? 0;
  const trueTime = h("small");
  const grounds = await it?.grounds();
  const exportButton = button(
    "Export",
    async () => {
      await runJob({ command: "export", title: `Export of ${track}`, case_name: it?.name, track, options: grounds });
      notify("The frame and its clip will be saved when they are ready.");
    },
    { title: "Save the frame without loss, the clip and their origin" },
  );
  let hasAdded = false;
  await dialog(
    [whereSeen(candidate), " ", trueTime],
    (signal) => {
      const player = new Player(it, { case_name: it?.name, ...grounds, source, sha256, track }, signal, [
        h("span", "spacer"),
        exportButton,
      ]);
      player.onFrame = (seconds) => fill(trueTime, seenAt && moment(Date.parse(seenAt) + 1000 * (seconds - start)));
      player.onFaceAdded = () => void (hasAdded = true);
      player.introduce(candidate.seconds ?? start);
      return h(
        "div",
        "playing",
        player.element,
        h(
          "aside",
          {},
          probe && figure(picture(probe, "Probe"), "Probe"),
          candidate.picture && figure(picture(candidate.picture, "Candidate"), probe ? "Candidate" : "Stored face"),
          facts({ File: fileName(source), Track: track }),
        ),
      );
    },
    "wide",
  );
  if (hasAdded) refresh();
}
