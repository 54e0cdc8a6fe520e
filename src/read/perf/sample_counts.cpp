#include "read/perf/sample_counts.h"

#include <algorithm>
#include <boost/sort/spreadsort/integer_sort.hpp>

#include "base/parallel.h"

namespace proflens {

void Tally::add(const Tally& other) {
  samples += other.samples;
  add_weight(period, other.period);
  first_time = std::min(first_time, other.first_time);
  first_sequence = std::min(first_sequence, other.first_sequence);
}

bool SampleCounts::KeyOperations::operator()(const Probe& probe, const Key& key) const {
  return probe.hash == key.hash && probe.stack.size() == key.entry->stack.size() &&
         std::memcmp(probe.stack.data(), key.entry->stack.data(), probe.stack.size_bytes()) == 0;
}

void SampleCounts::add(unsigned worker, Stack stack, uint32_t context, const Tally& tally) {
  constexpr size_t recent_slots = 8192;
  Store& store = stores_[worker];
  if (store.recent.empty()) store.recent.resize(recent_slots);
  const LocationId only_frame = stack.size() == 1 ? stack[0] : no_id<LocationId>;
  const Probe probe{
      stack.size() == 1 ? hash_words(only_frame) : hash_bytes(stack.data(), stack.size_bytes()),
      stack};
  Recent& recent = store.recent[(probe.hash + context) % recent_slots];
  if (recent.hash == probe.hash && recent.context == context && recent.entry != nullptr &&
      (stack.size() == 1 ? recent.only_frame == only_frame
                         : KeyOperations{}(probe, {recent.hash, recent.entry}))) {
    recent.tally.add(tally);
    return;
  }
  flush(recent);
  recent = {probe.hash, add_shared(store, probe, context, tally), context, only_frame};
}

SampleCounts::Entry* SampleCounts::add_shared(Store& store, const Probe& probe, uint32_t context,
                                              const Tally& tally) {
  Shard& shard = shards_[shard_of(probe.hash)];
  const std::scoped_lock lock(shard.mutex);
  if (const auto known = shard.stacks.find(probe); known != shard.stacks.end()) {
    add_to_entry(shard, known->entry, context, tally);
    return known->entry;
  }
  store.entries.push_back({store.memory.copy(probe.stack), context, no_id<StackId>, tally});
  shard.stacks.insert({probe.hash, &store.entries.back()});
  return &store.entries.back();
}

void SampleCounts::add_to_entry(Shard& shard, Entry* entry, uint32_t context, const Tally& tally) {
  (entry->context == context ? entry->tally : shard.others[{entry, context}]).add(tally);
}

void SampleCounts::flush(Recent& recent) {
  if (recent.tally.samples == 0) return;
  Shard& shard = shards_[shard_of(recent.hash)];
  const std::scoped_lock lock(shard.mutex);
  add_to_entry(shard, recent.entry, recent.context, std::exchange(recent.tally, {}));
}

SampleCounts::Result SampleCounts::finish(const IdVector<LocationId, LocationId>& renumbered,
                                          unsigned jobs) {
  constexpr size_t parts_per_store = 4;
  for (Store& store : stores_) {
    for (Recent& recent : store.recent) flush(recent);
  }
  Result result;
  parallel_for(jobs, 1 + (stores_.size() * parts_per_store), [&](size_t task) {
    if (task == 0) {
      result = order_rows();
      return;
    }
    const std::deque<Entry>& entries = stores_[(task - 1) / parts_per_store].entries;
    const size_t part = (task - 1) % parts_per_store;
    const auto end = entries.begin() + (entries.size() * (part + 1) / parts_per_store);
    for (auto entry = entries.begin() + (entries.size() * part / parts_per_store); entry != end;
         ++entry) {
      for (LocationId& id : entry->stack) id = renumbered[id];
    }
  });
  return result;
}

// Numbering rows and stacks by their first samples makes them the same for any number of threads.
SampleCounts::Result SampleCounts::order_rows() {
  struct Place {
    uint64_t sequence;
    Entry* entry;
    const Tally* tally;
    uint64_t context;
    bool operator<(const Place& other) const { return sequence < other.sequence; }
    uint64_t operator>>(unsigned bits) const { return sequence >> bits; }
  };
  size_t stack_count = 0;
  for (const Store& store : stores_) stack_count += store.entries.size();
  std::vector<Place> places;
  places.reserve(stack_count);
  Arena memory;
  for (Store& store : stores_) {
    for (Entry& entry : store.entries) {
      places.push_back({entry.tally.first_sequence, &entry, &entry.tally, entry.context});
    }
    memory.absorb(std::move(store.memory));
  }
  for (const Shard& shard : shards_) {
    for (const auto& [key, tally] : shard.others) {
      places.push_back({tally.first_sequence, key.entry, &tally, key.context});
    }
  }
  boost::sort::spreadsort::integer_sort(places.begin(), places.end());

  IdVector<StackId, Stack> stacks;
  stacks.reserve(stack_count);
  std::vector<Counted> rows;
  rows.reserve(places.size());
  for (const Place& place : places) {
    if (place.entry->id == no_id<StackId>) place.entry->id = stacks.add(place.entry->stack);
    rows.push_back({place.entry->id, static_cast<uint32_t>(place.context), *place.tally});
  }
  return {StackTable(std::move(stacks), std::move(memory)), std::move(rows)};
}

}  // namespace proflens
