// Prints, as JSON, the milliseconds that a page takes to draw, and the most for each action.

import { pathToFileURL } from "node:url";

import { launchChromium } from "../tests/browsers.js";

const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1600, height: 1000 } });
await page.waitForTimeout(1500); // the browser is still starting, on the same cores
await page.goto(pathToFileURL(process.argv[2]).href);
await page.waitForSelector("body[data-ready]");

const times = await page.evaluate(async () => {
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  await painted();
  const draw = performance.now();
  /** @param {(() => void)[]} actions */
  const slowest = async (actions) => {
    let most = 0;
    for (const action of actions) {
      await new Promise((done) => setTimeout(done, 200));
      const start = performance.now();
      action();
      await painted();
      most = Math.max(most, performance.now() - start);
    }
    return most;
  };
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
console.log(JSON.stringify(times));
await browser.close();
