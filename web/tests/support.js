// What the browser tests share: the program, a scratch folder and one Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

import { launchChromium } from "./chromium.js";
import { PROGRAM } from "./program.js";

/** @import { Page } from "playwright-core" */

const folder = mkdtempSync(join(tmpdir(), "proflens-web-"));
const browser = await launchChromium();
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

export const HOSTILE_NAMES = [
  "</script><img src=x onerror=alert(1)>",
  "]]><script>alert(2)</script>",
  '"><svg onload="alert(3)">&amp',
  "<!--<script>",
];

/** @param {string[]} words */
export function proflens(...words) {
  return execFileSync(PROGRAM, words, { cwd: folder, encoding: "utf8", stdio: "pipe" });
}

/**
 * @param {string} name
 * @param {string[]} lines
 */
export function input(name, lines) {
  writeFileSync(join(folder, name), lines.map((line) => `${line}\n`).join(""));
  return name;
}

/**
 * A test of a file in the scratch folder. It fails on any script error, dialog or request.
 * @param {string} title
 * @param {string} file
 * @param {(page: Page) => Promise<void>} body
 */
export function pageTest(title, file, body) {
  test(title, async () => {
    const page = await browser.newPage({ viewport: { width: 1200, height: 800 } });
    const url = pathToFileURL(join(folder, file)).href;
    /** @type {string[]} */
    const faults = [];
    page.setDefaultTimeout(15000);
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
    page.on("dialog", (dialog) => {
      if (dialog.type() === "prompt") return;
      faults.push(`dialog: ${dialog.message()}`);
      dialog.dismiss();
    });
    try {
      await page.goto(url);
      if (file.endsWith(".html")) await page.waitForSelector("body[data-ready]");
      await body(page);
    } finally {
      await page.close();
      assert.deepEqual(faults, []);
    }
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
 * The self and total percentages of each function in the table.
 * @param {Page} page
 */
export async function tableOf(page) {
  const rows = await cellsOf(page, "#functions tbody tr");
  return Object.fromEntries(rows.map((cells) => [cells[4], [cells[0], cells[2]]]));
}

/**
 * The same, from `proflens report`.
 * @param {string[]} words
 * @returns {Record<string, string[]>}
 */
export function reportOf(...words) {
  const text = proflens("report", "--children", "-g", "none", "--sort", "symbol", ...words);
  const rows = [...text.matchAll(/^ +([\d.]+%) +([\d.]+%) +\[.\] (\S+)/gm)];
  assert.ok(rows.length > 0, text);
  return Object.fromEntries(rows.map(([, total, self, name]) => [name, [self, total]]));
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
  return page.locator("#tooltip:visible div").allTextContents();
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
