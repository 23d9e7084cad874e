// Requests to "facevw serve". Addresses are relative, so each carries the key.

import { notify } from "../parts/notices.js";

/** A failure that the person can understand, with a hint on what to do. */
export class Problem extends Error {
  /** @param {{message: string, hint?: string}} problem */
  constructor({ message, hint }) {
    super(message);
    this.hint = hint;
  }
}

export const serverIsGone = () =>
  new Problem({
    message: "facevw serve does not answer",
    hint: "All earlier work is kept. Start it again, and open the address that it prints.",
  });

/** @param {AbortSignal | null | undefined} signal Unless the page has given up, the server has. */
const cutOff = (signal) => (/** @type {unknown} */ error) => {
  throw signal?.aborted ? error : serverIsGone();
};

/**
 * @param {string} path
 * @param {RequestInit} [options]
 */
async function send(path, options) {
  const response = await fetch(`api/${path}`, options).catch(cutOff(options?.signal));
  if (response.ok) return response;
  // Only a server with another key refuses in plain text.
  throw await response.json().then((problem) => new Problem(problem), serverIsGone);
}

/**
 * @param {string} path
 * @param {object} [body] Without one, this only reads.
 */
export async function request(path, body) {
  return (await send(path, body && { method: "POST", body: JSON.stringify(body) })).json();
}

/**
 * Calls a function of the schema casework, or of the plain gallery, as psql would.
 * @template {string} Name
 * @param {Name} name
 * @param {Arguments} [values] Those that are undefined take their defaults.
 * @returns {Promise<ResultOf<Name>[]>}
 */
export async function call(name, values = {}) {
  const { rows, warnings } = await request(`call/${name}`, values);
  for (const warning of warnings) notify(new Problem(warning));
  return rows;
}

/**
 * @typedef {object} Selection
 * @property {string[]} [columns]
 * @property {([string, "=" | "= ANY" | "<>" | "ILIKE", unknown] | [string, "IS NOT NULL"])[]} [where]
 * @property {boolean} [count] Gives each combination of the columns once, with its count.
 * @property {Record<string, "asc" | "desc">} [order]
 * @property {number} [limit]
 * @property {number} [offset]
 */

/**
 * @template {keyof Views} Name
 * @param {Name} name
 * @param {Selection} [selection]
 * @returns {Promise<(Views[Name] & {count: number})[]>}
 */
export async function view(name, selection = {}) {
  return (await request(`view/${name}`, selection)).rows;
}

/**
 * A pattern for ILIKE that finds this very text anywhere.
 * @param {string} text
 */
export const containing = (text) => `%${text.replace(/[\\%_]/g, "\\$&")}%`;

/**
 * Runs work that reads pictures, and passes on each result as it comes.
 * @template Result
 * @param {string} path
 * @param {object | File} body
 * @param {(result: Result) => void} receive
 * @param {AbortSignal} [signal]
 * @returns {Promise<string[]>} The work's remarks.
 */
export async function task(path, body, receive, signal) {
  const payload = body instanceof File ? body : JSON.stringify(body);
  const response = await send(path, { method: "POST", body: payload, signal });
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  const remarks = [];
  let rest = "";
  let isDone = false;
  const read = () => reader?.read().catch(cutOff(signal));
  for (let part; (part = await read())?.value !== undefined; ) {
    const lines = (rest + part?.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) {
      if (line === '{"done":true}') isDone = true;
      else if (line.startsWith("{")) receive(JSON.parse(line));
      else remarks.push(withoutPrefix(line));
    }
  }
  if (isDone) return remarks;
  // If the cause is a lost database, this fails with the usual advice.
  await request("session");
  throw new Problem({
    message: remarks[0] ?? "the file could not be read to its end",
    hint: remarks.slice(1).join(" "),
  });
}

/** @param {string} line As a command prints it. */
export const withoutPrefix = (line) => line.replace(/^facevw: (error: |ERROR: +|HINT: +)?/, "");

/** @param {string} base64 */
export const asBytea = (base64) =>
  "\\x" + Array.from(atob(base64), (byte) => byte.charCodeAt(0).toString(16).padStart(2, "0")).join("");

/** @param {string} bytea A PNG or JPEG. Browsers go by a picture's bytes, whatever its type says. */
export const asPicture = (bytea) =>
  pngUri(btoa(bytea.slice(2).replace(/../g, (pair) => String.fromCharCode(parseInt(pair, 16)))));

/** @param {string} base64 */
export const pngUri = (base64) => `data:image/png;base64,${base64}`;
