// The first step of `cover`: each benchmark is reduced to its links to the fleet's functions.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "views/cover/callee_splits.h"
#include "views/groups/group_rules.h"
#include "views/match/near_miss.h"

namespace proflens {

struct MatchOptions {
  std::optional<WeightKind> weight;  // by default self, where the fleet has it
  double min_share = 0.001;
  std::optional<GroupRules> groups;
  bool keep_outsiders = false;  // else they are only counted
};

// A function that a benchmark has in common with the fleet.
struct FleetLink {
  EntryId function;  // the fleet's
  bool covered;
  double share;  // of the benchmark
  double distance;
  double score;
  double credit = 0;  // the part of `share` that can overlap the fleet's
  // How much of the function's overlap share it has: all, if `credit` is at least the fleet's
  // share.
  double overlap = 0;
};

// A function that only the benchmark has.
struct Outsider {
  std::string name;
  std::string file;
  uint32_t group;
  double share;
  double distance;
};

// Chrome OS's figures over a benchmark's functions, common or not.
struct MetricSums {
  size_t functions = 0;
  double distance = 0;
  double score = 0;
};

struct MatchedBenchmark {
  std::string name;
  WeightKind weight = WeightKind::self;
  bool has_files = false;
  bool has_distances = false;    // else each is 1
  double matched_share = 0;      // of its weight, in functions that the fleet has
  size_t matched_by_name = 0;    // functions that had no file on one side
  std::vector<FleetLink> links;  // in the fleet's order
  std::vector<Outsider> outsiders;
  MetricSums metrics;
  std::vector<MetricSums> group_metrics;
  std::vector<std::pair<EntryId, NearMiss>> near_misses;
};

class FleetMatcher {
 public:
  // Key rules have been applied to every flat profile. `pairs`, if not null, gives the calls.
  FleetMatcher(FlatProfile fleet, const FlatProfile* pairs, MatchOptions options);

  // Threads may call it at once.
  MatchedBenchmark match(FlatProfile benchmark, const FlatProfile* pairs) const;

  const KeyedFlatProfile& fleet() const { return fleet_; }
  WeightKind weight_kind() const { return weight_kind_; }
  double min_share() const { return options_.min_share; }
  bool has_calls() const { return splits_.has_value(); }
  std::span<const std::string> group_names() const;
  uint32_t group_of(EntryId id) const { return groups_.empty() ? 0 : groups_[id]; }
  Weight weight_of(EntryId id) const { return fleet_.weight(id, weight_kind_); }
  // Of the sum of weight_of, which may be less than the fleet's total.
  double share_of(EntryId id) const { return static_cast<double>(weight_of(id)) / listed_weight_; }
  // Like share_of(), among the functions that the overlap is of. By inclusive weight it is 0 for
  // those in nearly all stacks, such as main, which any benchmark has.
  double overlap_share_of(EntryId id) const;
  // The heaviest of the given functions, heaviest first.
  std::vector<EntryId> heaviest(std::vector<EntryId> functions, size_t count) const;

 private:
  void note_near_miss(std::string_view name, std::string_view file, MatchedBenchmark& into) const;
  void settle_links(MatchedBenchmark& benchmark, double alike) const;
  void leave_roots_out_of_overlap();

  KeyedFlatProfile fleet_;
  MatchOptions options_;
  WeightKind weight_kind_;
  double listed_weight_ = 0;
  double overlap_weight_ = 0;
  bool leaves_out_roots_ = false;
  std::optional<CalleeSplits> splits_;
  IdVector<EntryId, uint32_t> groups_;
  NearMissIndex near_misses_;
};

}  // namespace proflens
