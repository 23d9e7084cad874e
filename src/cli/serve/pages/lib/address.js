// All that a screen shows follows from its address, such as #/person?case=theft&person=Red+cap.

/**
 * @param {string} screen
 * @param {Record<string, string | null | undefined>} [values]
 */
export function address(screen, values = {}) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(values)) if (value) query.set(name, value);
  return `#/${screen}${String(query) && "?"}${query}`;
}

export function currentAddress() {
  const [screen, query] = location.hash.slice(2).split("?");
  return { screen, values: Object.fromEntries(new URLSearchParams(query)) };
}

/** Builds the screen again from the database. */
export function refresh() {
  dispatchEvent(new Event("refresh"));
}

/** @param {string} target */
export function go(target) {
  if (target === location.hash) refresh();
  else location.hash = target;
}
