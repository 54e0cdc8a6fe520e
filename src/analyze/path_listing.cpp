// A listing as a path profile: it has no stacks, so each function is a child of the root.
#include "analyze/match/compared_summary.h"
#include "analyze/path_profile.h"
#include "model/listing_profile.h"

namespace proflens {

PathProfile path_profile(const Summary& summary) {
  if (!summary.has_self && !summary.has_inclusive) {
    throw Error::in_file(summary.file, "it has calls, but no weights of functions to show");
  }
  PathProfile paths = path_profile(listing_as_profile(summary), 1);
  const auto routine_of = [&](EntryId id) {
    return paths.routine_of[id_at<FunctionId>(index_of(id))];
  };
  paths.is_listing = true;
  paths.has_self = summary.has_self;
  paths.has_callers = summary.has_inclusive;
  PathSeries& series = paths.series[0];
  if (summary.has_inclusive) {
    IdVector<RoutineId, SummaryEntry> sums(paths.routines.size());
    for (const EntryId id : summary.entries.ids()) {
      add_listed_entry(sums[routine_of(id)], summary.entries[id], summary.total);
    }
    for (const SummaryEntry& sum : sums) series.listed_inclusive.add(sum.inclusive);
  }
  for (const SummaryCall& call : summary.calls) {
    series.listed_calls.push_back({routine_of(call.caller), routine_of(call.callee), call.weight});
  }
  return paths;
}

}  // namespace proflens
