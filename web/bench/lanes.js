// Prints, as JSON, the milliseconds that a page takes to draw, and the most for actions on its lanes.

import { printTimes } from "./timing.js";

await printTimes(async ({ draw, slowest }) => {
  /** @param {string} selector */
  const find = (selector) => /** @type {HTMLInputElement} */ (document.querySelector(selector));
  /** @param {() => void} action */
  const selecting = (action) => () => {
    const before = find("#flags").textContent;
    action();
    if (find("#flags").textContent === before) throw new Error("nothing was selected");
  };
  /** @param {string} seconds */
  const startAt = (seconds) =>
    selecting(() => {
      find("#time input").value = seconds;
      find("#time input").dispatchEvent(new Event("change"));
    });
  const pick = selecting(() => find("#lanes .lane").click());
  /** @param {string} key */
  const press = (key) => () => find("#lanes").dispatchEvent(new KeyboardEvent("keydown", { key }));
  return {
    draw,
    select: await slowest([startAt("0.1"), startAt("2.5"), pick, pick, startAt("0")]),
    zoom: await slowest([..."++++++", "ArrowRight", "-", "0"].map(press)),
  };
});
