// Which code to show for a function, and which of its lines are hot.

/** @import { Code } from "./types.js" */
/** @import { Weights } from "./weights.js" */

/**
 * The weight that a routine has in each of the functions that it was inlined into. From each of its
 * calls it looks upwards for one of them, through the functions that are inlined there too.
 * @param {Weights} weights
 * @param {number} routine
 * @param {Code[]} hosts
 */
function weightsInHosts(weights, routine, hosts) {
  const tree = weights.tree;
  const all = hosts.map((code) => ({
    code,
    inlined: new Set(code.inlinedInHost),
    weight: 0,
  }));
  let elsewhere = 0;
  tree.callsOf(routine, (first, lowest, end) => {
    const weight = weights.between(first, end);
    let open = weight > 0 ? all : [];
    for (let tip = first, depth = lowest; open.length > 0; ) {
      tip = tree.above(tip, depth);
      const caller = tree.routineAt(tip, --depth);
      const host = open.find(({ code }) => code.host === caller);
      if (host) return void (host.weight += weight);
      open = depth > 1 ? open.filter(({ inlined }) => inlined.has(caller)) : [];
    }
    elsewhere += weight;
  });
  return { hosts: all.filter(({ weight }) => weight > 0), elsewhere };
}

/**
 * Its own code, and its copies in the functions into which it was inlined and in which the selected
 * samples ran it. The one to show comes first.
 * @param {Weights} weights
 * @param {number} series
 * @param {number} routine
 */
export function codeChoices(weights, series, routine) {
  const codes = weights.tree.data.code.filter(
    (code) => code.series === series && code.routine === routine && routine > 0,
  );
  const own = codes.filter((code) => code.host === routine);
  const others = codes.filter((code) => code.host !== routine);
  if (others.length === 0) return own;
  const { hosts, elsewhere } = weightsInHosts(weights, routine, others);
  const inlinedInto = hosts.sort((a, b) => b.weight - a.weight).map(({ code }) => code);
  return weights.isWhole || elsewhere > 0 ? [...own, ...inlinedInto] : [...inlinedInto, ...own];
}

/**
 * As `annotate --source-only` lists them: of other files, only the lines that have samples.
 * @param {Code} code
 */
export function listedFiles({ files }) {
  const listed = files.map((file, index) => ({
    ...file,
    lines: file.lines.filter(
      ({ inclusive, text }) => inclusive > 0 || (index === 0 && text !== null),
    ),
  }));
  return listed.filter(({ lines }) => lines.length > 0);
}

/**
 * The lines that have samples, in the order to visit them: the function's own, by their weight with
 * what is inlined there, and then the inlined ones that were running.
 * @param {Code} code
 */
export function hotLines({ files }) {
  const lines = files.flatMap((file) => file.lines);
  const own = lines.filter((line) => !line.inlined && line.inclusive > 0);
  const inlined = lines.filter((line) => line.inlined && line.self > 0);
  return [
    ...own.sort((a, b) => b.inclusive - a.inclusive),
    ...inlined.sort((a, b) => b.self - a.self),
  ];
}
