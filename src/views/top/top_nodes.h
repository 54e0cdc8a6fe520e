// The rows of `top` before they are weighed: which frames count as one, and what they are called.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/flat_profile.h"
#include "model/profile.h"

namespace proflens {

// What tells rows apart. As in pprof, functions of one name are one row, whatever their module.
enum class TopGranularity : uint8_t { functions, file_functions, files, lines, addresses };

struct TopNodes {
  StringPool strings;
  // Only the fields that the granularity keeps are set.
  IdVector<EntryId, FlatEntry> entries;
  // One for each of Profile::frames, or of a listing's entries; no_id for a frame that is left out.
  std::vector<EntryId> entry_of;

  // "00000000004011d6 main.work main.go:12", or the parts of it that there are.
  std::string label(EntryId id) const;
};

TopNodes top_nodes(const Profile& profile, TopGranularity granularity, bool with_inlines);
// Without a granularity, a listing that has inclusive weights keeps its own rows.
TopNodes top_nodes(const FlatProfile& flat_profile, std::optional<TopGranularity> granularity);

}  // namespace proflens
