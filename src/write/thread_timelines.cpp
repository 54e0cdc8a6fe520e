#include "write/thread_timelines.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "model/waits.h"

namespace proflens {

uint64_t sampling_interval(const Profile& profile) {
  constexpr uint64_t if_unknown = 1'000'000;
  const Waits waits(profile);
  IdVector<ThreadId, const TimedSample*> latest(profile.threads.size());
  std::vector<uint64_t> gaps;
  for (const TimedSample& sample : profile.samples) {
    if (waits.is_wait(sample.row)) continue;
    const TimedSample* before = std::exchange(latest[sample.thread], &sample);
    if (before != nullptr && sample.time > before->time) gaps.push_back(sample.time - before->time);
  }
  if (gaps.empty()) return if_unknown;
  std::ranges::nth_element(gaps, gaps.begin() + (std::ssize(gaps) / 2));
  return gaps[gaps.size() / 2];
}

std::vector<ThreadTimeline> thread_timelines(const Profile& profile) {
  const uint64_t interval = sampling_interval(profile);
  const IdVector<RowId, uint8_t> lasts = lasting_rows(profile);
  IdVector<ThreadId, std::vector<TimedSpan>> spans(profile.threads.size());
  for (const TimedSample& sample : profile.samples) {
    const uint64_t start = sample.time - std::min(sample.time, profile.metadata.first_time);
    std::vector<TimedSpan>& own = spans[sample.thread];
    if (!own.empty()) {
      TimedSpan& before = own.back();
      const bool runs_on = lasts[before.sample->row] == 0 && start - before.start <= 2 * interval;
      before.end = runs_on ? start : std::min(before.end, start);
    }
    own.push_back({start, start + (lasts[sample.row] != 0 ? sample.weight : interval), &sample});
  }

  std::map<int32_t, std::string_view> process_names;
  int64_t highest_tid = 0;
  for (const Thread& thread : profile.threads) {
    if (thread.pid == thread.tid || !process_names.contains(thread.pid))
      process_names[thread.pid] = profile.strings[thread.name];
    highest_tid = std::max<int64_t>(highest_tid, thread.tid);
  }
  std::set<int32_t> used;
  std::vector<ThreadTimeline> timelines;
  for (const ThreadId id : spans.ids()) {
    if (spans[id].empty()) continue;
    const Thread& thread = profile.threads[id];
    const int64_t tid =
        thread.tid >= 0 && used.insert(thread.tid).second ? thread.tid : ++highest_tid;
    const auto named = [](std::string_view name, std::string_view kind, int64_t number) {
      return name.empty() ? fmt::format("{} {}", kind, number) : std::string(name);
    };
    const int64_t pid = thread.pid >= 0 ? thread.pid : 1;
    timelines.push_back({id, pid, tid, named(profile.strings[thread.name], "thread", tid),
                         named(process_names[thread.pid], "process", pid), std::move(spans[id])});
  }
  return timelines;
}

}  // namespace proflens
