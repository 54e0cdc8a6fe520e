// Samples with equal details are many, and making sense of details is slow: a tracepoint's text
// takes ten times as long as all else. So workers only number the distinct ones, as plain bytes,
// and those are given their names and texts at the end.
#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <string>
#include <vector>

#include "read/format.h"
#include "read/perf/details/data_symbols.h"
#include "read/perf/shared_locations.h"

namespace proflens {

// The details of a sample as a worker has them. Its locations have the workers' numbers.
struct RawDetails {
  struct Fixed {
    MemoryAccess access;
    const Symbol* data_symbol = nullptr;
    uint64_t data_offset = 0;
    ModuleId data_module = unknown_module;
    BranchFlags branch;
    EventId event{};  // of the tracepoint
    uint32_t branch_count = 0;
  };

  Fixed fixed;
  std::string_view branches;  // the bytes of that many Branches
  std::string_view trace;
};

class DetailTable {
 public:
  static void append_key(const RawDetails& details, std::string& key);
  // Never 0. Thread-safe; the numbers depend on timing.
  uint32_t number_of(std::string_view key);
  uint32_t number_of(const RawDetails& details) {
    std::string key;
    append_key(details, key);
    return number_of(key);
  }

  // What a context gets for one of those numbers.
  struct Entered {
    DetailsId details{};
    LabelSetId labels{};
  };
  struct Sources {
    const PerfHeader& header;
    const ReadContext& context;
    AddressSpace kernel;
    const IdVector<LocationId, LocationId>& new_locations;
  };
  // Adds the details with these numbers to the profile, in this order.
  std::vector<Entered> enter(std::span<const uint32_t> numbers, const Sources& sources,
                             Profile& profile) const;

 private:
  struct alignas(64) Shard {
    std::mutex mutex;
    HashMap<std::string_view, uint32_t> numbers;
    Arena keys;
  };

  std::vector<RawDetails> details_of(std::span<const uint32_t> numbers) const;

  std::array<Shard, lock_shards> shards_;
  std::atomic<uint32_t> count_ = 0;
};

}  // namespace proflens
