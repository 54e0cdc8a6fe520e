#include "read/perf/profile_collector.h"

#include <array>

#include "exec/timings.h"
#include "model/profile_builder.h"
#include "read/perf/jit_generations.h"
#include "symbolize/binary.h"

namespace proflens {
namespace {

// The block was read by another core, so each sample would start with a cache miss.
[[gnu::always_inline]] inline void prefetch_bodies(const SampleBatch& batch, const Sample& sample,
                                                   const StackBuilder& builder) {
  constexpr ptrdiff_t far = 8;
  constexpr size_t line_bytes = 64;
  if (&batch.samples.back() - &sample < 2 * far) return;
  const Sample* ahead = &sample;
  __builtin_prefetch(&ahead[2 * far].ip);
  __builtin_prefetch(batch.body(ahead[far]).data() + ahead[far].source->layout.fixed_bytes);
  builder.prefetch(ahead[far / 2].ip);
  const std::string_view chain = batch.body(ahead[2]).substr(0, 32 * line_bytes);
  for (size_t at = line_bytes; at < chain.size(); at += line_bytes) __builtin_prefetch(&chain[at]);
}

}  // namespace

struct ProfileCollector::Worker {
  unsigned number;
  StackBuilder builder;
  JitEpochs jit_epochs;
  RecentRows recent;
  std::array<std::pair<ContextKey, uint32_t>, 16> recent_contexts;
};

ProfileCollector::ProfileCollector(const ReadContext& context, UserFrameFinder& user_frames,
                                   std::endian order)
    : context_(context),
      order_(order),
      counts_(context.jobs),
      kept_(context.jobs),
      user_frames_(user_frames),
      workers_(context.jobs) {}

ProfileCollector::~ProfileCollector() = default;

// A worker that meets a binary while another loads it has to wait. Looking over the batch first
// lets it load some other binary in that time, and overlaps all loading with the reading.
void ProfileCollector::load_unclaimed_symbols(const SampleBatch& batch) const {
  constexpr size_t stride = 32;
  auto run = batch.runs.begin();
  for (size_t index = 0; index < batch.samples.size(); index += stride) {
    while (index >= run->first + run->count) ++run;
    const Sample& sample = batch.samples[index];
    const MemoryMapping* region = run->state.space(sample.mode).find(sample.ip);
    if (region != nullptr && !region->module->claimed && !region->module->claimed.exchange(true)) {
      context_.binaries.open(region->module->module).symbols();
    }
  }
}

void ProfileCollector::add(unsigned worker, const SampleBatch& batch) {
  if (!workers_[worker]) {
    workers_[worker] = std::make_unique<Worker>(
        worker, StackBuilder(locations_, context_.binaries, context_.read_options, order_),
        JitEpochs(context_.binaries));
  }
  load_unclaimed_symbols(batch);
  Worker& own = *workers_[worker];
  own.builder.start_batch();
  for (const SampleRun& run : batch.runs) {
    own.builder.enter(run.state);
    batch.block ? add_bodies(own, batch, run) : add_leaves(own, batch, run);
  }
}

[[gnu::always_inline]] inline void ProfileCollector::count(Worker& worker, const Sample& sample,
                                                           const TaskState& state, Stack stack,
                                                           uint64_t cgroup, int32_t cpu) {
  const ReadOptions& read_options = context_.read_options;
  const TaskId task = read_options.merge_same_named ? state.same_named : state.task;
  const ContextKey key{.time = read_options.time_step == 0
                                   ? 0
                                   : sample.time - (sample.time % read_options.time_step),
                       .cgroup = cgroup,
                       .jit_epoch = worker.jit_epochs.at(state.user, sample.time),
                       .event = sample.event,
                       .task = read_options.threads ? task : no_id<TaskId>,
                       .cpu = cpu,
                       .mode = static_cast<uint32_t>(sample.mode)};
  auto& [recent_key, context] =
      worker
          .recent_contexts[(key.mode + (2 * index_of(key.event))) % worker.recent_contexts.size()];
  if (key != recent_key) [[unlikely]] {
    recent_key = key;
    context = contexts_.id_of(key);
  }
  const size_t row = worker.recent.add(stack, context,
                                       {.samples = 1,
                                        .period = static_cast<Weight>(sample.period),
                                        .first_time = sample.time,
                                        .first_sequence = sample.moment.sequence,
                                        .first_rank = static_cast<uint32_t>(sample.moment.sequence),
                                        .first_task = state.task});
  if (read_options.samples) kept_.add(worker.number, sample, state.task, context, row);
  if (worker.recent.is_full()) [[unlikely]] {
    flush(worker);
  }
}

void ProfileCollector::flush(Worker& worker) {
  kept_.link_stacks(worker.number, counts_.add(worker.number, worker.recent));
  worker.recent.clear();
}

void ProfileCollector::add_leaves(Worker& worker, const SampleBatch& batch, const SampleRun& run) {
  constexpr ptrdiff_t look_ahead = 6;
  for (const Sample& sample : batch.samples_of(run)) {
    if (&batch.samples.back() - &sample >= 2 * look_ahead) {
      __builtin_prefetch(&(&sample)[2 * look_ahead].ip);
      worker.builder.prefetch((&sample)[look_ahead].ip);
    }
    const LocationId leaf = worker.builder.leaf(sample);
    count(worker, sample, run.state, {&leaf, 1}, 0, -1);
  }
}

void ProfileCollector::add_bodies(Worker& worker, const SampleBatch& batch, const SampleRun& run) {
  const ReadOptions& read_options = context_.read_options;
  for (const Sample& sample : batch.samples_of(run)) {
    prefetch_bodies(batch, sample, worker.builder);
    const SampleLayout& layout = sample.source->layout;
    Cursor cursor = batch.cursor(sample, order_);
    cursor.skip(layout.fixed_bytes);
    SampleTail tail = read_sample_tail(sample.source->attribute, cursor);
    if (sample.source->has_off_cpu_payload()) [[unlikely]] {
      const OffCpuPayload payload({tail.raw, order_, batch.file, batch.file_offset});
      tail.chain = payload.chain;
      tail.cgroup = payload.cgroup;
    } else if (tail.register_abi != 0 && tail.user_stack.empty()) [[unlikely]] {
      tail.chain = user_frames_.with_leaf_caller(worker.number, sample, tail, run.state.user);
    }
    const Stack stack = worker.builder.build(
        sample, tail, user_frames_.find(worker.number, sample, tail, run.state.user));
    count(worker, sample, run.state, stack, read_options.cgroups ? tail.cgroup : 0,
          read_options.cpus ? fixed_field(batch.body(sample), layout.cpu, order_, -1) : -1);
  }
}

void ProfileCollector::finish(const ProcessTracker& tracker, ThreadNumbers& threads,
                              Profile& profile) {
  const Pass pass("collect");
  for (std::unique_ptr<Worker>& worker : workers_) {
    if (worker) flush(*worker);
    worker.reset();
  }
  tracker.regions().copy_to(profile);
  ProfileBuilder builder(profile);
  const SampleTypeId samples = builder.add_sample_type({"samples", "count"});
  profile.sample_type = builder.add_sample_type({"period", "count"});
  const size_t count = counts_.row_count();
  profile.rows.resize(count);
  for (auto& column : profile.weights) column.resize(count);
  IdVector<RowId, TaskId> first_tasks(count);
  const auto set_row = [&](RowId row, StackId stack, uint32_t context, const Counts& counts) {
    profile.rows[row] = {stack, ContextId{context}, counts.first_time};
    profile.weights[samples][row] = counts.samples;
    profile.weights[profile.sample_type][row] = counts.period;
    first_tasks[row] = counts.first_task;
  };
  profile.stacks =
      counts_.finish([&] { return locations_.copy_to(profile); }, context_.jobs, set_row);
  kept_.finish(threads, profile);
  add_contexts(tracker, first_tasks, profile);
}

// Replaces the numbers that the workers gave to the rows' contexts by ids, in the rows' order.
void ProfileCollector::add_contexts(const ProcessTracker& tracker,
                                    const IdVector<RowId, TaskId>& first_tasks,
                                    Profile& profile) const {
  ProfileBuilder builder(profile);
  const std::vector<ContextKey> keys = contexts_.keys();
  profile.contexts.reserve(keys.size());
  std::vector<ContextId> of_key(keys.size(), no_id<ContextId>);
  HashMap<std::array<size_t, 2>, ContextId> of_same_named;
  for (const RowId row : profile.rows.ids()) {
    const size_t number = index_of(profile.rows[row].context);
    ContextKey key = keys[number];
    ContextId* id = &of_key[number];
    if (context_.read_options.threads && key.task != first_tasks[row]) {
      key.task = first_tasks[row];
      id = &of_same_named.try_emplace({number, index_of(key.task)}, no_id<ContextId>).first->second;
    }
    if (*id == no_id<ContextId>) *id = builder.context(context_for(key, tracker, profile.strings));
    profile.rows[row].context = *id;
  }
}

Context ProfileCollector::context_for(const ContextKey& key, const ProcessTracker& tracker,
                                      StringPool& strings) {
  Context context{
      .event = key.event, .mode = static_cast<CpuMode>(key.mode), .cpu = key.cpu, .time = key.time};
  if (key.task != no_id<TaskId>) {
    const Task& task = tracker.task(key.task);
    context.comm = strings.intern(task.comm);
    context.last_comm = strings.intern(tracker.task(tracker.last_task(key.task)).comm);
    context.pid = task.pid;
    context.tid = task.tid;
  }
  if (key.cgroup != 0) context.cgroup = strings.intern(tracker.cgroup_path(key.cgroup));
  return context;
}

}  // namespace proflens
