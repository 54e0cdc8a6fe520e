// Names where room is scarce. The program splits them: see src/model/function_label.h.

/** @import { Named } from "./types.js" */

const MOST_HINT_WORDS = 4;

/** @param {Named} named */
export function partsOf({ name, label }) {
  if (label.length === 0) return { scopes: [], own: name, place: "" };
  return {
    scopes: label.slice(0, -2),
    own: label[label.length - 2],
    place: label[label.length - 1],
  };
}

/** @param {Named} named */
export function labelOf({ name, label }) {
  return label.join("") || name;
}

/**
 * As FunctionLabel::fitted(): the place gives way first, then scopes, and last the own name.
 * @param {Named} named
 * @param {number} room in letters
 */
export function fittedLabel(named, room) {
  /** @param {string} text */
  const fits = (text) =>
    text.length <= room || (text.length <= 2 * room && [...text].length <= room);
  const { scopes, own, place } = partsOf(named);
  let text = scopes.join("") + own;
  if (fits(text + place)) return text + place;
  for (const scope of scopes) if (!fits(text)) text = text.slice(scope.length);
  if (fits(text)) return text;
  return room < 3 ? "" : `${[...text.slice(0, 2 * room)].slice(0, room - 1).join("")}…`;
}

/** @param {string} path */
export function baseName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

/**
 * All that is sure to be seen of it in a narrow column.
 * @param {Named} named
 */
function likenessOf(named) {
  const { scopes, own } = partsOf(named);
  return `${scopes.at(-1) ?? ""}${own}`;
}

/**
 * Words and signs, each with the text that shows it. A sign says little without its neighbours, and
 * the namespace of an argument without the argument.
 * @param {Named} named
 * @returns {{token: string, text: string}[]}
 */
function tokensOf({ name, module = "", file = "", line = 0 }) {
  const tokens = name.match(/[\p{L}\p{N}_]+|::|\S/gu) ?? [];
  let depth = 0;
  const ofName = tokens.map((token, at) => {
    depth += Number("<(".includes(token)) - Number(">)".includes(token));
    if (!/[\p{L}\p{N}_]/u.test(token))
      return { token, text: tokens.slice(Math.max(0, at - 1), at + 2).join("") };
    let last = at;
    while (depth > 0 && tokens[last + 1] === "::" && last + 2 < tokens.length) last += 2;
    return { token, text: last > at ? `${token}::${tokens[last]}` : token };
  });
  const others = [module, baseName(file), file, `${line || ""}`];
  return [...ofName, ...others.map((text) => ({ token: ` ${text}`, text }))];
}

/** Tells apart the names that shorten alike, such as the instances of a template. */
export class Namesakes {
  /** @param {Named[]} all */
  constructor(all) {
    /** @type {Map<string, Named[]>} */
    this.alike = new Map();
    for (const named of all) {
      const likeness = likenessOf(named);
      if (!this.alike.get(likeness)?.push(named)) this.alike.set(likeness, [named]);
    }
    /** @type {Map<Named, ReturnType<typeof tokensOf>>} */
    this.tokens = new Map();
  }

  /**
   * The words at which it parts from those that look like it; empty if none does. Of `at<int>`,
   * `at<pair<A>>` and `at<pair<B>>`, they are "int", "pair A" and "pair B".
   * @param {Named} named
   */
  hint(named) {
    const group = this.alike.get(likenessOf(named)) ?? [];
    if (group.length < 2) return "";
    for (const each of group) if (!this.tokens.has(each)) this.tokens.set(each, tokensOf(each));
    let rivals = group.map((each) => this.tokens.get(each) ?? []);
    /** @type {string[]} */
    const words = [];
    for (const [at, { token, text }] of tokensOf(named).entries()) {
      const agreeing = rivals.filter((tokens) => tokens[at]?.token === token);
      if (agreeing.length < rivals.length && text && !words.at(-1)?.endsWith(`::${text}`))
        words.push(text);
      rivals = agreeing;
      if (rivals.length === 1) break;
    }
    if (words.length <= MOST_HINT_WORDS) return words.join(" ");
    const number = group.findIndex((each) => this.tokens.get(each) === rivals[0]) + 1;
    return `${words.slice(1 - MOST_HINT_WORDS).join(" ")} #${number}`;
  }
}
