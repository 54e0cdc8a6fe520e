// The stacks that an SVG carries for its search. See src/views/flame/flame_payload.cpp.

/** @import { Numbers } from "./payload.js" */

export class StackSets {
  /** @param {Numbers} numbers */
  constructor(numbers) {
    this.shared = numbers.next();
    this.lengths = numbers.next();
    this.routines = numbers.next();
    this.weights = numbers.next();
  }

  /**
   * The weight of the stacks that have a marked routine.
   * @param {Uint8Array} marked
   */
  under(marked) {
    let sum = 0;
    let markedAt = Infinity; // the first such place in the current stack
    for (let stack = 0, at = 0; stack < this.weights.length; stack++) {
      const shared = this.shared[stack];
      if (markedAt >= shared) markedAt = Infinity;
      for (let place = shared; place < shared + this.lengths[stack]; place++) {
        if (marked[this.routines[at++]]) markedAt = Math.min(markedAt, place);
      }
      if (markedAt < Infinity) sum += this.weights[stack];
    }
    return sum;
  }
}
