// The data that the program puts in a page. See src/page/profile_page.cpp and cover_page.cpp.

/**
 * @typedef {object} Routine
 * @property {string} name
 * @property {string} short empty when it is the name
 * @property {string} module
 * @property {string} file
 * @property {number} kind in ProfileData.kinds
 * @property {number} group in ProfileData.groups
 * @property {number} shade in Tint.shades
 *
 * @typedef {{name: string, shades: string[], listed: boolean}} Tint
 *
 * @typedef {object} Series
 * @property {string} name
 * @property {"time" | "memory" | "count"} dimension
 * @property {number} factor from a weight to nanoseconds, bytes or a count
 * @property {number} scale in a comparison: to the mean of a run, or to a unit of work
 * @property {number} total with the weight that filters removed
 * @property {number[]} inclusive for each routine, when the tree cannot tell
 * @property {{caller: number, callee: number, weight: number}[]} calls of a listing
 *
 * @typedef {{source: boolean, place: string, text: string, weight: number}} CodeLine
 *
 * @typedef {object} Code
 * @property {number} series
 * @property {number} routine
 * @property {string} problem why a part is missing, or is another function's
 * @property {CodeLine[]} source
 * @property {CodeLine[]} instructions with their source lines between them
 *
 * @typedef {string | number | null} Cell
 * @typedef {object} TableData
 * @property {string} title
 * @property {{key: string, heading: string, percent: boolean}[]} columns
 * @property {Record<string, Cell>[]} rows
 * @property {boolean} sortable
 *
 * @typedef {object} ProfileData
 * @property {string} title
 * @property {string[]} notes
 * @property {"none" | "weight" | "share"} comparison of the series after and before, in that order
 * @property {boolean} listing
 * @property {boolean} self whether it has self weights
 * @property {boolean} callers
 * @property {Routine[]} routines the first stands for the root
 * @property {Tint[]} kinds
 * @property {Tint[]} groups
 * @property {string[]} changeColors from halved to doubled
 * @property {boolean} colorByGroup
 * @property {string[]} threads
 * @property {{startMs: number, stepMs: number, ticks: number} | null} time
 * @property {number} depth of the deepest path, with the root
 * @property {Series[]} series
 * @property {Code[]} code
 * @property {TableData[]} tables
 */

export {};
