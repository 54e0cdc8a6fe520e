/**
 * The same name with one scope fewer, or null: `a::b::f` gives `b::f`, and `net/http.Get` gives
 * `http.Get`. As without_outer_scope() in src/write/flame_label.cpp.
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
