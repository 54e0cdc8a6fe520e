#include "read/perf/sample_counts.h"

#include <bit>
#include <utility>

#include "base/index_order.h"
#include "exec/parallel.h"

namespace proflens {

// Four frames take one multiplication, and none waits for another. A general hash spends most of
// its time on starting and ending at the few hundred bytes of a usual stack.
uint64_t RecentRows::hash_of(Stack stack) {
  constexpr size_t step = 4;
  uint64_t sum = stack.size();
  if (stack.size() < step) {
    for (const LocationId id : stack) sum = hash_words(sum << 32 ^ sum >> 32 ^ index_of(id));
    return sum;
  }
  std::array<uint64_t, 2> salts{};
  const auto mix_in = [&](size_t first) {
    const auto* bytes = reinterpret_cast<const char*>(&stack[first]);
    salts = {salts[0] + 0x9e3779b97f4a7c15, salts[1] + 0xc2b2ae3d27d4eb4f};
    const __uint128_t product = static_cast<__uint128_t>(load<uint64_t>(bytes) ^ salts[0]) *
                                (load<uint64_t>(bytes + 8) ^ salts[1]);
    sum += static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
  };
  for (size_t first = 0; first + step < stack.size(); first += step) mix_in(first);
  mix_in(stack.size() - step);
  return hash_words(sum);
}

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
    if (entry != nullptr) entry->prefetch(row->depth);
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
  constexpr size_t rows_worth_a_thread = 5000;
  constexpr size_t look_ahead = 6;
  const unsigned threads = threads_for(row_count(), rows_worth_a_thread, jobs);
  const std::vector<FurtherRow> further = take_further_rows();
  std::vector<Entry*> entries;
  Arena memory;
  for (Store& store : stores_) {
    entries.insert(entries.end(), store.entries.begin(), store.entries.end());
    store.entries = std::vector<Entry*>();
    memory.absorb(std::move(store.memory));
  }

  IdVector<LocationId, LocationId> new_ids;
  Numbering numbering;
  parallel_for(threads, 2, [&](size_t task) {
    if (task == 0) numbering = number_rows(entries, further, threads);
    if (task == 1) new_ids = renumber();
  });
  IdVector<StackId, Stack> stacks(entries.size());
  parallel_ranges(threads, entries.size(), [&](size_t /*part*/, size_t begin, size_t end) {
    for (size_t index = begin; index < end; ++index) {
      Entry& entry = *entries[index];
      if (index + look_ahead < end) entries[index + look_ahead]->prefetch(entry.depth);
      for (LocationId& id : entry.frames()) id = new_ids[id];
      entry.id = numbering.stacks[index];
      stacks[entry.id] = entry.frames();
      visit(numbering.rows[index], entry.id, entry.context, entry.counts);
    }
  });
  parallel_ranges(threads, further.size(), [&](size_t /*part*/, size_t begin, size_t end) {
    for (size_t index = begin; index < end; ++index) {
      const auto& [entry, context, counts] = further[index];
      visit(numbering.rows[entries.size() + index], entry->id, context, counts);
    }
  });
  return {std::move(stacks), std::move(memory)};
}

// Empties the shards. Each entry is left with the earliest of its stack's rows.
std::vector<SampleCounts::FurtherRow> SampleCounts::take_further_rows() {
  std::vector<FurtherRow> further;
  for (Shard& shard : shards_) shard.slots = std::vector<Slot>();
  for (Shard& shard : shards_) {
    for (const auto& [key, counts] : std::exchange(shard.others, {})) {
      FurtherRow row{key.entry, static_cast<uint32_t>(key.context), counts};
      if (counts.first_sequence < key.entry->counts.first_sequence) {
        std::swap(row.context, key.entry->context);
        std::swap(row.counts, key.entry->counts);
      }
      further.push_back(row);
    }
  }
  return further;
}

SampleCounts::Numbering SampleCounts::number_rows(std::span<Entry* const> entries,
                                                  std::span<const FurtherRow> further,
                                                  unsigned jobs) {
  IndexOrder order(entries.size() + further.size());
  const std::span<uint64_t> sequences = order.numbers();
  parallel_ranges(jobs, sequences.size(), [&](size_t /*part*/, size_t begin, size_t end) {
    for (size_t index = begin; index < end; ++index) {
      sequences[index] = index < entries.size()
                             ? entries[index]->counts.first_sequence
                             : further[index - entries.size()].counts.first_sequence;
    }
  });
  order.sort_by_numbers();

  Numbering numbering{std::vector<RowId>(order.size()), std::vector<StackId>(entries.size())};
  for (size_t position = 0, stacks = 0; position < order.size(); ++position) {
    const size_t index = order[position];
    numbering.rows[index] = id_at<RowId>(position);
    if (index < entries.size()) numbering.stacks[index] = id_at<StackId>(stacks++);
  }
  return numbering;
}

}  // namespace proflens
