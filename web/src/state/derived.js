/**
 * Remembers its last result, and computes again only when one of the keys changes.
 * @template T
 * @param {() => unknown[]} keys
 * @param {() => T} compute
 * @returns {() => T}
 */
export function derived(keys, compute) {
  /** @type {{keys: unknown[], value: T} | undefined} */
  let last;
  return () => {
    const now = keys();
    if (!last || last.keys.some((key, index) => key !== now[index])) {
      last = { keys: now, value: compute() };
    }
    return last.value;
  };
}
