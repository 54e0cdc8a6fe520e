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

void shorten_names(FlatProfile& flat_profile, Diagnostics& diagnostics) {
  const bool can_add = !flat_profile.has_inclusive && !flat_profile.has_calls;
  HashMap<std::array<uint64_t, 6>, EntryId> known;
  IdVector<EntryId, FlatEntry> entries;
  for (FlatEntry entry : flat_profile.entries) {
    entry.name = flat_profile.strings.intern(short_name(flat_profile.strings[entry.name]));
    const auto [found, is_new] =
        known.try_emplace({index_of(entry.name), index_of(entry.file), index_of(entry.module),
                           index_of(entry.program), entry.line, entry.address});
    if (!is_new && can_add) {
      add_weight(entries[found->second].self, entry.self);
      continue;
    }
    if (!is_new) {
      diagnostics.note(flat_profile.file +
                       ": functions with the same short name stay apart, since a "
                       "listing does not say how their inclusive weights overlap");
    }
    found->second = entries.add(entry);
  }
  flat_profile.entries = std::move(entries);
}

void restore_mangled_names(Profile& profile) {
  for (Function& function : profile.functions) {
    if (function.resolved && function.system_name != StringId{})
      function.name = function.system_name;
  }
}

}  // namespace proflens
