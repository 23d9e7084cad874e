// Dialogs, and forms in them.

import { refresh } from "../lib/address.js";
import { button, fill, h } from "../lib/dom.js";
import { noticePlace, problemText } from "./notices.js";

/** The person has backed out of a step that more depended on. */
export class Cancelled extends Error {}

/**
 * @typedef {object} Field
 * @property {string} name
 * @property {string} label
 * @property {string | number | null} [value]
 * @property {string} [type]
 * @property {string} [hint]
 * @property {boolean} [required]
 * @property {string[]} [choices] The only values.
 * @property {string[]} [suggestions]
 */

/** @typedef {Record<string, string | undefined>} Given A field that was left empty is undefined. */

/** @param {Field} field */
export function field({ name, label, value, type, hint, required, choices, suggestions }) {
  const list = suggestions && `list-${crypto.randomUUID()}`;
  const option = (/** @type {string} */ text) => h("option", { value: text, selected: text === value }, text);
  return h(
    "label",
    "field",
    h("span", {}, label),
    choices
      ? h("select", { name }, choices.map(option))
      : h("input", {
          name,
          value,
          type,
          required,
          list,
          autocomplete: "off",
          step: type && "any",
          pattern: required && ".*\\S.*",
        }),
    suggestions && h("datalist", { id: list }, suggestions.map(option)),
    hint && h("small", {}, hint),
  );
}

/**
 * @param {HTMLFormElement} form
 * @returns {Given}
 */
export const givenIn = (form) =>
  Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value) || undefined]));

/**
 * @param {Child} title
 * @param {(signal: AbortSignal, close: () => void) => Child} content The signal tells that it has closed.
 * @param {string} [kind]
 * @returns {Promise<void>} It is settled when the dialog closes.
 */
export function dialog(title, content, kind = "") {
  const lifetime = new AbortController();
  const id = `title-${crypto.randomUUID()}`;
  const box = h("dialog", { class: kind, "aria-labelledby": id });
  const close = () => box.close();
  fill(
    box,
    h("h2", { id }, title),
    content(lifetime.signal, close),
    h("div", { class: "notices", "aria-live": "polite" }),
    button("×", close, { class: "quiet close", "aria-label": "Close" }),
  );
  addEventListener("hashchange", close, { signal: lifetime.signal });
  document.body.append(box);
  box.showModal();
  return new Promise((resolve) =>
    box.addEventListener("close", () => {
      lifetime.abort();
      box.remove();
      noticePlace()?.append(...box.querySelectorAll(".notice"));
      resolve();
    }),
  );
}

/**
 * @typedef {object} Form
 * @property {string} title
 * @property {Child} [text]
 * @property {Field[]} [fields]
 * @property {string} submit
 * @property {boolean} [isFinal] What it does cannot be undone.
 * @property {(given: Given) => unknown} action
 */

/**
 * If the action fails, the form stays open with the cause and all that was typed.
 * @param {Form} form
 * @returns {Promise<boolean>} Whether the action has succeeded.
 */
export async function ask({ title, text, fields = [], submit, isFinal, action }) {
  let hasSucceeded = false;
  /** @type {Promise<void> | undefined} */
  let running;
  await dialog(title, (signal, close) => {
    const failure = h("div");
    const confirm = h("button", isFinal ? "danger" : "primary", submit);
    const form = h(
      "form",
      {},
      text && h("p", "muted", text),
      fields.map(field),
      failure,
      h("div", "actions", confirm, button("Cancel", close)),
    );
    async function run() {
      confirm.ariaBusy = "true";
      try {
        await action(givenIn(form));
        hasSucceeded = true;
        close();
      } catch (problem) {
        if (signal.aborted) reportError(problem);
        else if (!(problem instanceof Cancelled)) fill(failure, problemText(problem));
      }
      confirm.ariaBusy = null;
    }
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (!confirm.ariaBusy) running = run();
    });
    return form;
  });
  // Closing the form does not stop an action that has begun.
  await running;
  return hasSucceeded;
}

/**
 * A button for a form that changes what the screen shows.
 * @param {string} label
 * @param {Form | (() => Form)} form
 * @param {string} [kind]
 */
export const formButton = (label, form, kind) =>
  button(label, async () => (await ask(typeof form === "function" ? form() : form)) && refresh(), kind);
