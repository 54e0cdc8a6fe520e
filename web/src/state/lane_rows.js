// Which lanes there are, in what order, and under which process.

import { RUNNING } from "./samples.js";

/** @import { Samples } from "./samples.js" */
/** @import { ProfileData } from "./types.js" */

/**
 * @typedef {object} LaneRow
 * @property {string} label
 * @property {number} thread or -1 for the heading of a process
 * @property {number[]} threads itself, or all of the process
 */

/** The first is the default. */
export const LANE_ORDERS = ["busiest", "name", "id"];

/**
 * Each thread's weight without its waits.
 * @param {Samples} samples
 * @param {number} count of threads
 */
export function runningWeights(samples, count) {
  const { state, weight } = samples;
  return new Float64Array(count).map((_, thread) => {
    const [first, past] = samples.of(thread);
    let sum = 0;
    for (let index = first; index < past; index++)
      if (state[index] <= RUNNING) sum += weight[index];
    return sum;
  });
}

/**
 * A process stands where its first thread does.
 * @param {ProfileData["threads"]} threads
 * @param {Float64Array} running
 * @param {{laneOrder: number, hidden: number[]}} view
 * @returns {LaneRow[]}
 */
export function laneRows(threads, running, { laneOrder, hidden }) {
  const byName = new Intl.Collator("en", { numeric: true });
  /** @type {Record<string, (a: number, b: number) => number>} */
  const orders = {
    busiest: (a, b) => running[b] - running[a],
    name: (a, b) => byName.compare(threads[a].label, threads[b].label),
    id: (a, b) => threads[a].pid - threads[b].pid || threads[a].tid - threads[b].tid,
  };
  /** @type {Map<number, number[]>} */
  const processes = new Map();
  for (const id of [...threads.keys()].sort(orders[LANE_ORDERS[laneOrder]])) {
    if (!processes.get(threads[id].pid)?.push(id)) processes.set(threads[id].pid, [id]);
  }
  const isHidden = new Set(hidden);
  return [...processes].flatMap(([pid, all]) => {
    const lanes = all
      .filter((thread) => !isHidden.has(thread))
      .map((thread) => ({ label: threads[thread].label, thread, threads: [thread] }));
    if (pid < 0 || lanes.length === 0 || threads.length === 1) return lanes;
    const main = all.find((thread) => threads[thread].tid === pid);
    const label = `Process ${pid} ${main === undefined ? "" : threads[main].name}`.trim();
    return [{ label, thread: -1, threads: all }, ...lanes];
  });
}
