// Parses a regular expression in the syntax of RE2, which the commands' filters take too.

/**
 * @typedef {(letter: string) => boolean} LetterTest
 * @typedef {"start" | "end" | "boundary" | "inside"} Anchor
 * @typedef {{type: "letter", test: LetterTest, literal?: string}
 *   | {type: "anchor", anchor: Anchor}
 *   | {type: "sequence" | "choice", parts: Pattern[]}
 *   | {type: "repeat", part: Pattern, least: number, most: number}} Pattern
 */

const MOST_REPEATS = 1000;
/** @type {Record<string, string>} */
const CLASSES = {
  d: "0-9",
  s: "\\t\\n\\f\\r ",
  w: "0-9A-Za-z_",
  alnum: "0-9A-Za-z",
  alpha: "A-Za-z",
  ascii: "\\x00-\\x7f",
  blank: "\\t ",
  cntrl: "\\x00-\\x1f\\x7f",
  digit: "0-9",
  graph: "!-~",
  lower: "a-z",
  print: " -~",
  punct: "!-/:-@\\[-`{-~",
  space: "\\t-\\r ",
  upper: "A-Z",
  word: "0-9A-Za-z_",
  xdigit: "0-9A-Fa-f",
};
/** @type {Record<string, Anchor>} */
const ANCHORS = {
  "^": "start",
  "\\A": "start",
  $: "end",
  "\\z": "end",
  "\\b": "boundary",
  "\\B": "inside",
};
/** @type {Record<string, string>} */
const CONTROLS = { a: "\x07", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };
const REPEAT = /^(?:([*+?])|\{(\d+)(,(\d*))?\})\??/;

/** @param {string} letter */
function escaped(letter) {
  return `\\u{${letter.codePointAt(0)?.toString(16)}}`;
}

class Parser {
  /**
   * @param {string} text
   * @param {boolean} anyCase
   */
  constructor(text, anyCase) {
    // What is quoted by \Q and \E becomes escapes.
    this.rest = text.replace(/\\Q(.*?)(?:\\E|$)|\\./gs, (escape, quoted) =>
      quoted === undefined ? escape : quoted.replace(/[^\w\x80-\uffff]/g, "\\$&"),
    );
    this.anyCase = anyCase;
  }

  /** @param {RegExp} start */
  take(start) {
    const match = start.exec(this.rest);
    if (match) this.rest = this.rest.slice(match[0].length);
    return match;
  }

  /** @returns {Pattern} */
  choice() {
    const parts = [this.sequence()];
    while (this.take(/^\|/)) parts.push(this.sequence());
    return { type: "choice", parts };
  }

  /** @returns {Pattern} */
  sequence() {
    const parts = [];
    while (/^[^|)]/.test(this.rest)) {
      const flags = this.take(/^\(\?([imsU]+(?:-[imsU]+)?|-[imsU]+)\)/);
      if (flags) this.setFlags(flags[1]);
      else parts.push(this.repeated(this.atom()));
    }
    return { type: "sequence", parts };
  }

  /** @param {string} flags of which only one matters in a name */
  setFlags(flags) {
    if (flags.includes("i")) this.anyCase = !/-.*i/.test(flags);
  }

  /**
   * @param {Pattern} part
   * @returns {Pattern}
   */
  repeated(part) {
    const [whole, sign, low, comma, high] = this.take(REPEAT) ?? [];
    if (!whole) return part;
    const least = sign ? Number(sign === "+") : Number(low);
    let most = sign === "?" ? 1 : Infinity;
    if (!sign && high !== "") most = Number(comma ? high : low);
    if (least > most || (most === Infinity ? least : most) > MOST_REPEATS) {
      throw new SyntaxError(`${whole} is not a count from 0 to ${MOST_REPEATS}`);
    }
    return { type: "repeat", part, least, most };
  }

  /** @returns {Pattern} */
  atom() {
    const repeat = this.take(REPEAT);
    if (repeat) throw new SyntaxError(`${repeat[0]} has nothing to repeat`);
    const anchor = this.take(/^(?:[$^]|\\[AzbB])/);
    if (anchor) return { type: "anchor", anchor: ANCHORS[anchor[0]] };
    if (this.take(/^\(/)) return this.group();
    if (this.take(/^\./)) return { type: "letter", test: (letter) => letter !== "\n" };
    if (this.take(/^\[/)) return { type: "letter", test: this.bracketed() };
    const test = this.escapedClass();
    if (test) return { type: "letter", test };
    const literal = this.letter();
    return { type: "letter", test: this.among(escaped(literal)), literal };
  }

  group() {
    const outerCase = this.anyCase;
    const opening = this.take(/^\?(?:P?<\w+>|([imsU]*(?:-[imsU]+)?):)/);
    if (!opening && this.rest.startsWith("?")) {
      throw new SyntaxError(`(${this.rest.slice(0, 2)} is not supported`);
    }
    this.setFlags(opening?.[1] ?? "");
    const inner = this.choice();
    if (!this.take(/^\)/)) throw new SyntaxError("a ( is not closed");
    this.anyCase = outerCase;
    return inner;
  }

  /** @returns {LetterTest} */
  bracketed() {
    const negated = Boolean(this.take(/^\^/));
    /** @type {LetterTest[]} */
    const tests = [];
    do {
      if (this.rest === "") throw new SyntaxError("a [ is not closed");
      tests.push(this.namedClass() ?? this.escapedClass() ?? this.range());
    } while (!this.take(/^\]/));
    return (letter) => tests.some((test) => test(letter)) !== negated;
  }

  range() {
    const first = this.letter();
    const last = this.take(/^-(?=[^\]])/) ? this.letter() : first;
    if (Number(last.codePointAt(0)) < Number(first.codePointAt(0))) {
      throw new SyntaxError(`the range ${first}-${last} runs backwards`);
    }
    return this.among(`${escaped(first)}-${escaped(last)}`);
  }

  namedClass() {
    const [whole, not, name] = this.take(/^\[:(\^?)(\w+):\]/) ?? [];
    if (!whole) return null;
    if (name.length < 2 || !Object.hasOwn(CLASSES, name))
      throw new SyntaxError(`${whole} is no class`);
    return this.among(not + CLASSES[name]);
  }

  escapedClass() {
    const [whole, short, p, not, long, one] =
      this.take(/^\\(?:([dswDSW])|([pP])(?:\{(\^?)(\w+)\}|(\w)))/) ?? [];
    if (!whole) return null;
    if (short) return this.among((short < "a" ? "^" : "") + CLASSES[short.toLowerCase()]);
    const negation = (p === "P") !== Boolean(not) ? "^" : "";
    const name = long ?? one;
    try {
      return this.among(
        `${negation}\\p{${name.length > 2 && name !== "Any" ? "Script=" : ""}${name}}`,
      );
    } catch {
      throw new SyntaxError(`${whole} is no class`);
    }
  }

  letter() {
    const hex = this.take(/^\\x(?:\{([\da-f]{1,5})\}|([\da-f]{2}))/i);
    if (hex) return String.fromCodePoint(parseInt(hex[1] ?? hex[2], 16));
    const [whole, slash, letter] = this.take(/^(\\?)(.?)/su) ?? [];
    if (!slash || /^[^\p{L}\p{N}]$/u.test(letter)) return letter;
    if (Object.hasOwn(CONTROLS, letter)) return CONTROLS[letter];
    throw new SyntaxError(letter ? `${whole} is no escape` : "it ends in a \\");
  }

  /**
   * The browser's own matcher is safe for a single letter.
   * @param {string} members of a class, in its syntax
   * @returns {LetterTest}
   */
  among(members) {
    const expression = new RegExp(`[${members}]`, this.anyCase ? "iu" : "u");
    return (letter) => expression.test(letter);
  }
}

/**
 * Throws a SyntaxError that says what is wrong.
 * @param {string} text
 * @param {boolean} anyCase
 */
export function parseRegex(text, anyCase) {
  const parser = new Parser(text, anyCase);
  const pattern = parser.choice();
  if (parser.rest !== "") throw new SyntaxError("a ) closes nothing");
  return pattern;
}
