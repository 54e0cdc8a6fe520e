#include "read/format.h"
#include "read/histogram/histogram_profile.h"
#include "read/histogram/plan9_profile.h"

namespace proflens {
namespace {

Match detect_kprof(Input& input) {
  const auto layout = guess_plan9_layout(input);
  if (layout == Plan9Layout::inferno) return Match::likely;
  return layout == Plan9Layout::kprof ? Match::possible : Match::no;
}

AnyProfile read_kprof(Input& input, const ReadContext& context) {
  const SearchPaths& paths = context.binaries.paths();
  const Plan9Profile data = read_plan9_profile(
      input, open_program_text(paths, input.name(), "kprof"),
      {.base = paths.text_base, .detail = Histogram::Detail::buckets}, context.diagnostics);
  return histogram_profile(data.histogram,
                           {.nanoseconds = 1000 * data.microseconds_per_count, .in_kernel = true},
                           context);
}

}  // namespace

extern const Format kprof_format{"kprof", detect_kprof, read_kprof, true};

}  // namespace proflens
