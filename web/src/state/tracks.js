// Samples as stretches of time: what lies in each pixel of a lane, and at each moment.

import { RUNNING, SAMPLED } from "./samples.js";

/** @import { Samples } from "./samples.js" */
/** @import { Span } from "./time_axis.js" */
/** @import { Clock, Unit } from "./types.js" */

/** From the bottom of a lane up. */
export const LAYERS = /** @type {const} */ (["running", "preempted", "lock", "waiting"]);
const JITTER = 1.5; // a sample that is late by less follows its predecessor without a gap
const GAPS_TO_SURVEY = 1000;
const PIXELS_TO_PART = 5; // wider samples are set off from their neighbours

/** @typedef {Record<typeof LAYERS[number] | "parted", Float32Array>} Layers */
/** @typedef {Layers & {found: Float32Array | null, chosen: Float32Array | null}} Pixels */

/** @param {number} width */
export function blankLayers(width) {
  const names = [...LAYERS, "parted"];
  return /** @type {Layers} */ (
    Object.fromEntries(names.map((name) => [name, new Float32Array(width)]))
  );
}

/**
 * Shares an amount among the pixels between two edges.
 * @param {Float32Array} pixels
 * @param {number} amount
 * @param {number} left
 * @param {number} right
 */
function spread(pixels, amount, left, right) {
  if (left >= 0 && right < (left | 0) + 1) {
    pixels[left | 0] += amount;
    return;
  }
  for (let x = Math.max(0, Math.floor(left)); x < Math.min(pixels.length, right); x++)
    pixels[x] += (amount * (Math.min(right, x + 1) - Math.max(left, x))) / (right - left);
}

/**
 * The median time from a sample to its thread's next.
 * @param {Float64Array} time
 */
function usualGap(time) {
  const gaps = [];
  const stride = Math.ceil(time.length / GAPS_TO_SURVEY);
  for (let index = 1; index < time.length; index += stride) {
    if (time[index] > time[index - 1]) gaps.push(time[index] - time[index - 1]);
  }
  return gaps.sort((a, b) => a - b)[gaps.length >> 1];
}

export class Tracks {
  /**
   * @param {Samples} samples
   * @param {Unit} unit
   * @param {Clock} clock
   * @param {string[]} waitReasons
   */
  constructor(samples, unit, clock, waitReasons) {
    this.samples = samples;
    this.unit = unit;
    const isTime = unit.dimension === "time";
    /** For each state. */
    this.layers = ["running", ...waitReasons].map(
      (reason) => LAYERS.find((layer) => layer === reason) ?? "waiting",
    );
    /** Until when each sample is drawn. */
    this.end = this.findEnds(clock, isTime ? unit.factor : 0);
    /** The weight in a nanosecond that fills a lane: one processor's, or else the most of any. */
    this.fullRate = isTime ? 1 / unit.factor : this.highestRate(clock.stepMs * 1e6);
  }

  /**
   * A sample stands for the time until its thread's next, or one interval if the thread then paused.
   * @param {Clock} clock
   * @param {number} factor from a weight to nanoseconds; 0 if it is no time
   */
  findEnds({ grain, stepMs }, factor) {
    const { time, weight, state, first, threads } = this.samples;
    const gap = usualGap(time) ?? stepMs * 1e6;
    const end = new Float64Array(time.length);
    for (let thread = 0; thread < threads; thread++) {
      for (let index = first[thread + 1] - 1, next = Infinity; index >= first[thread]; index--) {
        const start = time[index];
        const reach = Math.max(grain, weight[index] * factor || gap);
        const meetsNext = state[index] === SAMPLED && next - start <= JITTER * reach;
        end[index] = meetsNext ? next : start + reach;
        if (index > 0 && time[index - 1] < start) next = start;
      }
    }
    return end;
  }

  /** @param {number} step */
  highestRate(step) {
    const { time, weight, first, threads } = this.samples;
    let highest = 0;
    for (let thread = 0; thread < threads; thread++) {
      for (let index = first[thread], until = 0, sum = 0; index < first[thread + 1]; index++) {
        if (time[index] >= until) {
          until = time[index] + step;
          sum = 0;
        }
        highest = Math.max(highest, (sum += weight[index]));
      }
    }
    return highest / step;
  }

  /**
   * Visits a thread's samples in a window, with their edges in pixels, which may lie outside it.
   * @param {number} thread
   * @param {Span} window
   * @param {number} width
   * @param {(index: number, left: number, right: number) => void} visit
   */
  inWindow(thread, [from, to], width, visit) {
    const { end, samples } = this;
    const { time } = samples;
    const [first, past] = samples.of(thread);
    const scale = width / (to - from);
    for (let index = first; index < past && time[index] < to; index++) {
      if (end[index] > from)
        visit(index, (time[index] - from) * scale, (end[index] - from) * scale);
    }
  }

  /**
   * Adds to each pixel how much of a lane's height each layer fills.
   * @param {Layers} pixels
   * @param {number} thread
   * @param {Span} window
   */
  fill(pixels, thread, window) {
    const { weight, state } = this.samples;
    const width = pixels.running.length;
    const full = (this.fullRate * (window[1] - window[0])) / width;
    const layers = this.layers.map((name) => pixels[name]);
    this.inWindow(thread, window, width, (index, left, right) => {
      spread(layers[state[index]], weight[index] / full, left, right);
      if (right - left >= PIXELS_TO_PART && left > 0 && state[index] <= RUNNING)
        pixels.parted[Math.floor(left)] = 1;
    });
  }

  /**
   * The same for the samples of some tips. It runs at each key of a search, so it has its own loop.
   * @param {Uint8Array} isMarked for each tip
   * @param {number} thread
   * @param {Span} window
   * @param {number} width
   */
  marked(isMarked, thread, [from, to], width) {
    const { end } = this;
    const { time, weight, tip } = this.samples;
    const [first, past] = this.samples.of(thread);
    const scale = width / (to - from);
    const factor = scale / this.fullRate;
    const pixels = new Float32Array(width);
    for (let index = first; index < past && time[index] < to; index++) {
      if (isMarked[tip[index]] === 0 || end[index] <= from) continue;
      spread(
        pixels,
        weight[index] * factor,
        (time[index] - from) * scale,
        (end[index] - from) * scale,
      );
    }
    return pixels;
  }

  /**
   * For each pixel, the sample that has the most weight there; -1 if it has none.
   * @param {number} thread
   * @param {Span} window
   * @param {number} width
   */
  leaders(thread, window, width) {
    const { weight } = this.samples;
    const leaders = new Int32Array(width).fill(-1);
    const most = new Float64Array(width);
    this.inWindow(thread, window, width, (index, left, right) => {
      for (let x = Math.max(0, Math.floor(left)); x < Math.min(width, right); x++) {
        const part =
          (weight[index] * (Math.min(right, x + 1) - Math.max(left, x))) / (right - left);
        if (part <= most[x]) continue;
        most[x] = part;
        leaders[x] = index;
      }
    });
    return leaders;
  }

  /**
   * A thread's first sample after a time, or its last before; -1 if there is none.
   * @param {number} thread
   * @param {number} moment
   * @param {number} direction 1 or -1
   */
  neighbour(thread, moment, direction) {
    const [first, past] = this.samples.of(thread);
    const { time } = this.samples;
    let index = direction > 0 ? first : past - 1;
    while (index >= first && index < past && (time[index] - moment) * direction <= 0)
      index += direction;
    return index >= first && index < past ? index : -1;
  }
}
