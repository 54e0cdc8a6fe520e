#pragma once

#include <cstdint>

#include "model/flat_profile.h"
#include "query/frame_weights.h"

namespace proflens {

// What makes two frames one entry.
enum class Granularity : uint8_t {
  function,  // name, source file and module
  line,      // those and the line
  module,
};

// The chosen sample type. A recording's period is named after its event, if there is only one.
SampleType shown_sample_type(const Profile& profile);

// Sums the profile's chosen sample type. Inlined frames count as calls. Entries come in a fixed
// order.
FlatProfile summarize(const Profile& profile, Granularity granularity = Granularity::function,
                      bool with_calls = false, unsigned jobs = 1);

// Its two steps, for a caller with a notion of its own of which entries are one.
FlatEntry entry_for(const Profile& profile, const Frame& frame, Granularity granularity,
                    StringPool& strings);
// `flat_profile` has only entries. Those that no stack reaches are removed.
void weigh_flat_profile(FlatProfile& flat_profile, const FrameView& frames,
                        const EntryOfFrame& entry_of_frame, bool with_calls, unsigned jobs);

// The self weights of a listing, as stacks of one frame. Functions have the ids of their entries.
Profile listing_as_profile(const FlatProfile& flat_profile);

}  // namespace proflens
