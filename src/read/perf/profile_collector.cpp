#include "read/perf/profile_collector.h"

#include <algorithm>
#include <tuple>

#include "binary/binary.h"
#include "model/profile_builder.h"
#include "read/perf/jit_generations.h"

namespace proflens {

ProfileCollector::ProfileCollector(const ReadContext& context, std::endian order)
    : context_(context),
      order_(order),
      counts_(context.jobs),
      user_frames_(context, order),
      builders_(context.jobs) {}

uint64_t ProfileCollector::ip_of(const SampleBatch& batch, const Sample& sample) const {
  return fixed_field<uint64_t>(batch.body(sample), sample.source->layout.ip, order_, 0);
}

// A worker that meets a binary while another loads it has to wait. Looking over the batch first
// lets it load some other binary in that time, and overlaps all loading with the reading.
void ProfileCollector::load_unclaimed_symbols(const SampleBatch& batch) const {
  constexpr size_t stride = 32;
  for (size_t index = 0; index < batch.samples.size(); index += stride) {
    const Sample& sample = batch.samples[index];
    const Region* region = sample.state.space(sample.mode).find(ip_of(batch, sample));
    if (region != nullptr && !region->module->claimed && !region->module->claimed.exchange(true)) {
      context_.binaries.open(region->module->module).symbols();
    }
  }
}

// The block was read by another core, so each sample would start with a cache miss.
inline void ProfileCollector::prefetch_ahead(const SampleBatch& batch, const Sample& sample,
                                             const StackBuilder& builder) const {
  constexpr ptrdiff_t far = 8;
  constexpr size_t line_bytes = 64;
  if (&batch.samples.back() - &sample < 2 * far) return;
  const Sample* ahead = &sample;
  __builtin_prefetch(&ahead[2 * far]);
  __builtin_prefetch(&ahead[2 * far].state);
  __builtin_prefetch(batch.body(ahead[far]).data());
  __builtin_prefetch(batch.body(ahead[far]).data() + ahead[far].source->layout.fixed_bytes);
  builder.prefetch(ip_of(batch, ahead[far / 2]));
  if (!context_.needs.stacks) return;
  const std::string_view chain = batch.body(ahead[2]).substr(0, 16 * line_bytes);
  for (size_t at = line_bytes; at < chain.size(); at += line_bytes) __builtin_prefetch(&chain[at]);
}

void ProfileCollector::add(unsigned worker, const SampleBatch& batch) {
  const Needs& needs = context_.needs;
  if (!builders_[worker]) {
    builders_[worker] =
        std::make_unique<StackBuilder>(locations_, context_.binaries, needs, order_);
  }
  StackBuilder& builder = *builders_[worker];
  builder.start_batch();
  load_unclaimed_symbols(batch);
  JitEpochs jit_epochs(context_.binaries);
  std::optional<ContextKey> last_key;
  uint32_t context = 0;
  for (const Sample& sample : batch.samples) {
    prefetch_ahead(batch, sample, builder);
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
    if (key != last_key) {
      context = needs.time_step == 1 ? contexts_.new_id(key) : contexts_.id_of(key);
    }
    last_key = key;
    const Stack stack =
        builder.build(sample, ip_of(batch, sample), tail, user_frames_.find(worker, sample, tail));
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
  profile.contexts.reserve(keys.size());
  std::vector<ContextId> context_ids(keys.size(), no_id<ContextId>);
  for (const auto& [stack, key, tally] : counted.rows) {
    if (context_ids[key] == no_id<ContextId>) {
      const Context context = context_for(keys[key], timeline, profile.strings);
      context_ids[key] =
          context_.needs.time_step == 1 ? profile.contexts.add(context) : builder.context(context);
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
