// RECORDING is one of tests/programs/inlined_work.cpp with frame pointers, and MOVED one whose
// source is gone. tests/visual/test_browser.py makes them.

import assert from "node:assert/strict";

import { proflens, wordsOf } from "./program.js";
import {
  cellsOf,
  choose,
  inView,
  pageTest,
  tableOf,
  topOf,
  typeRange,
  violations,
} from "./support.js";

/** @import { Page } from "playwright-core" */

const recording = `${process.env.RECORDING}`;
proflens("html", recording, "--annotate", "20", "-o", "real.html");
proflens("html", `${process.env.MOVED}`, "--annotate", "20", "-o", "moved.html");

/**
 * @param {Page} page
 * @param {string} name
 * @param {string} tab
 */
async function open(page, name, tab) {
  await page.getByLabel("Search").fill(`^${name}$`);
  await choose(page, name);
  await page.getByRole("tab", { name: tab }).click();
  return (await cellsOf(page, "#code .peak"))[0];
}

/**
 * The share and the place of each row that has samples.
 * @param {Page} page
 * @param {number} place its column
 */
async function sampledRows(page, place) {
  const rows = await cellsOf(page, "#code tbody tr");
  return rows
    .filter(([share]) => share.endsWith("%"))
    .map((cells) => `${cells[0]} ${cells[place]}`);
}

/**
 * The same, from `annotate`.
 * @param {RegExp} row
 * @param {string[]} words
 */
function annotated(row, ...words) {
  const text = proflens("annotate", "--hot-lines", "0", "-i", recording, ...words);
  return [...text.matchAll(row)].map(([, share, place]) => `${share} ${place}`);
}
const SOURCE_ROW = /^ *([\d.]+%) +\d+ .{8} +(\d+)/gm;
const INSTRUCTION_ROW = /^ *([\d.]+%) +\d+ +>? +([\da-f]+):/gm;

pageTest("the page, the SVG and top agree on inlined functions", "real.html", async (page) => {
  await page.getByLabel("Search").fill("^(burn|serve|compact_cache)$");
  for (const round of [0, 1]) {
    if (round > 0) await typeRange(page, "0.02", "0.3");
    const [shown, printed] = [
      await tableOf(page),
      topOf(recording, ...wordsOf(await page.textContent("#flags"))),
    ];
    assert.ok(parseFloat(shown.burn[0]) > 10);
    for (const name of Object.keys(shown)) assert.deepEqual(shown[name], printed[name]);
  }
  assert.match(proflens("flame", recording), /<title>burn\n/);
});

pageTest("a function whose time is all in inlined code has its code", "real.html", async (page) => {
  assert.match((await open(page, "compact_cache", "Source"))[3], /the janitor's call/);
  assert.deepEqual(
    await sampledRows(page, 2),
    annotated(SOURCE_ROW, "compact_cache", "--source-only"),
  );
  assert.match(await page.innerText("#code tbody th"), /inlined_work\.cpp$/);
  const [code, panes] = [
    await page.locator("#code").boundingBox(),
    await page.locator("#panes").boundingBox(),
  ];
  assert.ok(code && panes && code.width > 0.7 * panes.width);
});

pageTest(
  "an inlined function has the code in which the thread ran it",
  "real.html",
  async (page) => {
    assert.match((await open(page, "burn", "Source"))[3], /the burning line/);
    assert.equal(await page.textContent("#host .name"), "serve");
    await page.getByLabel("Whose code").selectOption("In compact_cache");
    assert.equal(await page.textContent("#host .name"), "compact_cache");

    await page.getByLabel("Thread").selectOption({ index: 1 });
    assert.equal(await page.textContent("#host .name"), "serve");
    await page
      .getByLabel("Thread")
      .selectOption(await page.locator("option", { hasText: "janitor" }).innerText());
    await page.getByRole("tab", { name: "Instructions" }).click();
    assert.deepEqual(
      await sampledRows(page, 1),
      annotated(INSTRUCTION_ROW, "burn", "--comms", "janitor"),
    );
    await page.$eval("#code", (code) => code.scrollTo(0, 1e6));
    assert.match(
      await page.innerText("#listing header"),
      /Inlined into\s+compact_cache[^]*all threads and the whole time/,
    );
    assert.ok((await inView(page, "#host")) && (await inView(page, "#basis")));
    assert.deepEqual(await violations(page), []);
  },
);

pageTest("source opens on the function's own hot line, and steps on", "real.html", async (page) => {
  const [share, , , text] = await open(page, "count_orders", "Source");
  assert.ok(parseFloat(share) > 80 && text.includes("the library's call"), `${share} ${text}`);
  assert.deepEqual(
    await sampledRows(page, 2),
    annotated(SOURCE_ROW, "count_orders", "--source-only"),
  );
  await page.keyboard.press("n");
  assert.match(await page.innerText("#hot-place"), /^2 of/);
  assert.doesNotMatch(await page.innerText("#code .peak"), /the library's call/);
  assert.ok(await inView(page, "#code .peak"));
  assert.deepEqual(await violations(page), []);
});

pageTest("a missing source file is named, with what to do", "moved.html", async (page) => {
  await open(page, "serve", "Source");
  assert.match(await page.innerText("#listing .warning"), /moved\.cpp was not found.*--source-dir/);
});
