// Single keys as shortcuts.

/** @param {EventTarget | null} target */
const takesText = (target) =>
  target instanceof Element && target.matches("textarea, select, input:not([type=checkbox], [type=radio])");

/**
 * A key counts unless the person is typing, or a dialog lies over the element.
 * @param {Element} element
 * @param {Record<string, () => unknown>} actions By the key's name, as in "s" or "Shift+ArrowUp".
 * @param {AbortSignal} [signal]
 */
export function onKeys(element, actions, signal) {
  /** @param {KeyboardEvent} event */
  function handle(event) {
    const { key, target } = event;
    const action = actions[key.length > 1 ? (event.shiftKey ? "Shift+" : "") + key : key.toLowerCase()];
    const topDialog = [...document.querySelectorAll("dialog[open]")].at(-1);
    const activatesTarget =
      (key === "Enter" || key === " ") && target instanceof Element && target.matches("a, button, input, summary");
    if (!action || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    if (takesText(target) || activatesTarget || !element.isConnected) return;
    if (topDialog && !topDialog.contains(element)) return;
    event.preventDefault();
    action();
  }
  document.addEventListener("keydown", handle, { signal });
}

/**
 * Lets the arrow keys move between the items of a grid, each of which has one main control.
 * @template {HTMLElement} Grid
 * @param {Grid} grid
 */
export function withArrows(grid) {
  grid.addEventListener("keydown", (event) => {
    const columns = getComputedStyle(grid).gridTemplateColumns.split(" ").length;
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    const items = [...grid.children];
    const item = items.find((each) => each.contains(document.activeElement));
    if (!item || event.altKey) return;
    const control = step && items[items.indexOf(item) + step]?.querySelector("a, button");
    if (control instanceof HTMLElement) control.focus();
    else if (event.key === "x") item.querySelector("input")?.click();
    else return;
    event.preventDefault();
  });
  return grid;
}
