// The folder for a prosecutor or a court, as "facevw handover" writes it.

import { button } from "../lib/dom.js";
import { runJob } from "./jobs.js";

/**
 * @param {import("../lib/case.js").Case} it
 * @param {string} [person] Without one, the whole case.
 */
export const handOverButton = (it, person) =>
  button(
    person ? "Hand over" : "Hand over the case",
    async () => {
      const options = { ...(await it.grounds()), person };
      await runJob({ command: "handover", title: `Hand-over of ${person ?? it.name}`, case_name: it.name, options });
    },
    { title: "Save the report, the timeline, and original and blurred clips, as one archive" },
  );
