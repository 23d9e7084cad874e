// Lists that load as they are scrolled.

import { button, fill, h } from "../lib/dom.js";
import { Cancelled } from "./dialog.js";
import { problemText } from "./notices.js";

const TABLE_PAGE = 100;

/**
 * Loads the first page, and gives an element for the list's end, which loads the others.
 * @param {() => Promise<boolean>} loadPage It tells whether more may follow.
 */
export async function moreOnScroll(loadPage) {
  const end = h("div", "more");
  const watcher = new IntersectionObserver(([seen]) => seen.isIntersecting && loadMore(), {
    // After a refresh the end may lie far above the window.
    rootMargin: "10000000px 0px 600px",
  });
  async function load() {
    if (end.classList.toggle("unfinished", await loadPage())) watcher.observe(end);
  }
  async function loadMore() {
    watcher.disconnect();
    fill(end, "Loading…");
    try {
      await load();
      fill(end);
    } catch (problem) {
      fill(end, !(problem instanceof Cancelled) && problemText(problem), button("Load more", loadMore));
    }
  }
  await load();
  return end;
}

/**
 * @template Row
 * @typedef {Record<string, (row: Row) => Child>} Columns By their headings.
 */

/**
 * @template Row
 * @param {Columns<Row>} columns
 * @param {Row[]} rows
 */
const tableRows = (columns, rows) =>
  rows.map((row) =>
    h(
      "tr",
      {},
      Object.values(columns).map((cell) => h("td", {}, cell(row))),
    ),
  );

/**
 * @template Row
 * @param {Row[]} rows
 * @param {Columns<Row>} columns
 */
export const table = (rows, columns) =>
  h(
    "table",
    {},
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        Object.keys(columns).map((name) => h("th", {}, name)),
      ),
    ),
    h("tbody", {}, tableRows(columns, rows)),
  );

/**
 * @template Row
 * @param {(page: {limit: number, offset: number}) => Promise<Row[]>} load
 * @param {Columns<Row>} columns
 * @returns {Promise<HTMLElement | null>} Null if there is no row.
 */
export async function longTable(load, columns) {
  const made = table([], columns);
  const body = made.tBodies[0];
  const end = await moreOnScroll(async () => {
    const rows = await load({ limit: TABLE_PAGE, offset: body.rows.length });
    body.append(...tableRows(columns, rows));
    return rows.length === TABLE_PAGE;
  });
  return body.rows.length > 0 ? h("div", {}, made, end) : null;
}

/**
 * Boxes to tick on a list's items, and a bar with what can be done to the ticked ones.
 * @template Item
 * @param {(chosen: Item[]) => Child} actions
 */
export function selection(actions) {
  /** @type {Map<HTMLInputElement, Item>} */
  const chosen = new Map();
  const bar = h("div", { class: "selection", role: "toolbar", hidden: true });
  function update() {
    const clear = () => [...chosen.keys()].forEach((box) => box.click());
    bar.hidden = chosen.size === 0;
    fill(
      bar,
      !bar.hidden && [
        h("strong", {}, `${chosen.size} selected`),
        actions([...chosen.values()]),
        button("Clear", clear, "quiet"),
      ],
    );
  }
  /**
   * @param {Item} item
   * @param {string} name
   */
  function tickBox(item, name) {
    const box = h("input", { type: "checkbox", "aria-label": `Select ${name}` });
    box.addEventListener("change", () => {
      if (box.checked) chosen.set(box, item);
      else chosen.delete(box);
      update();
    });
    return box;
  }
  return { bar, tickBox };
}
