// What the reader has chosen to look at. It lives in the URL's fragment, so that a link keeps it.

import { LANE_ORDERS } from "./lane_rows.js";
import { inGrains, wholeSpan, windowOn } from "./time_axis.js";

/** @import { ProfileData } from "./types.js" */

/**
 * @typedef {import("./time_axis.js").Span | null} Range null for the whole time
 *
 * @typedef {object} View
 * @property {number} event in a comparison, the side that gives the widths
 * @property {number} thread or -1 for all
 * @property {Range} range that is selected
 * @property {boolean} compare that range with the rest of the run
 * @property {Range} window that the lanes and the stack chart show
 * @property {number} laneOrder in LANE_ORDERS
 * @property {number[]} hidden the threads that have no lane
 * @property {boolean} chart of stacks over time, in place of the flame graph
 * @property {boolean} reverse
 * @property {number[]} zoom the routines from the root to the widest box
 * @property {number} skip that box's heaviest children, to zoom in on the others
 * @property {number} routine the chosen function, or 0 for the one that the page leads with
 * @property {number} host among the functions that have its code
 * @property {string} tab empty for the first
 * @property {boolean} groupColors
 * @property {string} search
 * @property {string} sort
 * @property {string} only the kind of changes to list; empty for all
 *
 * @typedef {(change: Partial<View>, series?: string) => void} Update changes of one series in a row
 *   are one step
 */

/** These are no steps: Back leaves them as they are. */
const LASTING = /** @type {const} */ (["search", "sort", "only", "laneOrder"]);
/** These count in the page's own tables, so they mean nothing on another profile's page. */
const NUMBERED = [
  "event",
  "thread",
  "range",
  "window",
  "hidden",
  "zoom",
  "skip",
  "routine",
  "host",
];

/**
 * What does not fit the data gets its default.
 * @param {string} fragment
 * @param {ProfileData} data
 * @returns {{view: View, fits: boolean}}
 */
export function parseView(fragment, data) {
  const fields = new URLSearchParams(fragment.replace(/^#/, ""));
  let fits = (fields.get("of") ?? data.fingerprint) === data.fingerprint;
  if (!fits) for (const name of NUMBERED) fields.delete(name);
  /** @type {(name: string, limit: number) => number[]} */
  const below = (name, limit) => {
    const texts = fields.get(name)?.split("-") ?? [];
    if (texts.every((text) => /^\d+$/.test(text) && Number(text) < limit)) return texts.map(Number);
    fits = false;
    return [];
  };
  /** @type {(name: string, fallback: boolean) => boolean} */
  const flag = (name, fallback) => (fields.has(name) ? fields.get(name) === "true" : fallback);
  /** @type {(name: string, fit: typeof windowOn) => Range} */
  const span = (name, fit) => {
    const [from, to] = below(name, data.time ? wholeSpan(data.time)[1] + 1 : 0);
    if (data.time && from < to) return fit(data.time, [from, to]);
    fits &&= !fields.has(name);
    return null;
  };
  /** @type {View} */
  const view = {
    event: below("event", data.series.length)[0] ?? 0,
    thread: below("thread", data.comparison ? 0 : data.threads.length)[0] ?? -1,
    range: span("range", inGrains),
    compare: flag("compare", false),
    window: span("window", windowOn),
    laneOrder: below("laneOrder", LANE_ORDERS.length)[0] ?? 0,
    hidden: below("hidden", data.threads.length),
    chart: flag("chart", false) && data.time !== null,
    reverse: flag("reverse", false),
    zoom: below("zoom", data.routines.length),
    skip: below("skip", data.routines.length)[0] ?? 0,
    routine: below("routine", data.routines.length)[0] ?? 0,
    host: below("host", data.code.length)[0] ?? 0,
    tab: fields.get("tab") ?? "",
    groupColors: flag("groupColors", data.colorByGroup) && data.groups.length > 0,
    search: fields.get("search") ?? "",
    sort: fields.get("sort") ?? "",
    only: fields.get("only") ?? "",
  };
  return { view, fits };
}

/** @param {unknown} value */
function textOf(value) {
  return Array.isArray(value) ? value.join("-") : String(value);
}

/**
 * The fields in which a view differs from another.
 * @param {View} view
 * @param {View} base
 */
function differences(view, base) {
  const old = new Map(Object.entries(base));
  return Object.entries(view).filter(([name, value]) => textOf(value) !== textOf(old.get(name)));
}

/**
 * @param {View} view
 * @param {ProfileData} data
 */
export function fragmentOf(view, data) {
  const changed = differences(view, parseView("", data).view);
  const fields = new URLSearchParams(changed.map(([name, value]) => [name, textOf(value)]));
  if (NUMBERED.some((name) => fields.has(name))) fields.set("of", data.fingerprint);
  return `#${fields}`;
}

/**
 * An earlier or later step, with the search and the order that the reader has now.
 * @param {View} step
 * @param {View} now
 * @returns {View}
 */
export function revisited(step, now) {
  return { ...step, ...Object.fromEntries(LASTING.map((name) => [name, now[name]])) };
}

/**
 * Whether Back should undo the change from one view to the next.
 * @param {View} from
 * @param {View} to
 */
export function isStep(from, to) {
  return differences(revisited(to, from), from).length > 0;
}
