// The pages of `diff --html` and `cover --html`.

import assert from "node:assert/strict";

import { cpuProfile, HOSTILE_NAMES, input, jsonOf, proflens, samples } from "./program.js";
import {
  callsOf,
  cellsOf,
  choose,
  colorAt,
  inView,
  pageTest,
  pointAt,
  reloadWith,
} from "./support.js";

/** @import { Page } from "playwright-core" */

/** @param {Page} page */
const namesOf = (page) => page.locator("#functions tbody .own").allTextContents();

const before = input("before.folded", [
  "main;grew 200",
  "main;shrank 599",
  "main;old;gone 200",
  "main;old;moved 1",
]);
const after = input("after.folded", ["main;grew 900", "main;shrank 199", "main;young;moved 101"]);
proflens("diff", before, after, "--html", "diff.html");

pageTest(
  "a differential flame graph, and every percentage with what it is of",
  "diff.html",
  async (page) => {
    assert.match(
      await page.innerText("#headline"),
      /1000 before, 1200 after, \+200 ± [\d.]+ \(\+20.00% of the total before\), significant/,
    );
    assert.deepEqual(await pointAt(page, 2, 0.5), [
      "grew",
      "Inclusive: 200 before, 900 after",
      "+700: +70.00% of the total before, +350.00% of its own weight before",
    ]);
    const [grew, shrank] = [await colorAt(page, 2, 0.5), await colorAt(page, 2, 0.85)];
    assert.ok(grew[0] > grew[2] && shrank[0] < shrank[2], "orange for more, blue for less");
    const [headings, first] = await cellsOf(page, "#functions tr");
    assert.deepEqual(headings, [
      "Function",
      "Before self",
      "After self",
      "Change self",
      "Margin ±",
      "% of total before",
      "% of itself before",
      "Change inclusive",
    ]);
    assert.deepEqual(
      [...first.slice(0, 4), ...first.slice(5)],
      ["grewsignificant", "200", "900", "+700", "+70.00%", "+350.00%", "+700"],
    );
    assert.equal(await page.textContent("#chosen"), "grew", "it opens on the regression");
  },
);

pageTest("a function that changed its caller, and one that vanished", "diff.html", async (page) => {
  assert.match((await pointAt(page, 2, 0.96)).join("|"), /^young\|.*, new$/);
  assert.match((await pointAt(page, 3, 0.96)).join("|"), /^moved\|.*, new on this path$/);
  await page.getByLabel("Search").fill("gone");
  assert.equal(await page.textContent("#matched"), "Matched 200 before, 0 after");
  await choose(page, "gone");
  assert.deepEqual(await callsOf(page, "callers"), ["200 0 old"]);
  await page.getByLabel("Side").selectOption("Widths: before");
  assert.match(
    (await pointAt(page, 3, 0.7)).join("|"),
    /^gone\|.*-200: -20.00% of the total before, gone$/,
  );
});

const many = [...Array(1500).keys()].map((at) => `main;f${at} ${100 + at}`);
proflens(
  "diff",
  input("many.folded", [...many, "main;left 1"]),
  input("more.folded", [...many.map((line) => `${line}0`), "main;came 1"]),
  "--html",
  "many.html",
);

pageTest("the table has every row, and sorts and filters", "many.html", async (page) => {
  assert.equal(await page.textContent("#row-count"), "1503 of 1503 rows");
  assert.equal((await namesOf(page))[0], "f1499");
  await page.locator("[data-key=change] button").click();
  assert.equal((await namesOf(page))[0], "left");
  await page.getByLabel("Rows", { exact: true }).selectOption("new (1)");
  assert.deepEqual(await namesOf(page), ["came"]);
  await page.getByLabel("Rows", { exact: true }).selectOption("gone (1)");
  await reloadWith(page, "only=gone");
  assert.deepEqual(await namesOf(page), ["left"]);
});

const twins = [
  cpuProfile("one.cpuprofile", [
    ["main@app.c;init@net.c", 10],
    ["main@app.c;init@disk.c", 50],
  ]),
  cpuProfile("two.cpuprofile", [
    ["main@app.c;init@net.c", 40],
    ["main@app.c;init@disk.c", 20],
  ]),
];
proflens("diff", ...twins, "--html", "twins.html");

pageTest("functions of one name in two files are two", "twins.html", async (page) => {
  assert.match(
    (await pointAt(page, 2, 0.3)).join("|"),
    /10ms before, 40ms after.*\+300.00% of its own.*net\.c/,
  );
  assert.match((await pointAt(page, 2, 0.9)).join("|"), /50ms before, 20ms after.*disk\.c/);
  assert.deepEqual(await page.locator("#functions .hint").allTextContents(), ["net.c", "disk.c"]);
  const svg = proflens("flame", twins[1], "--base", twins[0]);
  assert.match(svg, /init\nnet\.c\nafter: 40ms.*\nbefore: 10ms/);
});

const runs = Object.entries({ b1: [50, 50], b2: [630, 270], a1: [110, 30], a2: [120, 40] }).map(
  ([name, [f, g]]) => input(`${name}.folded`, [`main;f ${f}`, `main;g ${g}`]),
);
proflens(
  "diff",
  "--before",
  runs[0],
  runs[1],
  "--after",
  runs[2],
  runs[3],
  "--before-work",
  "10,90",
  "--after-work",
  "20,20",
  "--html",
  "work.html",
);

pageTest("runs of unequal work give one answer", "work.html", async (page) => {
  assert.match(
    await page.innerText("#headline"),
    /per unit of work: 10 before, 7.50 after.*-25.00% of the total before/,
  );
  assert.match((await pointAt(page, 0, 0.5))[2], /^-2.50: -25.00% of the total before/);
  // The mean of 5 and 7, where the pooled runs would give 6.8.
  assert.equal((await pointAt(page, 2, 0.3))[1], "Inclusive: 6 before, 5.75 after");
});

proflens("diff", before, after, "--by", "group", "--html", "groups.html");

pageTest("rows that are no functions", "groups.html", async (page) => {
  assert.deepEqual(
    (await cellsOf(page, "#functions tr")).map((cells) => cells[0].slice(0, 5)),
    ["Group", "other"],
  );
  assert.match(await page.innerText("#panel"), /click a box/);
});

const named = input("named.txt", samples({ from: 0, count: 500, stack: "main;f" }));
const lost = input("lost.txt", samples({ from: 0, count: 900, stack: "[unknown]" }));
assert.throws(() => proflens("diff", named, lost, "--fail-above", "2", "--html", "lost.html"), {
  status: 4,
});

pageTest("what qualifies the verdict is in view", "lost.html", async (page) => {
  await page.setViewportSize({ width: 1024, height: 600 });
  assert.match(await page.innerText("#headline"), /Gate cannot tell: a run lacks symbols/);
  assert.match(await page.innerText("#notes"), /lost\.txt.*100/);
  assert.ok(await inView(page, "#notes"));
  assert.ok(await page.$eval("#notes", (notes) => notes.scrollHeight <= notes.clientHeight));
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
    /an overlap of 90.00% of the fleet's self weight/,
  );
  const points = await page.locator("#curve circle").allTextContents();
  assert.deepEqual(points, ["1: 50.00%, with rx.folded", "2: 90.00%, with mixed.folded"]);
  assert.deepEqual(await cellsOf(page, "#benchmark_groups-table tr"), [
    ["benchmark", "net", "gc", "other"],
    ["rx.folded", "83.33%", "0.00%", "0.00%"],
    ["mixed.folded", "16.67%", "100.00%", "0.00%"],
  ]);
  assert.equal(await page.getAttribute("#gaps-table .name", "title"), HOSTILE_NAMES[0]);

  await page.locator("#benchmark_groups-table").getByRole("button", { name: "gc" }).click();
  await reloadWith(page, "gc");
  assert.equal((await cellsOf(page, "#benchmark_groups-table tbody tr"))[0][0], "mixed.folded");
});

const wide = input(
  "wide.folded",
  [...Array(30).keys()].map((at) => `f${at} ${1 + at}`),
);
const parts = [0, 1, 2].map((part) =>
  input(
    `part${part}.folded`,
    [...Array(6).keys()].map((at) => `f${29 - part - 3 * at} 1`),
  ),
);
const choosing = ["cover", "--fleet", wide, ...parts, "--target", "40"];
proflens(...choosing, "-n", "4", "--html", "selection.html");

pageTest(
  "it leads with the selection, and cut lists say what they leave out",
  "selection.html",
  async (page) => {
    assert.match(
      await page.innerText("main"),
      /^The fewest with an overlap of 40% \(exact\)\s+Selected, 2 of 3 benchmarks/,
    );
    const all = jsonOf(...choosing, "-n", "0");
    for (const [name, key] of [
      ["gaps", "gap_percent"],
      ["covered", "fleet_percent"],
    ]) {
      /** @type {Record<string, number>[]} */
      const rest = all[name].slice(4);
      const share = rest.reduce((sum, row) => sum + row[key], 0).toFixed(2);
      assert.match(
        await page.innerText(`#${name}-table .extent`),
        RegExp(`^4 rows. Left out: ${rest.length} functions, with (gaps of )?${share}%`),
      );
    }
  },
);
