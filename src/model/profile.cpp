#include "model/profile.h"

#include <algorithm>

namespace proflens {

Profile::Profile() {
  modules.add({.name = "[unknown]", .kind = ModuleKind::unknown});
  mappings.add({.absolute = true});
  label_sets.add({});
}

bool Profile::has_inlined_frames() const {
  return std::ranges::any_of(locations, [](const Location& at) { return at.frame_count > 1; });
}

SampleTypeId Profile::sample_counts() const {
  for (const SampleTypeId id : sample_types.ids()) {
    if (sample_types[id].name == "samples") return id;
  }
  return no_id<SampleTypeId>;
}

void Profile::set_frames(LocationId id, std::span<const Frame> chain) {
  locations[id].first_frame = static_cast<uint32_t>(frames.size());
  locations[id].frame_count = static_cast<uint32_t>(chain.size());
  frames.insert(frames.end(), chain.begin(), chain.end());
}

Weight Profile::total(SampleTypeId of) const {
  Weight sum = 0;
  for (const Weight weight : weights[of]) add_weight(sum, weight);
  for (const Event& event : events) {
    if (!event.filtered_out.empty()) add_weight(sum, event.filtered_out[of]);
  }
  return sum;
}

Weight Profile::total(SampleTypeId of, EventId event) const {
  Weight sum = events[event].filtered_out.empty() ? 0 : events[event].filtered_out[of];
  for (const RowId row : rows.ids()) {
    if (context_of(row).event == event) add_weight(sum, weights[of][row]);
  }
  return sum;
}

}  // namespace proflens
