// What a reader expects of any page: Back, the mouse, the keyboard, links and the theme.

import assert from "node:assert/strict";

import "./inputs.js";
import {
  callsOf,
  choose,
  drawn,
  go,
  IN_FIREFOX,
  pageTest,
  pointAt,
  ready,
  reloadWith,
  tableOf,
  typeRange,
} from "./support.js";

/** @import { Page } from "playwright-core" */

/**
 * @param {Page} page
 * @param {string} selector
 * @param {number} [top] to scroll to
 */
async function scrollOf(page, selector, top) {
  if (top !== undefined)
    await page.$eval(selector, (element, top) => element.scrollTo(0, top), top);
  await drawn(page);
  return page.$eval(selector, (element) => Math.round(element.scrollTop));
}

/** @param {Page} page */
function focused(page) {
  return page.evaluate(() => {
    const element = document.activeElement;
    return element === document.body
      ? "lost"
      : (element?.querySelector(".name") ?? element)?.textContent;
  });
}

pageTest("Back undoes one step, and keeps the search and the order", "app.html", async (page) => {
  const state = async () =>
    [
      await page.textContent("#flags"),
      await page.textContent("#chosen"),
      await page.textContent("#status .name"),
    ].join("|");
  const steps = [
    () => choose(page, "emit"),
    () => page.getByLabel("Thread").selectOption("app (10)"),
    () =>
      pointAt(page, 2, 0.1)
        .then(() => page.mouse.down())
        .then(() => page.mouse.up()),
    () => typeRange(page, "0.01", "0.06"),
    () => page.getByLabel("Event").selectOption("faults"),
  ];
  const states = [];
  for (const step of steps) {
    states.push(await state());
    await step();
  }
  assert.equal(new Set([...states, await state()]).size, steps.length + 1);
  await page.locator("[data-key=name] button").click();
  await page.getByLabel("Search").fill("m");
  for (const earlier of states.reverse()) {
    await go(page);
    assert.equal(await state(), earlier);
    assert.equal(await page.getByLabel("Search").inputValue(), "m");
  }
  assert.deepEqual(Object.keys(await tableOf(page)), ["emit", "main", "memcpy"]);
  await go(page, 1);
  assert.equal(await page.textContent("#chosen"), "emit");
});

pageTest(
  "Back keeps the scroll positions, and tooltips follow scrolling",
  "tall.html",
  async (page) => {
    assert.equal((await pointAt(page, 10, 0.1))[0], "level9");
    await scrollOf(page, "#flame", 95);
    assert.equal(await page.textContent("#tooltip .name"), "level14");
    await scrollOf(page, "#functions", 100);
    await scrollOf(page, "#functions", 300);
    await page.mouse.down();
    await page.mouse.up();
    assert.notEqual(await scrollOf(page, "#flame"), 95);
    await page.getByLabel("Thread").selectOption("pool (11)");
    await drawn(page);
    await go(page);
    await go(page);
    assert.deepEqual(
      [await scrollOf(page, "#flame"), await scrollOf(page, "#functions")],
      [95, 300],
    );
  },
);

pageTest(
  "a double click zooms once, and a right click clears nothing",
  "tall.html",
  async (page) => {
    await typeRange(page, "0.2", "0.9");
    const box = await page.locator("#flame").boundingBox();
    assert.ok(box);
    const [clientX, clientY] = [box.x + 100, box.y + 19 * 10 + 9];
    await page.mouse.click(clientX, clientY, { clickCount: IN_FIREFOX ? 1 : 2 });
    // Firefox's driver does not count clicks.
    if (IN_FIREFOX)
      await page.dispatchEvent("#flame canvas", "click", { clientX, clientY, detail: 2 });
    assert.equal(await page.textContent("#status .name"), "level9");
    await page.evaluate(() => addEventListener("contextmenu", (event) => event.preventDefault()));
    for (const part of ["#timeline", "#flame"]) await page.locator(part).click({ button: "right" });
    assert.equal(await page.textContent("#flags"), "--time 50.200,50.899999999");
    assert.equal(await page.textContent("#status .name"), "level9");
  },
);

pageTest(
  "the keyboard does what the mouse does, and never loses the focus",
  "app.html",
  async (page) => {
    /** @param {string[]} keys */
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
      return focused(page);
    };
    await page.focus("#flame");
    await press("ArrowDown", "ArrowDown", "ArrowRight", "Enter");
    assert.equal(await page.textContent("#status"), "emit30000 (30.00% of the total)");
    await page.getByRole("button", { name: "Reset zoom" }).focus();
    assert.equal(await press("Enter"), "Reset zoom");
    assert.equal(await page.textContent("#status .name"), "all");
    await typeRange(page, "0", "0.09");
    assert.equal(await press("Tab", "Enter"), "All");

    await page.locator("#functions tbody button").first().focus();
    assert.equal(await press("ArrowDown"), "memcpy");
    await page.locator("#callers [role=treeitem]").first().focus();
    assert.equal(await press("ArrowRight", "ArrowRight"), "main");
    assert.equal(await press("ArrowLeft"), "emit");
    assert.equal(await press("ArrowLeft", "ArrowDown"), "parse");
    assert.equal(await press("Enter"), "main");
    assert.deepEqual(await callsOf(page, "callers"), ["50.00% 50000 main"]);
    assert.equal(await press("Enter"), "Calls", "main has no callers");
    assert.equal(await press("ArrowRight"), "Groups");

    await page.locator("#functions tbody button").first().focus();
    while ((await page.textContent("#flags")) === "") await go(page);
    assert.notEqual(await focused(page), "lost");
    await press("/", "w");
    assert.equal(await page.textContent("#matched"), "Matched 10000 (11.11% of the total)");
  },
);

pageTest("more callers take the focus of the row that offered them", "tall.html", async (page) => {
  await choose(page, "leaf");
  await page.locator("#callers [role=treeitem]").first().focus();
  await page.keyboard.press("End");
  assert.match(`${await focused(page)}`, /^9\d more$/);
  await page.keyboard.press("Enter");
  assert.match(`${await focused(page)}`, /^work/);
  assert.ok((await callsOf(page, "callers")).length > 20);
});

pageTest("the theme survives a reload", "app.html", async (page) => {
  const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  assert.equal(await paper(), "rgb(255, 255, 255)");
  await page.getByLabel("Light or dark").click();
  await reloadWith(page, "");
  assert.equal(await paper(), "rgb(22, 25, 29)");
  await page.getByLabel("Light or dark").click();
});

pageTest("a link that does not fit says so", "app.html", async (page) => {
  /** @param {string} fragment */
  const open = async (fragment) => {
    await page.evaluate((fragment) => history.replaceState(null, "", fragment), fragment);
    await page.reload();
    await ready(page);
    return page.innerText("#misfit");
  };
  await choose(page, "emit");
  const link = await page.evaluate(() => location.hash);
  assert.equal(await open(link), "");
  assert.equal(await page.textContent("#chosen"), "emit");
  assert.match(
    await open(`${link.replace(/of=\w+/, "of=0")}&search=e`),
    /made for another profile/,
  );
  assert.equal(await page.textContent("#chosen"), "lex");
  assert.equal(await page.getByLabel("Search").inputValue(), "e");
  for (const fragment of ["#event=9", "#zoom=x-99999", "#zoom=1-1", "#range=7", "#routine=-1"]) {
    assert.match(await open(fragment), /does not fit/, fragment);
    assert.deepEqual((await tableOf(page)).lex, ["60.00%", "60.00%"]);
  }
});

pageTest("an empty selection says why", "app.html", async (page) => {
  await page.getByLabel("Thread").selectOption("pool (11)");
  await typeRange(page, "0.01", "0.05");
  assert.equal(
    await page.innerText("#empty"),
    "The thread pool (11) has no samples of cycles between 0.01 s and 0.05 s. All lie between 0.08 s and 0.1 s.",
  );
  await page.getByRole("button", { name: "All", exact: true }).click();
  await page.getByLabel("Search").fill("emit");
  assert.equal(await page.innerText("#empty"), "");
  assert.equal(await page.textContent("#matched"), "No match in this selection");
});
