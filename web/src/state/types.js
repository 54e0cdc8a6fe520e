// The data that the program puts in a page or an SVG. See src/page/ and src/views/flame/.

/**
 * @typedef {object} Named
 * @property {string} name
 * @property {string[]} label its scopes, own name and place; empty when it is just the name
 * @property {string} [module]
 * @property {string} [file]
 * @property {number} [line]
 *
 * @typedef {object} Colored
 * @property {number} kind in ProfileData.kinds
 * @property {number} group in ProfileData.groups; past them for [pruned]
 * @property {number} shade in Tint.shades
 *
 * @typedef {Named & Colored} Routine a function, or the root
 * @typedef {{name: string, shades: string[], listed: boolean}} Tint
 *
 * @typedef {object} Unit
 * @property {"time" | "memory" | "count" | "share" | "cores"} dimension
 * @property {number} factor from a weight to nanoseconds, bytes, cores or a count
 *
 * @typedef {object} Series an event, a sample type or a side of a comparison
 * @property {string} name
 * @property {Unit} unit
 * @property {number} total with the weight that filters removed
 * @property {number[]} inclusive for each routine, when the tree cannot tell
 * @property {number[]} groupInclusive the same for each group
 * @property {{caller: number, callee: number, weight: number}[]} calls of a listing
 *
 * @typedef {object} Clock
 * @property {number} startMs
 * @property {number} stepMs
 * @property {number} ticks
 * @property {number} grain the nanoseconds within which samples were added up; 1 unless thinned
 * @property {{first: string, last: string}[]} madeWith the ranges of --time, in nanoseconds
 *
 * @typedef {object} EpisodeRow as `timeline --format json` has it
 * @property {number} start
 * @property {number} end
 * @property {Named} function
 * @property {string} state
 * @property {number} percent_inside
 * @property {number} percent_outside
 * @property {string} threads
 * @property {number | null} period
 * @property {Named | null} stalled_function
 * @property {string | null} stalled_reason
 * @property {string} time
 *
 * @typedef {{name: string, value: string}} Flag
 * @typedef {object} Notes
 * @property {string} headline
 * @property {string[]} caveats
 * @property {Flag[]} flags that it was made with
 * @property {string[]} messages each begins with "warning: " or "note: "
 *
 * @typedef {object} SourceLine
 * @property {number} number
 * @property {string | null} text null if the file was not found
 * @property {boolean} inlined into the function
 * @property {number} self
 * @property {number} inclusive with the code that was inlined there
 *
 * @typedef {{path: string, changed: boolean, lines: SourceLine[]}} SourceFile
 *
 * @typedef {object} Instruction
 * @property {string} address
 * @property {string} text
 * @property {number} weight
 * @property {number | null} line the innermost, counting through the lines of all files
 * @property {number | null} outerLine that of the function itself
 *
 * @typedef {object} Code
 * @property {number} series
 * @property {number} routine
 * @property {number} host the routine itself, or else the one that it was inlined into
 * @property {number[]} inlinedInHost all routines that have samples there
 * @property {number} weight of the samples in it, which its percentages are of
 * @property {string} whyNoInstructions
 * @property {SourceFile[]} files its own first
 * @property {Instruction[]} instructions
 *
 * @typedef {{before: number, after: number}} Sides
 * @typedef {Sides & {margin: number | null}} Change
 * @typedef {"fails" | "significant" | "moved" | "new" | "gone"} Mark
 * @typedef {Named & {self: Change | null, inclusive: Change | null, marks: Mark[]}} ChangeRow
 *
 * @typedef {object} Comparison of the series after and before, in that order
 * @property {"function" | "module" | "line" | "group"} by
 * @property {"self" | "inclusive"} weight that rows are judged by
 * @property {Unit} unit of the rows, and of samples once they are scaled
 * @property {string} measure what is counted
 * @property {Change} total
 * @property {boolean} isSignificant of the total's change
 * @property {number[][]} runScales for each series and run
 * @property {ChangeRow[]} rows as `diff` has them
 *
 * @typedef {object} ProfileData
 * @property {string} title
 * @property {string} fingerprint of all that the numbers in a link refer to
 * @property {Notes} notes
 * @property {Comparison | null} comparison
 * @property {boolean} listing
 * @property {boolean} self whether it has self weights
 * @property {boolean} callers
 * @property {boolean} inlines whether it has inlined frames
 * @property {boolean} pruned
 * @property {Routine[]} routines the first stands for the root
 * @property {Tint[]} kinds
 * @property {Tint[]} groups the last is for what no rule matches
 * @property {string[]} changeColors from halved to doubled
 * @property {boolean} colorByGroup
 * @property {{label: string, name: string, tid: number, pid: number}[]} threads
 * @property {Clock | null} time
 * @property {string[]} waitReasons the first is "running"
 * @property {EpisodeRow[]} episodes
 * @property {number} depth of the deepest path, with the root
 * @property {string} seriesFlag that chooses among the series; empty if there is no choice
 * @property {Series[]} series
 * @property {Code[]} code
 *
 * @typedef {string | number | Named | null} Cell
 * @typedef {object} TableData
 * @property {{key: string, heading: string, percent: boolean}[]} columns
 * @property {Record<string, Cell>[]} rows
 *
 * @typedef {object} CoverSection
 * @property {string} name as in `cover --table`
 * @property {string} title
 * @property {string} meaning
 * @property {number} unlisted the functions that the table has no room for
 * @property {number} unlistedPercent
 * @property {TableData} table
 *
 * @typedef {{title: string, summary: string[], notes: Notes, sections: CoverSection[]}} CoverData
 * @typedef {{total: number, pruned: boolean, hasStacks: boolean, routines: Named[]}} SvgData
 */

export {};
