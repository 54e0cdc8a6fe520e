// What a search means, as SearchPattern in src/query/pattern.h. The text is sought both as it is
// and as a regular expression, in a name and in its label, so any name finds itself.

import { labelOf } from "./names.js";
import { Regex } from "./regex.js";

/** @import { Named } from "./types.js" */

const ESCAPES = /\\[pPx]\{[^}]*\}|\\[pP].|\\x..|\\./gu;
// As a set of letters, a name such as [postgres+0x1a30] would match nearly every other.
const BRACKETED_NAME = /^\[\w[^-\]][^\]]*\]$/u;

/** @type {WeakMap<Named, {label: string, both: string, lowerCase: string}>} */
const texts = new WeakMap();

/**
 * Kept, since each letter that is typed is another search through all names.
 * @param {Named} named
 */
function textsOf(named) {
  let known = texts.get(named);
  if (!known) {
    const shown = labelOf(named);
    const label = shown === named.name ? "" : shown;
    const both = `${named.name}\n${label}`;
    texts.set(named, (known = { label, both, lowerCase: both.toLowerCase() }));
  }
  return known;
}

export class Search {
  /** @param {string} text */
  constructor(text) {
    this.anyCase = !/\p{Lu}/u.test(text.replace(ESCAPES, ""));
    this.plain = this.anyCase ? text.toLowerCase() : text;
    /** Why it is no regular expression; empty if it is one. */
    this.problem = "";
    try {
      const isPlain = BRACKETED_NAME.test(text) || !/[\\^$.|?*+()[{]/.test(text);
      this.regex = isPlain ? null : new Regex(text, this.anyCase);
    } catch (error) {
      this.problem = error instanceof SyntaxError ? error.message : "it is too large";
    }
  }

  /** @param {Named} named */
  finds(named) {
    const { label, both, lowerCase } = textsOf(named);
    if ((this.anyCase ? lowerCase : both).includes(this.plain)) return true;
    const { regex } = this;
    if (!regex?.clues.some((clue) => lowerCase.includes(clue))) return false;
    return regex.test(named.name) || (label !== "" && regex.test(label));
  }

  /**
   * A 1 for each routine that it finds. The first is the root, which has no name.
   * @param {Named[]} routines
   */
  mark(routines) {
    return Uint8Array.from(routines, (routine, id) => Number(id > 0 && this.finds(routine)));
  }

  /** What to say when it finds nothing. */
  failure() {
    if (!this.problem) return "No name matches";
    return `No name has this text, and it is no regular expression: ${this.problem}`;
  }
}
