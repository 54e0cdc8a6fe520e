// A worker's samples with details, added up. There are far more such rows than stacks, and the
// tables that number their details, contexts and rows outgrow the cache. Here a sample costs one
// search, and only each distinct row goes on to those tables.
#pragma once

#include <array>
#include <string>

#include "base/hash_index.h"
#include "read/perf/details/detail_table.h"
#include "read/perf/sample_counts.h"

namespace proflens {

class DetailedRows {
 public:
  struct alignas(64) Row {
    Counts counts;
    uint32_t context = 0;  // without the details
    uint32_t depth = 0;
    std::string_view key;  // its stack, and then the key of its details

    Stack stack() const { return {reinterpret_cast<const LocationId*>(key.data()), depth}; }
    std::string_view details() const { return key.substr(stack().size_bytes()); }
  };

  void add(Stack stack, uint32_t context, const RawDetails& details, const Counts& counts);
  bool is_full() const { return bytes_ >= max_bytes; }
  const IdVector<RowId, Row>& rows() {
    add_waiting();
    return rows_;
  }

 private:
  static constexpr size_t max_bytes = size_t{4} << 20;
  static constexpr size_t batch_size = HashIndex<RowId>::batch_size;

  void add_waiting();

  // Samples wait for a batch, so that their cache misses overlap.
  std::array<Row, batch_size> waiting_;
  std::array<std::string, batch_size> waiting_keys_;
  size_t waiting_count_ = 0;
  HashIndex<RowId> index_;
  IdVector<RowId, Row> rows_;
  Arena keys_;
  size_t bytes_ = 0;
};

}  // namespace proflens
