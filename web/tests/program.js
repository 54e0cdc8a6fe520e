// What all tests share: the program, a scratch folder, and inputs to give it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { inflateSync } from "node:zlib";

import { Model } from "../src/state/model.js";
import { unpack } from "../src/state/payload.js";
import { Tree } from "../src/state/tree.js";

const PROGRAM =
  process.env.PROFLENS ?? fileURLToPath(new URL("../../build/release/proflens", import.meta.url));

export const folder = mkdtempSync(join(tmpdir(), "proflens-web-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

export const HOSTILE_NAMES = [
  "</script><img src=x onerror=alert(1)>",
  "]]><script>alert(2)</script>",
  '"><svg onload="alert(3)">&amp',
  "<!--<script>",
];

const STRING = "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >";
/** @param {string} key */
const find = (key) =>
  `std::_Hashtable<${key}, std::pair<${key} const, long>, std::allocator<std::pair<${key} const, long> >, std::__detail::_Select1st, std::equal_to<${key}>, std::hash<${key}> >::find(${key} const&)`;
/** Each with the part of it that must never be cut. */
export const LONG_NAMES = Object.entries({
  [find(STRING)]: "find",
  [find("long")]: "find",
  [`std::vector<${STRING}, std::allocator<${STRING} > >::operator[](unsigned long)`]: "operator[]",
  "company::product::storage::replication::internal::(anonymous namespace)::WriteAheadLogSegmentCompactionCoordinator::MaybeScheduleBackgroundCompactionOfObsoleteSegments(bool)":
    "MaybeScheduleBackgroundCompactionOfObsoleteSegments",
  "<hashbrown::map::HashMap<alloc::string::String,u64> as core::iter::traits::collect::Extend<(K,V)>>::extend":
    "extend",
  "java.lang.Object java.util.concurrent.ConcurrentHashMap.computeIfAbsent(java.lang.Object, java.util.function.Function)":
    "computeIfAbsent",
  "JS:*f /usr/share/nodejs/typescript/lib/tsc.js:67689:39": "f",
  "JS:*f /usr/share/nodejs/typescript/lib/tsc.js:41164:39": "f",
});

/** @param {string[]} words */
export function proflens(...words) {
  return execFileSync(PROGRAM, words, {
    cwd: folder,
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 2 ** 28,
  });
}

/** @param {string[]} words */
export function jsonOf(...words) {
  return JSON.parse(proflens(...words, "--format", "json"));
}

/**
 * As a shell splits the flags that a page shows.
 * @param {string | null} text
 */
export function wordsOf(text) {
  const words = text?.match(/(?:'[^']*'|\\'|[^\s'])+/g) ?? [];
  return words.map((word) => word.replace(/'([^']*)'|\\(')/g, "$1$2"));
}

/**
 * @param {string} name
 * @param {string[]} lines
 */
export function input(name, lines) {
  writeFileSync(join(folder, name), lines.map((line) => `${line}\n`).join(""));
  return name;
}

/**
 * One sample a millisecond from 50 s on, as `perf script` prints them. A frame is a name, or
 * "name@module", or "name@inlined".
 * @param {{thread?: string, event?: string, from: number, count?: number, period?: number, stack: string}} run
 */
export function samples({
  thread = "app 10/10",
  event = "cycles",
  from,
  count = 1,
  period = 1000,
  stack,
}) {
  let address = "";
  const frames = stack.split(";").map((frame, depth, all) => {
    const [name, module = "app"] = frame.split("@");
    if (module === "inlined") return `\t${address} ${name} (inlined)`;
    const end = all.findIndex((other, at) => at > depth && !other.endsWith("@inlined"));
    const letters = [...all.slice(depth, end < 0 ? undefined : end).join()];
    address = letters
      .reduce((hash, letter) => (hash * 131 + letter.charCodeAt(0)) % 2 ** 40, 7)
      .toString(16);
    return `\t${address} ${name} (/lib/${module})`;
  });
  frames.reverse();
  return [...Array(count).keys()].flatMap((index) => [
    `${thread} ${(50 + (from + index) / 1000).toFixed(3)}500: ${period} ${event}:`,
    ...frames,
    "",
  ]);
}

/**
 * A V8 profile, whose frames have source files: "name@file". A weight is in milliseconds.
 * @param {string} name
 * @param {[string, number][]} stacks
 */
export function cpuProfile(name, stacks) {
  const root = {
    id: 1,
    callFrame: { functionName: "(root)", url: "" },
    children: [1].slice(1),
    hitCount: 0,
  };
  const nodes = [root];
  const leaves = stacks.flatMap(([stack, weight]) => {
    let node = root;
    for (const [functionName, url = ""] of stack.split(";").map((frame) => frame.split("@"))) {
      node.children.push(nodes.length + 1);
      node = { id: nodes.length + 1, callFrame: { functionName, url }, children: [], hitCount: 0 };
      nodes.push(node);
    }
    node.hitCount = weight;
    return Array(weight).fill(node.id);
  });
  const timeDeltas = leaves.map((_, index) => (index === 0 ? 0 : 1000));
  return input(name, [
    JSON.stringify({
      nodes,
      startTime: 0,
      endTime: 1000 * leaves.length,
      samples: leaves,
      timeDeltas,
    }),
  ]);
}

/**
 * @param {number} seed
 * @returns {(limit: number) => number}
 */
export function seeded(seed) {
  let state = seed * 7919;
  return (limit) => (state = (state * 48271) % 2147483647) % limit;
}

/** @param {string} text of a page or an SVG */
export function payloadOf(text) {
  const packed = Buffer.from(/id="payload"[^>]*>([^<]*)/.exec(text)?.[1] ?? "", "base64");
  return unpack(Uint8Array.from(inflateSync(packed)).buffer);
}

/**
 * The state of a page in the scratch folder, without a browser.
 * @param {string} file
 */
export function modelOf(file) {
  const { data, numbers } = payloadOf(readFileSync(join(folder, file), "utf8"));
  return new Model(
    new Tree(/** @type {import("../src/state/types.js").ProfileData} */ (data), numbers),
  );
}

/**
 * @param {number} actual
 * @param {number} expected
 */
export function assertClose(actual, expected, what = "") {
  assert.ok(
    Math.abs(actual - expected) <= 1e-9 * Math.max(1, Math.abs(expected)),
    `${what}: ${actual} is not ${expected}`,
  );
}
