import assert from "node:assert/strict";

import {
  cellsOf,
  colorAt,
  HOSTILE_NAMES,
  input,
  pageTest,
  pointAt,
  proflens,
  reportOf,
  tableOf,
} from "./support.js";

/**
 * One sample a millisecond, as `perf script` prints them.
 * @param {{thread: string, event: string, from: number, count: number, stack: string}} run
 */
function samples({ thread, event, from, count, stack }) {
  const frames = stack
    .split(";")
    .reverse()
    .map((name) => {
      const address = Buffer.from(name).subarray(0, 3).toString("hex");
      return `\t${address} ${name} (${name === "memcpy" ? "/lib/libc.so.6" : "/bin/app"})`;
    });
  return [...Array(count).keys()].flatMap((index) => [
    `${thread} ${(50 + (from + index) / 1000).toFixed(3)}500: 1000 ${event}:`,
    ...frames,
    "",
  ]);
}

const script = input(
  "app.txt",
  [
    { thread: "app 10/10", event: "cycles", from: 0, count: 40, stack: "main;parse;lex" },
    { thread: "app 10/10", event: "cycles", from: 40, count: 10, stack: "main;parse;parse;memcpy" },
    { thread: "app 10/10", event: "cycles", from: 50, count: 30, stack: "main;emit;memcpy" },
    { thread: "pool 10/11", event: "cycles", from: 80, count: 20, stack: "worker;lex" },
    { thread: "app 10/10", event: "faults", from: 0, count: 3, stack: "main;emit" },
    { thread: "app 10/10", event: "faults", from: 3, count: 1, stack: "main;parse" },
  ].flatMap(samples),
);
proflens("html", script, "-o", "app.html");

pageTest("the table equals report for each event, thread and range", "app.html", async (page) => {
  const whole = await tableOf(page);
  assert.deepEqual(whole.parse, ["0.00%", "50.00%"], "recursion counts once");
  assert.deepEqual(whole, reportOf(script, "--event", "cycles"));

  await page.getByLabel("Thread").selectOption("pool (11)");
  assert.deepEqual(await tableOf(page), {
    lex: ["100.00%", "100.00%"],
    worker: ["0.00%", "100.00%"],
  });
  await page.getByLabel("Thread").selectOption("All threads");

  const strip = await page.locator("#timeline").boundingBox();
  assert.ok(strip);
  await page.mouse.move(strip.x + strip.width * 0.3, strip.y + 20);
  await page.mouse.down();
  await page.mouse.move(strip.x + strip.width * 0.7, strip.y + 20);
  await page.mouse.up();
  const flag = `${await page.textContent("#time-flag")}`;
  assert.equal(flag, "--time 50.030,50.069999999");
  assert.deepEqual((await tableOf(page)).memcpy, ["75.00%", "75.00%"]);
  assert.deepEqual(await tableOf(page), reportOf(script, "--event", "cycles", ...flag.split(" ")));

  await page.getByRole("button", { name: "All", exact: true }).click();
  await page.getByLabel("Event").selectOption("faults");
  assert.deepEqual(await tableOf(page), reportOf(script, "--event", "faults"));
});

pageTest("zoom, search and reverse, kept in the URL", "app.html", async (page) => {
  assert.deepEqual(await pointAt(page, 2, 0.6), ["emit", "app", "30,000 (30.00%)"]);
  await page.mouse.down();
  await page.mouse.up();
  assert.deepEqual(await pointAt(page, 3, 0.02), ["memcpy", "libc.so.6", "30,000 (30.00%)"]);
  await page.getByLabel("Search").fill("^(parse|lex)$");
  assert.equal(await page.textContent("#matched"), "Matched 70,000 (70.00%)");
  assert.deepEqual(Object.keys(await tableOf(page)), ["lex", "parse"]);

  await page.waitForURL(/search=/);
  await page.reload();
  await page.waitForSelector("body[data-ready]");
  assert.equal((await pointAt(page, 2, 0.98))[0], "emit");
  assert.equal(await page.textContent("#matched"), "Matched 70,000 (70.00%)");
  await page.getByLabel("Search").fill("lex(");
  assert.equal(await page.textContent("#matched"), "Matched 0 (0.00%)");

  await page.getByRole("button", { name: "Reverse" }).click();
  assert.deepEqual(await pointAt(page, 1, 0.1), ["lex", "app", "60,000 (60.00%)"]);
  assert.deepEqual(await pointAt(page, 2, 0.5), ["worker", "app", "20,000 (20.00%)"]);
  await page.waitForURL(/reverse=/);
  await page.goBack();
  await page.waitForSelector("button[aria-pressed=false]:text('Reverse')");
  assert.equal((await pointAt(page, 1, 0.2))[0], "main");

  await page.goto(`${page.url().split("#")[0]}#event=9&zoom=x-99999&range=7&routine=-1&tab=44`);
  assert.deepEqual((await tableOf(page)).lex, ["60.00%", "60.00%"]);
});

pageTest("sorting, callers, callees and groups", "app.html", async (page) => {
  const order = async () => Object.keys(await tableOf(page)).join(" ");
  await page.getByRole("button", { name: /^Total/ }).click();
  assert.equal(await order(), "main lex parse memcpy emit worker");
  await page.getByRole("button", { name: /^Function/ }).click();
  await page.getByRole("button", { name: /^Function/ }).click();
  assert.equal(await order(), "worker parse memcpy main lex emit");

  /** @param {string} side */
  const calls = async (side) =>
    (await cellsOf(page, `#${side} li > div`)).map((c) => c.join(" ").trim());
  await page.locator("#functions").getByRole("button", { name: "memcpy" }).click();
  assert.deepEqual(await calls("callers"), ["30.00% emit", "10.00% parse"]);
  await page.getByLabel("callers of emit").click();
  assert.deepEqual(await calls("callers"), ["30.00% emit", "30.00% main", "10.00% parse"]);
  await page.locator("#callers").getByRole("button", { name: "parse", exact: true }).click();
  assert.deepEqual(await calls("callees"), ["40.00% lex", "10.00% parse"]);

  await page.getByRole("tab", { name: "Groups" }).click();
  const groups = await cellsOf(page, "#groups tbody tr");
  assert.deepEqual(
    groups.map((cells) => cells[1]),
    ["60.00%", "40.00%"],
  );
  assert.match(groups[1][0], /cop/);
});

pageTest("the keyboard does what the mouse does, in light and dark", "app.html", async (page) => {
  await page.focus("#flame");
  for (const key of ["ArrowDown", "ArrowDown", "ArrowRight", "Enter"])
    await page.keyboard.press(key);
  assert.equal(await page.textContent("#status"), "emit · app · 30,000 (30.00%)");
  await page.waitForURL(/zoom=/);
  await page.keyboard.press("Escape");
  await page.waitForURL((url) => !url.hash.includes("zoom="));
  await page.keyboard.type("/work");
  assert.equal(await page.textContent("#matched"), "Matched 20,000 (20.00%)");
  assert.ok((await colorAt(page, 1, 0.9))[3] > (await colorAt(page, 1, 0.4))[3], "others fade");
  await page.getByLabel("From, in seconds").fill("0.09");
  await page.keyboard.press("Enter");
  assert.equal(await page.textContent("#matched"), "Matched 10,000 (100.00%)");

  const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  assert.equal(await paper(), "rgb(255, 255, 255)");
  await page.emulateMedia({ colorScheme: "dark" });
  await page.waitForSelector("html[data-theme=dark]");
  assert.equal(await paper(), "rgb(22, 25, 29)");
});

const hostile = input("hostile.folded", [`${HOSTILE_NAMES.join(";")} 5`]);
proflens("html", hostile, "--title", HOSTILE_NAMES[0], "-o", "hostile.html");

pageTest("names stay text", "hostile.html", async (page) => {
  for (const [depth, name] of HOSTILE_NAMES.entries()) {
    assert.equal((await pointAt(page, depth + 1, 0.5))[0], name);
  }
  assert.equal(await page.textContent("h1"), HOSTILE_NAMES[0]);
  assert.equal(await page.locator("img, svg, script").count(), 0);
});

let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) % 40;
const tangle = input(
  "tangle.folded",
  [...Array(6000)].map(
    () => `${[...Array(12)].map(() => `f${random()}`).join(";")} ${1 + random()}`,
  ),
);
proflens("html", tangle, "--max-size", "0.09", "-o", "pruned.html");

pageTest("a pruned page says so, and its table stays exact", "pruned.html", async (page) => {
  assert.match(`${await page.textContent("#notes")}`, /below \[pruned\]/);
  await page.$eval("#functions", (table) => table.scrollBy(0, 1000));
  await page.waitForSelector("#functions tbody tr:nth-child(30)", { state: "attached" });
  await page.setViewportSize({ width: 1200, height: 2400 });
  await page.waitForSelector("#functions tbody tr:nth-child(40)");
  assert.deepEqual(await tableOf(page), reportOf(tangle));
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
