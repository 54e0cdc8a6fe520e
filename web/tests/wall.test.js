// RECORDING has one thread that runs for a second, is blocked until 13 s, and runs for another.
// tests/visual/test_browser.py makes it.

import assert from "node:assert/strict";

import { proflens, wordsOf } from "./program.js";
import { pageTest, typeRange } from "./support.js";

const recording = `${process.env.RECORDING}`;
proflens("html", "--wall", recording, "-o", "wall.html");

pageTest("a long wait lies in every part of its time", "wall.html", async (page) => {
  assert.equal(await page.textContent("#total"), "Total wall-clock: 14s");
  await typeRange(page, "4", "6");
  assert.equal(await page.textContent("#total"), "Total wall-clock in this range: 2s");
  assert.match(
    proflens("top", recording, ...wordsOf(await page.textContent("#flags"))),
    /of 2s total/,
  );
});
