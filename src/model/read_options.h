#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

namespace proflens {

// Inclusive bounds: nanoseconds on the samples' clock, or shares (0 to 1) of the recording.
struct TimeRange {
  uint64_t first = 0;
  uint64_t last = UINT64_MAX;
  bool relative = false;
  double first_share = 0;
  double last_share = 1;

  bool contains(uint64_t time) const { return first <= time && time <= last; }

  // Turns the shares of a relative range into times.
  void place_within(uint64_t start, uint64_t duration) {
    const auto at = [&](double share) {
      // A long double holds any duration exactly, so the product cannot pass it.
      return start + static_cast<uint64_t>(std::round(static_cast<long double>(duration) * share));
    };
    first = at(first_share);
    last = at(last_share) - (last_share < 1 ? 1 : 0);
  }
};

// What becomes of the branch stacks of a recording.
enum class BranchUse : uint8_t {
  none,
  // Each branch is a sample of weight 1, and the recorded samples are left out. Its stack is its
  // target and then its source.
  as_samples,
  // The same, and then the target of the branch before, from which on code ran straight.
  as_samples_with_runs,
  in_stacks,  // between a sample's address and its callers: each target, then its source
  listed,     // in each sample's details
};

// What a command will look at. Readers may leave out the rest, and so merge more rows.
struct ReadOptions {
  bool stacks = true;  // else only the leaf
  // Keep a chain as recorded, after the sampled address if it begins elsewhere (precise events).
  // Otherwise the sampled address replaces the chain's first entry.
  bool recorded_chains = false;
  bool threads = false;  // comm, pid and tid
  // With `threads`: threads of one name may share a row, which has the ids of its earliest sample.
  bool merge_same_named = false;
  bool cpus = false;
  bool cgroups = false;
  bool labels = false;
  uint64_t time_step = 0;  // nanoseconds per bucket; 0 for no times, 1 for exact ones
  bool samples = false;    // keep each in Profile::samples, besides the sums
  bool intervals = false;  // find the threads' waits; takes `samples`, `threads` and `all_events`
  // Else one location may stand for all those of a function, and a store leaves out line numbers.
  bool addresses = true;
  bool caller_addresses = true;  // else `addresses` is only for the sampled ones
  bool lines = false;            // source files and lines
  bool inlines = false;
  // As in perf: only locations that were `unwound` get inlined frames.
  bool inlines_only_unwound = false;
  // Code without symbols is divided into functions. Their names hold only within one build.
  bool function_bounds = true;
  // A wait's stack ends at the program's own function, and not in the kernel.
  bool waits_in_own_code = false;
  bool parameters = false;  // in demangled names
  bool all_events = false;  // else the chosen event only

  // These give contexts their details: see sample_details.h.
  BranchUse branches = BranchUse::none;
  bool branch_cycles = false;  // tell apart branches that are samples by their cycles too
  bool memory = false;
  bool weighs_by_latency = false;  // and not by period
  bool trace_text = false;
  bool raw_trace = false;  // that text is NAME=VALUE for each field, whatever its format says
  // Beside the labels that a tracepoint's fields give, "NAME/raw" has each value as it was stored.
  bool raw_labels = false;
  // As in `perf report`, these hold if the file was recorded for branches, and if it has no events
  // but tracepoints.
  BranchUse branches_if_recorded = BranchUse::none;
  bool trace_if_only_tracepoints = false;
  std::vector<uint32_t> listed_records;  // perf's numbers for their types
  // Samples outside these are dropped, and leave the totals. Empty keeps all.
  std::vector<TimeRange> time_ranges;
  std::vector<int32_t> only_cpus;
};

inline bool takes_branches_as_samples(const ReadOptions& options) {
  return options.branches == BranchUse::as_samples ||
         options.branches == BranchUse::as_samples_with_runs;
}

}  // namespace proflens
