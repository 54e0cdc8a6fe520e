// What changed between two sets of runs. docs/diff.md defines each figure. Shares are 0 to 1.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analyze/diff/run.h"
#include "analyze/match/keyed_summary.h"
#include "analyze/match/near_miss.h"

namespace proflens {

enum class DiffKey : uint8_t { function, module, line, group };

struct DiffOptions {
  DiffKey by = DiffKey::function;
  std::optional<WeightKind> weight;  // to sort and gate by; by default self, where all have it
  double confidence = 0.95;
  std::optional<double> fail_above;  // a share of the total before
  bool same_unit = false;            // whatever the inputs call their units
};

// The means of the two sides' runs.
struct Change {
  double before = 0;
  double after = 0;
  double margin = 0;  // half the width of the confidence interval of delta()

  double delta() const { return after - before; }
  bool is_significant() const { return delta() > margin || -delta() > margin; }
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
  bool fails_gate = false;

  const WeightChange& of(WeightKind kind) const {
    return kind == WeightKind::self ? self : inclusive;
  }
};

struct Difference {
  DiffOptions options;
  WeightKind weight = WeightKind::self;
  bool has_self = false;
  bool has_inclusive = false;
  size_t runs_before = 0;
  size_t runs_after = 0;
  // False when the sides count different things, so that only shares compare.
  bool has_absolute = false;
  Measure measure;        // of absolute weights, without decimals
  bool per_work = false;  // they were divided by amounts of work

  Change total;
  bool total_fails_gate = false;
  std::vector<DiffRow> rows;          // largest change first
  std::vector<NearMiss> near_misses;  // heaviest first; the vanished function, then the new one
  std::vector<std::string> notes;     // what was assumed

  bool has_spread() const { return runs_before + runs_after > 2; }
  // What a row is sorted and marked by.
  const Change& judged(const DiffRow& row) const {
    return has_absolute ? row.of(weight).absolute : row.of(weight).share;
  }
  bool fails_gate() const;
};

// Each side has at least one run.
Difference compare_runs(const std::vector<ProfiledRun>& before,
                        const std::vector<ProfiledRun>& after, const DiffOptions& options);

}  // namespace proflens
