import assert from "node:assert/strict";

import { HOSTILE_NAMES, input, LONG_NAMES, proflens } from "./program.js";
import { pageTest } from "./support.js";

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

/**
 * @param {Page} page
 * @param {string} text
 */
async function search(page, text) {
  await page.evaluate((text) => (window.prompt = () => text), text);
  await page.keyboard.press("/");
  return `${await page.textContent("#matched")}`;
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
  assert.equal(await page.textContent("#details"), "std::vector<int>::at(long)");
  assert.equal(await page.textContent("#figures"), "30 (30.00% of the total)");
  await page.click("#reset");
  assert.deepEqual((await visibleBoxes(page)).slice(0, 3), ["all 100", "main 80", "emit 30"]);

  assert.equal(await search(page, "^(parse|lex)$"), "Matched 70.00% of the total. Enter: next box");
  assert.equal(await page.locator("#frames g:not(.faded)").count(), 4);
  for (const figures of ["50 (50.00% of the total)", "40 (40.00% of the total)"]) {
    await page.keyboard.press("Enter");
    assert.equal(await page.textContent("#figures"), figures);
  }
  assert.match(await search(page, "std::vector::at"), /^Matched 30.00%/);
  assert.match(await search(page, "(Load|Store"), /a \( is not closed/);
});

const scattered = [
  "main;hot;check 500",
  ...[...Array(250).keys()].flatMap((at) => [`main;f${at};check;check 1`, `main;g${at} 1`]),
];
proflens(
  "flame",
  input("scattered.folded", scattered),
  "--percent-limit",
  "1",
  "--ignore",
  "none",
  "-o",
  "scattered.svg",
);

pageTest("the SVG has the weight of boxes that are too narrow", "scattered.svg", async (page) => {
  assert.ok((await visibleBoxes(page)).includes("[narrower boxes] 50"));
  assert.match(
    await search(page, "check"),
    /^Matched 75.00% of the total; 25.00% of the total is too narrow/,
  );
  assert.match(await search(page, "g249"), /^Matched 0.10% of the total/);
  assert.ok((await page.locator(".note").allTextContents()).includes("Made with --ignore none."));
});

const long = input(
  "long.folded",
  LONG_NAMES.map(([name], at) => `${name} ${1 + at}`),
);
proflens(
  "flame",
  long,
  "--base",
  input(
    "base.folded",
    LONG_NAMES.map(([name]) => `${name} 123456789012`),
  ),
  "-o",
  "long.svg",
);

pageTest(
  "the details have a function's own name and figures in the window",
  "long.svg",
  async (page) => {
    await page.setViewportSize({ width: 1024, height: 600 });
    for (const [name, own] of LONG_NAMES.filter(([name]) => !name.startsWith("JS:"))) {
      await page
        .locator("#frames g")
        .filter({ hasText: name })
        .locator("rect")
        .dispatchEvent("mouseover");
      assert.ok((await page.textContent("#details"))?.includes(own), own);
      assert.match(`${await page.textContent("#figures")}`, /^after: .* of its weight before$/);
      const ends = await page.$$eval("#details, #figures, .note", (texts) =>
        texts.map((text) => text.getBoundingClientRect().right),
      );
      assert.ok(Math.max(...ends) <= 1024, own);
    }
  },
);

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
