// Sorts a page's messages into those that stay in view and those that wait behind a click.

/**
 * Many runs get the same warning, each with its own file and figures. Those are one entry, led by
 * the one with the largest percentage.
 * @param {string[]} messages
 * @returns {{warnings: string[][], notes: string[]}}
 */
export function sortMessages(messages) {
  /** @type {Map<string, string[]>} */
  const alike = new Map();
  const notes = [];
  for (const message of messages) {
    const text = message.replace(/^(warning|note): /, "");
    const kind = text.split("\n")[0].replace(/^\S+: |[\d.]+/g, "");
    if (!message.startsWith("warning: ")) notes.push(text);
    else if (!alike.get(kind)?.push(text)) alike.set(kind, [text]);
  }
  /** @param {string} text */
  const size = (text) => Number(/([\d.]+)%/.exec(text)?.[1] ?? 0);
  const warnings = [...alike.values()].map((texts) => texts.sort((a, b) => size(b) - size(a)));
  return { warnings, notes };
}
