// The sums from which `fleet changes` works. Their size follows services, days and functions, and
// hardly the number of profiles; Spark can make them too.
#pragma once

#include <optional>

#include "base/diagnostics.h"
#include "views/costs/profile_scan.h"

namespace proflens {

// Over a cell's profiles, of a function's self weight x in a profile whose total is t. They give
// its share, and how that varies between profiles.
struct ShareSums {
  double weight = 0;    // x
  double squares = 0;   // x times x
  double products = 0;  // x times t
};

struct ProfileCost {
  double total = 0;  // scaled, and without idle time
  double scale = 1;
  double seconds = 0;
  double samples = 0;
};

// One service's profiles of one day and one period.
struct CostCell {
  std::vector<ProfileCost> profiles;
  HashMap<CostedFunction, ShareSums> functions;
};

struct CellKey {
  std::string service;
  std::string period;  // the day again, or a label's value
  int64_t day = 0;

  auto operator<=>(const CellKey&) const = default;
};

struct HistoryKeys {
  std::string service;  // the labels that give those
  std::string period = "day";

  CellKey of(const ScannedProfile& profile) const {
    return {profile.label(service), profile.label(period), profile.day};
  }
  bool is_by_day() const { return period == "day"; }
};

// How sums of weights become costs: over the time that was recorded if that is known, and otherwise
// over the number of profiles.
struct CostUnit {
  SampleType sample_type;  // of costs
  std::string_view per;    // "", " a second" or " a profile"
  bool is_rate = false;
  double factor = 1;

  double exposure_of(const ProfileCost& profile) const {
    return (is_rate ? profile.seconds : 1) / factor;
  }
};
CostUnit cost_unit(const SampleType& counted, bool has_durations);

struct CostHistory {
  HistoryKeys keys;
  SampleType counted;
  CostUnit unit;
  CostedFunctions functions;
  std::map<CellKey, CostCell> cells;

  // Whether a profile is among those that were summed.
  bool counts(const ScannedProfile& profile) const {
    return counted_quantity(profile.event, profile.sample_type).sample_type == counted;
  }
};

class CostHistoryBuilder {
 public:
  explicit CostHistoryBuilder(HistoryKeys keys) : history_{std::move(keys)} {}

  void add(const ScannedBatch& batch);
  // For sums that were made elsewhere.
  CostCell& cell(const SampleType& counted, const CellKey& key) {
    return cells_[{counted.name, counted.unit}][key];
  }
  CostedFunctions& functions() { return history_.functions; }
  // Of profiles that count unlike things, it keeps the most, and says so.
  CostHistory finish(Diagnostics& diagnostics) &&;

 private:
  CostHistory history_;
  std::map<std::pair<std::string, std::string>, std::map<CellKey, CostCell>> cells_;
};

CostHistory scan_cost_history(const ProfileScan& scan, HistoryKeys keys, Diagnostics& diagnostics);

}  // namespace proflens
