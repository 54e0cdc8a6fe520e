import assert from "node:assert/strict";

import { HOSTILE_NAMES, input, pageTest, proflens } from "./support.js";

/** @import { Page } from "playwright-core" */

const stacks = [
  "main;parse;lex 40",
  "main;parse;parse 10",
  "main;emit;std::vector<int>::at(long) 30",
  "worker;lex 20",
];
proflens("flame", input("app.folded", stacks), "-o", "app.svg");

/**
 * The label and the width, in whole percent, of each box in sight.
 * @param {Page} page
 */
function visibleBoxes(page) {
  return page.$$eval("#frames g:not(.hidden)", (groups) =>
    groups.map(({ children: [, rect, text] }) => {
      return `${text.textContent} ${Math.round(parseFloat(rect.getAttribute("width") ?? ""))}`;
    }),
  );
}

pageTest("the SVG zooms, searches and tells whole names", "app.svg", async (page) => {
  await page.locator("#frames g", { hasText: "emit" }).click();
  assert.deepEqual(await visibleBoxes(page), [
    "all 100",
    "main 100",
    "emit 100",
    "std::vector::at 100",
  ]);
  await page.locator("#frames g", { hasText: "vector" }).hover();
  assert.equal(await page.textContent("#details"), "std::vector<int>::at(long) · 30 (30.00%)");
  await page.click("#reset");
  assert.deepEqual((await visibleBoxes(page)).slice(0, 3), ["all 100", "main 80", "emit 30"]);

  page.once("dialog", (dialog) => dialog.accept("^(parse|lex)$"));
  await page.click("#search");
  assert.equal(await page.textContent("#matched"), "Matched 70.00%");
  assert.equal(await page.locator("#frames g:not(.faded)").count(), 4);
});

const hostile = input("hostile.folded", [`${HOSTILE_NAMES.join(";")} 5`]);
proflens("flame", hostile, "--title", HOSTILE_NAMES[1], "-o", "hostile.svg");

pageTest("names in the SVG stay text", "hostile.svg", async (page) => {
  const titles = await page.locator("#frames title").allTextContents();
  assert.deepEqual(
    titles.slice(1).map((title) => title.split("\n")[0]),
    HOSTILE_NAMES,
  );
  assert.equal(await page.textContent("#title"), HOSTILE_NAMES[1]);
  assert.equal(await page.locator("img, script").count(), 1);
});
