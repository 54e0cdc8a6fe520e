// Zoom and search inside the SVG of `proflens flame`. See src/views/flame/flame_svg.cpp.

import { formatPercent, percentOf } from "./state/format.js";
import { fittedLabel } from "./state/names.js";
import { readPayload } from "./state/payload.js";
import { Search } from "./state/search.js";
import { StackSets } from "./state/stack_sets.js";

/** @import { Named, SvgData } from "./state/types.js" */

// The widths are estimates, as in the program, since measuring thousands of labels is slow.
const LETTER_PIXELS = 7.25;
const PADDING_PIXELS = 6;
const FIGURE_LINES = { single: 1, compared: 3 };

/** @param {string} id */
function part(id) {
  return /** @type {SVGElement} */ (document.querySelector(`#${id}`));
}

/** Asking lays out the whole picture if it has changed, so not for each box. */
function graphWidth() {
  return document.documentElement.clientWidth * 0.98;
}

/** @param {number} pixels */
function lettersIn(pixels) {
  return Math.floor((pixels - PADDING_PIXELS) / LETTER_PIXELS);
}

/**
 * @param {Element} group
 * @param {Named[]} routines
 */
function readBox(group, routines) {
  const [title, rect, text] = /** @type {SVGElement[]} */ ([...group.children]);
  const [depth, offset, weight] = `${group.getAttribute("data-box")}`.split(" ").map(Number);
  const lines = `${title.textContent}`.split("\n");
  const routine = Number(group.getAttribute("data-key") ?? -1); // a box for narrower ones has none
  const named = routines[routine] ?? { name: lines[0], label: [] };
  return { group, rect, text, depth, offset, weight, lines, routine, named };
}
/** @typedef {ReturnType<typeof readBox>} Box */

class Graph {
  /**
   * @param {SvgData} data
   * @param {StackSets | null} stacks
   */
  constructor(data, stacks) {
    this.data = data;
    this.stacks = stacks;
    this.boxes = [...part("frames").children].map((group) => readBox(group, data.routines));
    this.boxOfGroup = new Map(this.boxes.map((box) => [box.group, box]));
    this.widest = this.boxes[0];
    this.sought = "";
    this.verdict = "";
    /** @type {Box[]} widest first */
    this.found = [];
    this.current = -1;
  }

  /** @param {Event} event */
  boxAt({ target }) {
    return this.boxOfGroup.get(/** @type {Element} */ (/** @type {Node} */ (target).parentNode));
  }

  /** @param {Box} target */
  zoomTo(target) {
    this.widest = target;
    const pixels = graphWidth();
    for (const box of this.boxes) {
      const left = Math.max(0, (box.offset - target.offset) / target.weight);
      const right = Math.min(1, (box.offset + box.weight - target.offset) / target.weight);
      const inside = right > left && (box.depth > target.depth || right - left === 1);
      box.group.classList.toggle("hidden", !inside);
      if (!inside) continue;
      box.group.classList.toggle("above", box.depth < target.depth);
      box.rect.setAttribute("x", `${100 * left}%`);
      box.rect.setAttribute("width", `${100 * (right - left)}%`);
      box.text.setAttribute("x", `${100 * left}%`);
      box.text.textContent = fittedLabel(box.named, lettersIn((right - left) * pixels));
    }
    part("reset").classList.toggle("hidden", target === this.boxes[0]);
  }

  /**
   * The figures have a line of their own, and the name gives way as a label does.
   * @param {Box} box
   */
  describe({ lines, named, routine }) {
    const isCompared = routine >= 0 && part("frames").classList.contains("compared");
    const count = FIGURE_LINES[isCompared ? "compared" : "single"];
    const room = lettersIn(graphWidth());
    const name = named.name.length <= room ? named.name : fittedLabel(named, room);
    const withHome = [name, ...lines.slice(1, -count)].join(" · ");
    part("details").textContent = withHome.length <= room ? withHome : name;
    part("figures").textContent = lines.slice(-count).join(" · ");
  }

  /** @param {string} text */
  searchFor(text) {
    const search = new Search(text);
    const marked = text ? search.mark(this.data.routines) : new Uint8Array();
    const hasMatch = marked.includes(1);
    let drawn = 0;
    let countedUntil = 0; // boxes are in preorder, so nested matches come right after their ancestor
    for (const box of this.boxes) {
      const isFound = marked[box.routine] === 1;
      box.group.classList.remove("current");
      box.group.classList.toggle("found", isFound);
      box.group.classList.toggle("faded", hasMatch && !isFound);
      if (!isFound || box.offset < countedUntil) continue;
      drawn += box.weight;
      countedUntil = box.offset + box.weight;
    }
    this.sought = text;
    this.found = this.boxes
      .filter((box) => marked[box.routine])
      .sort((a, b) => b.weight - a.weight);
    this.current = -1;
    this.verdict = text && this.verdictOf(search, marked, drawn);
    part("matched").textContent = this.verdict + (this.found.length > 0 ? ". Enter: next box" : "");
  }

  /**
   * @param {Search} search
   * @param {Uint8Array} marked
   * @param {number} drawn the weight of the boxes that match
   */
  verdictOf(search, marked, drawn) {
    const isBound = this.data.pruned && !this.stacks;
    if (!marked.includes(1))
      return isBound && !search.problem ? "No box matches" : search.failure();
    /** @param {number} weight */
    const share = (weight) => formatPercent(percentOf(weight, this.data.total));
    const matched = this.stacks?.under(marked) ?? drawn;
    const unseen =
      matched > drawn ? `; ${share(matched - drawn)} of the total is too narrow to draw` : "";
    const how = search.problem ? " as plain text" : "";
    return `Matched ${isBound ? "at least " : ""}${share(matched)} of the total${how}${unseen}`;
  }

  /** @param {1 | -1} step */
  goToMatch(step) {
    const { found } = this;
    if (found.length === 0) return;
    found[this.current]?.group.classList.remove("current");
    const from = this.current < 0 && step < 0 ? 0 : this.current;
    this.current = (from + step + found.length) % found.length;
    const box = found[this.current];
    if (box.group.classList.contains("hidden")) this.zoomTo(this.boxes[0]);
    box.group.classList.add("current");
    this.describe(box);
    part("matched").textContent = `${this.verdict}. Box ${this.current + 1} of ${found.length}`;
    scrollTo(0, Number(box.rect.getAttribute("y")) - innerHeight / 2);
  }
}

/** @param {Graph} graph */
function listen(graph) {
  const [root] = graph.boxes;
  const ask = () =>
    graph.searchFor(
      prompt("Search for text or a regular expression", graph.sought) ?? graph.sought,
    );
  part("frames").addEventListener("click", (event) =>
    graph.zoomTo(graph.boxAt(event) ?? graph.widest),
  );
  part("frames").addEventListener("mouseover", (event) => {
    const box = graph.boxAt(event);
    if (box) graph.describe(box);
  });
  part("reset").addEventListener("click", () => graph.zoomTo(root));
  part("search").addEventListener("click", ask);
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      graph.searchFor("");
      graph.zoomTo(root);
    } else if (event.key === "Enter") {
      graph.goToMatch(event.shiftKey ? -1 : 1);
    } else if (event.key === "/" || (event.key === "f" && (event.ctrlKey || event.metaKey))) {
      event.preventDefault();
      ask();
    }
  });
  addEventListener("resize", () => graph.zoomTo(graph.widest));
  addEventListener("scroll", () => part("header").setAttribute("y", `${scrollY}`));
}

readPayload(part("payload").textContent ?? "").then((payload) => {
  const data = /** @type {SvgData} */ (payload.data);
  const graph = new Graph(data, data.hasStacks ? new StackSets(payload.numbers) : null);
  listen(graph);
  part("details").textContent = "Click a box to zoom · / searches · Esc resets";
  part("search").classList.remove("hidden");
  document.documentElement.setAttribute("width", "100%");
  graph.zoomTo(graph.widest);
  // A tall graph has only a few thin towers at its top.
  scrollTo(0, Number(graph.widest.rect.getAttribute("y")) + 40 - innerHeight);
  document.documentElement.dataset.ready = "true";
});
