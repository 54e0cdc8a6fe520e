// The Source and Instructions tabs. What qualifies the code stands above it, and does not scroll.

import { hotLines, listedFiles } from "../state/code.js";
import { formatWeight, percentOf } from "../state/format.js";
import { baseName, labelOf } from "../state/names.js";
import { button, el, picker, remark } from "./dom.js";
import { nameElement } from "./name.js";
import { numberCell, percentCell } from "./table.js";

/** @import { Model } from "../state/model.js" */
/** @import { Code, SourceLine } from "../state/types.js" */
/** @import { Update } from "../state/view.js" */

/**
 * @typedef {object} Listing
 * @property {string[]} headings of the columns before the text
 * @property {HTMLElement[]} bodies
 * @property {HTMLElement[]} hot rows, in the order to visit them
 * @property {string[]} problems
 */

/**
 * @param {Code} code
 * @param {number} weight
 */
function shareCell(code, weight) {
  return weight ? percentCell(percentOf(weight, code.weight)) : numberCell("");
}

/**
 * @param {HTMLElement[]} shares
 * @param {string} place
 * @param {string} text
 */
function codeRow(shares, place, text) {
  return el("tr", {}, ...shares, el("td", { class: "place" }, place), el("td", {}, text));
}

/** @param {Code} code */
function fileProblems({ files }) {
  const changed = files.filter((file) => file.changed).map(({ path }) => baseName(path));
  const problems =
    changed.length > 0
      ? [`Newer than the binary, so the text may not fit the line numbers: ${changed.join(", ")}.`]
      : [];
  if (files.length === 0 || files[0].lines.some(({ text }) => text !== null)) return problems;
  const remedy = "Make the page again with --source-dir DIR, or --remap-source OLD=NEW.";
  return [`${files[0].path} was not found. ${remedy}`, ...problems];
}

/**
 * @param {Code} code
 * @returns {Listing}
 */
function sourceListing(code) {
  /** @type {Map<SourceLine, HTMLElement>} */
  const rows = new Map();
  const bodies = listedFiles(code).map(({ path, lines }) => {
    const title = lines.some(({ text }) => text !== null) ? path : `${path} (not found)`;
    const body = el(
      "tbody",
      {},
      el("tr", {}, el("th", { colspan: "4", scope: "rowgroup" }, title)),
    );
    lines.forEach((line, index) => {
      const shares = [shareCell(code, line.inclusive), shareCell(code, line.self)];
      const row = codeRow(shares, `${line.number}`, line.text ?? "");
      row.classList.toggle("after-gap", index > 0 && lines[index - 1].number + 1 !== line.number);
      rows.set(line, row);
      body.append(row);
    });
    return body;
  });
  const none = "No source lines are known: build with -g, or make the page with --debug-dir DIR.";
  return {
    headings: ["With inlined", "Self", "Line"],
    bodies,
    hot: hotLines(code).flatMap((line) => rows.get(line) ?? []),
    problems: bodies.length > 0 ? fileProblems(code) : [none],
  };
}

/**
 * @param {Code} code
 * @returns {Listing}
 */
function instructionListing(code) {
  const lines = code.files.flatMap(({ path, lines }) =>
    lines.map(({ number, text }) => `${baseName(path)}:${number}  ${text?.trim() ?? ""}`),
  );
  const body = el("tbody");
  /** @param {string} text */
  const addSource = (text) => {
    body.appendChild(codeRow([numberCell("")], "", text)).className = "source";
  };
  const rows = code.instructions.map(({ address, text, weight, line, outerLine }, index) => {
    const last = code.instructions[index - 1];
    const outerChanges = outerLine !== last?.outerLine;
    if (outerLine !== null && (outerChanges || (line === outerLine && line !== last.line)))
      addSource(lines[outerLine]);
    if (line !== null && line !== outerLine && (outerChanges || line !== last.line))
      addSource(`  ${lines[line]}`);
    return { weight, row: body.appendChild(codeRow([shareCell(code, weight)], address, text)) };
  });
  return {
    headings: ["Self", "Address"],
    bodies: [body],
    hot: rows
      .filter(({ weight }) => weight > 0)
      .sort((a, b) => b.weight - a.weight)
      .map(({ row }) => row),
    problems: code.whyNoInstructions ? [`No instructions: ${code.whyNoInstructions}.`] : [],
  };
}

/**
 * Says whose code it is, and offers the others.
 * @param {Model} model
 * @param {Code} shown
 * @param {Update} update
 */
function hostLine(model, shown, update) {
  const choices = model.code();
  /** @param {Code} code */
  const choice = ({ host: routine, files }) => {
    if (routine === model.chosen())
      return `Its own code${files[0] ? `, in ${baseName(files[0].path)}` : ""}`;
    const host = model.data.routines[routine];
    return `In ${labelOf(host)} ${model.namesakes.hint(host)}`.trim();
  };
  const hosts = picker("Whose code", choices.map(choice), (host) => update({ host }));
  hosts.id = "hosts";
  hosts.selectedIndex = choices.indexOf(shown);
  if (shown.host === model.chosen())
    return choices.length > 1 ? el("div", { id: "host" }, hosts) : "";
  const name = nameElement(model.data.routines[shown.host], model.namesakes);
  return el("div", { id: "host" }, el("span", {}, "Inlined into"), name, hosts);
}

/** @param {Model} model */
function whyNoCode(model) {
  const hasAny = model.data.code.some(({ routine }) => routine > 0 && routine === model.chosen());
  if (hasAny) return "In this selection it ran in no function whose code is in the page.";
  return "The page has the code of the functions with the most samples of their own. For more, make it again with a higher --annotate N.";
}

/**
 * @param {Model} model
 * @param {Update} update
 * @param {"source" | "instructions"} kind
 * @returns {import("./details.js").Panel}
 */
export function codePanel(model, update, kind) {
  const code = model.code()[model.view.host] ?? model.code().at(0);
  if (!code) return { element: remark(whyNoCode(model)) };
  const { headings, bodies, hot, problems } =
    kind === "source" ? sourceListing(code) : instructionListing(code);
  const cells = headings.map((heading) => el("th", { class: "number" }, heading));
  const head = el(
    "thead",
    {},
    el("tr", {}, ...cells, el("th", {}, kind === "source" ? "Source" : "Instruction")),
  );
  const attributes = {
    id: "code",
    class: "scroller",
    tabindex: "0",
    role: "group",
    "aria-label": "Code",
  };
  const scroller = el("div", attributes, el("table", { class: "code" }, head, ...bodies));

  let at = -1;
  const place = el("span", { id: "hot-place" });
  const step = () => {
    if (hot.length === 0) return;
    hot[at]?.classList.remove("peak");
    at = (at + 1) % hot.length;
    hot[at].classList.add("peak");
    place.textContent = `${at + 1} of ${hot.length}`;
    scroller.scrollTop = hot[at].offsetTop - scroller.clientHeight / 2;
  };
  const next = button({ id: "next-hot", title: "Or press n" }, step, "Next hot line");
  next.hidden = hot.length === 0;
  const weight = formatWeight(code.weight, model.weights().unit);
  const where = code.host === model.chosen() ? "in this function" : "that it has there";
  const scope = model.weights().isWhole ? "" : ", for all threads and the whole time";
  const basis = el("span", { id: "basis" }, `Percentages are of the ${weight} ${where}${scope}.`);
  const header = el(
    "header",
    {},
    hostLine(model, code, update),
    el("div", {}, basis, place, next),
    ...problems.map((problem) => el("p", { class: "warning" }, problem)),
  );
  return { element: el("div", { id: "listing" }, header, scroller), step };
}
