// The rows of `top` before they are weighed: which frames count as one, and what they are called.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/flat_profile.h"
#include "query/frame_weights.h"

namespace proflens {

// What tells rows apart. As in pprof, functions of one name are one row, whatever their module.
enum class TopGranularity : uint8_t { functions, file_functions, files, lines, addresses };

struct TopNodes {
  StringPool strings;
  // Only the fields that the granularity keeps are set.
  IdVector<EntryId, FlatEntry> entries;
  EntryOfFrame entry_of_frame;                 // for a profile
  IdVector<EntryId, EntryId> entry_of_listed;  // for a listing

  // "00000000004011d6 main.work main.go:12", or the parts of it that there are.
  std::string label(EntryId id) const;
};

TopNodes top_nodes(const FrameView& frames, TopGranularity granularity);
// Without a granularity, a listing that has inclusive weights keeps its own rows.
TopNodes top_nodes(const FlatProfile& flat_profile, std::optional<TopGranularity> granularity);

}  // namespace proflens
