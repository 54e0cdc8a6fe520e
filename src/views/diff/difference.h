// What changed between two sets of runs. docs/diff.md defines each figure. Shares are 0 to 1.
#pragma once

#include <array>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "views/diff/run.h"
#include "views/match/compared_summary.h"
#include "views/match/near_miss.h"

namespace proflens {

enum class DiffKey : uint8_t { function, module, line, group };

struct DiffOptions {
  DiffKey by = DiffKey::function;
  std::optional<WeightKind> weight;  // to sort and gate by; by default self, where all have it
  double confidence = 0.95;
  std::optional<double> fail_above;      // a share of the total before
  std::optional<double> fail_row_above;  // a share of a row's own weight before
  double min_share = 0.01;               // of the rows that fail_row_above judges
  bool same_unit = false;                // whatever the inputs call their units
  bool normalize = false;                // compare shares, though weights would compare too
  bool are_gathered = false;             // as runs of two programs, so a far one is an accident
  bool work_is_seconds = false;  // the runs are windows on a service, each divided by its length
  std::string stratum_noun;      // "service" or "benchmark"; empty if no run is labelled as either
  size_t risk_divisor = 1;       // where this is one of several looks at those

  double alpha() const { return (1 - confidence) / static_cast<double>(risk_divisor); }
  bool has_gate() const { return fail_above || fail_row_above; }
};

// Of one run a side whose samples cannot be counted. No change is beyond it.
inline constexpr double unknown_margin = std::numeric_limits<double>::infinity();

// The means of the two sides' runs.
struct Change {
  double before = 0;
  double after = 0;
  double margin = 0;  // half the width of the confidence interval of delta()

  double delta() const { return after - before; }
  bool has_margin() const { return margin != unknown_margin; }
  bool is_significant() const { return delta() > margin || -delta() > margin; }
  // The least and the most growth, if each side may lack as much as `missing` has.
  Change least(const Change& missing) const { return {before + missing.before, after, margin}; }
  Change most(const Change& missing) const { return {before, after + missing.after, margin}; }
};

struct WeightChange {
  Change absolute;
  Change share;
};

enum class Presence : uint8_t { both, appeared, vanished };

struct DiffRow {
  std::string name;
  std::string file;
  std::string module;
  uint32_t line = 0;
  Presence presence = Presence::both;
  WeightChange self;
  WeightChange inclusive;
  // False where a listing's entries were added up, of which one may have called another.
  bool knows_inclusive = true;
  double upper_margin = 0;  // one-sided, of what it is judged by; only for a gate on rows
  bool fails_gate = false;
  bool has_moved = false;  // it grew enough to fail, but the others shrank by as much

  bool knows(WeightKind kind) const { return kind == WeightKind::self || knows_inclusive; }
  const WeightChange& of(WeightKind kind) const {
    return kind == WeightKind::self ? self : inclusive;
  }
};

enum class RunFault : uint8_t { high, low, cut_short, unended, lost_samples, lost_symbols };

struct OddRun {
  size_t index = 0;  // among the runs before, and then those after
  std::string file;
  bool is_after = false;
  RunFault fault = RunFault::high;
  double figure = 0;  // its total over its side's median, or the share lost or without a name
  bool is_left_out = false;  // else its side has no better runs
};

enum class Verdict : uint8_t { passed, failed, cannot_tell };
enum class Doubt : uint8_t {
  cut_short,
  unended,
  lost_samples,
  lost_symbols,
  early_ends,
  uneven_runs,
  unequal_work,
  unequal_lengths,
  high_run,
  unknown_noise,
  too_noisy,
  noisy_row,
  failed_runs,
};

struct Gate {
  Verdict verdict = Verdict::cannot_tell;
  bool total_fails = false;
  double ceiling = 0;          // the most that the total may have grown by
  std::optional<Doubt> doubt;  // why it cannot tell
  size_t noisy_row = 0;
  std::optional<size_t> more_runs;  // that each side needs, where noise is the doubt
};

// Where a function grew.
struct GrowthSite {
  struct Line {
    std::string file;
    uint32_t line = 0;  // after
    double growth = 0;  // like Difference::judged()
  };
  std::vector<std::string> callers;  // from its own caller outwards
  double callers_share = 0;          // of its growth
  std::vector<Line> lines;           // most growth first
};

// A row that vanished, and the new one that seems to be the same function.
struct RenamedRow {
  size_t before = 0;
  size_t after = 0;
};

struct Difference {
  DiffOptions options;
  WeightKind weight = WeightKind::self;
  bool has_self = false;
  bool has_inclusive = false;
  size_t runs_before = 0;  // without those that are left out
  size_t runs_after = 0;
  size_t strata = 1;
  bool has_spread = false;  // else margins are sampling error alone
  // For each run that counts: what its weights are multiplied by to add up to judged() figures.
  std::vector<double> run_scales;
  // False when the sides count different things, so that only shares compare.
  bool has_absolute = false;
  SampleType sample_type;  // of absolute weights, without decimals
  bool per_work = false;   // they were divided by amounts of work
  // Of the mean lengths, where runs were divided by theirs though no label says that they are of a
  // service. Else 1.
  double unlabelled_length_ratio = 1;

  Change total;
  Change lost;        // the weight of the samples that were lost, which the total lacks
  Change early_ends;  // the share of stacks that lack their outer callers
  std::optional<Gate> gate;
  std::vector<OddRun> odd_runs;
  std::array<size_t, 2> failed_runs{};  // before and after, which were made again
  std::vector<DiffRow> rows;            // largest change first
  std::vector<NearMiss> near_misses;    // heaviest first; the vanished function, then the new one
  std::vector<RenamedRow> renamed;
  std::map<size_t, GrowthSite> sites;  // by row: see growth_site.h
  bool only_moved = false;             // what the significant rows gained, others lost
  std::vector<std::string> notes;      // what was assumed

  // What absolute weights were divided by, in words that follow their name.
  std::string_view per() const {
    if (options.work_is_seconds) return " per second recorded";
    return per_work ? " per unit of work" : "";
  }
  // What a row is sorted and marked by.
  const Change& judged(const DiffRow& row) const {
    return has_absolute ? row.of(weight).absolute : row.of(weight).share;
  }
  // The most that any row may lack on each side because stacks ended early, like judged().
  Change missing_from_rows() const;
  bool is_significant(const DiffRow& row) const;
  // As one function, before under its old name and after under its new one.
  Change judged(const RenamedRow& pair) const;
  bool leaves_out(size_t run) const;
  // How many more runs each side needs for `margin` to shrink to `wanted`; nothing if thousands.
  std::optional<size_t> runs_to_narrow(double margin, double wanted) const;
};

// Each side has at least one run.
Difference compare_runs(const std::vector<ProfiledRun>& before,
                        const std::vector<ProfiledRun>& after, const DiffOptions& options);

}  // namespace proflens
