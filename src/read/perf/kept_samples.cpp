#include "read/perf/kept_samples.h"

#include <array>

#include "base/index_order.h"

namespace proflens {

ThreadId ThreadNumbers::of(TaskId task) {
  const auto [entry, is_new] = of_last_task_.try_emplace(tracker_.last_task(task));
  if (is_new) {
    const Task& last = tracker_.task(entry->first);
    entry->second = profile_.threads.add(
        {.pid = last.pid, .tid = last.tid, .name = profile_.strings.intern(last.comm)});
  }
  return entry->second;
}

void KeptSamples::add(unsigned worker, const Sample& sample, TaskId task, uint32_t context,
                      size_t recent_row) {
  workers_[worker].samples.push_back({.time = sample.time,
                                      .sequence = sample.moment.sequence,
                                      .period = static_cast<Weight>(sample.period),
                                      .stack = nullptr,
                                      .context = context,
                                      .task = task});
  workers_[worker].recent_rows.push_back(static_cast<uint32_t>(recent_row));
}

void KeptSamples::link_stacks(unsigned worker, std::span<const StackId* const> ids_of_recent) {
  auto& [samples, recent_rows] = workers_[worker];
  auto sample = samples.end() - std::ssize(recent_rows);
  for (const uint32_t row : recent_rows) (sample++)->stack = ids_of_recent[row];
  recent_rows.clear();
}

void KeptSamples::finish(ThreadNumbers& threads, Profile& profile) {
  std::vector<const Kept*> all;
  for (const OfWorker& worker : workers_) {
    for (const Kept& sample : worker.samples) all.push_back(&sample);
  }
  if (all.empty()) return;
  IndexOrder order(all.size());
  order.sort_by([&](size_t index) { return all[index]->sequence; });
  order.sort_by([&](size_t index) { return all[index]->time; });

  // Most stacks have one row, so only their further ones need a map.
  IdVector<StackId, RowId> first_rows;
  HashMap<std::array<size_t, 2>, RowId> further_rows;
  for (const RowId id : profile.rows.ids()) {
    const Row& row = profile.rows[id];
    if (index_of(row.stack) == first_rows.size()) {  // stacks are numbered by their first rows
      first_rows.add(id);
    } else {
      further_rows[{index_of(row.stack), index_of(row.context)}] = id;
    }
  }

  constexpr size_t look_ahead = 16;
  profile.samples.reserve(all.size());
  for (size_t position = 0; position < order.size(); ++position) {
    if (position + look_ahead < order.size()) {
      __builtin_prefetch(all[order[position + look_ahead]]->stack);
    }
    const Kept& sample = *all[order[position]];
    const auto further = further_rows.find({index_of(*sample.stack), sample.context});
    const ThreadId thread = threads.of(sample.task);
    profile.threads[thread].exists_at(sample.time);
    profile.samples.push_back(
        {.time = sample.time,
         .weight = sample.period,
         .row = further != further_rows.end() ? further->second : first_rows[*sample.stack],
         .thread = thread});
  }
  workers_.clear();
}

}  // namespace proflens
