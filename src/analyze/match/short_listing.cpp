#include "analyze/match/short_listing.h"

#include <fmt/core.h>

namespace proflens {
namespace {

constexpr double whole_listing_percent = 99;  // its weights may be rounded

}  // namespace

void note_short_listing(const Summary& listing, std::string_view consequence,
                        Diagnostics& diagnostics) {
  if (!listing.has_self || listing.total <= 0) return;
  Weight listed = 0;
  for (const SummaryEntry& entry : listing.entries) add_weight(listed, entry.self);
  const double percent = percent_of(listed, listing.total);
  if (percent >= whole_listing_percent) return;
  diagnostics.note(
      fmt::format("{} lists {:.1f}% of its total; {}", listing.file, percent, consequence));
}

}  // namespace proflens
