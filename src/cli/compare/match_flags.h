// What `cover` and `diff` share: the flags for matching functions, and loading inputs to match.
#pragma once

#include <optional>

#include "analyze/match/key_rules.h"
#include "analyze/match/keyed_summary.h"
#include "analyze/match/near_miss.h"
#include "cli/command_line.h"
#include "load/loader.h"

namespace proflens {

void add_match_flags(CommandLine& line, KeyRules& rules);
void add_weight_flag(CommandLine& line, std::optional<WeightKind>& weight, const std::string& help);

// Loads an input with its names and files replaced by their keys.
ProfileOrSummary load_keyed(Loader& loader, const std::string& path, const Needs& needs,
                            const KeyRules& rules);
Summary summarize_loaded(const Profile& profile, Granularity granularity, bool with_calls,
                         unsigned jobs);
// The measure that counts samples, if the profile has one.
std::optional<MeasureId> sample_measure(const Profile& profile);

// `whose` is the side that the shares are of.
void warn_of_near_misses(const std::vector<NearMiss>& misses, double share, std::string_view whose,
                         Diagnostics& diagnostics);

}  // namespace proflens
