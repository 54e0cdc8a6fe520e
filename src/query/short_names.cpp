#include "query/short_names.h"

#include <array>

#include "base/hash.h"
#include "model/short_name.h"

namespace proflens {

void shorten_names(Profile& profile) {
  for (Function& function : profile.functions) {
    if (!function.resolved) continue;
    function.name = profile.strings.intern(short_name(profile.strings[function.name]));
  }
}

void shorten_names(Summary& summary, Diagnostics& diagnostics) {
  const bool can_add = !summary.has_inclusive && !summary.has_calls;
  HashMap<std::array<uint64_t, 6>, EntryId> known;
  IdVector<EntryId, SummaryEntry> entries;
  for (SummaryEntry entry : summary.entries) {
    entry.name = summary.strings.intern(short_name(summary.strings[entry.name]));
    const auto [found, is_new] =
        known.try_emplace({index_of(entry.name), index_of(entry.file), index_of(entry.module),
                           index_of(entry.program), entry.line, entry.address});
    if (!is_new && can_add) {
      add_weight(entries[found->second].self, entry.self);
      continue;
    }
    if (!is_new) {
      diagnostics.note(summary.file +
                       ": functions with the same short name stay apart, since a "
                       "listing does not say how their inclusive weights overlap");
    }
    found->second = entries.add(entry);
  }
  summary.entries = std::move(entries);
}

}  // namespace proflens
