#include "apps/proflens/classic/histogram_notes.h"

namespace proflens {

void note_unlisted(Console& console, Weight count, std::string_view unit, std::string_view place) {
  if (count != 0) console.diagnostics.note(fmt::format("{} {} {}", count, unit, place));
}

std::vector<CountedFunction> rows_or_no_counts(const Histogram& histogram, Console& console) {
  if (histogram.in_functions() != 0) return rank_functions(histogram);
  console.out.flush();
  throw Error("no counts");
}

}  // namespace proflens
