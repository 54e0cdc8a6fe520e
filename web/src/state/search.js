// What a search means, as SearchPattern in src/query/pattern.h. The text is sought both as it is
// and as a regular expression, in a name and in its label, so any name finds itself.

import { labelOf } from "./names.js";
import { Regex } from "./regex.js";

/** @import { Named } from "./types.js" */

const ESCAPES = /\\[pPx]\{[^}]*\}|\\[pP].|\\x..|\\./gu;

export class Search {
  /** @param {string} text */
  constructor(text) {
    this.anyCase = !/\p{Lu}/u.test(text.replace(ESCAPES, ""));
    this.plain = this.anyCase ? text.toLowerCase() : text;
    /** Why it is no regular expression; empty if it is one. */
    this.problem = "";
    try {
      this.regex = /[\\^$.|?*+()[{]/.test(text) ? new Regex(text, this.anyCase) : null;
    } catch (error) {
      this.problem = error instanceof SyntaxError ? error.message : "it is too large";
    }
  }

  /** @param {Named} named */
  finds(named) {
    return this.isIn(named.name) || (named.label.length > 0 && this.isIn(labelOf(named)));
  }

  /** @param {string} text */
  isIn(text) {
    if ((this.anyCase ? text.toLowerCase() : text).includes(this.plain)) return true;
    return this.regex?.test(text) ?? false;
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
