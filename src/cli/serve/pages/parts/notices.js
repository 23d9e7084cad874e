// Short messages in the corner. A problem stays until it is closed.

import { button, h } from "../lib/dom.js";
import { capitalised } from "../lib/format.js";

const SUCCESS_MILLISECONDS = 6000;

/** @param {unknown} problem */
export function problemText(problem) {
  const { message, hint } = /** @type {{message?: string, hint?: string}} */ (problem ?? {});
  return h(
    "div",
    { class: "problem", role: "alert" },
    h("strong", {}, capitalised(message ?? String(problem))),
    hint && h("p", {}, capitalised(hint)),
  );
}

/** A dialog covers the corner, so it shows the news while it is open. */
export const noticePlace = () => [...document.querySelectorAll("#notices, dialog[open] .notices")].at(-1);

/** @param {string | Error} news */
export function notify(news) {
  const isProblem = typeof news !== "string";
  const notice = h("div", "notice", isProblem ? problemText(news) : h("p", {}, news));
  notice.append(button("×", () => notice.remove(), { class: "quiet", "aria-label": "Close" }));

  const place = noticePlace();
  for (const earlier of [...(place?.children ?? [])]) if (earlier.textContent === notice.textContent) earlier.remove();
  place?.append(notice);
  if (!isProblem) setTimeout(() => notice.remove(), SUCCESS_MILLISECONDS);
}
