#include "read/perf/details/record_list.h"

#include <fmt/core.h>

#include <algorithm>

#include "perf_data/record_text.h"

namespace proflens {

bool RecordList::wants(RecordType type) const {
  return std::ranges::find(types_, index_of(type)) != types_.end();
}

void RecordList::add(const Record& record, const PerfEvent* event, RecordOrder moment) {
  ListedRecord listed{
      .time = moment.time, .has_thread = event != nullptr, .text = record_text(header_, record)};
  const auto subject = subject_tid(header_, record);
  if (event != nullptr) {
    Cursor body = header_.cursor(record);
    const auto from_trailer = [&](int distance, int32_t if_absent) {
      if (distance < 0) return if_absent;
      body.seek(record.body.size() - distance);
      return static_cast<int32_t>(body.u32());
    };
    const SampleLayout& layout = event->layout;
    listed.pid = from_trailer(layout.trailer_tid, subject.value_or(0));
    listed.tid = from_trailer(layout.trailer_tid - 4, subject.value_or(0));
    listed.cpu = from_trailer(layout.trailer_cpu, 0);
    listed.event = static_cast<uint32_t>(event->id);
  }
  const int32_t named_tid = subject.value_or(listed.tid);
  waiting_.emplace(moment, Waiting{std::move(listed), named_tid});
}

void RecordList::take_before(uint64_t time, const ProcessTracker& tracker, Profile& profile) {
  while (!waiting_.empty() && (waiting_.begin()->first.time < time || time == UINT64_MAX)) {
    const auto entry = waiting_.extract(waiting_.begin());
    auto& [record, named_tid] = entry.mapped();
    const TaskId task = tracker.find_task(named_tid, entry.key());
    record.comm = profile.strings.intern(task == no_id<TaskId> ? fmt::format(":{}", named_tid)
                                                               : tracker.task(task).comm);
    profile.details.records.push_back(std::move(record));
  }
}

}  // namespace proflens
