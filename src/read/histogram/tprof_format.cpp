#include "read/format.h"
#include "read/histogram/histogram_profile.h"
#include "read/histogram/plan9_profile.h"

namespace proflens {
namespace {

Match detect_tprof(Input& input) {
  return guess_plan9_layout(input) == Plan9Layout::tprof ? Match::possible : Match::no;
}

AnyProfile read_tprof(Input& input, const ReadContext& context) {
  const SearchPaths& paths = context.binaries.paths();
  const Plan9Profile data = read_plan9_profile(
      input, open_program_text(paths, input.name(), "tprof"),
      {Plan9Layout::tprof, paths.text_base, Histogram::Detail::buckets}, context.diagnostics);
  return histogram_profile(data.histogram, {.nanoseconds = 1000 * data.microseconds_per_count},
                           context);
}

}  // namespace

extern const Format tprof_format{"tprof", detect_tprof, read_tprof, true};

}  // namespace proflens
