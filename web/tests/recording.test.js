// RECORDING is one of tests/programs/two_loops.c, which tests/visual/test_browser.py makes.

import assert from "node:assert/strict";

import { cellsOf, pageTest, proflens, reportOf, tableOf } from "./support.js";

const recording = `${process.env.RECORDING}`;
proflens("html", recording, "--annotate", "20", "-o", "real.html");

pageTest("a recording's page has report's numbers, and its code", "real.html", async (page) => {
  /** @param {string[]} flags */
  const compare = async (...flags) => {
    const [shown, reported] = [await tableOf(page), reportOf(recording, ...flags)];
    for (const name of ["main", "heavy_loop"]) {
      assert.ok(shown[name]);
      assert.deepEqual(shown[name], reported[name]);
    }
  };
  // The table has only the rows in sight, and main has no self weight.
  await page.getByRole("button", { name: /^Total/ }).click();
  await compare();
  await page.getByLabel("From, in seconds").fill("0.02");
  await page.keyboard.press("Enter");
  await compare(...`${await page.textContent("#time-flag")}`.split(" "));

  await page.locator("#functions").getByRole("button", { name: "heavy_loop" }).click();
  await page.getByRole("tab", { name: "Source" }).click();
  assert.match((await cellsOf(page, "#code .peak"))[0][2], /the heavy line/);
  await page.getByRole("tab", { name: "Instructions" }).click();
  const rows = await cellsOf(page, "#code tr:not(.source)");
  const sum = rows.reduce((sum, [share]) => sum + (parseFloat(share) || 0), 0);
  assert.ok(Math.abs(sum - 100) < 0.2, `${sum}`);
  assert.ok(rows.some(([, , text]) => text.startsWith("ret")));
});
