#include "read/perf/details/detailed_rows.h"

namespace proflens {

void DetailedRows::add(Stack stack, uint32_t context, const RawDetails& details,
                       const Counts& counts) {
  std::string& key = waiting_keys_[waiting_count_];
  key.assign(reinterpret_cast<const char*>(stack.data()), stack.size_bytes());
  DetailTable::append_key(details, key);
  waiting_[waiting_count_] = {counts, context, static_cast<uint32_t>(stack.size())};
  if (++waiting_count_ == batch_size) add_waiting();
}

void DetailedRows::add_waiting() {
  const size_t count = std::exchange(waiting_count_, 0);
  std::array<uint32_t, batch_size> hashes{};
  for (size_t at = 0; at < count; ++at)
    hashes[at] = static_cast<uint32_t>(Hash{}(waiting_keys_[at]) + Hash{}(waiting_[at].context));
  index_.prefetch(std::span(hashes).first(count), rows_,
                  [](const Row& row) { return std::as_bytes(std::span(row.key)); });
  for (size_t at = 0; at < count; ++at) {
    const Row& sample = waiting_[at];
    const std::string_view key = waiting_keys_[at];
    const auto is_same = [&](RowId id) {
      const Row& row = rows_[id];
      return row.context == sample.context && row.depth == sample.depth && row.key == key;
    };
    const auto add_row = [&] {
      bytes_ += sizeof(Row) + key.size();
      auto* kept = static_cast<char*>(keys_.allocate(key.size(), alignof(LocationId)));
      return rows_.add({{}, sample.context, sample.depth, {kept, key.copy(kept, key.size())}});
    };
    rows_[index_.find_or_add(hashes[at], is_same, add_row)].counts.add(sample.counts);
  }
}

}  // namespace proflens
