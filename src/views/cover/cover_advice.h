// What to do about a coverage, in words.
#pragma once

#include "render/prose.h"
#include "views/cover/coverage.h"

namespace proflens {

// The part of a fleet with one value of a label, such as one service.
struct FleetSlice {
  std::string value;
  FlatProfile functions;  // with the key rules applied
};

// What a FleetMatcher does not keep.
struct FleetDetail {
  std::string label;
  std::vector<FleetSlice> slices;  // heaviest first; none without a label
  std::optional<FlatProfile> pairs;
};

struct SliceCoverage {
  std::string value;
  double share = 0;            // of the fleet
  double overlap = 0;          // of all benchmarks with it
  std::optional<size_t> best;  // the benchmark that overlaps it most
  double best_overlap = 0;
};

struct NamedShare {
  std::string name;
  double share = 0;  // of a function's weight
};

struct MissedFunction {
  std::string name;
  std::string file;
  double share = 0;                 // of the fleet's weight
  std::vector<NamedShare> callers;  // heaviest first
  std::vector<NamedShare> slices;
};

struct CoverAdvice {
  std::string label;
  std::vector<SliceCoverage> slices;
  std::vector<MissedFunction> missed;
  std::optional<double> fail_below;
  double gated_overlap = 0;  // the blend's, else the selection's, else that of all

  bool fails() const { return fail_below && gated_overlap < *fail_below * (1 - 1e-12); }
};

CoverAdvice advise_on_coverage(const Coverage& coverage, const FleetMatcher& matcher,
                               const FleetDetail& detail, std::optional<double> fail_below);

// The overlap with the gate's verdict, what to keep, and the blend.
std::vector<std::string> advice_sentences(const Coverage& coverage, const CoverAdvice& advice,
                                          QuoteName quote);
std::string missed_sentence(const MissedFunction& function, QuoteName quote);

}  // namespace proflens
