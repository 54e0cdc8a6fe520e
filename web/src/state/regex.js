// Matches regular expressions in time linear in the name, as RE2 does. The browser's own matcher
// backtracks, and takes minutes over `(.*::)*find` and one long C++ name.
//
// The pattern becomes a graph of steps (Thompson's construction), and the matcher follows all ways
// through it at once. Each set of steps that it meets is remembered as a state, with the state that
// each letter leads to, so most letters cost one look-up.

import { parseRegex } from "./regex_syntax.js";

/** @import { Anchor, LetterTest, Pattern } from "./regex_syntax.js" */

/**
 * @typedef {object} Step
 * @property {number[]} next
 * @property {LetterTest} [test] if it takes a letter
 * @property {Anchor} [anchor]
 *
 * @typedef {"edge" | "word" | "other"} Neighbour
 * @typedef {{steps: number[], behind: Neighbour, next: (State | undefined)[], ends?: boolean}} State
 */

const MATCH = 0;
const MOST_STEPS = 10000;
const MOST_STATES = 5000;

/**
 * @param {Anchor} anchor
 * @param {Neighbour} behind
 * @param {Neighbour} ahead
 */
function holds(anchor, behind, ahead) {
  if (anchor === "start") return behind === "edge";
  if (anchor === "end") return ahead === "edge";
  return ((behind === "word") !== (ahead === "word")) === (anchor === "boundary");
}

/**
 * Texts in lower case, of which every match has one: the longest in each alternative.
 * @param {Pattern} pattern
 * @returns {string[]}
 */
function cluesOf(pattern) {
  if (pattern.type === "choice") return pattern.parts.flatMap(cluesOf);
  if (pattern.type !== "sequence") return [""];
  const letters = pattern.parts.map((part) => (part.type === "letter" && part.literal) || "\n");
  const runs = letters.join("").split(/[^ -~]/);
  return [runs.reduce((a, b) => (b.length > a.length ? b : a)).toLowerCase()];
}

export class Regex {
  /**
   * Throws a SyntaxError that says what is wrong.
   * @param {string} text
   * @param {boolean} anyCase
   */
  constructor(text, anyCase) {
    /** @type {Step[]} */
    this.steps = [{ next: [] }];
    const pattern = parseRegex(text, anyCase);
    this.entry = this.compile(pattern, MATCH);
    /** Looking for these is much faster, and rules out most names. */
    this.clues = cluesOf(pattern);
    /** @type {Map<string, State>} */
    this.states = new Map();
    /** @type {State} */
    this.found = { steps: [], behind: "edge", next: [] };
    this.initial = this.stateOf([], "edge");
  }

  /**
   * Whether it matches anywhere in the name.
   * @param {string} name
   */
  test(name) {
    let state = this.initial;
    for (let at = 0; at < name.length; at++) {
      let code = name.charCodeAt(at);
      if (code >= 0xd800 && (code = name.codePointAt(at) ?? 0) > 0xffff) at++;
      state = state.next[code] ??= this.advance(state, String.fromCodePoint(code));
      if (state === this.found) return true;
    }
    return (state.ends ??= this.reach(state, "edge").has(MATCH));
  }

  /** @param {Step} step */
  add(step) {
    if (this.steps.length >= MOST_STEPS) throw new SyntaxError("it is too large");
    return this.steps.push(step) - 1;
  }

  /**
   * @param {Pattern} pattern
   * @param {number} next the step after it
   * @returns {number} its first step
   */
  compile(pattern, next) {
    switch (pattern.type) {
      case "letter":
        return this.add({ test: pattern.test, next: [next] });
      case "anchor":
        return this.add({ anchor: pattern.anchor, next: [next] });
      case "sequence":
        return pattern.parts.reduceRight((after, part) => this.compile(part, after), next);
      case "choice":
        return this.add({ next: pattern.parts.map((part) => this.compile(part, next)) });
    }
    const { part, least, most } = pattern;
    let first = next;
    if (most === Infinity) {
      first = this.add({ next: [next] });
      this.steps[first].next.push(this.compile(part, first));
    } else {
      for (let count = least; count < most; count++) {
        first = this.add({ next: [this.compile(part, first), next] });
      }
    }
    for (let count = 0; count < least; count++) first = this.compile(part, first);
    return first;
  }

  /**
   * The steps that are reached without taking a letter. A match may begin anywhere.
   * @param {State} state
   * @param {Neighbour} ahead
   */
  reach({ steps, behind }, ahead) {
    const reached = new Set([...steps, this.entry]);
    for (const id of reached) {
      const { test, anchor, next } = this.steps[id];
      if (test || (anchor && !holds(anchor, behind, ahead))) continue;
      for (const further of next) reached.add(further);
    }
    return reached;
  }

  /**
   * @param {State} state
   * @param {string} letter
   */
  advance(state, letter) {
    const kind = /\w/.test(letter) ? "word" : "other";
    const reached = this.reach(state, kind);
    if (reached.has(MATCH)) return this.found;
    if (this.states.size >= MOST_STATES) {
      this.states.clear();
      this.initial = this.stateOf([], "edge");
    }
    const taken = [...reached].map((id) => this.steps[id]).filter(({ test }) => test?.(letter));
    return this.stateOf([...new Set(taken.map(({ next }) => next[0]))].sort(), kind);
  }

  /**
   * @param {number[]} steps
   * @param {Neighbour} behind
   */
  stateOf(steps, behind) {
    const key = `${behind} ${steps}`;
    const state = this.states.get(key) ?? { steps, behind, next: [] };
    this.states.set(key, state);
    return state;
  }
}
