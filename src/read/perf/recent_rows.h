// A worker's newest samples, added up by stack and context in a table that stays in its cache.
// Only when that is full do they go to the shared SampleCounts, all at once.
#pragma once

#include <algorithm>
#include <tuple>
#include <vector>

#include "base/hash_bytes.h"
#include "model/profile.h"
#include "read/perf/timeline.h"

namespace proflens {

struct Tally {
  Weight samples = 0;
  Weight period = 0;
  uint64_t first_time = UINT64_MAX;
  uint64_t first_sequence = UINT64_MAX;
  // Of the sample at `first_time`. The low half of its sequence number decides between equal times.
  uint32_t first_rank = UINT32_MAX;
  TaskId first_task = no_id<TaskId>;

  void add(const Tally& other) {
    samples += other.samples;
    add_weight(period, other.period);
    first_sequence = std::min(first_sequence, other.first_sequence);
    if (std::tie(other.first_time, other.first_rank, other.first_task) <
        std::tie(first_time, first_rank, first_task)) {
      first_time = other.first_time;
      first_rank = other.first_rank;
      first_task = other.first_task;
    }
  }
};

class RecentRows {
 public:
  struct alignas(64) Recent {
    uint64_t stack_hash;
    uint32_t first_frame;
    uint32_t depth;
    uint32_t context;
    Tally tally;
  };

  bool is_full() const { return rows_.size() == most_rows || frames_.size() >= enough_frames; }
  [[gnu::always_inline]] void add(Stack stack, uint32_t context, const Tally& tally) {
    const bool is_leaf = stack.size() == 1;
    // One id's hash is its own, so leaves need no comparing.
    const uint64_t hash = is_leaf ? (index_of(stack[0]) + 1) * 0x9e3779b97f4a7c15
                                  : hash_bytes(stack.data(), stack.size_bytes());
    size_t slot = ((hash >> 40) + (size_t{context} * 0x9e37)) % slot_count;
    for (; slots_[slot] != 0; slot = (slot + 1) % slot_count) {
      Recent& row = rows_[slots_[slot] - 1];
      if (row.stack_hash == hash && row.context == context && row.depth == stack.size() &&
          (is_leaf || same_frames(stack, stack_of(row)))) {
        row.tally.add(tally);
        return;
      }
    }
    rows_.push_back({hash, static_cast<uint32_t>(frames_.size()),
                     static_cast<uint32_t>(stack.size()), context, tally});
    frames_.insert(frames_.end(), stack.begin(), stack.end());
    slots_[slot] = static_cast<uint16_t>(rows_.size());
  }
  void clear() {
    rows_.clear();
    frames_.clear();
    std::ranges::fill(slots_, 0);
  }

  std::span<const Recent> rows() const { return rows_; }
  Stack stack_of(const Recent& row) const {
    return Stack(frames_).subspan(row.first_frame, row.depth);
  }
  static bool same_frames(Stack left, Stack right) {
    return left.size() == right.size() &&
           (left.empty() || std::memcmp(left.data(), right.data(), left.size_bytes()) == 0);
  }

 private:
  static constexpr size_t most_rows = 2048;
  static constexpr size_t slot_count = 4 * most_rows;
  static constexpr size_t enough_frames = size_t{32} << 10;

  std::vector<Recent> rows_;
  std::vector<LocationId> frames_;
  std::vector<uint16_t> slots_ = std::vector<uint16_t>(slot_count);  // a row's index plus one
};

}  // namespace proflens
