/**
 * The same name with one scope fewer, or null: `a::b::f` gives `b::f`, and `net/http.Get` gives
 * `http.Get`. As without_outer_scope() in src/views/flame/flame_label.cpp.
 * @param {string} label
 */
function withoutOuterScope(label) {
  const scope = /^.*?::(?=.)/.exec(label) ?? /^[\w.-]+\/(?=\w)/.exec(label);
  return scope && label.slice(scope[0].length);
}

/**
 * Scopes are dropped before any letter of the function's own name.
 * @param {string} label
 * @param {number} room in letters
 */
export function fittedLabel(label, room) {
  let text = label;
  for (let shorter; text.length > room && (shorter = withoutOuterScope(text)); ) text = shorter;
  if (text.length <= room) return text;
  return room < 3 ? "" : `${[...text.slice(0, room)].slice(0, -1).join("")}…`;
}

/**
 * Fits labels to pixels. It adds up letters, since measuring each label is slow, and letting the
 * canvas squeeze them is slower still.
 * @param {CanvasRenderingContext2D} context
 * @returns {(label: string, pixels: number) => string}
 */
export function labelFitter(context) {
  /** @type {Map<string, number>} */
  const widths = new Map();
  /** @param {string} text */
  const widthOf = (text) => {
    let sum = 0;
    for (const letter of text) {
      if (!widths.has(letter)) widths.set(letter, context.measureText(letter).width);
      sum += widths.get(letter) ?? 0;
    }
    return sum;
  };
  return (label, pixels) => {
    let text = fittedLabel(label, Math.floor(pixels / widthOf("i")));
    for (let width; (width = widthOf(text)) > pixels; ) {
      text = fittedLabel(label, Math.floor((text.length * pixels) / width));
    }
    return text;
  };
}
