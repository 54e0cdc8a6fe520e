// A lane for each thread. Only those in sight are drawn, and have labels.

import { derived } from "../state/derived.js";
import { formatPercent, formatWeight } from "../state/format.js";
import { labelOf } from "../state/names.js";
import { shareOf, shifted } from "../state/time_axis.js";
import { amountText } from "../state/wording.js";
import { el } from "./dom.js";
import { paintLane, paintRange } from "./lane_paint.js";
import { Surface } from "./surface.js";
import { momentLines, onOwnKeys, onTimeGestures, showSpan, windowKeys } from "./time_gestures.js";
import { Tooltip } from "./tooltip.js";

/** @import { LaneRow } from "../state/lane_rows.js" */
/** @import { Lanes } from "../state/lanes.js" */
/** @import { Range, Update } from "../state/view.js" */

const ROW = 20;
const KEYS =
  "Lanes. Up and Down move, Enter picks and h hides. Plus and minus zoom, Left and Right pan. " +
  "Comma and full stop step through the samples.";

export class LaneList {
  /**
   * @param {Lanes} lanes
   * @param {Update} update
   */
  constructor(lanes, update) {
    const { model } = lanes;
    this.lanes = lanes;
    this.update = update;
    this.surface = new Surface({}, () => this.draw());
    this.labels = el("div", { class: "gutter" });
    const sheet = el("div", { class: "sheet" }, this.labels, this.surface.canvas);
    this.spacer = el("div", {}, sheet);
    const attributes = { id: "lanes", tabindex: "0", role: "application", "aria-label": KEYS };
    this.element = el("div", attributes, this.spacer);
    this.status = el("div", { id: "moment", role: "status" });
    this.tooltip = new Tooltip(
      this.surface.canvas,
      (x, y) => this.describeAt(x, y),
      "lane-tooltip",
    );
    this.top = 0;
    /** The keyboard's row. */
    this.cursor = 0;
    /** @type {number | null} the time of the keyboard's sample */
    this.moment = null;
    /** @type {Range} while it is dragged */
    this.dragged = null;
    const place = () => [lanes.rows(), this.top, this.surface.height, model.weights()];
    this.label = derived(
      () => [...place(), this.cursor],
      () => this.writeLabels(),
    );
    this.paint = derived(
      () => [
        ...place(),
        ...[this.surface.width, this.surface.theme(), `${lanes.window()}`],
        ...[model.matchedTips(), lanes.chosen(), this.dragged, this.moment],
      ],
      () => this.paintLanes(),
    );

    this.element.addEventListener("scroll", () => {
      this.top = Math.round(this.element.scrollTop);
      this.draw();
    });
    this.element.addEventListener("blur", () => this.tell("", null));
    onTimeGestures(this.surface, lanes, update, {
      click: (_, y) => this.pick(this.rowAt(y)),
      preview: (range) => {
        this.dragged = range;
        this.draw();
      },
    });
    onOwnKeys(this.element, {
      ...windowKeys(lanes, update),
      ArrowUp: () => this.moveCursor(this.cursor - 1),
      ArrowDown: () => this.moveCursor(this.cursor + 1),
      Enter: () => this.pick(lanes.rows()[this.cursor]),
      h: () => this.hide(lanes.rows()[this.cursor]),
      ",": () => this.stepSample(-1),
      ".": () => this.stepSample(1),
    });
  }

  /** @param {number} y */
  rowAt(y) {
    return this.lanes.rows().at(Math.floor(Math.max(0, y + this.top) / ROW));
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  describeAt(x, y) {
    const thread = this.rowAt(y)?.thread ?? -1;
    const width = Math.round(this.surface.width);
    return thread < 0 ? [] : momentLines(this.lanes, this.lanes.momentAt(thread, x, width));
  }

  /** @param {LaneRow | undefined} row */
  pick(row) {
    if (!row || row.thread < 0) return;
    const isPicked = row.thread === this.lanes.model.view.thread;
    this.update({ thread: isPicked ? -1 : row.thread, host: 0 });
  }

  /** @param {LaneRow | undefined} row */
  hide(row) {
    if (row)
      this.update({ hidden: [...new Set([...this.lanes.model.view.hidden, ...row.threads])] });
  }

  /**
   * @param {string} text
   * @param {number | null} moment
   */
  tell(text, moment) {
    this.status.textContent = text;
    this.moment = moment;
    this.draw();
  }

  /** @param {number} to */
  moveCursor(to) {
    const row = this.lanes.rows()[to];
    if (!row) return;
    this.cursor = to;
    const lowest = (to + 1) * ROW - this.surface.height;
    this.element.scrollTop = Math.min(to * ROW, Math.max(this.top, lowest));
    this.tell(`${row.label}: ${amountText(this.lanes.model, this.lanes.weightOf(row))}`, null);
  }

  /** @param {number} direction */
  stepSample(direction) {
    const { lanes } = this;
    const thread = lanes.rows()[this.cursor]?.thread ?? -1;
    if (thread < 0) return;
    const [tracks, span] = [lanes.tracks(), lanes.window()];
    const from = this.moment ?? (direction > 0 ? span[0] - 1 : span[1]);
    const index = tracks.neighbour(thread, from, direction);
    if (index < 0) return;
    const time = tracks.samples.time[index];
    const share = shareOf(span, time);
    if (share < 0 || share >= 1) showSpan(lanes, this.update, shifted(span, share - 0.5));
    const { text, stack } = lanes.describe({ tracks, index, thread });
    this.tell([text, stack.map(labelOf).join(" ← ")].filter(Boolean).join(", in "), time);
  }

  /** Each with its number and its top. */
  rowsInSight() {
    const first = Math.floor(this.top / ROW);
    return this.lanes
      .rows()
      .slice(first, Math.ceil((this.top + this.surface.height) / ROW))
      .map((row, at) => ({ row, number: first + at, y: (first + at) * ROW - this.top }));
  }

  draw() {
    const count = this.lanes.rows().length;
    this.cursor = Math.max(0, Math.min(this.cursor, count - 1));
    this.element.style.setProperty("--whole", `${count * ROW}px`);
    if (this.surface.width === 0) return;
    this.label();
    this.paint();
  }

  writeLabels() {
    const { model } = this.lanes;
    const labels = this.rowsInSight().map(({ row, number, y }) => {
      const weight = this.lanes.weightOf(row);
      const hide = el("span", { class: "hide", title: "Hide (h)" }, "×");
      const label = el(
        "div",
        { class: row.thread < 0 ? "process" : "lane" },
        el("span", { class: "title", title: row.label }, row.label),
        el("span", { class: "weight" }, formatWeight(weight, model.weights().unit)),
        el("span", { class: "share" }, formatPercent(model.percent(weight))),
        hide,
      );
      label.classList.toggle("picked", row.thread >= 0 && row.thread === model.view.thread);
      label.classList.toggle("cursor", number === this.cursor);
      label.style.top = `${y}px`;
      label.addEventListener("click", ({ target }) => {
        this.cursor = number;
        if (target === hide) this.hide(row);
        else this.pick(row);
      });
      return label;
    });
    this.labels.replaceChildren(...labels);
  }

  paintLanes() {
    const { lanes, surface } = this;
    const { view } = lanes.model;
    const context = surface.blank(11);
    const width = Math.round(surface.width);
    for (const { row, number, y } of this.rowsInSight()) {
      if (row.thread < 0) continue;
      context.fillStyle = surface.theme().chosen;
      if (row.thread === view.thread) context.fillRect(0, y, width, ROW);
      paintLane(surface, lanes.pixels(row.thread, width), y, ROW);
      if (number !== this.cursor || this.moment === null) continue;
      context.fillStyle = surface.theme().ink;
      context.fillRect(Math.round(width * shareOf(lanes.window(), this.moment)), y, 2, ROW);
    }
    paintRange(surface, lanes.window(), this.dragged ?? view.range);
    this.tooltip.refresh();
  }
}
