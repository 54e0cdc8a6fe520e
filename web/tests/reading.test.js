// Whether the pages can be read: on long names in small windows, and by axe-core's rules.

import assert from "node:assert/strict";

import { input, LONG_NAMES, proflens, samples } from "./program.js";
import { drawn, pageTest, violations } from "./support.js";

/** @import { Page } from "playwright-core" */

const names = LONG_NAMES.map(([name]) => name);
/** @param {number} growth */
const script = (growth) =>
  input(
    `long${growth}.txt`,
    names.flatMap((name, at) =>
      samples({
        thread: `app 10/${10 + (at % 2)}`,
        from: 40 * at,
        count: 10 + growth * at,
        period: 123456789,
        stack: `main;${names[3]};${name};${names[(at + 1) % names.length]}`,
      }),
    ),
  );
proflens("html", script(1), "-o", "long.html");
proflens("diff", script(1), script(3), "--html", "long-diff.html");
proflens(
  "cover",
  "--fleet",
  script(1),
  script(0),
  script(3),
  "--select",
  "1",
  "--groups",
  "system",
  "--html",
  "long-cover.html",
);

/**
 * The own names, hints and figures that something clips at the side.
 * @param {Page} page
 */
function clipped(page) {
  return page.$$eval(
    ".own, .hint, td.number, span.number, .figures, #total, #matched",
    (elements) =>
      elements.flatMap((element) => {
        const range = document.createRange();
        range.selectNodeContents(element);
        const { left, right, width } = range.getBoundingClientRect();
        let isCut = left < 0 || right > innerWidth;
        for (let above = element.parentElement; above; above = above.parentElement) {
          if (getComputedStyle(above).overflow === "visible" && !above.matches("td, header"))
            continue;
          const box = above.getBoundingClientRect();
          isCut ||= left < box.left - 1 || right > box.right + 1;
        }
        return width > 0 && isCut ? [`${element.className}: ${element.textContent}`] : [];
      }),
  );
}

for (const file of ["long.html", "long-diff.html", "long-cover.html"]) {
  pageTest(`${file} cuts no own name and no figure, and tells rows apart`, file, async (page) => {
    const table = file.includes("cover") ? "#covered-table" : "#functions";
    for (const width of [1024, 1280]) {
      await page.setViewportSize({ width, height: 768 });
      await drawn(page);
      const shown = await page.locator(`${table} .own`).allTextContents();
      for (const [, own] of LONG_NAMES)
        assert.ok(
          shown.some((text) => text.replace("*", "").startsWith(own)),
          own,
        );
      assert.equal(new Set(shown).size, shown.length);
      assert.deepEqual(await clipped(page), []);
      if (file.includes("cover")) continue;
      await page.getByLabel("Search").fill(".");
      for (let count = 0; count < shown.length; count++) {
        await page.getByLabel("Search").press("Enter");
        assert.deepEqual(await clipped(page), []);
      }
    }
  });

  pageTest(`${file} passes axe-core in both themes`, file, async (page) => {
    for (let theme = 0; theme < 2; theme++) {
      const tabs = await page.getByRole("tab").all();
      for (const tab of tabs.length > 0 ? tabs : [null]) {
        await tab?.click();
        assert.deepEqual(await violations(page), []);
      }
      await page.getByLabel("Light or dark").click();
    }
  });
}
