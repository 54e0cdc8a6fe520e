// The figures of a fleet's review. See src/page/fleet_page.cpp.

/** @import { Numbers } from "./payload.js" */
/** @import { Named, Notes, Unit } from "./types.js" */

/**
 * @typedef {object} FleetData
 * @property {string} title
 * @property {Notes} notes
 * @property {Unit} unit
 * @property {string} measure what costs are of
 * @property {string[]} groups
 * @property {{service: string, day: number, total: number, groups: number[]}[]} cells
 * @property {Named[]} functions those that changed, and then the costliest
 * @property {number} unlistedFunctions
 * @property {number} costStep what 1 stands for in the columns of trends
 * @property {string} headline
 * @property {string[]} remarks
 * @property {{sentences: string[], grew: boolean, function: number}[]} changes -1 for no function
 * @property {{label: string, unit: Unit, boxes: number}[]} flames
 * @property {(Named & {color: string})[]} frames
 * @property {number} leastBoxPercent
 *
 * @typedef {{name: string, costs: (number | null)[]}} CostSeries by day; null without profiles
 * @typedef {{frame: number, depth: number, offset: number, weight: number}} Box
 */

/** @param {number} day since 1970 */
export function dayText(day) {
  return new Date(day * 86400e3).toISOString().slice(0, 10);
}

/**
 * Over the days that have profiles.
 * @param {CostSeries} series
 */
export function meanOf({ costs }) {
  const known = costs.filter((cost) => cost !== null);
  return known.reduce((sum, cost) => sum + cost, 0) / known.length;
}

/** @param {ArrayLike<number>} counts */
function startsOf(counts) {
  const starts = [0];
  for (let at = 0; at < counts.length; at++) starts.push(starts[at] + counts[at]);
  return starts;
}

export class Fleet {
  /**
   * @param {FleetData} data
   * @param {Numbers} numbers
   */
  constructor(data, numbers) {
    this.data = data;
    this.days = [...new Set(data.cells.map(({ day }) => day))].sort((a, b) => a - b);
    this.placeOfDay = new Map(this.days.map((day, place) => [day, place]));
    this.firstPoints = startsOf(numbers.next());
    this.points = { cell: numbers.next(), self: numbers.next(), inclusive: numbers.next() };
    this.firstBoxes = startsOf(data.flames.map(({ boxes }) => boxes));
    this.boxColumns = [numbers.next(), numbers.next(), numbers.next(), numbers.next()];
  }

  /**
   * The costliest first, without those that cost nothing.
   * @param {(cell: number) => [string, number][]} partsOf a cell's cost in each series
   * @returns {CostSeries[]}
   */
  series(partsOf) {
    /** @type {Map<string, CostSeries>} */
    const all = new Map();
    this.data.cells.forEach(({ day }, cell) => {
      const place = this.placeOfDay.get(day) ?? 0;
      for (const [name, cost] of partsOf(cell)) {
        const series = all.get(name) ?? { name, costs: this.days.map(() => null) };
        series.costs[place] = (series.costs[place] ?? 0) + cost;
        all.set(name, series);
      }
    });
    return [...all.values()]
      .filter((each) => meanOf(each) > 0)
      .sort((a, b) => meanOf(b) - meanOf(a));
  }

  /** @param {number} cell */
  serviceOf(cell) {
    return this.data.cells[cell].service || "(no service)";
  }

  byService() {
    return this.series((cell) => [[this.serviceOf(cell), this.data.cells[cell].total]]);
  }

  /** @param {string} service or empty for all */
  byGroup(service) {
    const { cells, groups } = this.data;
    return this.series((cell) =>
      service && this.serviceOf(cell) !== service
        ? []
        : groups.map((name, group) => [name, cells[cell].groups[group]]),
    );
  }

  /**
   * In each service.
   * @param {number} id of a function
   * @param {"self" | "inclusive"} kind
   */
  trend(id, kind) {
    const costs = new Map();
    for (let at = this.firstPoints[id]; at < this.firstPoints[id + 1]; at++) {
      costs.set(this.points.cell[at], this.points[kind][at] * this.data.costStep);
    }
    return this.series((cell) => [[this.serviceOf(cell), costs.get(cell) ?? 0]]);
  }

  /**
   * In preorder.
   * @param {number} flame
   * @returns {Box[]}
   */
  boxes(flame) {
    return Array.from({ length: this.data.flames[flame].boxes }, (_, index) => {
      const [frame, depth, offset, weight] = this.boxColumns.map(
        (column) => column[this.firstBoxes[flame] + index],
      );
      return { frame, depth, offset, weight };
    });
  }
}
