// What the tests in a browser share. They run in Chromium, or in Firefox if IN_FIREFOX is set.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

import axe from "axe-core";

import { formatPercent } from "../src/state/format.js";
import { launchChromium, launchFirefox } from "./browsers.js";
import { folder, jsonOf } from "./program.js";

/** @import { Page } from "playwright-core" */

export const IN_FIREFOX = Boolean(process.env.IN_FIREFOX);
const browser = await (IN_FIREFOX ? launchFirefox() : launchChromium());
after(() => browser.close());

// One tab serves all tests, since Firefox takes seconds to open another.
const page = await browser.newPage();
/** @type {string[]} */
let faults = [];
page.setDefaultTimeout(15000);
page.on("pageerror", (error) => faults.push(error.message));
page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
page.on("request", (request) => {
  if (!request.isNavigationRequest() && request.url() !== "data:,") faults.push(request.url());
});
page.on("dialog", (dialog) => {
  faults.push(`dialog: ${dialog.message()}`);
  dialog.dismiss();
});

/** @param {Page} page */
export async function ready(page) {
  await page.waitForSelector("[data-ready]", { state: "attached" });
  await drawn(page);
}

/** @param {Page} page */
export function drawn(page) {
  return page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
  );
}

/**
 * Presses Back or Forward, and waits for the page to follow.
 * @param {Page} page
 */
export function go(page, steps = -1) {
  return page.evaluate(
    (steps) =>
      new Promise((done) => {
        addEventListener("popstate", () => requestAnimationFrame(done), { once: true });
        history.go(steps);
      }),
    steps,
  );
}

/**
 * Once the URL has caught up with the view.
 * @param {Page} page
 * @param {string} part of the fragment
 */
export async function reloadWith(page, part) {
  await page.waitForFunction((part) => location.hash.includes(part), part);
  await page.reload();
  await ready(page);
}

/**
 * A test of a file in the scratch folder. It fails on any script error, dialog or request.
 * @param {string} title
 * @param {string} file
 * @param {(page: Page) => Promise<void>} body
 */
export function pageTest(title, file, body) {
  test(title, async () => {
    await page.goto("about:blank");
    await page.setViewportSize({ width: 1280, height: 800 });
    await page.mouse.move(0, 0);
    faults = [];
    await page.goto(pathToFileURL(join(folder, file)).href);
    await ready(page);
    await body(page);
    assert.deepEqual(faults, []);
  });
}

/**
 * @param {Page} page
 * @param {string} selector of rows
 */
export function cellsOf(page, selector) {
  return page.$$eval(selector, (rows) =>
    rows.map((row) => [...row.children].map((cell) => cell.textContent ?? "")),
  );
}

/**
 * The self and inclusive percentages of each function in the table.
 * @param {Page} page
 */
export async function tableOf(page) {
  const rows = await cellsOf(page, "#functions tbody tr");
  return Object.fromEntries(rows.map((cells) => [cells[4], [cells[0], cells[2]]]));
}

/**
 * The same, from `proflens top`.
 * @param {string[]} words
 * @returns {Record<string, string[]>}
 */
export function topOf(...words) {
  /** @type {{name: string, flat_percent: number, cum_percent: number}[]} */
  const rows = jsonOf("top", "--nodefraction", "0", "-n", "0", ...words);
  return Object.fromEntries(
    rows.map((row) => [row.name, [row.flat_percent, row.cum_percent].map(formatPercent)]),
  );
}

/**
 * The rows of the tree of callers or of callees.
 * @param {Page} page
 * @param {string} side
 */
export async function callsOf(page, side) {
  const rows = await cellsOf(page, `#${side} [role=treeitem]`);
  return rows.map((cells) => cells.filter(Boolean).join(" "));
}

/**
 * @param {Page} page
 * @param {string} name
 */
export function choose(page, name) {
  return page
    .locator("#functions tbody button", { has: page.getByText(name, { exact: true }) })
    .first()
    .click();
}

/**
 * Whether all of an element is in the window, with nothing that clips it.
 * @param {Page} page
 * @param {string} selector
 */
export function inView(page, selector) {
  return page.$eval(selector, (element) => {
    const box = element.getBoundingClientRect();
    let isSeen = box.height > 0 && box.bottom <= innerHeight + 1 && box.top >= -1;
    for (let above = element.parentElement; above; above = above.parentElement) {
      if (getComputedStyle(above).overflow === "visible") continue;
      const { top, bottom } = above.getBoundingClientRect();
      isSeen &&= box.top >= top - 1 && box.bottom <= bottom + 1;
    }
    return isSeen;
  });
}

/**
 * Types both ends, in seconds, as a reader would.
 * @param {Page} page
 * @param {string} from
 * @param {string} to
 */
export async function typeRange(page, from, to) {
  await page.getByLabel("From, in seconds").fill("");
  await page.keyboard.type(from);
  await page.keyboard.press("Tab");
  await page.keyboard.type(to);
  await page.keyboard.press("Enter");
}

/**
 * Moves the mouse to a box of the canvas, and returns the lines of its tooltip.
 * @param {Page} page
 * @param {number} depth
 * @param {number} share of the width
 */
export async function pointAt(page, depth, share) {
  const box = await page.locator("#flame canvas").boundingBox();
  assert.ok(box);
  await page.mouse.move(box.x + box.width * share, box.y + 19 * depth + 9);
  return page.locator("#tooltip:visible > div").allTextContents();
}

/**
 * The red, green and blue near the top of a box of the canvas.
 * @param {Page} page
 * @param {number} depth
 * @param {number} share of the width
 */
export function colorAt(page, depth, share) {
  return page.$eval(
    "#flame canvas",
    (element, [y, share]) => {
      const canvas = /** @type {HTMLCanvasElement} */ (element);
      return [...(canvas.getContext("2d")?.getImageData(canvas.width * share, y, 1, 1).data ?? [])];
    },
    [19 * depth + 2, share],
  );
}

/**
 * What axe-core finds wrong with the page as it is.
 * @param {Page} page
 */
export async function violations(page) {
  await page.evaluate(`globalThis.axe || void (() => { ${axe.source} })()`);
  /** @type {import("axe-core").AxeResults} */
  const results = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
  return results.violations.flatMap(({ id, nodes }) =>
    nodes.map(({ target, failureSummary }) => `${id}: ${target}: ${failureSummary}`),
  );
}
