#include "read/perf/sample_batch.h"

#include <algorithm>

namespace proflens {

void SampleBatch::close() {
  runs.clear();
  for (uint32_t index = 0; index < samples.size(); ++index) {
    const Sample& sample = samples[index];
    if (runs.empty() || runs.back().tid != sample.tid) {
      runs.push_back(
          {.first = index, .pid = sample.pid, .tid = sample.tid, .earliest = sample.moment});
    }
    SampleRun& run = runs.back();
    ++run.count;
    run.earliest = std::min(run.earliest, sample.moment);
    run.latest = std::max(run.latest, sample.moment);
  }
  oldest_time = UINT64_MAX;
  for (const SampleRun& run : runs) {
    oldest_time = std::min(oldest_time, run.earliest.time);
    newest_time = std::max(newest_time, run.latest.time);
  }
  if (block && !samples.empty()) byte_count = samples.back().body_offset + samples.back().body_size;
}

void SampleBatch::find_states(ProcessTracker& tracker) {
  std::vector<SampleRun> found;
  found.reserve(runs.size());
  for (SampleRun run : runs) {
    OrderRange holds;
    run.state = tracker.state_at(run.pid, run.tid, run.earliest, holds);
    if (holds.contains(run.latest)) {
      found.push_back(run);
      continue;
    }
    const uint32_t end = run.first + run.count;
    for (; run.first < end; run.first += run.count) {
      holds = {};
      run.state = tracker.state_at(run.pid, run.tid, samples[run.first].moment, holds);
      run.count = 1;
      while (run.first + run.count < end && holds.contains(samples[run.first + run.count].moment)) {
        ++run.count;
      }
      found.push_back(run);
    }
  }
  runs = std::move(found);
}

}  // namespace proflens
