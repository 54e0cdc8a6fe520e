// The page's arithmetic on random stacks, against sums of the stacks themselves. Needs no browser.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { inflateSync } from "node:zlib";

import { Explorer } from "../src/branches.js";
import { unpack } from "../src/payload.js";
import { Tree } from "../src/tree.js";
import { Weights } from "../src/weights.js";
import { PROGRAM } from "./program.js";

/** @import { Branch } from "../src/branches.js" */
/** @import { ProfileData } from "../src/types.js" */

let seed = 7;
/** @param {number} limit */
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
// A stack is a word, and a function a letter. Some weights need more than 32 bits.
const stacks = [...Array(600)].map(() => ({
  word: [...Array(1 + random(9))].map(() => "aabcd"[random(5)]).join(""),
  weight: 1 + random(1000) * 1e7,
}));
const input = stacks.map(({ word, weight }) => `${[...word].join(";")} ${weight}\n`).join("");
const page = execFileSync(PROGRAM, ["html", "-"], { input, encoding: "utf8" });
const packed = Buffer.from(/id="payload"[^>]*>([^<]*)/.exec(page)?.[1] ?? "", "base64");
const { data, numbers } = unpack(Uint8Array.from(inflateSync(packed)).buffer);
const tree = new Tree(/** @type {ProfileData} */ (data), numbers);
const names = tree.data.routines.map(({ name }) => name);
const weights = new Weights(tree, 0, { thread: -1, range: null });

/** @param {RegExp} pattern */
const weightOf = (pattern) =>
  stacks.reduce((sum, { word, weight }) => sum + (pattern.test(word) ? weight : 0), 0);
/** @param {string} word */
const backwards = (word) => [...word].reverse().join("");

/**
 * @param {Explorer} explorer
 * @param {Branch} top
 * @param {(word: string) => string} part of a stack that should be below `top`
 */
function assertTree(explorer, top, part) {
  /** @type {Record<string, number>} */
  const expected = {};
  for (const { word, weight } of stacks) {
    let path = "";
    for (const letter of part(word)) expected[(path += letter)] = (expected[path] ?? 0) + weight;
  }
  /** @type {(branch: Branch, path: string) => [string, number][]} */
  const below = (branch, path) =>
    explorer.children(branch).flatMap((child) => {
      const longer = path + names[child.routine];
      return [[longer, child.weight], ...below(child, longer)];
    });
  assert.deepEqual(Object.fromEntries(below(top, "")), expected);
}

test("self, inclusive and matched weights", () => {
  const { self, inclusive } = weights.byRoutine();
  for (const name of "abcd") {
    assert.equal(self[names.indexOf(name)], weightOf(RegExp(`${name}$`)));
    assert.equal(inclusive[names.indexOf(name)], weightOf(RegExp(name)));
  }
  const marked = Uint8Array.from(names, (name) => Number(name === "b" || name === "d"));
  assert.equal(weights.under(marked), weightOf(/[bd]/));
});

test("the flame graph both ways, and a function's callers and callees", () => {
  const down = new Explorer(weights, null, "callees");
  const up = new Explorer(weights, null, "callers");
  const c = names.indexOf("c");
  assertTree(down, down.stacksWith(0), (word) => word);
  assertTree(up, up.stacksWith(0), backwards);
  assertTree(down, down.stacksWith(c), (word) => /c(.*)/.exec(word)?.[1] ?? "");
  assertTree(up, up.stacksWith(c), (word) => backwards(/(.*?)c/.exec(word)?.[1] ?? ""));
});
