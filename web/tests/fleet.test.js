// The page of `fleet html`, on the store that tests/support/fleet.py simulates.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { dayText, Fleet } from "../src/state/fleet.js";
import { folder, HOSTILE_NAMES, input, jsonOf, payloadOf, proflens } from "./program.js";
import { pageTest, violations } from "./support.js";

const STORE = process.env.STORE ?? "";
proflens("fleet", "html", STORE, "-o", "fleet.html");
const { data, numbers } = payloadOf(readFileSync(join(folder, "fleet.html"), "utf8"));
const fleet = new Fleet(/** @type {import("../src/state/fleet.js").FleetData} */ (data), numbers);

/**
 * @param {import("../src/state/fleet.js").CostSeries[]} series
 * @param {string[]} words of `fleet trend`
 * @param {string} key
 */
function assertAsTrend(series, words, key) {
  const rows = jsonOf("fleet", "trend", STORE, ...words, "--by=day,service");
  assert.equal(rows.length, series.length * fleet.days.length);
  for (const row of rows) {
    const cost = series.find(({ name }) => name === row.label)?.costs[
      fleet.days.map(dayText).indexOf(row.day)
    ];
    assert.ok(Math.abs(Number(cost) / row[key] - 1) < 1e-6, `${cost} is not ${row[key]}`);
  }
}

test("its figures are those of the commands", () => {
  assertAsTrend(fleet.byService(), [], "self_cost");
  for (const [name, kind] of /** @type {const} */ ([
    ["checksum", "self"],
    ["flush", "inclusive"],
  ])) {
    const id = fleet.data.functions.findIndex((each) => each.name === name);
    assertAsTrend(fleet.trend(id, kind), [name], `${kind}_cost`);
  }
  const allocation = fleet.byGroup("db").filter(({ name }) => name === "allocation");
  assertAsTrend(
    [{ ...allocation[0], name: "db" }],
    ["--group=allocation", "--where=service=db"],
    "self_cost",
  );
  const flame = fleet.data.flames.findIndex(({ label }) => label === "version=1.10");
  const [top] = jsonOf("top", STORE, "--by=version");
  assert.deepEqual(
    [top.label, Math.round(top.label_weight * 1e9)],
    ["1.10", fleet.boxes(flame)[0].weight],
  );
});

pageTest("a change leads to its trend, and a search to any other", "fleet.html", async (page) => {
  assert.match(await page.innerText("#changes li"), /checksum in db costs .* since 2026-01-09/);
  assert.equal(await page.locator("#services rect").count(), 24);
  await page.fill("#trend input", "flush");
  assert.equal(await page.innerText("#trend h3"), "flush");
  assert.equal(await page.inputValue("#trend select"), "With callees");
  await page.click("#changes button");
  assert.equal(await page.innerText("#trend h3"), "checksum");
  await page.fill("#trend input", "nothing");
  assert.equal(await page.innerText("#matches"), "No name matches");
  assert.deepEqual(await violations(page), []);
});

pageTest("the flame graph of a chosen label zooms", "fleet.html", async (page) => {
  await page.selectOption("#flames select", "service=db");
  const flush = page.locator("#flame button", { hasText: "flush" });
  assert.match(
    `${await flush.getAttribute("title")}`,
    /flush: [\d.]+ cores, [\d.]+% of service=db/,
  );
  await flush.click();
  assert.deepEqual(await page.locator("#flame button").allInnerTexts(), [
    "service=db",
    "main",
    "flush",
    "checksum",
  ]);
});

const hostile = input(
  "hostile",
  HOSTILE_NAMES.map((name) => `main;${name} 10`),
);
proflens("fleet", "add", "odd", hostile, "--label", `service=${HOSTILE_NAMES[0]}`);
proflens("fleet", "html", "odd", "-o", "odd.html");

pageTest("names and labels stay text", "odd.html", async (page) => {
  await page.fill("#trend input", "onerror");
  assert.equal(await page.locator("main img, main script").count(), 0);
  assert.ok((await page.innerText("#services td")).includes("<img src=x"));
});
