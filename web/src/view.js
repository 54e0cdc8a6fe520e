// What the reader has chosen to look at. It lives in the URL's fragment, so that a link keeps it.

/**
 * @typedef {object} View
 * @property {number} event
 * @property {number} thread or -1 for all
 * @property {[number, number] | null} range
 * @property {string} search
 * @property {boolean} reverse
 * @property {number[]} zoom the routines from the root to the widest box
 * @property {number} routine the chosen function, or 0 for the heaviest
 * @property {string} sort
 * @property {number} tab
 * @property {boolean} groupColors
 */

/** @import { ProfileData } from "./types.js" */

/**
 * A value that does not fit the data falls back to its default.
 * @param {string} fragment
 * @param {ProfileData} data
 * @returns {View}
 */
export function parseView(fragment, data) {
  const fields = new URLSearchParams(fragment.replace(/^#/, ""));
  /** @type {(name: string, limit: number) => number[]} */
  const below = (name, limit) =>
    (fields.get(name)?.split("-") ?? [])
      .map((text) => (/^\d+$/.test(text) ? Number(text) : Infinity))
      .filter((number) => number < limit);
  /** @type {(name: string, fallback: boolean) => boolean} */
  const flag = (name, fallback) => (fields.has(name) ? fields.get(name) === "true" : fallback);
  const [from, to] = below("range", (data.time?.ticks ?? -1) + 1);
  return {
    event: below("event", data.series.length)[0] ?? 0,
    thread: below("thread", data.threads.length)[0] ?? -1,
    range: from < to ? [from, to] : null,
    search: fields.get("search") ?? "",
    reverse: flag("reverse", false),
    zoom: below("zoom", data.routines.length),
    routine: below("routine", data.routines.length)[0] ?? 0,
    sort: fields.get("sort") ?? "",
    tab: below("tab", Infinity)[0] ?? 0,
    groupColors: flag("groupColors", data.colorByGroup),
  };
}

/**
 * @param {View} view
 * @param {ProfileData} data
 */
export function fragmentOf(view, data) {
  /** @param {unknown} value */
  const text = (value) => (Array.isArray(value) ? value.join("-") : String(value));
  const defaults = new Map(Object.entries(parseView("", data)));
  const fields = new URLSearchParams();
  for (const [name, value] of Object.entries(view)) {
    if (text(value) !== text(defaults.get(name))) fields.set(name, text(value));
  }
  return `#${fields}`;
}

/**
 * Remembers its last result, and computes again only when one of the keys changes.
 * @template T
 * @param {() => unknown[]} keys
 * @param {() => T} compute
 * @returns {() => T}
 */
export function derived(keys, compute) {
  /** @type {{keys: unknown[], value: T} | undefined} */
  let last;
  return () => {
    const now = keys();
    if (!last || last.keys.some((key, index) => key !== now[index])) {
      last = { keys: now, value: compute() };
    }
    return last.value;
  };
}
