// Makes a page's messages few and short enough to stay in view.

const LONGEST_LINE = 220;

/**
 * @typedef {object} Message
 * @property {boolean} isWarning
 * @property {string} summary
 * @property {string[]} details
 */

/**
 * Many runs get the same message, each with its own file and figures. Those become one, led by the
 * one with the largest percentage.
 * @param {string[]} alike
 * @returns {Message}
 */
function summarize(alike) {
  /** @param {string} text */
  const size = (text) => Number(/([\d.]+)%/.exec(text)?.[1] ?? 0);
  const [first, ...others] = alike
    .map((text) => text.replace(/^\w+: /, ""))
    .sort((a, b) => size(b) - size(a));
  const [line, ...rest] = first.split("\n");
  // What makes a line long is a function's name in its middle.
  const isLong = line.length > LONGEST_LINE;
  const brief = isLong
    ? `${line.slice(0, 0.7 * LONGEST_LINE)} … ${line.slice(-0.2 * LONGEST_LINE)}`
    : line;
  return {
    isWarning: alike[0].startsWith("warning: "),
    summary:
      brief.replace(/:$/, "") + (others.length > 0 ? ` (and ${others.length} more like it)` : ""),
    details: [...(isLong ? [line] : []), ...rest, ...others],
  };
}

/**
 * Warnings first.
 * @param {string[]} messages
 */
export function groupMessages(messages) {
  /** @type {Map<string, string[]>} */
  const byKind = new Map();
  for (const message of messages) {
    const kind = message.split("\n")[0].replace(/(?<=^\w+: )\S+|[\d.]+/g, "");
    if (!byKind.get(kind)?.push(message)) byKind.set(kind, [message]);
  }
  return [...byKind.values()]
    .map(summarize)
    .sort((a, b) => Number(b.isWarning) - Number(a.isWarning));
}
