// The one view of a profile's frames. A stack lists locations, and a location has several frames
// where calls were inlined. Views want a flat chain of frames, but copying every stack would cost
// more than summing it. So a location's outermost frame has the location's own number, and a stack
// without inlined frames is read as a chain where it lies. Inlined frames are numbered after those:
//
//   location 0: main      location 1: grow, inlined in insert
//   frames: 0 main, 1 insert, 2 the missing frame, 3 grow
//   the stack [1, 0] is the chain [3, 1, 0]; the stack [0] is the chain [0], and is not copied
#pragma once

#include <cstring>
#include <span>
#include <vector>

#include "base/common_bytes.h"
#include "model/profile.h"

namespace proflens {

enum class FrameId : uint32_t {};

// Frames that lie elsewhere, leaf first unless it was reversed.
class Callchain {
 public:
  Callchain() = default;
  explicit Callchain(std::span<const FrameId> frames) : Callchain(frames.data(), frames.size()) {}
  // The outermost frame of each location.
  explicit Callchain(Stack stack) : Callchain(stack.data(), stack.size()) {}

  uint32_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  FrameId operator[](size_t index) const {
    FrameId frame{};
    std::memcpy(&frame, address_of(index), sizeof frame);
    return frame;
  }
  // For prefetching.
  const std::byte* address_of(size_t index) const {
    return first_ + (static_cast<ptrdiff_t>(index) * stride_);
  }

  // Where two chains of one direction first differ, from `start` on, or else the shorter one ends.
  uint32_t mismatch(const Callchain& other, uint32_t start) const {
    const uint32_t limit = std::min(size_, other.size_);
    if (start >= limit || (*this)[start] != other[start]) return start;
    const size_t most = (limit - start) * sizeof(FrameId);
    const size_t bytes = stride_ > 0
                             ? common_prefix_size(address_of(start), other.address_of(start), most)
                             : common_suffix_size(address_of(start) + sizeof(FrameId),
                                                  other.address_of(start) + sizeof(FrameId), most);
    return start + static_cast<uint32_t>(bytes / sizeof(FrameId));
  }

  Callchain reversed() const {
    Callchain chain = empty() ? *this : part(size_ - 1, size_);
    chain.stride_ = -stride_;
    return chain;
  }
  // `start` must lie within the whole chain, of which this one may be a later part.
  Callchain part(ptrdiff_t start, uint32_t size) const {
    Callchain chain = *this;
    chain.first_ += start * stride_;
    chain.size_ = size;
    return chain;
  }

 private:
  static_assert(sizeof(FrameId) == sizeof(LocationId));
  Callchain(const void* first, size_t size)
      : first_(static_cast<const std::byte*>(first)), size_(static_cast<uint32_t>(size)) {}

  const std::byte* first_ = nullptr;
  uint32_t size_ = 0;
  int32_t stride_ = sizeof(FrameId);  // in bytes
};

// The profile must outlive it, and keep its locations and frames as they are.
class FrameView {
 public:
  explicit FrameView(const Profile& profile);

  const Profile& profile() const { return profile_; }
  size_t size() const { return index_of(missing()) + 1 + inlined_.size(); }
  IdRange<FrameId> ids() const { return {size()}; }
  static FrameId outermost(LocationId location) { return id_at<FrameId>(index_of(location)); }
  // Stands for the leaf of a sample that has no address at all. It has no location and no Frame.
  FrameId missing() const { return id_at<FrameId>(profile_.locations.size()); }
  bool has_inlined() const { return !inlined_.empty(); }

  bool is_inlined(FrameId id) const { return id > missing(); }
  LocationId location_of(FrameId id) const {
    return is_inlined(id) ? inlined_[index_of(id) - index_of(missing()) - 1]
                          : id_at<LocationId>(index_of(id));
  }
  const Frame& operator[](FrameId id) const;
  FrameKind kind(FrameId id) const;

  // Calls `visit(FrameId)` for each frame, leaf first.
  template <class Visit>
  void for_each(LocationId location, const Visit& visit) const {
    if (has_inlined()) {
      const uint32_t end = first_inlined_[index_of(location) + 1];
      for (uint32_t id = first_inlined_[index_of(location)]; id < end; ++id) visit(FrameId{id});
    }
    visit(outermost(location));
  }
  template <class Visit>
  void for_each(Stack stack, const Visit& visit) const {
    if (has_inlined()) {
      for (const LocationId location : stack) for_each(location, visit);
    } else {
      for (const LocationId location : stack) visit(outermost(location));
    }
  }

  // The stack itself if none of its frames is inlined, else a copy in `memory`.
  Callchain chain(Stack stack, Arena& memory) const;

  // A table of `value_of(FrameId)`, which is called location by location, innermost frame first.
  template <class Value, class ValueOf>
  IdVector<FrameId, Value> map(Value of_missing, const ValueOf& value_of) const {
    IdVector<FrameId, Value> values(size(), of_missing);
    for (const LocationId location : profile_.locations.ids()) {
      for_each(location, [&](FrameId id) { values[id] = value_of(id); });
    }
    return values;
  }

 private:
  const Profile& profile_;
  // Both are empty if nothing is inlined.
  std::vector<uint32_t> first_inlined_;  // a frame for each location, and one past the last
  std::vector<LocationId> inlined_;      // the location of each inlined frame
};

}  // namespace proflens
