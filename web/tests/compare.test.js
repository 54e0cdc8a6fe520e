import assert from "node:assert/strict";

import { cellsOf, colorAt, HOSTILE_NAMES, input, pageTest, pointAt, proflens } from "./support.js";

const before = input("before.folded", ["main;grew 200", "main;shrank 600", "main;gone 200"]);
const after = input("after.folded", ["main;grew 900", "main;shrank 300"]);
const text = proflens("diff", before, after, "--html", "diff.html");

pageTest("a differential flame graph, beside diff's own table", "diff.html", async (page) => {
  const lines = ["grew", "after: 900 (75.00%)", "before: 200 (20.00%)", "change: +350.00%"];
  assert.deepEqual(await pointAt(page, 2, 0.5), lines);
  const [grew, shrank] = [await colorAt(page, 2, 0.5), await colorAt(page, 2, 0.9)];
  assert.ok(grew[0] > grew[2] && shrank[0] < shrank[2], "orange for more, blue for less");

  const changes = (await cellsOf(page, "#functions tbody tr")).map((c) => `${c[4]} ${c[1]}`);
  assert.deepEqual(changes, ["grew +70.00%", "main 0.00%", "gone -20.00%", "shrank -30.00%"]);
  const rows = await cellsOf(page, "#details tbody tr");
  assert.ok(rows.length >= 3);
  for (const row of rows) {
    assert.ok(text.replace(/ +/g, " ").includes(row.filter(Boolean).join(" ")), `${row}\n${text}`);
  }
  await page.getByLabel("Side").selectOption("before");
  const gone = ["gone", "before: 200 (20.00%)", "after: 0 (0.00%)", "change: -100.00%"];
  assert.deepEqual(await pointAt(page, 2, 0.7), gone);
});

const work = ["--before-work", "1", "--after-work", "3"];
proflens("diff", "--before", before, before, "--after", after, ...work, "--html", "runs.html");

pageTest("runs are averaged, and divided by their work", "runs.html", async (page) => {
  const lines = ["grew", "after: 300 (75.00%)", "before: 200 (20.00%)", "change: +50.00%"];
  assert.deepEqual(await pointAt(page, 2, 0.5), lines);
});

const named = input("named.folded", ["main;f 50001", "main;g 30000"]);
const lost = input("lost.folded", ["[app];[app] 50001", "[app];g 30000"]);
assert.throws(() => proflens("diff", named, lost, "--fail-above", "2", "--html", "lost.html"), {
  status: 4,
});

pageTest("the page says when the gate cannot tell", "lost.html", async (page) => {
  assert.match(await page.innerText("body"), /Gate cannot tell: a run lacks symbols/);
});

const fleet = input("fleet.folded", [
  "net_rx 50",
  "net_tx 10",
  "gc_mark 30",
  `${HOSTILE_NAMES[0]} 10`,
]);
const rules = input("rules.toml", [
  '[[rule]]\ngroup = "net"\nregex = ["net_"]',
  '[[rule]]\ngroup = "gc"\nregex = ["gc_"]',
]);
const benchmarks = [
  input("rx.folded", ["net_rx 1"]),
  input("mixed.folded", ["net_tx 1", "gc_mark 1"]),
];
proflens("cover", "--fleet", fleet, "--groups", rules, ...benchmarks, "--html", "cover.html");

pageTest("coverage by benchmark and group, and its curve", "cover.html", async (page) => {
  assert.match(
    `${await page.textContent("#summary")}`,
    /Overlap: 90.00% of the fleet's self weight/,
  );
  const points = await page.locator("#curve circle").allTextContents();
  assert.deepEqual(points, ["1: 50.00%, with rx.folded", "2: 90.00%, with mixed.folded"]);
  assert.deepEqual(await cellsOf(page, "#benchmark_groups-table tr"), [
    ["benchmark", "net", "gc", "other"],
    ["rx.folded", "83.33%", "0.00%", "0.00%"],
    ["mixed.folded", "16.67%", "100.00%", "0.00%"],
  ]);
  assert.ok((await cellsOf(page, "#gaps-table tbody tr"))[0].includes(HOSTILE_NAMES[0]));

  await page.locator("#benchmark_groups-table").getByRole("button", { name: "gc" }).click();
  await page.reload();
  await page.waitForSelector("body[data-ready]");
  assert.equal((await cellsOf(page, "#benchmark_groups-table tbody tr"))[0][0], "mixed.folded");
});
