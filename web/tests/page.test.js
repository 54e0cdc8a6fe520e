// What the page of a profile shows.

import assert from "node:assert/strict";

import { APP } from "./inputs.js";
import { HOSTILE_NAMES, input, proflens, samples, seeded, wordsOf } from "./program.js";
import {
  callsOf,
  cellsOf,
  choose,
  colorAt,
  drawn,
  inView,
  pageTest,
  pointAt,
  reloadWith,
  tableOf,
  topOf,
  typeRange,
} from "./support.js";

/** @import { Page } from "playwright-core" */

/**
 * @param {Page} page
 * @param {number} from a share of the timeline's width
 * @param {number} to
 */
async function drag(page, from, to) {
  const strip = await page.locator("#timeline").boundingBox();
  assert.ok(strip);
  await page.mouse.move(strip.x + strip.width * from, strip.y + 20);
  await page.mouse.down();
  await page.mouse.move(strip.x + strip.width * to, strip.y + 20);
  await page.mouse.up();
}

/** @param {Page} page */
async function assertEqualsTop(page) {
  assert.deepEqual(await tableOf(page), topOf(APP, ...wordsOf(await page.textContent("#flags"))));
}

pageTest("the table equals top with the flags that it shows", "app.html", async (page) => {
  assert.deepEqual((await tableOf(page)).parse, ["0.00%", "50.00%"], "recursion counts once");
  await assertEqualsTop(page);
  await drag(page, 0.3, 0.9);
  assert.equal(await page.textContent("#flags"), "--event cycles --time 50.030,50.089999999");
  await assertEqualsTop(page);

  const threads = await page.getByLabel("Thread").locator("option").allTextContents();
  assert.deepEqual(threads, ["All threads", "app (10)", "pool (11)"], "a renamed thread is one");
  await page.getByLabel("Thread").selectOption("pool (11)");
  assert.equal(
    await page.textContent("#total"),
    "Total cycles in this range: 60000. This thread: 10000 (16.67% of the total)",
  );
  await assertEqualsTop(page);
  await page.getByRole("button", { name: "All", exact: true }).click();
  await page.getByLabel("Event").selectOption("faults");
  assert.equal(await page.textContent("#flags"), "--event faults --tid 11");
  await assertEqualsTop(page);
});

proflens("html", APP, "--tid", "11", "--focus", "lex|it's", "-o", "filtered.html");

pageTest(
  "a filtered page says by what, and a range keeps its shares",
  "filtered.html",
  async (page) => {
    assert.equal(await page.textContent("#made-with"), "Made with --focus 'lex|it'\\''s' --tid 11");
    assert.deepEqual((await tableOf(page)).lex, ["20.00%", "20.00%"]);
    await drag(page, 0.01, 0.99);
    assert.deepEqual((await tableOf(page)).lex, ["19.39%", "19.39%"], "19 of 98");
    await assertEqualsTop(page);
  },
);

pageTest("zoom, search and reverse, kept in the URL", "app.html", async (page) => {
  assert.deepEqual(await pointAt(page, 2, 0.6), ["emit", "30000 (30.00% of the total)", "app"]);
  await page.mouse.down();
  await page.mouse.up();
  assert.equal((await pointAt(page, 3, 0.02))[0], "memcpy");
  await page.getByLabel("Search").fill("^(parse|lex)$");
  assert.deepEqual(Object.keys(await tableOf(page)), ["lex", "parse"]);
  await reloadWith(page, "search=");
  assert.equal((await pointAt(page, 2, 0.98))[0], "emit");
  assert.equal(await page.textContent("#matched"), "Matched 70000 (70.00% of the total)");

  await page.getByRole("button", { name: "Reverse" }).click();
  assert.deepEqual(await pointAt(page, 1, 0.1), ["lex", "60000 (60.00% of the total)", "app"]);
  assert.deepEqual(await pointAt(page, 2, 0.5), ["worker", "20000 (20.00% of the total)", "app"]);
});

pageTest(
  "a search explains itself, steps through its matches and marks them",
  "app.html",
  async (page) => {
    const search = page.getByLabel("Search");
    await search.fill("(Load|Store");
    assert.match(await page.innerText("#matched"), /no regular expression: a \( is not closed/);
    await search.fill("Load");
    assert.equal(await page.textContent("#matched"), "No name matches");
    await search.fill("^(lex|emit)");
    for (const [key, name, place] of [
      ["Enter", "lex", "1 of 2"],
      ["Enter", "emit", "2 of 2"],
      ["Enter", "lex", "1 of 2"],
      ["Shift+Enter", "emit", "2 of 2"],
    ]) {
      await search.press(key);
      assert.deepEqual(
        [await page.textContent("#chosen"), await page.textContent("#match-place")],
        [name, place],
      );
    }
    for (let theme = 0; theme < 2; theme++) {
      const [[red, green, blue, alpha], other] = [
        await colorAt(page, 2, 0.6),
        await colorAt(page, 2, 0.2),
      ];
      assert.ok(
        Math.min(red, blue) > green + 100 && alpha === 255 && other[3] < 100,
        "magenta, and the others fade",
      );
      await page.getByLabel("Light or dark").click();
    }
  },
);

pageTest("Enter scrolls the graph to a match", "tall.html", async (page) => {
  await page.getByLabel("Search").fill("level45");
  await page.keyboard.press("Enter");
  assert.equal((await pointAt(page, 2, 0.1))[0], "level45");
});

const recursive = input("recursive.folded", [
  "main;check;visit;check;lex 90",
  "main;check;check;lex 6",
  "main;visit;check 4",
]);
proflens("html", recursive, "-o", "recursive.html");

pageTest("the calls of a recursive function are those of tree", "recursive.html", async (page) => {
  await choose(page, "check");
  assert.deepEqual(await callsOf(page, "callers"), ["96.00% 96 main", "94.00% 94 visit"]);
  assert.deepEqual(await callsOf(page, "callees"), ["96.00% 96 lex", "90.00% 90 visit"]);
});

pageTest("sorting, callers, callees and groups", "app.html", async (page) => {
  const order = async () => Object.keys(await tableOf(page)).join(" ");
  await page.locator("[data-key=inclusive] button").click();
  assert.equal(await order(), "main lex parse memcpy emit worker");
  await page.locator("[data-key=name] button").click();
  await page.locator("[data-key=name] button").click();
  assert.equal(await order(), "worker parse memcpy main lex emit");

  await choose(page, "memcpy");
  await page.locator("#callers .toggle").first().click();
  assert.deepEqual(await callsOf(page, "callers"), [
    "30.00% 30000 emit",
    "30.00% 30000 main",
    "10.00% 10000 parse",
  ]);
  const [emit, main, parse] = await page.$$eval("#callers .name", (names) =>
    names.map((name) => name.getBoundingClientRect().left),
  );
  assert.ok(main > emit + 5 && parse === emit, "a single caller is indented");
  await page.locator("#callers").getByText("parse").click();
  assert.deepEqual(await callsOf(page, "callees"), ["40.00% 40000 lex", "10.00% 10000 memcpy"]);

  await page.getByRole("tab", { name: "Groups" }).click();
  const groups = await cellsOf(page, "#groups tbody tr");
  assert.deepEqual(
    groups.map((cells) => cells[1]),
    ["60.00%", "40.00%"],
  );
  assert.match(groups[1][0], /cop/);
});

pageTest("a range is typed one end at a time", "tall.html", async (page) => {
  await typeRange(page, "0.2", "0.9");
  assert.equal(await page.textContent("#flags"), "--time 50.200,50.899999999");
  await typeRange(page, "1.02", "1.18");
  assert.equal(await page.textContent("#flags"), "--time 51.020,51.179999999");
  await typeRange(page, "1.5", "1.3");
  assert.match(await page.innerText("#time-advice"), /must be after the start/);
  assert.equal(await page.textContent("#flags"), "--time 51.020,51.179999999");
});

const random = seeded(1);
const tangle = input(
  "tangle.txt",
  [...Array(4000).keys()].flatMap((from) =>
    samples({ from, stack: [...Array(12)].map(() => `f${random(17)}`).join(";") }),
  ),
);
const tangleBytes = proflens("html", tangle).length;
proflens("html", tangle, "--max-size", `${(tangleBytes - 9000) / 1e6}`, "-o", "pruned.html");

pageTest("a pruned page says so, and which figures lack something", "pruned.html", async (page) => {
  assert.match(await page.innerText("#notes"), /below \[pruned\]/);
  const { "[pruned]": gap, ...functions } = await tableOf(page);
  assert.equal(gap[0], "0.00%");
  assert.deepEqual(functions, topOf(tangle));
  await typeRange(page, "1", "2");
  assert.match((await tableOf(page)).f3.join(" "), /^[\d.]+% ≥ [\d.]+%$/);
});

const scattered = input("scattered.folded", [
  "main;hot 6000",
  ...[...Array(3000).keys()].map((at) => `main;f${at} 1`),
]);
proflens("html", scattered, "-o", "scattered.html");

pageTest("a reversed graph has all the weight", "scattered.html", async (page) => {
  await page.keyboard.press("r");
  await drawn(page);
  assert.deepEqual(await pointAt(page, 1, 0.99), [
    "[3000 narrow functions]",
    "3000 (33.33% of the total)",
  ]);
  assert.ok((await colorAt(page, 1, 0.99))[3] > 0);
  assert.ok(await inView(page, "#total"));
});

const hostile = input("hostile.folded", [`${HOSTILE_NAMES.join(";")} 5`]);
proflens("html", hostile, "--title", HOSTILE_NAMES[0], "-o", "hostile.html");

pageTest("names stay text", "hostile.html", async (page) => {
  for (const [depth, name] of HOSTILE_NAMES.entries()) {
    assert.ok((await pointAt(page, depth + 1, 0.5)).includes(name), name);
  }
  assert.equal(await page.textContent("h1"), HOSTILE_NAMES[0]);
  assert.equal(await page.locator("img, svg, script").count(), 0);
});

const listing = input("listing.txt", [
  "Showing nodes accounting for 80ms, 80% of 100ms total",
  "      flat  flat%   sum%        cum   cum%",
  "      50ms 50.00% 50.00%       50ms 50.00%  leaf",
  "      30ms 30.00% 80.00%       90ms 90.00%  trunk",
]);
proflens("html", listing, "-o", "listing.html");

pageTest("a listing keeps its own inclusive weights", "listing.html", async (page) => {
  assert.deepEqual(await tableOf(page), {
    leaf: ["50.00%", "50.00%"],
    trunk: ["30.00%", "90.00%"],
  });
  assert.match(`${await page.textContent("#notes")}`, /no stacks/);
});

const shaded = input(
  "shaded.folded",
  [...Array(10).keys()].map((number) => `f${number} 1`),
);
proflens("html", shaded, "-o", "shaded.html");

pageTest("a function has the shade that it has in the SVG", "shaded.html", async (page) => {
  const boxes = [...proflens("flame", shaded).matchAll(/<title>f(\d)[^]*?fill="#(\w+)"/g)];
  assert.equal(boxes.length, 10);
  for (const [, number, fill] of boxes) {
    const color = await colorAt(page, 1, (Number(number) + 0.5) / 10);
    assert.equal(Buffer.from(color.slice(0, 3)).toString("hex"), fill);
  }
});
