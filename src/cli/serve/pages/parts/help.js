// The list of keys.

import { h } from "../lib/dom.js";
import { dialog } from "./dialog.js";

const KEYS = {
  Anywhere: { "1 to 9": "The screens, from the top", "?": "This list", Esc: "Close a dialog" },
  "Walls and candidates": {
    F: "Go to the faces",
    Arrows: "Move",
    Enter: "Open, or play",
    X: "Select",
    A: "Go to the actions for what is selected",
  },
  Player: { Space: "Play or pause", "← →": "One frame back or on", B: "Box a missed face" },
  Review: {
    "← →": "The candidate’s frames",
    "↑ ↓": "The probe’s frames",
    "S, D, I": "Same, different or inconclusive",
    Enter: "Give that verdict",
    O: "Note a feature",
    N: "Next comparison",
  },
  "Player and review": {
    "+ − 0": "Zoom in, out, and back",
    "Shift + arrows": "Pan",
    L: "Lighten a dark picture, in two steps",
  },
};

export const showHelp = () =>
  dialog(
    "Keys",
    () =>
      h(
        "div",
        "keys",
        Object.entries(KEYS).map(([place, keys]) =>
          h(
            "section",
            {},
            h("h3", {}, place),
            h(
              "dl",
              "facts",
              Object.entries(keys).map(([key, effect]) => [h("dt", {}, h("kbd", {}, key)), h("dd", {}, effect)]),
            ),
          ),
        ),
      ),
    "medium",
  );
