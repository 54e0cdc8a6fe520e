#pragma once

#include <atomic>
#include <vector>

#include "read/format.h"
#include "read/perf/details/detail_table.h"
#include "read/perf/kept_samples.h"
#include "read/perf/sample_counts.h"
#include "read/perf/stack_builder.h"

namespace proflens {

// Gives the samples of batches their stacks and contexts, and passes them to two sinks: one sums
// them into the rows of a Profile, and the other, if asked, keeps them in its sample table. Workers
// may add batches in any order.
class ProfileCollector {
 public:
  ProfileCollector(const ReadContext& context, UserFrameFinder& user_frames,
                   const PerfHeader& header);
  ~ProfileCollector();

  void add(unsigned worker, const SampleBatch& batch);
  // Adds modules, locations, stacks, contexts, rows, and the sample types "samples" and "period".
  void finish(const ProcessTracker& tracker, ThreadNumbers& threads, Profile& profile);

 private:
  struct ContextKey {
    uint64_t time = 0;
    uint64_t cgroup = 0;
    uint64_t jit_epoch = 0;
    uint64_t details = 0;  // a number of the DetailTable, or 0
    EventId event{};
    TaskId task = no_id<TaskId>;
    int32_t cpu = -1;
    uint32_t mode = UINT32_MAX;

    bool operator==(const ContextKey&) const = default;
  };
  struct Worker;
  enum class KernelSymbols : uint8_t { unclaimed, loading, ready };

  void load_unclaimed_symbols(const SampleBatch& batch) const;
  bool postpones(Worker& worker, const SampleBatch& batch, const Sample& sample,
                 const TaskState& state);
  void add_runs(Worker& worker, const SampleBatch& batch);
  void add_leaves(Worker& worker, const SampleBatch& batch, const SampleRun& run);
  void add_bodies(Worker& worker, const SampleBatch& batch, const SampleRun& run);
  void add_with_details(Worker& worker, Sample sample, const TaskState& state,
                        std::string_view body, const SampleTail& tail, ContextKey key);
  void add_branches(Worker& worker, const Sample& sample, const TaskState& state,
                    const SampleTail& tail, const ContextKey& key);
  ContextKey key_of(Worker& worker, const Sample& sample, const TaskState& state) const;
  uint32_t context_of(Worker& worker, const ContextKey& key);
  void count(Worker& worker, const Sample& sample, TaskId task, Stack stack, uint32_t context);
  void flush_details(Worker& worker);
  void flush_branches(Worker& worker);
  void flush(Worker& worker);
  std::vector<DetailTable::Entered> add_details(std::span<const ContextKey> keys,
                                                const DetailTable::Sources& sources,
                                                Profile& profile) const;
  void add_contexts(const ProcessTracker& tracker, const IdVector<RowId, TaskId>& first_tasks,
                    const DetailTable::Sources& sources, Profile& profile) const;
  static Context context_for(const ContextKey& key, const ProcessTracker& tracker,
                             StringPool& strings);

  const ReadContext& context_;
  const PerfHeader& header_;
  std::endian order_;
  bool wants_details_;  // of any sample that has some
  std::atomic<KernelSymbols> kernel_symbols_;
  SharedLocations locations_;
  SharedIds<ContextKey> contexts_;
  DetailTable details_;
  SampleCounts counts_;
  KeptSamples kept_;
  UserFrameFinder& user_frames_;
  std::vector<std::unique_ptr<Worker>> workers_;
};

}  // namespace proflens
