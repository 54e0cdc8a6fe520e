// The samples of one series, by thread and then by time. See src/page/page_columns.cpp.
// Times are nanoseconds from the start of the page's clock.

/** @import { Numbers } from "./payload.js" */
/** @import { Span } from "./time_axis.js" */

/** The state of a sample of a moment. Any other lasts for its weight, and is one more than a reason. */
export const SAMPLED = 0;
/** Higher states are waits. */
export const RUNNING = 1;

export class Samples {
  /**
   * @param {Numbers} numbers
   * @param {number} grain
   */
  constructor(numbers, grain) {
    const [counts, timeSteps, tipSteps] = [numbers.next(), numbers.next(), numbers.next()];
    const time = new Float64Array(timeSteps.length);
    const tip = new Int32Array(timeSteps.length);
    /** Where each thread's samples start, and the last ones end. In a comparison, each run's. */
    this.first = [0];
    for (const count of counts) {
      const from = this.first[this.first.length - 1];
      for (let index = from, now = 0, last = 0; index < from + count; index++) {
        time[index] = now += timeSteps[index] * grain;
        tip[index] = last = tipSteps[index] + (timeSteps[index] === 0 ? last : 0);
      }
      this.first.push(from + count);
    }
    this.threads = counts.length;
    this.time = time;
    this.tip = tip;
    this.weight = numbers.next();
    this.state = numbers.next();
  }

  /**
   * Its first sample, and the one past its last.
   * @param {number} thread
   */
  of(thread) {
    return thread < this.threads ? [this.first[thread], this.first[thread + 1]] : [0, 0];
  }

  /**
   * The weight of a thread in a span. As under --time, a wait counts with the part that is inside.
   * @param {number} thread
   * @param {Span | null} span
   * @param {Float64Array | null} [ofTips] is given each tip's weight, one place on
   * @param {number} [scale] of what it is given
   */
  weigh(thread, span, ofTips = null, scale = 1) {
    const { time, tip, weight, state } = this;
    const [from, to] = span ?? [0, Infinity];
    const [first, past] = this.of(thread);
    let sum = 0;
    for (let index = first; index < past && time[index] < to; index++) {
      const start = time[index];
      let inside = start < from ? 0 : weight[index];
      if (state[index] !== SAMPLED)
        inside = Math.min(to, start + weight[index]) - Math.max(from, start);
      if (inside <= 0) continue;
      sum += inside;
      if (ofTips) ofTips[tip[index] + 1] += inside * scale;
    }
    return sum;
  }

  /**
   * The weight in each tick.
   * @param {import("./types.js").Clock | null} clock
   * @param {number} only a thread, or -1
   * @param {boolean} withWaits
   */
  activity(clock, only, withWaits) {
    const { time, weight, state } = this;
    const step = (clock?.stepMs ?? Infinity) * 1e6;
    const sums = new Float64Array(clock?.ticks ?? 1);
    const [first, past] = only < 0 ? [0, time.length] : this.of(only);
    for (let index = first; index < past; index++) {
      if (state[index] > RUNNING && !withWaits) continue;
      let tick = Math.floor(time[index] / step);
      if (state[index] === SAMPLED) {
        sums[tick] += weight[index];
        continue;
      }
      const end = time[index] + weight[index];
      for (let start = time[index]; start < end; start = ++tick * step)
        sums[tick] += Math.min(end, (tick + 1) * step) - start;
    }
    return sums;
  }
}
