// The one filter. Every view gets its profile through it, so a filter means the same in all.
// Patterns and label conditions have pprof's meaning, the others perf's.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/diagnostics.h"
#include "base/option.h"
#include "model/flat_profile.h"
#include "model/profile.h"
#include "model/read_options.h"

namespace proflens {

// The weight that they remove stays in the total.
struct Filters {
  // Alternative FilterPatterns, sought in a frame's function name, source file and module path.
  std::vector<std::string> focus;   // keeps the samples that have such a frame
  std::vector<std::string> ignore;  // drops those samples
  std::vector<std::string> hide;    // drops such frames
  std::vector<std::string> show;    // drops all other frames
  std::vector<std::string> tag_focus;
  std::vector<std::string> tag_ignore;
  std::vector<std::string> comms;  // names or globs
  std::vector<int32_t> pids;
  std::vector<int32_t> tids;
  // These two test the sampled address, and not its callers.
  std::vector<std::string> dsos;     // names or paths
  std::vector<std::string> symbols;  // names, or "0x" and the offset of code that has none
  // Unlike the others, these two take weight out of the total.
  std::vector<int32_t> cpus;
  std::vector<TimeRange> time_ranges;
  std::string time_text;  // as typed, for headings
  // Whether inlined calls are frames. If unset, the view's ReadOptions say which are looked up.
  std::optional<bool> inlines;
  bool waits_in_own_code = false;  // as in ReadOptions; `focus` and `ignore` still see whole stacks

  // "comm", "pid", "tid" or a label. The stacks that are left get a root frame for its value.
  std::string split;

  bool has_sample_patterns() const { return !focus.empty() || !ignore.empty(); }
  bool has_frame_patterns() const { return !hide.empty() || !show.empty(); }
  bool has_patterns() const { return has_sample_patterns() || has_frame_patterns(); }
};

// Those that are set.
std::vector<Option> active_filters(const Filters& filters);
// Adds what the filters must look at. Readers apply the time ranges and CPUs.
ReadOptions widen_read_options(ReadOptions read_options, const Filters& filters);

// A reader applies ReadOptions::time_ranges and only_cpus if its format has times and CPUs. Else
// this throws.
void require_narrowing_fields(const Profile& profile, const ReadOptions& read_options);

// The thread names that --comms stands for, sorted. A name or glob that matches none stays as it
// is.
std::vector<std::string> expand_comms(const Profile& profile,
                                      const std::vector<std::string>& comms);

// Both throw, naming the option, if the input lacks what a filter looks at.
// The inlined frames of `expanded_for_patterns` are folded away: see inlined_frames.h.
void apply_filters(Profile& profile, const Filters& filters,
                   std::span<const LocationId> expanded_for_patterns, Diagnostics& diagnostics);
void apply_filters(FlatProfile& flat_profile, const Filters& filters, Diagnostics& diagnostics);

}  // namespace proflens
