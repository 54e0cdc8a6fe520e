#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <utility>
#include <vector>

#include "base/ids.h"

namespace proflens {

// Finds the ids of entries that another table holds, by 32 bits of their hashes. Unlike a HashMap
// it takes 8 bytes a slot and can be prefetched, which is most of the speed of merging profiles.
template <class Id>
class HashIndex {
 public:
  // So many searches can wait for memory at once, and what they fetch stays in the nearest cache.
  static constexpr size_t batch_size = 32;

  void reserve(size_t count) {
    if (2 * count <= slots_.size()) return;
    const std::vector<Slot> old =
        std::exchange(slots_, std::vector<Slot>(std::bit_ceil(2 * count)));
    for (const Slot& slot : old) {
      if (slot.id != no_id<Id>) slots_[search(slot.hash, [](Id) { return false; })] = slot;
    }
  }

  // no_id unless `is_wanted` accepts one of the ids that have this hash.
  template <class IsWanted>
  Id find(uint32_t hash, IsWanted is_wanted) const {
    return slots_[search(hash, is_wanted)].id;
  }
  // As a rule the id that find() will give.
  Id guess(uint32_t hash) const {
    return find(hash, [](Id) { return true; });
  }
  // `add` makes the entry, and returns its id.
  template <class IsWanted, class Add>
  Id find_or_add(uint32_t hash, IsWanted is_wanted, Add add) {
    Slot& slot = slots_[search(hash, is_wanted)];
    if (slot.id != no_id<Id>) return slot.id;
    const Id id = add();
    slot = {hash, id};
    if (2 * ++used_ > slots_.size()) [[unlikely]] {
      reserve(used_);
    }
    return id;
  }

  [[gnu::always_inline]] void prefetch(uint32_t hash) const {
    __builtin_prefetch(&slots_[hash & (slots_.size() - 1)]);
  }
  // For up to batch_size searches, fetches the slot, the entry, and the bytes that it refers to.
  // Inlined, since GCC drops a call that does nothing else.
  template <class Entry, class BytesOf>
  [[gnu::always_inline]] void prefetch(std::span<const uint32_t> hashes,
                                       const IdVector<Id, Entry>& entries, BytesOf bytes_of) const {
    for (const uint32_t hash : hashes) prefetch(hash);
    const Entry* likely[batch_size];
    size_t count = 0;
    for (const uint32_t hash : hashes) {
      const Id id = guess(hash);
      if (id != no_id<Id>) __builtin_prefetch(likely[count++] = &entries[id]);
    }
    for (const Entry* entry : std::span(likely, count)) {
      const std::span<const std::byte> bytes = bytes_of(*entry);
      __builtin_prefetch(bytes.data());
      __builtin_prefetch(bytes.data() + (bytes.size() / 2));
      __builtin_prefetch(bytes.data() + bytes.size());
    }
  }

 private:
  struct Slot {
    uint32_t hash = 0;
    Id id = no_id<Id>;
  };

  // The wanted slot, or the free one where it would be.
  template <class IsWanted>
  size_t search(uint32_t hash, IsWanted is_wanted) const {
    const size_t mask = slots_.size() - 1;
    size_t at = hash & mask;
    while (slots_[at].id != no_id<Id> && (slots_[at].hash != hash || !is_wanted(slots_[at].id))) {
      at = (at + 1) & mask;
    }
    return at;
  }

  std::vector<Slot> slots_ = std::vector<Slot>(16);
  size_t used_ = 0;
};

}  // namespace proflens
