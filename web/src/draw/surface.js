// A canvas that knows its size and colours without asking the browser, which would first lay out
// the whole page.

import { derived } from "../state/derived.js";
import { el } from "./dom.js";

const THEME_COLORS = /** @type {const} */ ([
  "paper",
  "ink",
  "faint",
  "line",
  "accent",
  "chosen",
  "found",
  "rest",
  "running",
  "preempted",
  "lock",
  "waiting",
  "opacity",
]);

export class Surface {
  /**
   * @param {Record<string, string>} attributes
   * @param {() => void} resized
   */
  constructor(attributes, resized) {
    this.canvas = el("canvas", attributes);
    this.context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    this.width = 0;
    this.height = 0;
    this.theme = derived(
      () => [document.documentElement.dataset.theme],
      () => {
        const style = getComputedStyle(document.body);
        const pairs = THEME_COLORS.map((name) => [name, style.getPropertyValue(`--${name}`)]);
        /** @type {Record<typeof THEME_COLORS[number], string>} */
        const colors = Object.fromEntries(pairs);
        return { ...colors, font: style.fontFamily };
      },
    );
    new ResizeObserver(([{ contentRect }]) => {
      this.width = contentRect.width;
      this.height = contentRect.height;
      resized();
    }).observe(this.canvas);
  }

  /**
   * Clears it, and matches it to the screen's pixels.
   * @param {number} fontSize
   */
  blank(fontSize) {
    const { canvas, context } = this;
    const [width, height] = [this.width, this.height].map((size) =>
      Math.round(size * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    context.resetTransform();
    context.clearRect(0, 0, width, height);
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = `${fontSize}px ${this.theme().font}`;
    context.textBaseline = "middle";
    return context;
  }
}
