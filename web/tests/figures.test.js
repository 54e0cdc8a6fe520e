// The page's arithmetic on seeded random profiles, against the commands and against sums of the
// stacks themselves. Needs no browser.

import assert from "node:assert/strict";
import { test } from "node:test";

import { flagsText, selectingFlags } from "../src/state/flags.js";
import { FlameLayout } from "../src/state/flame_layout.js";
import { formatPercent, formatWeight, percentOf } from "../src/state/format.js";
import { zoomTo } from "../src/state/model.js";
import { StackSets } from "../src/state/stack_sets.js";
import { wholeSpan } from "../src/state/time_axis.js";
import {
  assertClose,
  cpuProfile,
  input,
  jsonOf,
  modelOf,
  payloadOf,
  proflens,
  samples,
  seeded,
  wordsOf,
} from "./program.js";

/** @import { Branch, Toward } from "../src/state/branches.js" */
/** @import { Call } from "../src/state/calls.js" */
/** @import { Model } from "../src/state/model.js" */
/** @import { SvgData } from "../src/state/types.js" */

const ALL_ROWS = ["-n", "0", "--nodefraction", "0"];
const rules = input("rules.toml", [
  '[[rule]]\ngroup = "early"\nregex = ["[ab]$", "f1"]',
  '[[rule]]\ngroup = "late"\nregex = ["[ij]$", "f2"]',
]);

/**
 * With recursion, inlined frames, a function in two modules, two events and a thread that is renamed.
 * @param {number} seed
 */
function randomScript(seed) {
  const random = seeded(seed);
  const frames = ["a", "a", "b", "c", "twin", "twin@libz.so", "i@inlined", "j@inlined"];
  const lines = [...Array(500).keys()].flatMap((at) => {
    const stack = [frames[random(6)], ...[...Array(random(9))].map(() => frames[random(8)])]
      .join(";")
      .replace(/@libz.so(?=;\w@inlined)/g, "");
    const thread = ["app 10/10", at < 200 ? "app 10/11" : "pool 10/11", "other 20/20"][random(3)];
    const event = random(4) === 0 ? "faults" : "cycles";
    return samples({
      thread,
      event,
      from: 9 * at + random(9),
      period: 1 + random(1000) * 1e7,
      stack,
    });
  });
  return input(`random-${seed}.txt`, lines);
}

/**
 * @param {Model} model
 * @param {string[]} words that name the input and select what the view does
 */
function assertFunctionsAndCalls(model, words) {
  const { routines } = model.data;
  const { self, inclusive } = model.byRoutine();
  const top = jsonOf("top", ...ALL_ROWS, ...words);
  const listed = routines.filter((_, id) => inclusive[id] > 0).map(({ name }) => name);
  assert.deepEqual(new Set(listed), new Set(top.map((/** @type {any} */ row) => row.name)));
  const tree = jsonOf("tree", ...ALL_ROWS, "--edgefraction", "0", ...words);
  for (const { name, flat, cum, flat_percent: flatPercent } of top) {
    // The commands go by name alone, and a search does the same.
    const ids = [...routines.keys()].filter(
      (id) => routines[id].name === name && inclusive[id] > 0,
    );
    assert.equal(
      ids.reduce((sum, id) => sum + self[id], 0),
      flat,
    );
    assertClose(model.percent(flat), flatPercent, `${name} with ${words}`);
    model.view = { ...model.view, search: `^${name}$`, routine: ids[0] };
    assert.equal(model.matched().weight, cum);
    if (name === "twin") continue;
    assert.equal(inclusive[ids[0]], cum);
    for (const toward of /** @type {Toward[]} */ (["callers", "callees"])) {
      const shown = model
        .calls()
        .first(toward)
        .map((call) => [routines[call.routine].name, call.weight]);
      const printed = tree
        .filter((/** @type {any} */ row) => row.name === name && `${row.relation}s` === toward)
        .map((/** @type {any} */ row) => [row.other, row.weight]);
      assert.deepEqual(
        { ...Object.fromEntries(shown), twin: 0 },
        { ...Object.fromEntries(printed), twin: 0 },
      );
    }
  }
}

/**
 * @param {Model} model
 * @param {string[]} words
 * @param {("self" | "inclusive")[]} kinds
 */
function assertGroups(model, words, kinds = ["self", "inclusive"]) {
  const text = proflens("groups", "--rules", rules, ...words);
  const weights = model.weights().byGroup();
  for (const [id, { name }] of model.data.groups.entries()) {
    const [, self = 0, inclusive = 0] =
      RegExp(`^ *(\\d+) +\\S+% +(\\d+) +\\S+% +${name}$`, "m").exec(text) ?? [];
    for (const kind of kinds)
      assert.equal(weights[kind][id], Number({ self, inclusive }[kind]), `${name}\n${text}`);
  }
}

for (const [seed, made] of [
  [],
  ["--focus", "c|twin"],
  ["--tid", "10,11", "--hide", "^b$"],
  ["--time", "50.7013,53.4", "--no-inline"],
  ["--time", "10%-45%,60%-90%", "--comms", "app"],
].entries()) {
  test(`a page made with [${made}] has the figures of top, tree and groups with the flags that it shows`, () => {
    const [script, random] = [randomScript(seed + 1), seeded(seed + 9)];
    proflens("html", script, ...made, "--groups", rules, "-o", "random.html");
    const model = modelOf("random.html");
    const { threads, time } = model.data;
    assert.ok(time);
    assert.equal(new Set(threads.map(({ tid }) => tid)).size, threads.length);
    assert.equal(model.data.inlines, !made.includes("--no-inline"));
    /** @type {import("../src/state/view.js").Range[]} */
    const ranges = [null, null, [0, 5e8 + random(2e9)], [random(1e9), wholeSpan(time)[1]]];
    for (const [round, range] of ranges.entries()) {
      model.view = {
        ...model.view,
        event: random(2),
        thread: round % 2 ? random(threads.length) : -1,
        range,
      };
      const words = [script, ...wordsOf(flagsText(selectingFlags(model.data, model.view)))];
      assertFunctionsAndCalls(model, words);
      assertGroups(model, words);
    }
  });
}

const random = seeded(7);
// A stack is a word, and a function a letter. Some weights need more than 32 bits.
const stacks = [...Array(600)].map(() => ({
  word: [...Array(1 + random(9))].map(() => "aabcd"[random(5)]).join(""),
  weight: 1 + random(1000) * 1e7,
}));
const letters = input(
  "letters.folded",
  stacks.map(({ word, weight }) => `${[...word].join(";")} ${weight}`),
);
proflens("html", letters, "-o", "letters.html");

/** @param {string} word */
const backwards = (word) => [...word].reverse().join("");

/**
 * @template {Branch | Call} Node
 * @param {Model} model
 * @param {Node[]} tops
 * @param {(node: Node) => Node[]} below
 * @param {(word: string) => string[]} partsOf a stack, whose beginnings should be in the tree
 */
function assertTree(model, tops, below, partsOf) {
  /** @type {Record<string, number>} */
  const expected = {};
  for (const { word, weight } of stacks) {
    const paths = partsOf(word).flatMap((part) => [...part].map((_, at) => part.slice(0, at + 1)));
    for (const path of new Set(paths)) expected[path] = (expected[path] ?? 0) + weight;
  }
  /** @type {(nodes: Node[], path: string) => [string, number][]} */
  const all = (nodes, path) =>
    nodes.flatMap((node) => {
      const longer = path + model.data.routines[node.routine].name;
      return [[longer, node.weight], ...all(below(node), longer)];
    });
  assert.deepEqual(Object.fromEntries(all(tops, "")), expected);
}

test("the flame graph both ways, and chains of callers and callees", () => {
  const model = modelOf("letters.html");
  for (const reverse of [false, true]) {
    model.view = {
      ...model.view,
      reverse,
      routine: model.data.routines.findIndex(({ name }) => name === "c"),
    };
    const { explorer, root } = model.flame();
    /** @param {string} word */
    const turned = (word) => (reverse ? backwards(word) : word);
    assertTree(
      model,
      explorer.children(root),
      (branch) => explorer.children(branch),
      (word) => [turned(word)],
    );
    const [calls, toward] = [model.calls(), explorer.toward];
    assertTree(
      model,
      calls.first(toward),
      (call) => calls.next(call, toward),
      (word) =>
        [
          ...turned(word)
            .replace(/(.)\1+/g, "$1")
            .matchAll(/c(?=(.*))/g),
        ].map(([, rest]) => rest),
    );
  }
});

const tangle = input(
  "tangle.txt",
  [...Array(6000).keys()].flatMap((from) => {
    const stack = [...Array(12)].map(() => `f${random(1 + random(60))}`);
    const leaf = random(3) === 0 ? [`rare${random(1e9)}_${random(1e9)}_${random(1e9)}`] : [];
    return samples({ from, period: 1 + random(40), stack: [...stack, ...leaf].join(";") });
  }),
);

test("boxes too narrow to draw share one, and it can be zoomed to", () => {
  proflens("html", tangle, "-o", "tangle.html");
  const model = modelOf("tangle.html");
  model.view = { ...model.view, reverse: true };
  for (let round = 0; round < 2; round++) {
    const row = new FlameLayout(model.flame().explorer, model.zoomed().branch, 1200).row(1);
    assertClose(
      row.reduce((sum, { width }) => sum + width, 0),
      1200,
    );
    const rest = row[row.length - 1].branch;
    model.view = { ...model.view, ...zoomTo(rest) };
    assert.ok(row.length > 10 && model.view.skip > 0);
    assert.equal(model.zoomed().branch.weight, rest.weight);
  }
});

test("a pruned page keeps the weights of its functions and groups", () => {
  const whole = proflens("html", tangle).length;
  const empty = proflens("html", tangle, "--max-size", "0.001").length;
  let joined = 0;
  for (const part of [0.9, 0.5, 0.1]) {
    const size = Math.floor(empty + part * (whole - empty));
    proflens("html", tangle, "--groups", rules, "--max-size", `${size / 1e6}`, "-o", "pruned.html");
    const model = modelOf("pruned.html");
    assert.ok(model.data.pruned);
    assertGroups(model, [tangle]);
    const rows = new Map(
      jsonOf("top", ...ALL_ROWS, tangle).map((/** @type {any} */ row) => [row.name, row]),
    );
    const { self, inclusive } = model.byRoutine();
    for (const [id, { name }] of model.data.routines.entries()) {
      if (name.startsWith("[light")) joined++;
      else if (id > 0 && name !== "[pruned]")
        assert.deepEqual([self[id], inclusive[id]], [rows.get(name).flat, rows.get(name).cum]);
    }
    const grain = Number(model.data.time?.grain);
    model.view = { ...model.view, range: [3 * grain, 11 * grain] };
    assertGroups(
      model,
      [tangle, ...wordsOf(flagsText(selectingFlags(model.data, model.view)))],
      ["self"],
    );
  }
  assert.ok(joined > 0);
});

test("the SVG's search weighs the stacks that have no box", () => {
  const { data, numbers } = payloadOf(proflens("flame", letters, "--percent-limit", "5"));
  const { routines } = /** @type {SvgData} */ (data);
  const sets = new StackSets(numbers);
  for (const sought of ["a", "d", "bd", "abc"]) {
    const marked = Uint8Array.from(routines, ({ name }) => Number(sought.includes(name)));
    const matching = stacks.filter(({ word }) => RegExp(`[${sought}]`).test(word));
    assert.equal(
      sets.under(marked),
      matching.reduce((sum, { weight }) => sum + weight, 0),
    );
  }
});

test("weights and percentages are written as the program writes them", () => {
  const weights = [
    1,
    999,
    1000,
    1125,
    1375,
    999996,
    1e6,
    625e6,
    1005e6,
    3599e9,
    36e11,
    ...[...Array(200)].map(() => 1 + random(10 ** (1 + random(9)))),
  ];
  /** @type {[string, import("../src/state/types.js").Unit["dimension"], number[]][]} */
  const cases = [
    ["cpu-clock", "time", weights],
    ["cycles", "count", weights],
    ["cycles", "count", [1, 3, 5, 23]],
  ];
  for (const [event, dimension, periods] of cases) {
    const script = input(
      "amounts.txt",
      periods.flatMap((period, from) => samples({ event, from, period, stack: `f${from}` })),
    );
    const svg = proflens("flame", script, "--percent-limit", "0");
    const total = periods.reduce((a, b) => a + b);
    for (const [at, period] of periods.entries()) {
      const text = `${formatWeight(period, { dimension, factor: 1 })} (${formatPercent(percentOf(period, total))} of`;
      assert.ok(svg.includes(`<title>f${at}\napp\n${text}`), text);
    }
  }
});

for (const [seed, kind] of ["unequal work", "runs", "shares"].entries()) {
  test(`the graph of a comparison by ${kind} has the figures of diff`, () => {
    const random = seeded(seed + 1);
    const frames = [
      "a@a.js",
      "b@a.js",
      "init@net.js",
      "init@disk.js",
      "loose@a.js",
      "loose@b.js",
      "old@a.js",
    ];
    /** @param {string} side */
    const runs = (side) =>
      [0, 1].map((run) => {
        const own = side === "after" ? [...frames.slice(0, 5), "loose", "young@a.js"] : frames;
        /** @type {[string, number][]} */
        const stacks = [...Array(60)].map(() => [
          [...Array(1 + random(6))].map(() => own[random(7)]).join(";"),
          1 + random(20),
        ]);
        if (kind !== "shares" || side === "before")
          return cpuProfile(`${side}${run}.cpuprofile`, stacks);
        return input(
          `after${run}.folded`,
          stacks.map(([stack, weight]) => `${stack.replace(/@[^;]*/g, "")} ${weight}`),
        );
      });
    const work = kind === "unequal work" ? ["--before-work", "10,90", "--after-work", "20,25"] : [];
    const words = ["diff", "--before", ...runs("before"), "--after", ...runs("after"), ...work];
    const printed = jsonOf(...words, "--html", "diff.html");
    const model = modelOf("diff.html");
    const { changes } = model;
    assert.ok(changes);
    assert.equal(changes.rows.length, kind === "shares" ? 6 : 7);
    const [infix, scale] = kind === "shares" ? ["percent_", 100] : ["", 1];
    const graph = { after: model.byRoutine(), before: model.otherByRoutine() };
    for (const [at, row] of changes.rows.entries()) {
      for (const weight of /** @type {const} */ (["self", "inclusive"])) {
        for (const side of /** @type {const} */ (["before", "after"])) {
          const expected = printed.rows[at][`${weight}_${infix}${side}`];
          assertClose(scale * Number(row[weight]?.[side]), expected, `the table's ${row.name}`);
          assertClose(
            scale * Number(graph[side]?.[weight][changes.routineOf(row)]),
            expected,
            `the graph's ${row.name}`,
          );
        }
      }
    }
    assertClose(model.flame().root.weight, printed.total_after ?? 1);
    assertClose(model.flame().root.other, printed.total_before ?? 1);
  });
}
