// Prints, as JSON, the milliseconds that a page takes to draw, and the most for each action.

import { printTimes } from "./timing.js";

await printTimes(async ({ draw, slowest }) => {
  const canvas = /** @type {Element} */ (document.querySelector("#flame canvas"));
  const field = /** @type {HTMLInputElement} */ (document.querySelector("[type=search]"));
  const status = /** @type {Element} */ (document.querySelector("#status"));
  const { left, top, width } = canvas.getBoundingClientRect();
  /** @param {number} row */
  const click = (row) => () => {
    const before = status.textContent;
    const place = { clientX: left + width / 5, clientY: top + 19 * row + 9 };
    canvas.dispatchEvent(new MouseEvent("click", place));
    if (status.textContent === before) throw new Error("the click did not zoom");
  };
  /** @param {string} key */
  const press = (key) => () => dispatchEvent(new KeyboardEvent("keydown", { key }));
  /** @param {string} text */
  const type = (text) => () => {
    field.value = text;
    field.dispatchEvent(new Event("input"));
  };
  const next = () => field.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
  return {
    draw,
    zoom: await slowest([click(3), click(20), click(20), click(20), press("Escape")]),
    search: await slowest(
      ["c", "check", "^v8::.*Scav", "no such name", "(.*::)*find", ""].map(type),
    ),
    calls: await slowest([type("checkExpressionWorker"), next, next, type("")]),
    reverse: await slowest([press("r")]),
  };
});
