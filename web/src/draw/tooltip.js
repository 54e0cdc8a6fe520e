// Tells what is under the mouse on a canvas, also when the picture moves and the mouse does not.

import { el } from "./dom.js";

export class Tooltip {
  /**
   * @param {HTMLElement} canvas
   * @param {(x: number, y: number) => HTMLElement[]} describe a place on it; empty if nothing is there
   * @param {string} id
   */
  constructor(canvas, describe, id) {
    this.canvas = canvas;
    this.describe = describe;
    this.element = el("div", { id, class: "tooltip", hidden: "" });
    /** @type {{clientX: number, clientY: number} | null} */
    this.mouse = null;
    /** @param {MouseEvent | null} event */
    const follow = (event) => {
      this.mouse = event;
      this.refresh();
    };
    canvas.addEventListener("mousemove", follow);
    canvas.addEventListener("mouseleave", () => follow(null));
    addEventListener("scroll", () => this.refresh());
  }

  refresh() {
    const { canvas, element, mouse } = this;
    element.hidden = true;
    if (!mouse) return;
    const { left, top } = canvas.getBoundingClientRect();
    const lines = this.describe(mouse.clientX - left, mouse.clientY - top);
    canvas.style.cursor = lines.length > 0 ? "pointer" : "";
    if (lines.length === 0) return;
    element.hidden = false;
    element.replaceChildren(...lines);
    const x = Math.min(mouse.clientX + 12, innerWidth - element.offsetWidth - 8);
    const y = Math.min(mouse.clientY + 16, innerHeight - element.offsetHeight - 8);
    element.style.translate = `${Math.max(0, x)}px ${Math.max(0, y)}px`;
  }
}
