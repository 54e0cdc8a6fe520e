#include "analyze/match/compared_summary.h"

namespace proflens {

Summary summarize_to_compare(const Profile& profile, Granularity granularity, bool with_calls,
                             unsigned jobs) {
  Summary summary = summarize(profile, granularity, with_calls, jobs);
  summary.has_inclusive = profile.origin.has_stacks;
  return summary;
}

std::optional<MeasureId> whole_sample_measure(const Profile& profile) {
  for (const MeasureId id : profile.measures.ids()) {
    if (profile.measures[id] == Measure{"samples", "count"}) return id;
  }
  return std::nullopt;
}

}  // namespace proflens
