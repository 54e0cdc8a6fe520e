// Search and labels, against the program's RE2 and the browser's own matcher. Needs no browser.

import assert from "node:assert/strict";
import { test } from "node:test";

import { fittedLabel, labelOf, Namesakes } from "../src/state/names.js";
import { Regex } from "../src/state/regex.js";
import { Search } from "../src/state/search.js";
import { input, jsonOf, LONG_NAMES, modelOf, payloadOf, proflens, seeded } from "./program.js";

const names = [
  ...LONG_NAMES.map(([name]) => name),
  "LoadIC",
  "store_32",
  "a{2}",
  "größe",
  "Ωmega",
  "Iter::operator++",
];
const folded = input(
  "names.folded",
  names.map((name) => `${name} 1`),
);
proflens("html", folded, "-o", "names.html");
const routines = modelOf("names.html").data.routines.slice(1);

/** @param {string} text */
const found = (text) =>
  routines.filter((routine) => new Search(text).finds(routine)).map(({ name }) => name);

test("random expressions match what the browser's own matcher does", () => {
  const random = seeded(3);
  const atoms = ["a", "b", "B", ":", ".", "[ab]", "[^a]", "\\w", "\\W", "[a-b:]"];
  const repeats = ["", "", "", "*", "+", "?", "{2}", "{0,2}", "{1,}", "*?"];
  /** @type {(depth: number) => string} */
  const expression = (depth) =>
    [...Array(1 + random(3))]
      .map(() => {
        if (random(7) === 0) return ["^", "$", "\\b", "\\B", "|"][random(5)];
        return (
          (depth > 0 && random(3) === 0
            ? `(${expression(depth - 1)})`
            : atoms[random(atoms.length)]) + repeats[random(repeats.length)]
        );
      })
      .join("");
  for (let round = 0; round < 2000; round++) {
    const [text, anyCase] = [expression(2), random(2) === 0];
    const [ours, theirs] = [new Regex(text, anyCase), new RegExp(text, anyCase ? "i" : "")];
    for (let count = 0; count < 10; count++) {
      const name = [...Array(random(7))].map(() => "aabB:"[random(5)]).join("");
      assert.equal(ours.test(name), theirs.test(name), `${text} on ${name}`);
      assert.ok(
        !theirs.test(name) || ours.clues.some((clue) => name.toLowerCase().includes(clue)),
        text,
      );
    }
  }
});

test("the syntax is that of the commands' filters", () => {
  const texts =
    String.raw`(Load|Store Load) operator[] operator\[\] operator++ *f a** a{2}{3} a{2} a\{2\} a{2 a{3,1} a{1001}
    (?i)loadic (?i:l)oad (?=L) (?P<x>Load) (a)\1 \q \ [z-a] []] [^]] [[:upper:]]{2} [[:^alpha:]]3 [[:nope:]] [\d_]2 [a-]
    \pL{5}$ \p{Greek} ^\PL \p{Nope} \x49C \x{3a9} \Q++\E \Aa\S \d\z \bf\b gr.ße (.*::)*find ^$ ^*Load`.split(
      /\s+/,
    );
  for (const text of texts) {
    let expected;
    try {
      expected = jsonOf("top", folded, "--nodefraction", "0", "--focus", text).map(
        (/** @type {any} */ row) => row.name,
      );
    } catch (error) {
      assert.match(`${Reflect.get(Object(error), "stderr")}`, /not a regular expression/);
      assert.throws(() => new Regex(text, false), SyntaxError, text);
      continue;
    }
    const regex = new Regex(text, false);
    const matched = names.filter((name) => name === text || regex.test(name));
    assert.deepEqual(new Set(matched), new Set(expected), text);
  }
});

test("any name finds itself, in full and as it is shown", () => {
  for (const routine of routines) {
    const shown = [20, 40, 80].map((room) => fittedLabel(routine, room).replace("…", ""));
    for (const text of [routine.name, labelOf(routine), ...shown])
      assert.ok(found(text).includes(routine.name), text);
  }
  assert.equal(found("std::_Hashtable::find").length, 2);
  assert.equal(found("JS:*f").length, 2);
  assert.equal(found("operator[]").length, 1);
});

test("a name in brackets is no set of letters", () => {
  const all = ["[postgres+0x1a30]", "[postgres+0x2b00]", "[unknown]", "[a.out]", "main", "f2"];
  /** @param {string} text */
  const matches = (text) =>
    all.filter((name) => new Search(text).finds({ name, label: ["", name, ""] }));
  for (const name of all) assert.deepEqual(matches(name), [name]);
  assert.deepEqual(matches("[2-3]"), [all[0], all[1], "f2"]);
  assert.deepEqual(matches("[fm][a2]"), ["main", "f2"]);
});

test("only a capital outside an escape makes case count", () => {
  assert.deepEqual(found("load\\S+"), ["LoadIC"]);
  assert.deepEqual(found("\\p{L}oad\\x49c"), ["LoadIC"]);
  assert.deepEqual(found("Loadic"), []);
});

test("an expression that makes a backtracking matcher run for ever", () => {
  assert.ok(!new Regex("(.*::)*find", true).test("a::".repeat(5000)));
  assert.ok(
    new Regex("a.{14}$", true).test(
      `${[...Array(40000).keys()]
        .map((n) => n.toString(2))
        .join("")
        .replace(/1/g, "a")}a${"0".repeat(14)}`,
    ),
  );
});

test("the script fits labels as the program does", () => {
  const weights = [2, 5, 9, 14, 25, 45];
  const lines = weights.map((weight) => `w${weight};${names.join(";")} ${weight}`);
  const svg = proflens("flame", input("widths.folded", lines));
  const { routines } = /** @type {import("../src/state/types.js").SvgData} */ (payloadOf(svg).data);
  const boxes = [
    ...svg.matchAll(/data-box="\d+ \d+ (\d+)" data-key="(\d+)"[^]*?<text[^>]*>([^<]*)/g),
  ];
  assert.ok(boxes.length > weights.length * names.length);
  for (const [, weight, key, markup] of boxes) {
    const text = markup.replace(/&#(\d+);/g, (_, code) => String.fromCodePoint(Number(code)));
    assert.equal(
      fittedLabel(routines[Number(key)], Math.floor((11.76 * Number(weight) - 6) / 7.25)),
      text,
    );
  }
});

test("names that shorten alike get hints that differ", () => {
  const random = seeded(5);
  /** @type {(depth: number) => string} */
  const type = (depth) =>
    depth > 0 && random(2)
      ? `${["std::pair", "ns::pair", "std::map"][random(3)]}<${type(depth - 1)}, ${type(depth - 1)}>`
      : ["int", "int*", "long", "ns::Key"][random(4)];
  const all = [...new Set([...Array(300)].map(() => `List<${type(3)}>::add`))].flatMap((name) =>
    ["app", "libz.so"].map((module) => ({ name, module, label: ["List::", "add", ""] })),
  );
  const namesakes = new Namesakes([...all, routines[0]]);
  assert.equal(new Set(all.map((named) => namesakes.hint(named))).size, all.length);
  assert.equal(namesakes.hint(routines[0]), "");
});
