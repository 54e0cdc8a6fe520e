/**
 * Text that is no regular expression, such as `operator++(`, is sought as it is. Case counts only
 * when the text has a capital.
 * @param {string} text
 * @returns {(name: string) => boolean}
 */
export function matcher(text) {
  const flags = text === text.toLowerCase() ? "i" : "";
  /** @type {RegExp} */
  let pattern;
  try {
    pattern = new RegExp(text, flags);
  } catch {
    pattern = new RegExp(text.replace(/[^\w\s]/g, "\\$&"), flags);
  }
  return (name) => pattern.test(name);
}
