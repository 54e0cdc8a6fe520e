// How well benchmarks represent a fleet. docs/methods.md defines each figure. Shares are 0 to 1.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "views/cover/blend.h"
#include "views/cover/fleet_matcher.h"

namespace proflens {

enum class CoverMeasure : uint8_t { overlap, weight, functions, distance, score };

struct CoverOptions {
  std::optional<size_t> select;
  std::optional<double> target;
  CoverMeasure optimize = CoverMeasure::overlap;
  bool mix = false;           // needs MatchOptions::keep_outsiders
  bool advises = false;       // see Coverage::kept
  std::vector<double> costs;  // of each benchmark, or empty
  size_t listed = 20;         // in each list of the heaviest functions
};

// The fleet, or the part of it in one group.
struct FleetPart {
  std::string name;
  size_t functions = 0;
  double share = 0;          // of the fleet's weight
  double overlap_share = 0;  // of the weight that the overlap is of
};

// What a benchmark or a set has of a FleetPart.
struct PartCoverage {
  double overlap = 0;  // of the part's weight; each function counts with its best benchmark
  size_t common = 0;
  size_t extra = 0;
  size_t covered = 0;
  double function_share = 0;   // covered, of the part's functions
  double weight_share = 0;     // covered, of the part's weight
  double distance_excess = 0;  // over covered functions, the sum of (smallest distance - 1)
  double best_scores = 0;      // and of the largest score
};

struct SetCoverage {
  std::vector<size_t> members;  // indexes Coverage::benchmarks
  double cost = 0;
  PartCoverage whole;
  std::vector<PartCoverage> groups;  // like Coverage::groups
};

struct BenchmarkCoverage {
  MatchedBenchmark match;
  SetCoverage alone;
};

// Benchmarks in greedy order, each with what it and those before it have of the fleet.
struct CurvePoint {
  size_t benchmark;
  double overlap;
  double weight_share;
};

struct ListedFunction {
  std::string name;
  std::string file;
  uint32_t group = 0;
  double share = 0;  // of the fleet's weight
  // If any has the function: the benchmark whose share is nearest to the fleet's, of those that
  // cover it if some do; for a gap, the one with the largest share.
  std::optional<size_t> benchmark;
  FleetLink link{};
  double overlap = 0;  // with that benchmark
};

// The functions that a list has no room for.
struct Unlisted {
  size_t functions = 0;
  double share = 0;  // of the fleet's weight; for gaps, what the overlap lacks of it
};

struct Coverage {
  std::string fleet_file;
  WeightKind weight = WeightKind::self;
  double min_share = 0;
  bool fleet_has_files = false;
  bool has_distances = false;  // for some benchmark
  CoverOptions options;

  FleetPart fleet;
  std::vector<FleetPart> groups;
  std::vector<BenchmarkCoverage> benchmarks;
  SetCoverage all;
  std::vector<CurvePoint> curve;

  std::optional<SetCoverage> selected;
  std::vector<CurvePoint> selected_curve;
  bool selection_is_exact = false;
  bool target_reached = false;  // else `selected` covers what all together do
  std::optional<Blend> blend;
  // What to keep: the selection, or else the first of the curve that leave little to add.
  SetCoverage kept;
  std::optional<Blend> kept_blend;  // unless they are too many. Only its weights and overlap hold

  // Heaviest first, and for all benchmarks together.
  std::vector<ListedFunction> gaps;  // by the share that the overlap lacks
  std::vector<ListedFunction> covered;
  std::vector<ListedFunction> uncovered;
  std::vector<EntryId> missed;        // that no benchmark has at all
  double missed_share = 0;            // listed or not
  std::vector<NearMiss> near_misses;  // the fleet's function first
  double near_miss_share = 0;         // of the fleet's weight, listed or not
  Unlisted unlisted_gaps;
  Unlisted unlisted_covered;
  Unlisted unlisted_near_misses;
};

Coverage measure_coverage(const FleetMatcher& matcher, std::vector<MatchedBenchmark> benchmarks,
                          const CoverOptions& options);

}  // namespace proflens
