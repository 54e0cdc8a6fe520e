// Adds samples up by stack and context, from several threads at once. Each distinct stack is stored
// once, so memory follows distinct stacks and not the size of the file.
#pragma once

#include <array>
#include <deque>
#include <mutex>

#include "base/hash.h"
#include "model/profile.h"
#include "read/perf/shared_ids.h"
#include "read/perf/timeline.h"

namespace proflens {

struct Tally {
  Weight samples = 0;
  Weight period = 0;
  uint64_t first_time = UINT64_MAX;
  uint64_t first_sequence = UINT64_MAX;

  void add(const Tally& other);
};

class SampleCounts {
 public:
  struct Counted {
    StackId stack;
    uint32_t context;
    Tally tally;
  };
  struct Result {
    StackTable stacks;
    std::vector<Counted> rows;  // in the order of their first samples
  };

  explicit SampleCounts(unsigned workers) : stores_(workers) {}

  void add(unsigned worker, Stack stack, uint32_t context, const Tally& tally);
  // Also replaces each location id by its entry in `renumbered`.
  Result finish(const IdVector<LocationId, LocationId>& renumbered, unsigned jobs);

 private:
  // Most stacks occur in one context only, so that one's tally lies with the stack.
  struct Entry {
    std::span<LocationId> stack;
    uint32_t context;
    StackId id;
    Tally tally;
  };
  struct Key {
    uint64_t hash;
    Entry* entry;
  };
  struct Probe {
    uint64_t hash;
    Stack stack;
  };
  struct KeyOperations {
    using is_transparent = void;
    using is_avalanching = void;
    size_t operator()(const auto& key) const { return key.hash; }
    bool operator()(const Key& left, const Key& right) const { return left.entry == right.entry; }
    bool operator()(const Probe& probe, const Key& key) const;
  };
  struct OtherContext {
    Entry* entry;
    uint64_t context;
    bool operator==(const OtherContext&) const = default;
  };
  struct alignas(64) Shard {
    std::mutex mutex;
    boost::unordered_flat_set<Key, KeyOperations, KeyOperations> stacks;
    HashMap<OtherContext, Tally> others;
  };
  struct Recent {
    uint64_t hash = 0;
    Entry* entry = nullptr;
    uint32_t context = 0;
    LocationId only_frame = no_id<LocationId>;  // spares a look at the entry for a depth of one
    Tally tally;
  };
  // What one worker has allocated.
  struct alignas(64) Store {
    Arena memory;
    std::deque<Entry> entries;
    // Samples of a stack that was just seen add up here first, which takes no lock.
    std::vector<Recent> recent;
  };

  Entry* add_shared(Store& store, const Probe& probe, uint32_t context, const Tally& tally);
  static void add_to_entry(Shard& shard, Entry* entry, uint32_t context, const Tally& tally);
  void flush(Recent& recent);
  Result order_rows();

  std::array<Shard, lock_shards> shards_;
  std::vector<Store> stores_;
};

}  // namespace proflens
