// The sums behind every flat view. The caller maps each frame to an entry of its own choosing (a
// function, a line, a group), and gets the weight of each entry or of each call between two.
#pragma once

#include <span>
#include <vector>

#include "model/flat_profile.h"
#include "query/frames.h"

namespace proflens {

using StackWeights = IdVector<StackId, Weight>;

// Of the chosen sample type and all events.
StackWeights weigh_stacks(const Profile& profile);
StackWeights weigh_stacks(const Profile& profile, SampleTypeId sample_type,
                          std::span<const EventId> events);

struct EntryWeight {
  Weight self = 0;
  Weight inclusive = 0;  // recursion counts once
  bool reached = false;  // by a stack that has weight
};

struct CallWeight {
  EntryId caller{};
  EntryId callee{};
  Weight weight = 0;         // a call that repeats in a stack counts once
  bool inlined = true;       // in every stack, at its outermost occurrence
  bool is_indirect = false;  // in some stack, it passes over frames
};

// An id below the count of entries, or no_id for a frame that is to be passed over.
using EntryOfFrame = IdVector<FrameId, EntryId>;

// A stack's self weight goes to the first entry from its leaf.
IdVector<EntryId, EntryWeight> weigh_entries(const FrameView& frames, const StackWeights& weights,
                                             const EntryOfFrame& entry_of_frame, size_t entry_count,
                                             unsigned jobs);

// Ordered by caller and callee, without an entry's calls to itself. `wanted_callees` has a flag for
// each entry, or is empty for all.
std::vector<CallWeight> weigh_calls(const FrameView& frames, const StackWeights& weights,
                                    const EntryOfFrame& entry_of_frame, unsigned jobs,
                                    const IdVector<EntryId, uint8_t>& wanted_callees = {});

}  // namespace proflens
