// RECORDING has two seconds of three threads. From 1.2 to 1.4 s the janitor, who else sleeps, runs
// `compact`, while a worker waits for a lock. tests/visual/test_browser.py makes it.

import assert from "node:assert/strict";
import { test } from "node:test";

import { chartRows } from "../src/state/chart_layout.js";
import { flagsText, selectingFlags } from "../src/state/flags.js";
import { Lanes } from "../src/state/lanes.js";
import { inGrains } from "../src/state/time_axis.js";
import { input, jsonOf, modelOf, proflens, samples, seeded, wordsOf } from "./program.js";
import {
  cellsOf,
  colorAt,
  drawn,
  go,
  pageTest,
  pointAt,
  reloadWith,
  tableOf,
  topOf,
  violations,
} from "./support.js";

/** @import { Page } from "playwright-core" */
/** @import { Model } from "../src/state/model.js" */

/** @type {string[]} */
const recording = JSON.parse(`${process.env.RECORDING}`);
const wall = [...recording, "--wall"];
proflens("html", ...wall, "-o", "wall.html");
proflens("html", ...recording, "-o", "cpu.html");

const [MAIN, WORKER, JANITOR] = [1, 2, 3]; // rows, below that of their process
const [RUNNING, PREEMPTED, LOCK, WAITING] = ["2965aa", "e8c04a", "ee8866", "dde1e6"];

/**
 * Moves the mouse to a time of the whole run, and returns the lines of its tooltip.
 * @param {Page} page
 * @param {number} row
 * @param {number} seconds
 */
async function pointAtLane(page, row, seconds) {
  const box = await page.locator("#lanes canvas").boundingBox();
  assert.ok(box);
  await page.mouse.move(box.x + (box.width * seconds) / 2, box.y + 20 * row + 9);
  return page.locator("#lane-tooltip:visible > div").allTextContents();
}

/**
 * @param {Page} page
 * @param {number} row
 * @param {number} seconds
 * @param {number} y in the lane
 */
async function laneColor(page, row, seconds, y = 9) {
  const color = await page.$eval(
    "#lanes canvas",
    (element, [share, top]) => {
      const canvas = /** @type {HTMLCanvasElement} */ (element);
      const pixel = canvas.getContext("2d")?.getImageData(canvas.width * share, top, 1, 1);
      return [...(pixel?.data ?? [])];
    },
    [seconds / 2, 20 * row + y],
  );
  return color[3] === 0 ? "" : Buffer.from(color.slice(0, 3)).toString("hex");
}

/** @param {Page} page */
function titles(page) {
  return page.locator("#lanes .title").allTextContents();
}

/**
 * The total and the self weights, against `top` with the flags that the page shows.
 * @param {Model} model
 * @param {string[]} words that name the input
 */
function assertEqualsTop(model, words) {
  const flags = wordsOf(flagsText(selectingFlags(model.data, model.view)));
  /** @type {{name: string, cum: number, cum_percent: number}[]} */
  const rows = jsonOf("top", "-n", "0", "--nodefraction", "0", ...words, ...flags);
  const { inclusive } = model.byRoutine();
  assert.ok(rows.length > 0);
  for (const { name, cum, cum_percent: percent } of rows) {
    assert.equal(inclusive[model.data.routines.findIndex((each) => each.name === name)], cum, name);
    assert.ok(Math.abs(model.percent(cum) - percent) < 1e-6, `${name} with ${flags}`);
  }
}

for (const file of ["wall.html", "cpu.html"]) {
  pageTest(`the lanes of ${file} tell running from waiting`, file, async (page) => {
    assert.deepEqual(await titles(page), ["Process 1 app", "app (1)", "worker (3)", "janitor (2)"]);
    const places = [
      [WORKER, 0.3],
      [WORKER, 0.55],
      [WORKER, 1.3],
      [JANITOR, 0.3],
    ];
    const colors = await Promise.all(places.map(([row, time]) => laneColor(page, row, time)));
    assert.deepEqual(colors, [RUNNING, PREEMPTED, LOCK, WAITING]);
    const [what, ...stack] = await pointAtLane(page, JANITOR, 1.3);
    assert.match(what, /^janitor \(2\) at 1\.(29|30)\d+ s: running, weight 1ms$/);
    assert.deepEqual(stack, ["compact", "janitor"]);
    const wait = await pointAtLane(page, WORKER, 1.3);
    assert.match(wait[0], /^worker \(3\) at 1.2 s: waiting \(lock\) for 200ms/);
    assert.equal(wait.includes("update"), file === "wall.html");
  });

  test(`the episodes of ${file} are those of timeline`, () => {
    const shown = modelOf(file).data.episodes.map((row) => [row.function.name, row.time]);
    const printed = jsonOf("timeline", ...recording);
    assert.deepEqual(
      shown,
      printed.map((/** @type {any} */ row) => [row.function, row.time]),
    );
    assert.ok(shown.some(([name]) => name === "compact"));
  });
}

pageTest("lanes have weights, and are sorted, hidden and picked", "cpu.html", async (page) => {
  assert.deepEqual((await cellsOf(page, "#lanes .lane"))[2], [
    "janitor (2)",
    "200ms",
    "5.13%",
    "×",
  ]);
  await page.getByLabel("Order of lanes").selectOption("Sort: id");
  assert.deepEqual((await titles(page)).slice(1), ["app (1)", "janitor (2)", "worker (3)"]);
  await page.locator("#lanes .lane .hide").first().click();
  await page.locator("#lanes").getByText("worker").click();
  await reloadWith(page, "thread=");
  assert.deepEqual((await titles(page)).slice(1), ["janitor (2)", "worker (3)"]);
  assert.equal(await page.textContent("#flags"), "--event cpu-clock --tid 3");
  await page.getByRole("button", { name: "Show 1 hidden" }).click();
  await drawn(page);
  assert.equal((await titles(page)).length, 4);
});

pageTest("the search and the chosen function are on the lanes", "cpu.html", async (page) => {
  await page.getByLabel("Search").fill("compact");
  assert.equal(await laneColor(page, JANITOR, 1.3), "f566e8");
  assert.equal(await laneColor(page, MAIN, 1.3), RUNNING);
  assert.equal(await laneColor(page, JANITOR, 1.3, 18), "");
  await page.keyboard.press("Enter");
  assert.equal(await laneColor(page, JANITOR, 1.3, 18), "1b1f24");
  assert.equal(await laneColor(page, MAIN, 1.3, 18), "");
});

pageTest("an episode is selected, and compared with the rest", "cpu.html", async (page) => {
  await page.locator("#episodes").getByText("compact").click();
  const flags = wordsOf(await page.textContent("#flags"));
  const { time } = jsonOf("timeline", ...recording).find(
    (/** @type {any} */ row) => row.function === "compact",
  );
  const [first, last] = time.split(",").map(Number);
  assert.deepEqual(flags[3].split(",").map(Number), [first, last]);
  assert.equal(await page.textContent("#chosen"), "compact");
  const inside = topOf(...recording, ...flags);
  assert.deepEqual(await tableOf(page), inside);

  await page.getByRole("button", { name: "Compare with rest" }).click();
  await reloadWith(page, "compare=true");
  const rest = `0,${(first - 1e-9).toFixed(9)} ${(last + 1e-9).toFixed(9)},999`;
  const outside = topOf(...recording, "--time", rest);
  for (const share of [0.2, 0.8]) {
    const [name, figures] = await pointAt(page, 1, share);
    const [own, other] = [inside[name][1], outside[name]?.[1] ?? "0.00%"];
    assert.equal(figures, `${own} of the selection, ${other} of the rest`);
    const [red, , blue] = await colorAt(page, 1, share);
    assert.equal(red > blue, name === "janitor", "orange for more");
  }
  for (let theme = 0; theme < 2; theme++) {
    assert.deepEqual(await violations(page), []);
    await page.getByLabel("Light or dark").click();
  }
});

pageTest("the mouse selects and zooms, and Back undoes it", "wall.html", async (page) => {
  await pointAtLane(page, MAIN, 0.5);
  await page.mouse.down();
  await pointAtLane(page, MAIN, 1);
  await page.mouse.up();
  assert.match(await page.innerText("#flags"), /--time 100\.(49|50)\d*,(100\.99|101\.00)/);
  await page.getByRole("button", { name: "Zoom to range" }).click();
  assert.match((await pointAtLane(page, MAIN, 1))[0], / at 0\.7[45]/);
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -1200);
  await page.keyboard.up("Control");
  await page.waitForFunction(() => /window=7\d{8}-7\d{8}/.test(location.hash));
  await go(page, -2);
  assert.match((await pointAtLane(page, MAIN, 1.5))[0], / at 1\.(49|50)/);
});

pageTest("the keyboard reaches single samples", "wall.html", async (page) => {
  await page.focus("#lanes");
  for (const key of ["ArrowDown", "Enter", ..."++++++++", "ArrowRight", ".", "."])
    await page.keyboard.press(key);
  // The window is 2 s / 256 long, and starts a quarter of that before 1 s.
  assert.equal(
    await page.textContent("#moment"),
    "app (1) at 0.9995 s: running, weight 1ms, in serve ← main",
  );
  assert.equal(await page.textContent("#flags"), "--wall --tid 1");
  await page.keyboard.press("h");
  assert.ok(!(await titles(page)).includes("app (1)"));
});

pageTest("the stack chart has a thread's stacks in order of time", "wall.html", async (page) => {
  await page.locator("#lanes").getByText("janitor").click();
  await page.getByRole("button", { name: "Stack chart" }).click();
  await reloadWith(page, "chart=true");
  const box = await page.locator("#chart canvas").boundingBox();
  assert.ok(box);
  await page.mouse.click(box.x + box.width * 0.65, box.y + 19 + 9);
  assert.equal(await page.textContent("#chosen"), "compact");
  assert.deepEqual(await violations(page), []);

  const model = modelOf("wall.html");
  model.view.thread = model.data.threads.findIndex(({ tid }) => tid === 2);
  assert.ok(model.data.time);
  const boxes = chartRows(new Lanes(model, model.data.time), 10)[1];
  assert.deepEqual(
    boxes.map(({ routine, x, width }) => `${model.data.routines[routine].name} ${x} ${width}`),
    ["nap 0 6", "compact 6 1", "nap 7 3"],
  );
});

test("the axis is the recording's, whatever the filters", () => {
  const whole = modelOf("cpu.html").data.time;
  for (const filter of ["--time=100.5,100.7", "--tid=2", "--focus=compact"]) {
    proflens("html", ...recording, filter, "-o", "part.html");
    assert.deepEqual({ ...modelOf("part.html").data.time, madeWith: [] }, whole);
  }
});

const random = seeded(3);

test("any range has the weights of top, also where it cuts waits and filters removed some", () => {
  const size = proflens("html", ...wall, "--max-size", "0.001").length + 300;
  for (const flags of [[], ["--ignore", "update"], ["--max-size", `${size / 1e6}`]]) {
    proflens("html", ...wall, ...flags, "-o", "cut.html");
    const model = modelOf("cut.html");
    assert.ok(model.data.time);
    for (let round = 0; round < 3; round++) {
      const range = inGrains(model.data.time, [random(13e8), 13e8 + random(7e8)]);
      model.view = { ...model.view, range };
      if (!model.data.pruned) assertEqualsTop(model, recording);
      assert.equal(
        Math.round(model.weights().total / 3e6),
        Math.round((range[1] - range[0]) / 1e6),
      );
    }
  }
});

test("a page past its size is thinned, says so, and keeps its totals", () => {
  const dense = input(
    "dense.txt",
    [...Array(20000).keys()].flatMap((from) =>
      samples({ from, period: 1 + random(1e6), stack: `main;f${random(3)}` }),
    ),
  );
  const size = proflens("html", dense).length - 30000;
  proflens("html", dense, "--max-size", `${size / 1e6}`, "-o", "thin.html");
  const model = modelOf("thin.html");
  assert.ok(model.data.time && !model.data.pruned);
  assert.match(model.data.notes.caveats.join(), /samples are thinned/);
  assert.ok(model.tree.samples[0].time.length < 20000);
  assertEqualsTop(model, [dense]);
  model.view = { ...model.view, range: inGrains(model.data.time, [1234567890, 7654321098]) };
  assertEqualsTop(model, [dense]);
});

// More than a function call can take as arguments. The first is the lightest.
const THREADS = 150_000;
const requests = [...Array(THREADS).keys()].flatMap((at) =>
  samples({ thread: `request 10/${100 + at}`, from: at, period: at ? 2 : 1, stack: "serve" }),
);
proflens("html", input("requests.txt", requests), "-o", "requests.html");

pageTest(
  "a thread that the menu leaves out is picked in its lane",
  "requests.html",
  async (page) => {
    const menu = () =>
      page.$eval('select[title="Thread"]', (element) => {
        const { length, value } = /** @type {HTMLSelectElement} */ (element);
        return [length, value];
      });
    assert.deepEqual(await menu(), [10_001, "All threads"]);
    await page.selectOption('select[title="Order of lanes"]', "Sort: id");
    await page.click("#lanes .lane .title");
    assert.deepEqual(await menu(), [10_002, "request (100)"]);
    assert.match(`${await page.textContent("#total")}`, /: 299999\. This thread: 1 /);
    await page.selectOption('select[title="Thread"]', { index: 0 });
    assert.deepEqual(await menu(), [10_001, "All threads"]);
  },
);
