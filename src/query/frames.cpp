#include "query/frames.h"

namespace proflens {

FrameView::FrameView(const Profile& profile) : profile_(profile) {
  if (!profile.has_inlined_frames()) return;
  first_inlined_.reserve(profile.locations.size() + 1);
  for (const LocationId id : profile.locations.ids()) {
    first_inlined_.push_back(static_cast<uint32_t>(size()));
    inlined_.insert(inlined_.end(), profile.locations[id].frame_count - 1, id);
  }
  first_inlined_.push_back(static_cast<uint32_t>(size()));
}

const Frame& FrameView::operator[](FrameId id) const {
  const LocationId location = location_of(id);
  const std::span<const Frame> frames = profile_.frames_of(location);
  return is_inlined(id) ? frames[index_of(id) - first_inlined_[index_of(location)]] : frames.back();
}

FrameKind FrameView::kind(FrameId id) const {
  if (id == missing()) return FrameKind::unknown;
  return is_inlined(id) ? FrameKind::inlined : profile_.functions[(*this)[id].function].kind;
}

Callchain FrameView::chain(Stack stack, Arena& memory) const {
  if (!has_inlined()) return Callchain(stack);
  size_t length = stack.size();
  for (const LocationId id : stack) {
    length += first_inlined_[index_of(id) + 1] - first_inlined_[index_of(id)];
  }
  if (length == stack.size()) return Callchain(stack);
  auto* const copy =
      static_cast<FrameId*>(memory.allocate(length * sizeof(FrameId), alignof(FrameId)));
  FrameId* next = copy;
  for_each(stack, [&](FrameId id) { *next++ = id; });
  return Callchain(std::span(copy, length));
}

}  // namespace proflens
