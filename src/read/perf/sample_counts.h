// Adds samples up by stack and context, from several threads at once. Each distinct stack is stored
// once, so memory follows distinct stacks and not the size of the file. The table is our own since
// its cost is cache misses, and rows that come in bulk can have theirs overlap.
#pragma once

#include <algorithm>
#include <functional>
#include <mutex>
#include <tuple>
#include <vector>

#include "base/hash.h"
#include "model/profile.h"
#include "read/perf/process_tracker.h"

namespace proflens {

struct Counts {
  Weight samples = 0;
  Weight period = 0;
  uint64_t first_time = UINT64_MAX;
  uint64_t first_sequence = UINT64_MAX;
  // Of the sample at `first_time`. The low half of its sequence number decides between equal times.
  uint32_t first_rank = UINT32_MAX;
  TaskId first_task = no_id<TaskId>;

  void add(const Counts& other) {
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

// A worker's newest samples, added up by stack and context in a table that stays in its cache.
// Only when that is full do they go to the shared SampleCounts, all at once.
class RecentRows {
 public:
  struct alignas(64) Recent {
    uint64_t stack_hash;
    uint32_t first_frame;
    uint32_t depth;
    uint32_t context;
    Counts counts;
  };

  bool is_full() const { return rows_.size() == max_rows || frames_.size() >= enough_frames; }
  // Returns the index of its row.
  [[gnu::always_inline]] size_t add(Stack stack, uint32_t context, const Counts& counts) {
    const bool is_leaf = stack.size() == 1;
    // One id's hash is its own, so leaves need no comparing.
    const uint64_t hash = is_leaf ? (index_of(stack[0]) + 1) * 0x9e3779b97f4a7c15 : hash_of(stack);
    size_t slot = ((hash >> 40) + (size_t{context} * 0x9e37)) % slot_count;
    for (; slots_[slot] != 0; slot = (slot + 1) % slot_count) {
      Recent& row = rows_[slots_[slot] - 1];
      if (row.stack_hash == hash && row.context == context && row.depth == stack.size() &&
          (is_leaf || same_frames(stack, stack_of(row)))) {
        row.counts.add(counts);
        return slots_[slot] - 1;
      }
    }
    rows_.push_back({hash, static_cast<uint32_t>(frames_.size()),
                     static_cast<uint32_t>(stack.size()), context, counts});
    frames_.insert(frames_.end(), stack.begin(), stack.end());
    slots_[slot] = static_cast<uint16_t>(rows_.size());
    return rows_.size() - 1;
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
  static constexpr size_t max_rows = 2048;
  static constexpr size_t slot_count = 4 * max_rows;
  static constexpr size_t enough_frames = size_t{32} << 10;

  static uint64_t hash_of(Stack stack);

  std::vector<Recent> rows_;
  std::vector<LocationId> frames_;
  std::vector<uint16_t> slots_ = std::vector<uint16_t>(slot_count);  // a row's index plus one
};

class SampleCounts {
 public:
  using RowVisitor =
      std::function<void(RowId row, StackId stack, uint32_t context, const Counts& counts)>;

  explicit SampleCounts(unsigned workers);

  // Returns, for each of the rows, where finish() will leave the id of its stack. The list is valid
  // until the worker's next call.
  std::span<const StackId* const> add(unsigned worker, const RecentRows& recent);
  size_t row_count() const;
  // Numbers rows and stacks by their first samples, so that they are the same for any number of
  // threads, and visits the rows on several threads at once. Replaces each location id by its entry
  // in what `renumber` returns.
  StackTable finish(const std::function<IdVector<LocationId, LocationId>()>& renumber,
                    unsigned jobs, const RowVisitor& visit);

 private:
  // Its frames follow it in memory. Most stacks occur in one context only, whose counts are here.
  struct Entry {
    Counts counts;
    uint32_t context;
    uint32_t depth;
    StackId id = no_id<StackId>;

    std::span<LocationId> frames() { return {reinterpret_cast<LocationId*>(this + 1), depth}; }
    // Takes a guess at the depth, since reading that would be the cache miss.
    [[gnu::always_inline]] void prefetch(size_t likely_depth) const {
      const auto* bytes = reinterpret_cast<const char*>(this);
      const size_t size = sizeof(Entry) + (likely_depth * sizeof(LocationId));
      for (size_t at = 0; at < size; at += 64) __builtin_prefetch(bytes + at);
      __builtin_prefetch(bytes + size - 1);
    }
  };
  struct Slot {
    uint64_t hash = 0;
    Entry* entry = nullptr;
  };
  struct OtherContext {
    Entry* entry;
    uint64_t context;
    bool operator==(const OtherContext&) const = default;
  };
  struct FurtherRow {
    Entry* entry;
    uint32_t context;
    Counts counts;
  };
  struct Numbering {
    std::vector<RowId> rows;  // of the entries, and then of the further rows
    std::vector<StackId> stacks;
  };
  struct alignas(64) Shard {
    std::mutex mutex;
    std::vector<Slot> slots;  // a power of two, probed in sequence
    size_t used = 0;
    HashMap<OtherContext, Counts> others;

    void make_room(size_t more);
    size_t home_of(uint64_t hash) const { return (hash >> 24) & (slots.size() - 1); }
  };
  // What one worker has allocated.
  struct alignas(64) Store {
    Arena memory;
    std::vector<Entry*> entries;
    std::vector<std::vector<const RecentRows::Recent*>> by_shard;
    std::vector<const StackId*> ids_of_recent;
  };

  static void add_to_shard(Shard& shard, Store& store, const RecentRows& recent,
                           std::span<const RecentRows::Recent* const> rows);
  std::vector<FurtherRow> take_further_rows();
  static Numbering number_rows(std::span<Entry* const> entries, std::span<const FurtherRow> further,
                               unsigned jobs);

  std::vector<Shard> shards_;
  std::vector<Store> stores_;
};

}  // namespace proflens
