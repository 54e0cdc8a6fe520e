#include "read/perf/profile_collector.h"

#include <algorithm>
#include <tuple>

#include "model/profile_builder.h"
#include "read/perf/jit_generations.h"

namespace proflens {

ProfileCollector::ProfileCollector(const ReadContext& context, std::endian order)
    : context_(context),
      order_(order),
      counts_(context.jobs),
      user_frames_(context, order),
      builders_(context.jobs) {}

void ProfileCollector::add(unsigned worker, const SampleBatch& batch) {
  const Needs& needs = context_.needs;
  if (!builders_[worker]) {
    builders_[worker] =
        std::make_unique<StackBuilder>(locations_, context_.binaries, needs, order_);
  }
  StackBuilder& builder = *builders_[worker];
  builder.start_batch();
  JitEpochs jit_epochs(context_.binaries);
  std::optional<ContextKey> last_key;
  uint32_t context = 0;
  for (const Sample& sample : batch.samples) {
    // The block was read by another core, so each sample starts with a cache miss.
    constexpr ptrdiff_t look_ahead = 8;
    if (&batch.samples.back() - &sample >= look_ahead) {
      __builtin_prefetch(batch.body((&sample)[look_ahead]).data());
      __builtin_prefetch(batch.body((&sample)[look_ahead]).data() + 40);
      const std::string_view next = needs.stacks ? batch.body((&sample)[2]).substr(0, 1024) : "";
      for (size_t at = 64; at < next.size(); at += 64) __builtin_prefetch(&next[at]);
      const Sample& soon = (&sample)[look_ahead / 2];
      builder.prefetch(fixed_field<uint64_t>(batch.body(soon), soon.source->layout.ip, order_, 0));
    }
    const SampleLayout& layout = sample.source->layout;
    const std::string_view body = batch.body(sample);
    Cursor cursor = batch.cursor(sample, order_);
    if (sample.period > INT64_MAX) throw cursor.error("a sample's period is more than 63 bits");
    cursor.skip(layout.fixed_bytes);
    const SampleTail tail = read_sample_tail(sample.source->attribute, cursor);
    const auto time = fixed_field<uint64_t>(body, layout.time, order_, 0);

    const ContextKey key{.time = needs.time_step == 0 ? 0 : time - (time % needs.time_step),
                         .cgroup = needs.cgroups ? tail.cgroup : 0,
                         .jit_epoch = jit_epochs.at(sample.state.user, time),
                         .event = sample.event,
                         .task = needs.threads ? sample.state.task : no_id<TaskId>,
                         .cpu = needs.cpus ? fixed_field(body, layout.cpu, order_, -1) : -1,
                         .mode = static_cast<uint32_t>(sample.mode)};
    if (key != last_key) context = contexts_.id_of(key);
    last_key = key;
    const Stack stack = builder.build(sample, fixed_field<uint64_t>(body, layout.ip, order_, 0),
                                      tail, user_frames_.find(worker, sample, tail));
    counts_.add(worker, stack, context,
                {1, static_cast<Weight>(sample.period), time, sample.moment.sequence});
  }
}

void ProfileCollector::finish(const Timeline& timeline, Profile& profile) {
  timeline.regions().copy_to(profile);
  SampleCounts::Result counted = counts_.finish(add_locations(profile), context_.jobs);
  profile.stacks = std::move(counted.stacks);

  ProfileBuilder builder(profile);
  const MeasureId samples = builder.add_measure({"samples", "count"});
  profile.measure = builder.add_measure({"period", "count"});
  profile.rows.reserve(counted.rows.size());
  for (auto& column : profile.weights) column.reserve(counted.rows.size());
  const std::vector<ContextKey> keys = contexts_.keys();
  std::vector<ContextId> context_ids(keys.size(), no_id<ContextId>);
  for (const auto& [stack, key, tally] : counted.rows) {
    if (context_ids[key] == no_id<ContextId>) {
      context_ids[key] = builder.context(context_for(keys[key], timeline, profile.strings));
    }
    profile.rows.add({stack, context_ids[key], tally.first_time});
    profile.weights[samples].add(tally.samples);
    profile.weights[profile.measure].add(tally.period);
  }
}

// Sorted by mapping and address. Returns the new id of each of the workers' ids.
IdVector<LocationId, LocationId> ProfileCollector::add_locations(Profile& profile) const {
  std::vector<std::pair<LocationKey, LocationId>> sorted;
  for (const LocationKey& key : locations_.keys()) {
    sorted.emplace_back(key, id_at<LocationId>(sorted.size()));
  }
  std::ranges::sort(sorted, {}, [](const auto& entry) {
    const LocationKey& key = entry.first;
    return std::tuple(key.mapping, key.address, std::bit_cast<uint32_t>(key.role));
  });
  IdVector<LocationId, LocationId> renumbered(sorted.size());
  profile.locations.reserve(sorted.size());
  for (const auto& [key, id] : sorted) {
    renumbered[id] = profile.locations.add({.address = key.address,
                                            .mapping = key.mapping,
                                            .mode = key.role.mode,
                                            .is_return = key.role.is_return,
                                            .unwound = key.role.unwound,
                                            .outside_chain = key.role.outside_chain});
  }
  return renumbered;
}

Context ProfileCollector::context_for(const ContextKey& key, const Timeline& timeline,
                                      StringPool& strings) {
  Context context{
      .event = key.event, .mode = static_cast<CpuMode>(key.mode), .cpu = key.cpu, .time = key.time};
  if (key.task != no_id<TaskId>) {
    const Task& task = timeline.task(key.task);
    context.comm = strings.intern(task.comm);
    context.last_comm = strings.intern(timeline.task(timeline.last_task(key.task)).comm);
    context.pid = task.pid;
    context.tid = task.tid;
  }
  if (key.cgroup != 0) context.cgroup = strings.intern(timeline.cgroup_path(key.cgroup));
  return context;
}

}  // namespace proflens
