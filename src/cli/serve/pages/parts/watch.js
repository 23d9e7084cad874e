// Setting a watch.

import { notify } from "./notices.js";

export const LEAST_LIKENESS = {
  name: "min_likeness",
  label: "Least likeness",
  type: "number",
  hint: "Leave it empty for the model’s own threshold.",
};

/**
 * @param {import("../lib/case.js").Case} it
 * @param {Arguments} probe
 * @param {string} [name]
 * @returns {import("./dialog.js").Form}
 */
export const watchForm = (it, probe, name) => ({
  title: "Set a watch",
  text: "Footage that is added from now on is compared with this probe. Its hits are listed under Watches.",
  fields: [{ name: "name", label: "Name of the watch", value: name, required: true }, LEAST_LIKENESS],
  submit: "Watch",
  async action(given) {
    await it.ask("watch", { ...given, ...probe });
    notify("The watch is set.");
  },
});
