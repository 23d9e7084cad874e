// Building pages. Strings only ever become text nodes and attribute values.

/**
 * @typedef {Record<string, string | number | boolean | null | undefined | ((event: never) => unknown)>} Attributes
 */

/**
 * @template {Element} Made
 * @param {Made} element
 * @param {Attributes} attributes A function listens for the event that "on…" names.
 * @param {Child[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...nodes(children));
  return element;
}

/**
 * @param {Child} child
 * @returns {(Node | string)[]}
 */
function nodes(child) {
  if (Array.isArray(child)) return child.flatMap(nodes);
  if (child === false || child == null) return [];
  return [child instanceof Node ? child : String(child)];
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | string} [attributes] A string names the classes.
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const all = typeof attributes === "string" ? { class: attributes } : attributes;
  return build(document.createElement(tag), all, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...nodes(children));
}

/**
 * Places an element along its parent, by shares of that one's width.
 * @param {HTMLElement} element
 * @param {number} start
 * @param {number} end
 */
export function spanning(element, start, end) {
  element.style.left = `${100 * start}%`;
  element.style.width = `${100 * (end - start)}%`;
  return element;
}

/**
 * It ignores clicks while its action runs, and the second half of a double click, so that nothing
 * is logged twice. It is not disabled, since that would take the keyboard's focus away.
 * @param {Child} label
 * @param {() => unknown} action
 * @param {Attributes | string} [attributes]
 */
export function button(label, action, attributes = {}) {
  const made = h("button", attributes, label);
  made.type = "button";
  made.addEventListener("click", async ({ detail: clicks }) => {
    if (made.ariaBusy || clicks > 1) return;
    made.ariaBusy = "true";
    try {
      await action();
    } finally {
      made.ariaBusy = null;
    }
  });
  return made;
}

/**
 * @param {Child} title
 * @param {Child[]} actions
 */
export const heading = (title, ...actions) => h("header", "heading", h("h1", {}, title), h("div", "actions", actions));

/**
 * @param {Child} title
 * @param {Child} actions
 * @param {Child[]} children
 */
export const section = (title, actions, ...children) =>
  h("section", {}, h("header", "heading", h("h2", {}, title), h("div", "actions", actions)), children);

/**
 * @param {string} title
 * @param {Child} advice
 * @param {Child[]} actions
 */
export const empty = (title, advice, ...actions) =>
  h("div", "empty", h("h2", {}, title), h("p", {}, advice), h("div", "actions", actions));

/** @param {string | null | undefined} word */
export const badge = (word) => word && h("span", { class: "badge", "data-word": word }, word);

/** @param {Record<string, Child>} pairs Those without a value are left out. */
export const facts = (pairs) =>
  h(
    "dl",
    "facts",
    Object.entries(pairs).map(([name, value]) =>
      value || value === 0 ? [h("dt", {}, name), h("dd", {}, value)] : null,
    ),
  );

/**
 * @param {string | null} uri
 * @param {string} description
 */
export const picture = (uri, description) =>
  uri
    ? h("img", { class: "face", src: uri, alt: description, draggable: "false" })
    : h("span", "face missing", "No picture");

/**
 * @param {string} address
 * @param {string} name
 */
export function save(address, name) {
  h("a", { href: address, download: name }).click();
}

/**
 * @param {Child} content
 * @param {Child} caption
 */
export const figure = (content, caption) => h("figure", {}, content, h("figcaption", {}, caption));
