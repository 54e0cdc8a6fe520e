// Weight over time. Dragging, or typing in its two fields, selects a range.

import { button, el } from "./dom.js";
import { roundStep } from "./format.js";
import { Surface } from "./surface.js";

/** @typedef {[number, number] | null} Range */

export class Timeline {
  /**
   * @param {{startMs: number, stepMs: number, ticks: number}} time
   * @param {(range: Range) => void} select
   */
  constructor(time, select) {
    this.time = time;
    this.select = select;
    /** @type {Float64Array} */
    this.activity = new Float64Array(time.ticks);
    /** @type {Range} */
    this.range = null;
    const attributes = { id: "timeline", role: "img", "aria-label": "Weight over time" };
    this.surface = new Surface(attributes, () => this.draw());
    this.canvas = this.surface.canvas;
    const limits = { min: "0", max: `${this.seconds(time.ticks)}`, step: `${this.seconds(1)}` };
    this.fields = ["From", "To"].map((name) =>
      el("input", { type: "number", "aria-label": `${name}, in seconds`, ...limits }),
    );
    this.clear = button({}, () => this.choose(null), "All");
    this.flag = el("code", { id: "time-flag", title: "The same range, for the command line" });
    const controls = el("div", {}, this.fields[0], "–", this.fields[1], "s", this.clear);
    this.element = el("section", { id: "time" }, this.canvas, el("div", {}, controls, this.flag));

    for (const field of this.fields) {
      field.addEventListener("change", () => {
        const [from, to] = this.fields.map((each) => (Number(each.value) * 1000) / time.stepMs);
        this.choose(this.between(from, to));
      });
    }
    this.canvas.addEventListener("pointerdown", (down) => {
      const anchor = this.tickAt(down);
      this.canvas.setPointerCapture(down.pointerId);
      this.canvas.onpointermove = (move) => {
        this.show(this.activity, this.between(anchor, this.tickAt(move)));
      };
      this.canvas.onpointerup = (up) => {
        this.canvas.onpointermove = this.canvas.onpointerup = null;
        this.choose(this.between(anchor, this.tickAt(up)));
      };
    });
  }

  /** @param {Range} range */
  choose(range) {
    this.show(this.activity, range);
    this.select(range);
  }

  /** @param {number} ticks */
  seconds(ticks) {
    return (ticks * this.time.stepMs) / 1000;
  }

  /** @param {PointerEvent} event */
  tickAt(event) {
    return (event.offsetX / this.canvas.clientWidth) * this.time.ticks;
  }

  /**
   * @param {number} one
   * @param {number} other
   * @returns {Range}
   */
  between(one, other) {
    const from = Math.max(0, Math.round(Math.min(one, other)));
    const to = Math.min(this.time.ticks, Math.round(Math.max(one, other)));
    return from < to && to - from < this.time.ticks ? [from, to] : null;
  }

  /**
   * @param {Float64Array} activity
   * @param {Range} range
   */
  show(activity, range) {
    this.activity = activity;
    this.range = range;
    const [from, to] = range ?? [0, this.time.ticks];
    this.fields[0].value = `${this.seconds(from)}`;
    this.fields[1].value = `${this.seconds(to)}`;
    this.clear.disabled = !range;
    const { startMs, stepMs } = this.time;
    const first = ((startMs + from * stepMs) / 1000).toFixed(3);
    const last = ((startMs + to * stepMs - 1) / 1000).toFixed(3);
    this.flag.textContent = range ? `--time ${first},${last}999999` : "Drag to select a range";
    this.draw();
  }

  draw() {
    const { width, height: clientHeight } = this.surface;
    if (width === 0) return;
    const context = this.surface.blank(10);
    const theme = this.surface.theme();
    const height = clientHeight - 15;
    const step = width / this.time.ticks;
    const peak = Math.max(...this.activity);
    const [from, to] = this.range ?? [0, this.time.ticks];
    if (this.range) {
      context.fillStyle = theme.chosen;
      context.fillRect(from * step, 0, (to - from) * step, clientHeight);
    }

    this.activity.forEach((weight, tick) => {
      const [left, right] = [tick, tick + 1].map((edge) => Math.round(edge * step));
      context.fillStyle = tick >= from && tick < to ? theme.accent : theme.line;
      context.fillRect(left, height, Math.max(1, right - left), (-(height - 3) * weight) / peak);
    });

    context.fillStyle = theme.faint;

    const duration = this.seconds(this.time.ticks);
    const gap = roundStep((duration * 100) / width);
    for (let mark = 0; mark * gap < duration; mark++) {
      const x = Math.round(((mark * gap) / duration) * width);
      context.fillRect(x, height, 1, 12);
      context.fillText(`${Number((mark * gap).toPrecision(6))} s`, x + 4, height + 8);
    }
  }
}
