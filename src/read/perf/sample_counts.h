// Adds samples up by stack and context, from several threads at once. Each distinct stack is stored
// once, so memory follows distinct stacks and not the size of the file. The table is our own since
// its cost is cache misses, and rows that come in bulk can have theirs overlap.
#pragma once

#include <functional>
#include <mutex>

#include "base/hash.h"
#include "read/perf/recent_rows.h"

namespace proflens {

class SampleCounts {
 public:
  using RowVisitor = std::function<void(StackId stack, uint32_t context, const Tally& tally)>;

  explicit SampleCounts(unsigned workers);

  void add(unsigned worker, const RecentRows& recent);
  size_t row_count() const;
  // Visits the rows in the order of their first samples. Meanwhile, on another thread, replaces
  // each location id by its entry in what `renumber` returns.
  StackTable finish(const std::function<IdVector<LocationId, LocationId>()>& renumber,
                    unsigned jobs, const RowVisitor& visit);

 private:
  // Its frames follow it in memory. Most stacks occur in one context only, whose tally is here.
  struct Entry {
    Tally tally;
    uint32_t context;
    uint32_t depth;
    StackId id = no_id<StackId>;

    std::span<LocationId> frames() { return {reinterpret_cast<LocationId*>(this + 1), depth}; }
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
  struct alignas(64) Shard {
    std::mutex mutex;
    std::vector<Slot> slots;  // a power of two, probed in sequence
    size_t used = 0;
    HashMap<OtherContext, Tally> others;

    void make_room(size_t more);
    size_t home_of(uint64_t hash) const { return (hash >> 24) & (slots.size() - 1); }
  };
  // What one worker has allocated.
  struct alignas(64) Store {
    Arena memory;
    std::vector<Entry*> entries;
    std::vector<std::vector<const RecentRows::Recent*>> by_shard;
  };

  static void add_to_shard(Shard& shard, Store& store, const RecentRows& recent,
                           std::span<const RecentRows::Recent* const> rows);
  IdVector<StackId, Stack> visit_in_order(const RowVisitor& visit);

  std::vector<Shard> shards_;
  std::vector<Store> stores_;
};

}  // namespace proflens
