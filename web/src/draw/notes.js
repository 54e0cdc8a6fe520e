// What qualifies a page's figures. It stands above them, and does not scroll away.

import { flagsText } from "../state/flags.js";
import { counted } from "../state/format.js";
import { groupMessages } from "../state/warnings.js";
import { el } from "./dom.js";

const LINES_OF_MESSAGES = 4; // unless there are more warnings; other notes wait behind a click

/**
 * @param {string} summary
 * @param {string[]} texts that a click shows
 */
function expandable(summary, texts) {
  if (texts.length === 0) return el("p", {}, summary);
  return el(
    "details",
    {},
    el("summary", {}, summary),
    el("pre", { tabindex: "0" }, texts.join("\n")),
  );
}

/** @param {import("../state/warnings.js").Message} message */
function messageLine({ isWarning, summary, details }) {
  const element = expandable(isWarning ? summary : `Note: ${summary}`, details);
  element.classList.toggle("warning", isWarning);
  return element;
}

/** @param {import("../state/types.js").Notes} notes */
export function notesPanel({ headline, caveats, flags, messages }) {
  const grouped = groupMessages(messages);
  const count = Math.max(LINES_OF_MESSAGES, grouped.filter(({ isWarning }) => isWarning).length);
  const others = grouped
    .slice(count)
    .map(({ summary, details }) => [summary, ...details].join("\n"));
  const caveat = caveats.filter(Boolean).join(" ");
  const parts = [
    headline && el("p", { id: "headline" }, headline),
    flags.length > 0 &&
      el("p", { id: "made-with" }, "Made with ", el("code", {}, flagsText(flags))),
    ...grouped.slice(0, count).map(messageLine),
    caveat && el("p", {}, caveat),
    others.length > 0 && expandable(counted(others.length, "more note"), others),
  ].filter((part) => part instanceof HTMLElement);
  return el("aside", { id: "notes", "aria-label": "Notes" }, ...parts);
}
