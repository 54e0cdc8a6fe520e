// A flame graph on a canvas, root at the top. Only the boxes in sight are laid out and drawn.

import { blankCanvas, el, themeColor } from "./dom.js";
import { fittedLabel } from "./labels.js";

/** @import { Branch, Explorer } from "./branches.js" */

/**
 * @typedef {object} Scene
 * @property {Explorer} explorer
 * @property {Branch} zoomed
 * @property {Uint8Array | null} matches for each routine
 * @property {number} chosen a routine
 * @property {(branch: Branch) => string} color
 *
 * @typedef {object} FlameHost
 * @property {(branch: Branch) => string} label
 * @property {(branch: Branch) => string[]} describe
 * @property {(branch: Branch) => void} zoom
 *
 * @typedef {{branch: Branch, x: number, width: number}} Box
 */

const ROW = 19;
// Labels are cut by an average letter; the canvas squeezes those that come out wider.
const TYPICAL_NAME = "Parser::next_token";
const NARROWEST = 0.5;
const ROWS_ABOVE_ZOOM = 2;

/**
 * From the root down to the branch itself.
 * @param {Branch} branch
 */
export function lineage(branch) {
  const line = [branch];
  for (let above = branch.parent; above; above = above.parent) line.push(above);
  return line.reverse();
}

export class Flame {
  /** @param {FlameHost} host */
  constructor(host) {
    this.host = host;
    this.canvas = el("canvas");
    this.spacer = el("div", {}, this.canvas);
    this.element = el("div", { id: "flame", tabindex: "0", role: "application" }, this.spacer);
    this.element.ariaLabel = "Flame graph. Arrows move, Enter zooms in and Escape zooms out.";
    this.tooltip = el("div", { id: "tooltip", hidden: "" });
    this.status = el("span", { id: "status", role: "status" });
    /** @type {Scene | null} */
    this.scene = null;
    /** @type {Box[][]} */
    this.rows = [];
    /** @type {Branch | null} the keyboard's place */
    this.cursor = null;

    this.canvas.addEventListener("mousemove", (event) => this.hover(event));
    this.canvas.addEventListener("mouseleave", () => (this.tooltip.hidden = true));
    this.canvas.addEventListener("click", (event) => {
      const branch = this.branchAt(event);
      this.tooltip.hidden = true;
      if (branch) host.zoom(branch);
    });
    this.element.addEventListener("keydown", (event) => this.press(event));
    for (const change of ["scroll", "focus", "blur"]) {
      this.element.addEventListener(change, () => this.draw());
    }
    new ResizeObserver(() => this.draw()).observe(this.element);
  }

  /** @param {Scene} scene */
  show(scene) {
    const moved = scene.zoomed !== this.scene?.zoomed;
    this.scene = scene;
    if (moved) {
      this.moveCursor(scene.zoomed);
      const depth = lineage(scene.zoomed).length - 1;
      const { scrollTop, clientHeight } = this.element;
      if (depth * ROW < scrollTop || depth * ROW > scrollTop + clientHeight / 3) {
        const top = Math.max(0, depth - ROWS_ABOVE_ZOOM) * ROW;
        this.spacer.style.height = `${top + clientHeight}px`;
        this.element.scrollTop = top;
      }
    }
    this.draw();
  }

  /** @param {Branch} branch */
  moveCursor(branch) {
    this.cursor = branch;
    this.status.textContent = this.host.describe(branch).join(" · ");
  }

  /**
   * @param {Scene} scene
   * @param {number} depth
   */
  layOut({ explorer, zoomed }, depth) {
    const width = this.element.clientWidth;
    const scale = width / zoomed.weight;
    this.rows = lineage(zoomed).map((branch) => [{ branch, x: 0, width }]);
    while (this.rows.length < depth) {
      /** @type {Box[]} */
      const row = [];
      for (const box of this.rows[this.rows.length - 1]) {
        let x = box.x;
        for (const branch of explorer.children(box.branch)) {
          if (branch.weight * scale < NARROWEST) break;
          row.push({ branch, x, width: branch.weight * scale });
          x += branch.weight * scale;
        }
      }
      if (row.length === 0) break;
      this.rows.push(row);
    }
  }

  draw() {
    const scene = this.scene;
    if (!scene) return;
    const { scrollTop, clientHeight } = this.element;
    const first = Math.floor(scrollTop / ROW);
    const count = Math.ceil(clientHeight / ROW) + 1;
    this.layOut(scene, first + count + Math.ceil(count / 2));
    this.spacer.style.height = `${Math.max(this.rows.length * ROW, scrollTop + clientHeight)}px`;
    this.canvas.style.height = `${clientHeight}px`;

    const context = blankCanvas(this.canvas);
    const ink = themeColor("ink");
    const letter = context.measureText(TYPICAL_NAME).width / TYPICAL_NAME.length;
    const above = lineage(scene.zoomed).length - 1;
    const cursor = this.element.matches(":focus-visible") ? this.cursor : null;
    context.strokeStyle = ink;
    this.rows.slice(first, first + count).forEach((row, index) => {
      const y = (first + index) * ROW - scrollTop;
      for (const { branch, x, width } of row) {
        const faded = scene.matches ? !scene.matches[branch.routine] : first + index < above;
        const inner = width > 3 ? width - 1 : width;
        context.globalAlpha = faded ? 0.25 : 1;
        context.fillStyle = scene.color(branch);
        context.fillRect(x, y, inner, ROW - 1);
        context.globalAlpha = 1;
        if (branch === cursor || (branch.routine === scene.chosen && width > 5)) {
          const edge = branch === cursor ? 3 : 1;
          context.lineWidth = edge;
          context.strokeRect(x + edge / 2, y + edge / 2, inner - edge, ROW - 1 - edge);
        }
        if (width < 28) continue;
        context.fillStyle = faded ? ink : "#111";
        const label = fittedLabel(this.host.label(branch), Math.floor((width - 8) / letter));
        context.fillText(label, x + 4, y + ROW / 2, width - 8);
      }
    });
  }

  /** @param {MouseEvent} event */
  branchAt({ offsetX, offsetY }) {
    const row = this.rows[Math.floor((offsetY + this.element.scrollTop) / ROW)];
    return row?.find(({ x, width }) => offsetX >= x && offsetX < x + width)?.branch;
  }

  /** @param {MouseEvent} event */
  hover(event) {
    const branch = this.branchAt(event);
    const tooltip = this.tooltip;
    tooltip.hidden = !branch;
    this.canvas.style.cursor = branch ? "pointer" : "";
    if (!branch) return;
    tooltip.replaceChildren(...this.host.describe(branch).map((line) => el("div", {}, line)));
    const left = Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 8);
    const top = Math.min(event.clientY + 16, innerHeight - tooltip.offsetHeight - 8);
    tooltip.style.translate = `${left}px ${top}px`;
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { cursor, scene } = this;
    if (!cursor || !scene || event.altKey) return;
    const depth = lineage(cursor).length - 1;
    const row = this.rows[depth]?.map((box) => box.branch) ?? [];
    /** @type {Record<string, Branch | null | undefined>} */
    const moves = {
      ArrowUp: cursor.parent,
      ArrowDown: this.rows[depth + 1]?.find((box) => box.branch.parent === cursor)?.branch,
      ArrowLeft: row[row.indexOf(cursor) - 1],
      ArrowRight: row[row.indexOf(cursor) + 1],
    };
    if (event.key === "Enter") this.host.zoom(cursor);
    if (event.key === "Backspace") this.host.zoom(scene.zoomed.parent ?? scene.zoomed);
    if (!(event.key in moves)) return;
    event.preventDefault();
    const target = moves[event.key] ?? cursor;
    this.moveCursor(target);
    const y = (lineage(target).length - 1) * ROW;
    const { scrollTop, clientHeight } = this.element;
    this.element.scrollTop = Math.min(y, Math.max(scrollTop, y + ROW - clientHeight));
    this.draw();
  }
}
