#include "read/perf/sample_counts.h"

#include <bit>
#include <optional>

#include "base/index_order.h"
#include "exec/parallel.h"

namespace proflens {

SampleCounts::SampleCounts(unsigned workers)
    : shards_(std::min<size_t>(std::bit_ceil(size_t{8} * workers), 256)), stores_(workers) {}

std::span<const StackId* const> SampleCounts::add(unsigned worker, const RecentRows& recent) {
  Store& store = stores_[worker];
  store.by_shard.resize(shards_.size());
  store.ids_of_recent.resize(recent.rows().size());
  const size_t mask = shards_.size() - 1;
  for (const auto& row : recent.rows())
    store.by_shard[(row.stack_hash >> 56) & mask].push_back(&row);
  // Workers start far apart, so that they do not queue up behind each other.
  const size_t first = worker * shards_.size() / stores_.size();
  for (size_t step = 0; step < shards_.size(); ++step) {
    const size_t index = (first + step) & mask;
    if (store.by_shard[index].empty()) continue;
    add_to_shard(shards_[index], store, recent, store.by_shard[index]);
    store.by_shard[index].clear();
  }
  return store.ids_of_recent;
}

void SampleCounts::Shard::make_room(size_t more) {
  if (4 * (used + more) < 3 * slots.size()) return;
  const std::vector<Slot> old =
      std::exchange(slots, std::vector<Slot>(std::bit_ceil(((used + more) * 4 / 3) + 2)));
  for (const Slot& slot : old) {
    if (slot.entry == nullptr) continue;
    size_t at = home_of(slot.hash);
    while (slots[at].entry != nullptr) at = (at + 1) & (slots.size() - 1);
    slots[at] = slot;
  }
}

void SampleCounts::add_to_shard(Shard& shard, Store& store, const RecentRows& recent,
                                std::span<const RecentRows::Recent* const> rows) {
  const std::scoped_lock lock(shard.mutex);
  shard.make_room(rows.size());
  const size_t mask = shard.slots.size() - 1;
  const auto next_candidate = [&](size_t at, uint64_t hash) {
    while (shard.slots[at].entry != nullptr && shard.slots[at].hash != hash) at = (at + 1) & mask;
    return at;
  };
  for (const auto* row : rows) __builtin_prefetch(&shard.slots[shard.home_of(row->stack_hash)]);
  for (const auto* row : rows) {
    Entry* entry =
        shard.slots[next_candidate(shard.home_of(row->stack_hash), row->stack_hash)].entry;
    if (entry == nullptr) continue;
    __builtin_prefetch(entry);
    __builtin_prefetch(entry + 1);
  }
  for (const auto* row : rows) {
    const Stack stack = recent.stack_of(*row);
    size_t at = next_candidate(shard.home_of(row->stack_hash), row->stack_hash);
    while (shard.slots[at].entry != nullptr &&
           !RecentRows::same_frames(stack, shard.slots[at].entry->frames())) {
      at = next_candidate((at + 1) & mask, row->stack_hash);
    }
    const StackId*& id = store.ids_of_recent[row - recent.rows().data()];
    if (Entry* known = shard.slots[at].entry) {
      id = &known->id;
      (known->context == row->context ? known->counts : shard.others[{known, row->context}])
          .add(row->counts);
      continue;
    }
    auto* entry = new (store.memory.allocate(sizeof(Entry) + stack.size_bytes(), alignof(Entry)))
        Entry{row->counts, row->context, row->depth};
    std::copy(stack.begin(), stack.end(), entry->frames().begin());
    shard.slots[at] = {row->stack_hash, entry};
    id = &entry->id;
    ++shard.used;
    store.entries.push_back(entry);
  }
}

size_t SampleCounts::row_count() const {
  size_t count = 0;
  for (const Shard& shard : shards_) count += shard.used + shard.others.size();
  return count;
}

StackTable SampleCounts::finish(const std::function<IdVector<LocationId, LocationId>()>& renumber,
                                unsigned jobs, const RowVisitor& visit) {
  constexpr size_t parts_per_store = 8;
  constexpr size_t rows_worth_a_thread = 5000;
  for (Shard& shard : shards_) shard.slots = std::vector<Slot>();
  IdVector<StackId, Stack> stacks;
  std::mutex renumbering;
  std::optional<IdVector<LocationId, LocationId>> new_ids;
  const unsigned threads = row_count() < rows_worth_a_thread ? 1 : jobs;
  parallel_for(threads, 1 + (stores_.size() * parts_per_store), [&](size_t task) {
    if (task == 0) {
      stacks = visit_in_order(visit);
      return;
    }
    if (const std::scoped_lock lock(renumbering); !new_ids) new_ids = renumber();
    const auto& renumbered = *new_ids;
    const std::vector<Entry*>& entries = stores_[(task - 1) / parts_per_store].entries;
    const size_t part = (task - 1) % parts_per_store;
    const size_t end = entries.size() * (part + 1) / parts_per_store;
    for (size_t index = entries.size() * part / parts_per_store; index < end; ++index) {
      for (LocationId& id : entries[index]->frames()) id = renumbered[id];
    }
  });
  Arena memory;
  for (Store& store : stores_) memory.absorb(std::move(store.memory));
  return {std::move(stacks), std::move(memory)};
}

// Numbering rows and stacks by their first samples makes them the same for any number of threads.
IdVector<StackId, Stack> SampleCounts::visit_in_order(const RowVisitor& visit) {
  constexpr size_t look_ahead = 16;
  std::vector<Entry*> entries;
  for (const Store& store : stores_) {
    entries.insert(entries.end(), store.entries.begin(), store.entries.end());
  }
  std::vector<const std::pair<const OtherContext, Counts>*> others;
  for (const Shard& shard : shards_) {
    for (const auto& other : shard.others) others.push_back(&other);
  }
  const auto tally_at = [&](size_t index) -> const Counts& {
    return index < entries.size() ? entries[index]->counts : others[index - entries.size()]->second;
  };
  IndexOrder order(entries.size() + others.size());
  order.sort_by([&](size_t index) { return tally_at(index).first_sequence; });

  IdVector<StackId, Stack> stacks;
  stacks.reserve(entries.size());
  for (size_t position = 0; position < order.size(); ++position) {
    if (position + look_ahead < order.size()) {
      const Counts& soon = tally_at(order[position + look_ahead]);
      __builtin_prefetch(&soon);
      __builtin_prefetch(&soon + 1);
    }
    const size_t index = order[position];
    const OtherContext row = index < entries.size()
                                 ? OtherContext{entries[index], entries[index]->context}
                                 : others[index - entries.size()]->first;
    if (row.entry->id == no_id<StackId>) row.entry->id = stacks.add(row.entry->frames());
    visit(row.entry->id, static_cast<uint32_t>(row.context), tally_at(index));
  }
  return stacks;
}

}  // namespace proflens
