#include "read/perf/profile_collector.h"

#include <algorithm>
#include <array>

#include "exec/timings.h"
#include "model/profile_builder.h"
#include "read/perf/details/branch_stacks.h"
#include "read/perf/details/detailed_rows.h"
#include "read/perf/jit_generations.h"
#include "read/perf/postponed_samples.h"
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
  const Sample& soon = ahead[far / 2];
  builder.prefetch(soon.ip);
  // As a rule the first caller follows the chain's length, a marker and the sampled address.
  if (const size_t at = soon.source->layout.fixed_bytes + 24; at + 8 <= soon.body_size)
    builder.prefetch(load<uint64_t>(&batch.body(soon)[at]), true);
  const std::string_view chain = batch.body(ahead[2]).substr(0, 32 * line_bytes);
  for (size_t at = line_bytes; at < chain.size(); at += line_bytes) __builtin_prefetch(&chain[at]);
}

Counts counts_of(const Sample& sample, TaskId task) {
  return {.samples = 1,
          .period = static_cast<Weight>(sample.period),
          .first_time = sample.time,
          .first_sequence = sample.moment.sequence,
          .first_rank = static_cast<uint32_t>(sample.moment.sequence),
          .first_task = task};
}

bool has_details(const Attribute& attribute, const ReadOptions& options) {
  return (options.memory && has_memory_fields(attribute)) ||
         (options.branches != BranchUse::none && attribute.has(SampleField::branch_stack)) ||
         ((options.labels || options.trace_text) && attribute.is_tracepoint());
}

}  // namespace

struct ProfileCollector::Worker {
  Worker(unsigned index, ProfileCollector& collector)
      : number(index),
        builder(collector.locations_, collector.context_.binaries, collector.context_.read_options,
                collector.order_),
        jit_epochs(collector.context_.binaries),
        branches(builder, collector.header_, collector.context_.read_options),
        data_symbols(collector.context_.binaries) {}

  unsigned number;
  StackBuilder builder;
  JitEpochs jit_epochs;
  RecentRows recent;
  PostponedSamples postponed;
  std::array<std::pair<ContextKey, uint32_t>, 16> recent_contexts;

  // The rest is for details, which make far more contexts.
  DetailedRows detailed_rows;
  BranchStacks branches;
  // The contexts of those two, before details are added.
  std::vector<ContextKey> plain_contexts;
  HashMap<ContextKey, uint32_t> plain_context_numbers;
  DataSymbols data_symbols;

  uint32_t plain_context(const ContextKey& key) {
    const auto next = static_cast<uint32_t>(plain_contexts.size());
    const auto [context, is_new] = plain_context_numbers.try_emplace(key, next);
    if (is_new) plain_contexts.push_back(key);
    return context->second;
  }
};

ProfileCollector::ProfileCollector(const ReadContext& context, UserFrameFinder& user_frames,
                                   const PerfHeader& header)
    : context_(context),
      header_(header),
      order_(header.order),
      wants_details_(context.read_options.memory || context.read_options.labels ||
                     context.read_options.trace_text ||
                     context.read_options.branches != BranchUse::none),
      kernel_symbols_(context.jobs > 1 ? KernelSymbols::unclaimed : KernelSymbols::ready),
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
    if (sample.mode == CpuMode::kernel) continue;
    const MemoryMapping* region = run->state.space(sample.mode).find(sample.ip);
    if (region != nullptr && !region->module->claimed && !region->module->claimed.exchange(true)) {
      context_.binaries.open(region->module->module).symbols();
    }
  }
}

// Worker 0 leaves the loading to another, since it is also the scanner, for which all would wait.
[[gnu::always_inline]] inline bool ProfileCollector::postpones(Worker& worker,
                                                               const SampleBatch& batch,
                                                               const Sample& sample,
                                                               const TaskState& state) {
  if (kernel_symbols_ == KernelSymbols::ready || sample.mode != CpuMode::kernel) return false;
  KernelSymbols expected = KernelSymbols::unclaimed;
  if (worker.number == 0 ||
      !kernel_symbols_.compare_exchange_strong(expected, KernelSymbols::loading)) {
    return worker.postponed.add(batch, sample, state);
  }
  if (const MemoryMapping* region = state.kernel.find(sample.ip))
    context_.binaries.open(region->module->module).symbols();
  kernel_symbols_ = KernelSymbols::ready;
  return false;
}

void ProfileCollector::add(unsigned worker, const SampleBatch& batch) {
  if (!workers_[worker]) workers_[worker] = std::make_unique<Worker>(worker, *this);
  load_unclaimed_symbols(batch);
  Worker& own = *workers_[worker];
  add_runs(own, batch);
  if (kernel_symbols_ == KernelSymbols::ready && !own.postponed.empty())
    add_runs(own, own.postponed.take());
}

void ProfileCollector::add_runs(Worker& worker, const SampleBatch& batch) {
  worker.builder.start_batch();
  for (const SampleRun& run : batch.runs) {
    worker.builder.enter(run.state);
    batch.block ? add_bodies(worker, batch, run) : add_leaves(worker, batch, run);
  }
}

[[gnu::always_inline]] inline ProfileCollector::ContextKey ProfileCollector::key_of(
    Worker& worker, const Sample& sample, const TaskState& state) const {
  const ReadOptions& read_options = context_.read_options;
  const TaskId task = read_options.merge_same_named ? state.same_named : state.task;
  return {.time = read_options.time_step == 0
                      ? 0
                      : sample.time - (sample.time % read_options.time_step),
          .jit_epoch = worker.jit_epochs.at(state.user, sample.time),
          .event = sample.event,
          .task = read_options.threads ? task : no_id<TaskId>,
          .mode = static_cast<uint32_t>(sample.mode)};
}

[[gnu::always_inline]] inline uint32_t ProfileCollector::context_of(Worker& worker,
                                                                    const ContextKey& key) {
  auto& [recent_key, context] =
      worker
          .recent_contexts[(key.mode + (2 * index_of(key.event))) % worker.recent_contexts.size()];
  if (key != recent_key) [[unlikely]] {
    recent_key = key;
    context = contexts_.id_of(key);
  }
  return context;
}

[[gnu::always_inline]] inline void ProfileCollector::count(Worker& worker, const Sample& sample,
                                                           TaskId task, Stack stack,
                                                           uint32_t context) {
  const size_t row = worker.recent.add(stack, context, counts_of(sample, task));
  if (context_.read_options.samples) kept_.add(worker.number, sample, task, context, row);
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
    if (postpones(worker, batch, sample, run.state)) continue;
    const LocationId leaf = worker.builder.leaf(sample);
    count(worker, sample, run.state.task, {&leaf, 1},
          context_of(worker, key_of(worker, sample, run.state)));
  }
}

void ProfileCollector::add_bodies(Worker& worker, const SampleBatch& batch, const SampleRun& run) {
  const ReadOptions& read_options = context_.read_options;
  const bool counts_only_branches = takes_branches_as_samples(read_options);
  for (const Sample& sample : batch.samples_of(run)) {
    prefetch_bodies(batch, sample, worker.builder);
    const SampleLayout& layout = sample.source->layout;
    Cursor cursor = batch.cursor(sample, order_);
    cursor.skip(layout.fixed_bytes);
    SampleTail tail = read_sample_tail(sample.source->attribute, cursor);
    if (postpones(worker, batch, sample, run.state)) continue;  // now that it is known to be whole
    if (sample.source->has_off_cpu_payload()) [[unlikely]] {
      const OffCpuPayload payload({tail.raw, order_, batch.file, batch.file_offset});
      tail.chain = payload.chain;
      tail.cgroup = payload.cgroup;
    } else if (tail.register_abi != 0 && tail.user_stack.empty()) [[unlikely]] {
      tail.chain = user_frames_.with_leaf_caller(worker.number, sample, tail, run.state.user);
    }
    ContextKey key = key_of(worker, sample, run.state);
    if (read_options.cgroups) key.cgroup = tail.cgroup;
    if (read_options.cpus) key.cpu = fixed_field(batch.body(sample), layout.cpu, order_, -1);
    if (counts_only_branches) {
      add_branches(worker, sample, run.state, tail, key);
    } else if (wants_details_ && has_details(sample.source->attribute, read_options)) {
      add_with_details(worker, sample, run.state, batch.body(sample), tail, key);
    } else {
      const Stack stack = worker.builder.build(
          sample, tail, user_frames_.find(worker.number, sample, tail, run.state.user));
      count(worker, sample, run.state.task, stack, context_of(worker, key));
    }
  }
}

void ProfileCollector::add_with_details(Worker& worker, Sample sample, const TaskState& state,
                                        std::string_view body, const SampleTail& tail,
                                        ContextKey key) {
  const ReadOptions& read_options = context_.read_options;
  const Attribute& attribute = sample.source->attribute;
  Stack stack = worker.builder.build(sample, tail,
                                     user_frames_.find(worker.number, sample, tail, state.user));
  RawDetails details;
  worker.branches.enter(state);
  if (read_options.branches == BranchUse::in_stacks && attribute.has_taken_branches()) {
    stack = worker.branches.with_history(sample, tail, stack);
  } else if (read_options.branches == BranchUse::listed) {
    const std::span<const Branch> branches = worker.branches.located(tail.branches);
    details.branches = {reinterpret_cast<const char*>(branches.data()), branches.size_bytes()};
    details.fixed.branch_count = static_cast<uint32_t>(branches.size());
  }
  if (read_options.memory) {
    MemoryAccess& access = details.fixed.access = read_memory_access(attribute, tail, order_);
    access.address = fixed_field(body, sample.source->layout.address, order_, uint64_t{0});
    const FoundData data = worker.data_symbols.find(state, access.address);
    details.fixed.data_symbol = data.symbol;
    details.fixed.data_offset = data.offset;
    details.fixed.data_module = data.module;
    if (read_options.weighs_by_latency)
      sample.period = std::clamp<uint64_t>(access.latency, 1, INT64_MAX);
  }
  if ((read_options.labels || read_options.trace_text) && attribute.is_tracepoint()) {
    details.fixed.event = sample.source->id;
    details.trace = tail.raw;
  }

  if (read_options.samples) {  // each needs its row at once
    key.details = details_.number_of(details);
    count(worker, sample, state.task, stack, contexts_.id_of(key));
    return;
  }
  worker.detailed_rows.add(stack, worker.plain_context(key), details,
                           counts_of(sample, state.task));
  if (worker.detailed_rows.is_full()) flush_details(worker);
}

void ProfileCollector::flush_details(Worker& worker) {
  DetailedRows rows = std::exchange(worker.detailed_rows, {});
  for (const DetailedRows::Row& row : rows.rows()) {
    ContextKey key = worker.plain_contexts[row.context];
    key.details = details_.number_of(row.details());
    worker.recent.add(row.stack(), contexts_.id_of(key), row.counts);
    if (worker.recent.is_full()) flush(worker);
  }
}

void ProfileCollector::add_branches(Worker& worker, const Sample& sample, const TaskState& state,
                                    const SampleTail& tail, const ContextKey& key) {
  if (!sample.source->attribute.has_taken_branches()) return;
  worker.branches.enter(state);
  worker.branches.count(sample, state.task, tail.branches, worker.plain_context(key));
  if (worker.branches.is_full()) flush_branches(worker);
}

void ProfileCollector::flush_branches(Worker& worker) {
  HashMap<std::array<uint32_t, 2>, uint32_t> with_flags;
  for (const auto& [branch, counts] : worker.branches.counts()) {
    const auto [context, is_new] =
        with_flags.try_emplace({static_cast<uint32_t>(branch.context), branch.flags.bits});
    if (is_new) {
      ContextKey key = worker.plain_contexts[branch.context];
      key.details = details_.number_of(RawDetails{.fixed = {.branch = branch.flags}});
      context->second = contexts_.id_of(key);
    }
    const std::array stack{branch.target, branch.source, branch.run_start};
    worker.recent.add(Stack(stack).first(branch.run_start == no_id<LocationId> ? 2 : 3),
                      context->second, counts);
    if (worker.recent.is_full()) flush(worker);
  }
  worker.branches.counts().clear();
}

void ProfileCollector::finish(const ProcessTracker& tracker, ThreadNumbers& threads,
                              Profile& profile) {
  const Pass pass("collect");
  kernel_symbols_ = KernelSymbols::ready;
  for (std::unique_ptr<Worker>& worker : workers_) {
    if (!worker) continue;
    add_runs(*worker, worker->postponed.take());
    flush_details(*worker);
    flush_branches(*worker);
    flush(*worker);
    if (context_.read_options.branches != BranchUse::in_stacks) worker.reset();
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
  IdVector<LocationId, LocationId> new_locations;
  const auto add_locations = [&] {
    IdVector<LocationId, LocationId> new_ids = locations_.copy_to(profile);
    if (wants_details_) new_locations = new_ids;
    return new_ids;
  };
  profile.stacks = counts_.finish(add_locations, context_.jobs, set_row);
  for (const std::unique_ptr<Worker>& worker : workers_) {
    if (worker) worker->branches.add_totals_to(profile.details.branch_totals, new_locations);
  }
  kept_.finish(threads, profile);
  add_contexts(tracker, first_tasks, {header_, context_, tracker.newest_kernel(), new_locations},
               profile);
}

// In the order of the rows. Returns them by their numbers in the DetailTable.
std::vector<DetailTable::Entered> ProfileCollector::add_details(std::span<const ContextKey> keys,
                                                                const DetailTable::Sources& sources,
                                                                Profile& profile) const {
  uint64_t last = 0;
  for (const ContextKey& key : keys) last = std::max(last, key.details);
  std::vector<DetailTable::Entered> by_number(last + 1);
  if (last == 0) return by_number;
  std::vector<bool> is_listed(last + 1);
  std::vector<uint32_t> numbers;
  for (const Row& row : profile.rows) {
    const auto number = static_cast<uint32_t>(keys[index_of(row.context)].details);
    if (number != 0 && !is_listed[number]) numbers.push_back(number);
    is_listed[number] = true;
  }
  const std::vector<DetailTable::Entered> entered = details_.enter(numbers, sources, profile);
  for (size_t at = 0; at < numbers.size(); ++at) by_number[numbers[at]] = entered[at];
  return by_number;
}

// Replaces the numbers that the workers gave to the rows' contexts by ids, in the rows' order.
void ProfileCollector::add_contexts(const ProcessTracker& tracker,
                                    const IdVector<RowId, TaskId>& first_tasks,
                                    const DetailTable::Sources& sources, Profile& profile) const {
  ProfileBuilder builder(profile);
  const std::vector<ContextKey> keys = contexts_.keys();
  const std::vector<DetailTable::Entered> details = add_details(keys, sources, profile);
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
    if (*id == no_id<ContextId>) {
      Context context = context_for(key, tracker, profile.strings);
      context.labels = details[key.details].labels;
      context.details = details[key.details].details;
      *id = builder.context(context);
    }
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
