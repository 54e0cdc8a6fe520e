#include "read/perf/switch_log.h"

namespace proflens {

bool is_switch_event(const PerfEvent& event) {
  const Attribute& attribute = event.attribute;
  if (attribute.is_tracepoint()) return event.name.starts_with("sched:sched_switch");
  return attribute.type == 1 && attribute.config == 3;  // context-switches
}

void SwitchLog::add_record(const Record& record, const SampleLayout& layout, Moment moment) {
  using Kind = ThreadChange::Kind;
  constexpr int is_out = 13;
  constexpr int is_preemption = 14;
  Cursor body = header_.cursor(record);
  const auto id_at_offset = [&](uint64_t offset) {
    body.seek(offset);
    return static_cast<int32_t>(body.u32());
  };
  if (moment.time == 0) return;
  if (record.type == RecordType::fork || record.type == RecordType::exit) {
    const Kind kind = record.type == RecordType::fork ? Kind::forked : Kind::exited;
    changes_.push_back({moment, id_at_offset(0), id_at_offset(8), -1, kind});
  } else if ((record.type == RecordType::context_switch ||
              record.type == RecordType::context_switch_cpu_wide) &&
             layout.trailer_tid >= 0) {
    const Kind out = record.misc_bit(is_preemption) ? Kind::preempted : Kind::blocked;
    const size_t size = record.body.size();
    changes_.push_back({moment, id_at_offset(size - layout.trailer_tid),
                        id_at_offset(size - layout.trailer_tid + 4),
                        layout.trailer_cpu < 0 ? -1 : id_at_offset(size - layout.trailer_cpu),
                        record.misc_bit(is_out) ? out : Kind::switched_in});
  }
}

// The tracepoint's fields are taken to be where 64-bit kernels have them, if the first one fits.
void SwitchLog::add_sample(const Record& record, const Sample& sample) {
  constexpr size_t previous_tid_at = 24;
  constexpr size_t next_tid_at = 56;
  if (!sample.source->attribute.is_tracepoint() || !is_switch_event(*sample.source)) return;
  Cursor body = header_.cursor(record);
  body.skip(sample.source->layout.fixed_bytes);
  const std::string_view raw = read_sample_tail(sample.source->attribute, body).raw;
  const auto tid_at = [&](size_t at) {
    return static_cast<int32_t>(load<uint32_t>(&raw[at], header_.order));
  };
  if (raw.size() < next_tid_at + 8 || tid_at(previous_tid_at) != sample.tid) return;
  changes_.push_back(
      {sample.moment, -1, tid_at(next_tid_at), -1, ThreadChange::Kind::named_as_next});
}

}  // namespace proflens
