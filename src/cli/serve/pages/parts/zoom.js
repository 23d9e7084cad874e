// Zooming, panning and lightening that several panes do together.

const MOST_SCALE = 16;
const KEY_FACTOR = 1.4;
const KEY_SHIFT = 0.1;
const LIGHTS = [1, 1.6, 2.6];

/**
 * Each pane's first child is moved. Positions are shares of a pane, so pictures of any size agree.
 * @param {HTMLElement[]} panes
 * @returns {Record<string, () => void>} The keys for all this.
 */
export function linkedZoom(panes) {
  let [scale, left, top] = [1, 0, 0];
  let light = 0;

  function lighten() {
    light = (light + 1) % LIGHTS.length;
    for (const pane of panes) pane.style.setProperty("--light", `brightness(${LIGHTS[light]})`);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  function pan(x, y) {
    left = Math.min(0, Math.max(1 - scale, left + x));
    top = Math.min(0, Math.max(1 - scale, top + y));
    for (const pane of panes)
      pane.style.setProperty("--zoom", `translate(${100 * left}%, ${100 * top}%) scale(${scale})`);
  }

  /** @param {number} factor The point stays where it is. */
  function zoom(factor, x = 0.5, y = 0.5) {
    const change = Math.min(MOST_SCALE, Math.max(1, scale * factor)) / scale;
    scale *= change;
    pan((x - left) * (1 - change), (y - top) * (1 - change));
  }

  for (const pane of panes) {
    pane.classList.add("zoomable");
    pane.addEventListener("wheel", (event) => {
      const box = pane.getBoundingClientRect();
      event.preventDefault();
      zoom(1.002 ** -event.deltaY, (event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height);
    });
    pane.addEventListener("pointermove", (event) => {
      if (event.buttons === 1) pan(event.movementX / pane.clientWidth, event.movementY / pane.clientHeight);
    });
  }
  return {
    "+": () => zoom(KEY_FACTOR),
    "=": () => zoom(KEY_FACTOR),
    "-": () => zoom(1 / KEY_FACTOR),
    0: () => zoom(0),
    l: lighten,
    "Shift+ArrowLeft": () => pan(KEY_SHIFT, 0),
    "Shift+ArrowRight": () => pan(-KEY_SHIFT, 0),
    "Shift+ArrowUp": () => pan(0, KEY_SHIFT),
    "Shift+ArrowDown": () => pan(0, -KEY_SHIFT),
  };
}
